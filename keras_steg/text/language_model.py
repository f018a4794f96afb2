"""Run a trained LSTM language model so that every machine computes the same numbers.

A receiver must rebuild the sender's word weights exactly, or one swapped rank garbles the rest of
the message. So matrices and activations are small integers, whose sums a float32 product holds
without rounding in whatever order it adds them, and everything else is single IEEE operations in
a fixed order. Batch size, thread count and BLAS library then make no difference.
"""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numba
import numpy as np

from keras_steg.errors import InputError
from keras_steg.files import read_versioned, write_json
from keras_steg.text.vocabulary import UNKNOWN, Vocabulary

# The id that starts a sentence as an input, and ends it as an output.
BOUNDARY = 0
# The weight of the likeliest next word.
TOP_WEIGHT = 1 << 24
FORMAT_VERSION = 1
HEADER_FILE, WEIGHTS_FILE = "language_model.json", "weights.npz"

_WEIGHT_LEVELS = 127
_LOGIT_LEVELS = 1024


class NextWords(Protocol):
    """What the text schemes need of a language model."""

    vocabulary: Vocabulary
    # Whether a row's weights are the same in any batch.
    exact: bool

    def start(self, rows: int) -> np.ndarray:
        """Return the state of `rows` empty sentences, one on each index of the first axis."""

    def __call__(
        self, state: np.ndarray, previous: np.ndarray, position: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Read word `previous` of each row; return int32 next-word weights and the new state.

        Weights are proportional to probabilities, 0 for `[UNK]` and else at least 1.
        """


class LanguageModel:
    """The weights of `keras_steg.models.language_model.build_language_model` in int8."""

    exact = True

    def __init__(self, vocabulary: Vocabulary, arrays: Mapping[str, np.ndarray]) -> None:
        self.vocabulary = vocabulary
        self.arrays = dict(arrays)
        self._floats = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._layers = sum(name.startswith("bias") for name in arrays)
        self._units = len(arrays["words"])
        self._levels = np.float32(min(255, (1 << 24) // (_WEIGHT_LEVELS * self._units)))
        self._embedding = np.ascontiguousarray(self._floats["words"].T)
        if len(self._embedding) != len(vocabulary):
            raise ValueError("the weights belong to another vocabulary")

    @classmethod
    def from_weights(
        cls,
        vocabulary: Vocabulary,
        embedding: np.ndarray,
        word_bias: np.ndarray,
        lstms: Sequence[Sequence[np.ndarray]],
    ) -> "LanguageModel":
        """Quantise an embedding and each LSTM's kernel, recurrent kernel and bias."""
        arrays = {**_quantise("words", embedding.T), "word_bias": word_bias.astype(np.float32)}
        for layer, (kernel, recurrent, bias) in enumerate(lstms):
            arrays |= _quantise(f"kernel{layer}", kernel) | _quantise(
                f"recurrent{layer}", recurrent
            )
            arrays[f"bias{layer}"] = bias.astype(np.float32)
        return cls(vocabulary, arrays)

    @classmethod
    def load(cls, folder: Path) -> "LanguageModel":
        """Read a folder that `save` wrote."""
        read_versioned(folder / HEADER_FILE, "a language model from `train-lm`", FORMAT_VERSION)
        vocabulary = Vocabulary.load(folder)
        try:
            with np.load(folder / WEIGHTS_FILE) as arrays:
                return cls(vocabulary, arrays)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"holds no usable weights ({error})", folder / WEIGHTS_FILE) from error

    def save(self, folder: Path, facts: Mapping[str, Any]) -> None:
        """Write the model into an existing folder, with `facts` about its training."""
        self.vocabulary.save(folder)
        np.savez_compressed(folder / WEIGHTS_FILE, allow_pickle=False, **self.arrays)
        write_json(folder / HEADER_FILE, {"format_version": FORMAT_VERSION, **facts})

    def start(self, rows: int) -> np.ndarray:
        """See `NextWords`. A row holds each layer's output and cell."""
        return np.zeros((rows, self._layers, 2, self._units), np.float32)

    def __call__(
        self, state: np.ndarray, previous: np.ndarray, position: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """See `NextWords`."""
        floats, state = self._floats, state.copy()
        inputs, input_scale = self._embedding[previous], floats["words_scale"][previous]
        for layer in range(self._layers):
            _lstm_step(
                inputs @ floats[f"kernel{layer}"],
                input_scale,
                floats[f"kernel{layer}_scale"],
                state[:, layer, 0] @ floats[f"recurrent{layer}"],
                floats[f"recurrent{layer}_scale"] / self._levels,
                floats[f"bias{layer}"],
                self._levels,
                state,
                layer,
            )
            inputs = state[:, layer, 0]
            input_scale = np.full(len(state), 1 / self._levels, np.float32)
        scale = floats["words_scale"] / self._levels
        return word_weights(inputs @ floats["words"], scale, floats["word_bias"]), state


def _quantise(name: str, matrix: np.ndarray) -> dict[str, np.ndarray]:
    scale = np.maximum(np.abs(matrix).max(axis=0), 1e-8).astype(np.float32) / _WEIGHT_LEVELS
    levels = np.ascontiguousarray(np.rint(matrix / scale), np.int8)
    return {name: levels, f"{name}_scale": scale}


_kernel = numba.njit(cache=True, nogil=True, error_model="numpy")


@numba.njit(inline="always")
def _exp(x: Any) -> Any:
    """A cubic for exp(x / 64), squared six times: unlike libm's exp, the same everywhere."""
    y = min(max(x, np.float32(-20)), np.float32(20)) * np.float32(1 / 64)
    y = np.float32(1) + y * (np.float32(1) + y * (np.float32(0.5) + y * np.float32(1 / 6)))
    for _ in range(6):
        y = y * y
    return y


@_kernel
def _lstm_step(
    from_input: np.ndarray,
    input_scale: np.ndarray,
    kernel_scale: np.ndarray,
    from_state: np.ndarray,
    recurrent_scale: np.ndarray,
    bias: np.ndarray,
    levels: np.float32,
    state: np.ndarray,
    layer: int,
) -> None:
    units, one, two = state.shape[3], np.float32(1), np.float32(2)
    gates = np.empty(4 * units, np.float32)
    steepness = np.ones(4 * units, np.float32)
    steepness[2 * units : 3 * units] = two  # tanh(x) = 2 sigmoid(2 x) - 1
    for row in range(len(state)):
        for i in range(4 * units):
            total = from_input[row, i] * input_scale[row] * kernel_scale[i]
            total += from_state[row, i] * recurrent_scale[i] + bias[i]
            gates[i] = one / (one + _exp(-total * steepness[i]))
        keep, new, show = gates[units:], gates[2 * units :], gates[3 * units :]
        output, cell = state[row, layer, 0], state[row, layer, 1]
        for i in range(units):
            cell[i] = keep[i] * cell[i] + gates[i] * (two * new[i] - one)
        for i in range(units):
            output[i] = np.rint(show[i] * (two / (one + _exp(-two * cell[i])) - one) * levels)


@_kernel
def word_weights(products: np.ndarray, scale: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Turn float32 logits `products * scale + bias` into weights, in the same memory."""
    weights = products.view(np.int32)
    logits = np.empty(products.shape[1], np.int32)
    for row in range(len(products)):
        for i in range(len(logits)):
            logits[i] = np.int32(
                (products[row, i] * scale[i] + bias[i]) * np.float32(_LOGIT_LEVELS)
            )
        logits[UNKNOWN] = logits[BOUNDARY]
        top = logits[0]
        for i in range(len(logits)):
            top = max(top, logits[i])
        for i in range(len(logits)):
            below = np.float32(np.int32(logits[i] - top)) * np.float32(1 / _LOGIT_LEVELS)
            weights[row, i] = max(np.int32(_exp(below) * np.float32(TOP_WEIGHT)), np.int32(1))
        weights[row, UNKNOWN] = 0
    return weights
