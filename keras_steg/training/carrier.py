"""Training the carrier network: a label for every carrier, then its head on long stretches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac.stream import Frames
from keras_steg.data.audio_batches import Example
from keras_steg.features.census import census_weights, codeword_counts
from keras_steg.features.grid import BOOK, SCHEMES, carrier_grid
from keras_steg.layers.carrier_evidence import carrier_masks
from keras_steg.layers.codeword_tokens import TOKEN_SLOTS
from keras_steg.models.carrier_net import CLASSES

# One label a unit is noisy beside thousands, so it may only nudge the shared layers.
HEAD_WEIGHT = 0.05
UNKNOWN = SCHEMES.index("adaptive")  # an unknown scheme may change any coefficient
_HCM = SCHEMES.index("hcm")
_COVER = (0.0, 0.0)
_COVER_WEIGHT = 8.0
# Taken off a scheme's log-odds over several units. One threshold serves all schemes, and without
# this the few covers that look like SIGN throughout would set it.
_HANDICAPS = {"min": -1.0, "sign": 4.0}
# The `changes` output is every scheme's log-odds, then their masks. These pick one scheme's.
_OUTPUT_CLASSES = np.tile(np.arange(1, CLASSES).repeat(8), 2).astype("float32")
_PICK = np.eye(16, dtype="float32").reshape(2, 8, 16).repeat(len(SCHEMES), axis=0).reshape(-1, 16)


def head_target(scheme: str | None, rate: float | None) -> tuple[float, float]:
    """A stego example's class, and its rate or -1."""
    return 1 + (SCHEMES.index(scheme) if scheme else UNKNOWN), -1 if rate is None else rate


