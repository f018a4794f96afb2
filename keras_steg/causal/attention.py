"""Causal attention over remembered keys and values, for a whole text or one token at a time."""

import numpy as np

from keras_steg.jit import float_kernel


def rotated(vectors: np.ndarray, start: int, theta: float) -> np.ndarray:
    """Rotary position embedding of (rows, tokens, heads, width), the first token at `start`."""
    half = vectors.shape[-1] // 2
    angles = np.arange(start, start + vectors.shape[1])[:, None, None] * theta ** (
        -np.arange(half) / half
    )
    cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    low, high = vectors[..., :half], vectors[..., half:]
    return np.concatenate([low * cos - high * sin, high * cos + low * sin], axis=-1)


def attend(queries: np.ndarray, keys: np.ndarray, values: np.ndarray, start: int) -> np.ndarray:
    """Queries are (rows, tokens, heads, width), the first at position `start`.

    Keys and values are (rows, key heads, positions, width), and hold those tokens' own.
    """
    scaled = queries * np.float32(queries.shape[-1] ** -0.5)
    attended = np.zeros_like(scaled)
    _attend(scaled, keys, values, start, np.empty(keys.shape[2], np.float32), attended)
    return attended


@float_kernel
def _attend(
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    start: int,
    weights: np.ndarray,
    attended: np.ndarray,
) -> None:
    rows, tokens, heads, width = queries.shape
    for row in range(rows):
        for head in range(heads):
            shared = head * keys.shape[1] // heads
            head_keys, head_values = keys[row, shared], values[row, shared]
            for token in range(tokens):
                query, out = queries[row, token, head], attended[row, token, head]
                seen, top = start + token + 1, np.float32(-1e30)
                for place in range(seen):
                    product = np.float32(0)
                    for i in range(width):
                        product += query[i] * head_keys[place, i]
                    weights[place], top = product, max(top, product)
                total = np.float32(0)
                for place in range(seen):
                    weights[place] = np.exp(max(weights[place] - top, np.float32(-60)))
                    total += weights[place]
                for place in range(seen):
                    share = weights[place] / total
                    for i in range(width):
                        out[i] += share * head_values[place, i]