def collate(examples: Sequence[Example]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Every stego unit and every fourth cover. A place's label is 2 × class + 1 if changed."""
    covers = [carrier_grid(example.cover) for example in examples]
    grids = np.stack([carrier_grid(example.stego) for example in examples] + covers[::4])
    heads = [head_target(e.scheme, e.rate) for e in examples] + [_COVER] * len(covers[::4])
    changes = np.zeros((*grids.shape[:-1], BOOK), np.int8)
    for k, cover in enumerate(covers):
        changes[k] = (grids[k] != cover)[..., :BOOK]
        changes[k] += np.int8(2 * heads[k][0])
    return grids, {"changes": changes, "head": np.array(heads, "float32")}


def changes_loss(labels: Any, outputs: Any) -> Any:
    """Cross-entropy over the true scheme's carriers, given the share of them that changed.

    With that share as the prior, the network learns how much likelier the other value is than
    the written one, which does not depend on the rate.
    """
    classes = ops.floor(labels[:, :1, :1, :1] / 2)
    changed, chosen = labels - 2 * classes, ops.cast(classes[:, 0] == _OUTPUT_CLASSES, "float32")
    flat = ops.reshape(outputs, (ops.shape(outputs)[0], -1, len(_PICK)))
    picked = ops.matmul(flat, ops.swapaxes(chosen, 1, 2) * _PICK)
    log_odds, mask = (ops.reshape(half, ops.shape(labels)) for half in ops.split(picked, 2, -1))
    mask = ops.stop_gradient(mask)
    low, high = (ops.maximum(changed[..., k : k + 2], changed[..., k + 2 : k + 4]) for k in (0, 4))
    first = ops.maximum(low, high * (1 - mask[..., 4:6]))
    changed = mask * ops.where(
        classes == _HCM + 1, ops.concatenate([first, low, high, high], -1), changed
    )
    count, carriers = (ops.sum(x, (1, 2, 3), keepdims=True) for x in (changed, mask))
    logits = log_odds + ops.log((count + 0.5) / (carriers - count + 0.5))
    entropy = ops.sum(mask * (ops.softplus(logits) - changed * logits), (1, 2, 3))
    return entropy / (count[:, 0, 0, 0] + 100)


def head_loss(targets: Any, outputs: Any) -> Any:
    """Cross-entropy over cover and the schemes, and squared error on the rates that are known."""
    classes, rates = ops.one_hot(ops.cast(targets[:, 0], "int32"), CLASSES), targets[:, 1:]
    entropy = ops.categorical_crossentropy(classes, outputs[:, :CLASSES], from_logits=True)
    weights = (classes[:, 1:] + 0.2 * classes[:, :1]) * ops.cast(rates >= 0, "float32")
    return entropy + 10 * ops.sum(weights * ops.square(outputs[:, CLASSES:] - rates), -1)


def accuracy(targets: Any, outputs: Any) -> Any:
    return ops.cast(
        ops.argmax(outputs[:, :CLASSES], -1) == ops.cast(targets[:, 0], "int32"), "float32"
    )


def evidence_model(model: keras.Model) -> keras.Model:
    return keras.Model(model.input, model.get_layer("evidence").output)


def trainer(model: keras.Model, learning_rate: float = 2e-3) -> keras.Model:
    """A compiled model over the same layers, which `collate`'s batches train."""
    log_odds = ops.cast(model.get_layer("changes").output, "float32")
    outputs = {
        "changes": ops.concatenate([log_odds, carrier_masks(model.input)], -1),
        "head": model.get_layer("head")(model.get_layer("evidence").output),
    }
    view = keras.Model(model.input, outputs)
    view.compile(
        keras.optimizers.AdamW(learning_rate, 0.01, beta_2=0.99, global_clipnorm=1.0),
        loss={"changes": changes_loss, "head": head_loss},
        loss_weights={"changes": 1.0, "head": HEAD_WEIGHT},
        metrics={"head": [accuracy]},
    )
    return view


def fit_census(model: keras.Model, covers: Iterable[Frames]) -> None:
    """Set the census weights from clips of about ten seconds. Do this before `tune_head`."""
    weights = census_weights(np.array([codeword_counts(frames) for frames in covers]))
    slots = np.pad(weights, [(0, TOKEN_SLOTS - len(weights)), (0, 0)])
    model.get_layer("census").set_weights([np.vstack([slots, slots])])


@dataclass(frozen=True)
class Stretch:
    """The evidence of a clip's units, for its cover and for one stego version."""

    cover: np.ndarray
    stego: np.ndarray
    target: tuple[float, float]


def windows(stretches: Sequence[Stretch], count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Sums of evidence over random runs of units, cover and stego in turn, with their targets."""
    rng = np.random.default_rng(seed)
    sums, targets = [], []
    for k in rng.integers(len(stretches), size=count // 2):
        stretch = stretches[k]
        units = len(stretch.cover)
        length = min(units, int(rng.choice([1, 2, 4, 8, 18, 18])))
        start = int(rng.integers(units - length + 1))
        pair = [
            e[start : start + length].sum(0, dtype="float32")
            for e in (stretch.cover, stretch.stego)
        ]
        if pair[0][0] and pair[1][0]:
            sums += pair
            targets += [_COVER, stretch.target]
    return np.array(sums), np.array(targets, "float32")


def tuning_loss(targets: Any, outputs: Any) -> Any:
    """`head_loss`, for few false alarms. A third target says if the sum is of several units.

    Covers weigh more, and the logits are shifted so that the head still gives odds at even priors.
    """
    shifts = np.pad([np.log(_COVER_WEIGHT)], (0, 2 * CLASSES - 2)).astype("float32")
    handicaps = np.pad([_HANDICAPS.get(name, 0) for name in SCHEMES], (1, CLASSES - 1))
    shifted = outputs + shifts + targets[:, 2:] * handicaps.astype("float32")
    classes, rates = ops.one_hot(ops.cast(targets[:, 0], "int32"), CLASSES), targets[:, 1:2]
    misses = (
        classes[:, 1:] * ops.cast(rates >= 0, "float32") * ops.abs(outputs[:, CLASSES:] - rates)
    )
    weights = 1 + (_COVER_WEIGHT - 1) * classes[:, 0]
    return weights * head_loss(targets[:, :2], shifted) + 5 * ops.sum(misses, -1)


def tune_head(model: keras.Model, stretches: Sequence[Stretch], steps: int, seed: int) -> None:
    """Teach the head, which has seen single units, how far to trust sums of up to ten seconds."""
    head, batch = model.get_layer("head"), 512
    sums, targets = windows(stretches, min(steps * batch, 100 * len(stretches), 500_000), seed)
    targets = np.column_stack([targets, sums[:, 0] > 1]).astype("float32")
    order = np.random.default_rng(seed).integers(len(sums) // 2, size=steps * batch // 2)
    order = np.column_stack([2 * order, 2 * order + 1]).ravel()
    tuned = keras.models.clone_model(head)
    tuned.set_weights(head.get_weights())
    rate = keras.optimizers.schedules.CosineDecay(3e-3, steps)
    tuned.compile(keras.optimizers.AdamW(rate, 0.1), loss=tuning_loss, steps_per_execution=20)
    tuned.fit(sums[order], targets[order], batch, shuffle=False, verbose=0)
    head.set_weights(tuned.get_weights())
