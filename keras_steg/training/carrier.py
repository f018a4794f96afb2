"""Training CarrierNet, with a label for every carrier."""

import zlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames
from keras_steg.data.audio_batches import Batches
from keras_steg.data.embedding import Example
from keras_steg.features import grid as g
from keras_steg.features.census import census_weights, codeword_counts
from keras_steg.layers.carrier_evidence import carrier_masks
from keras_steg.layers.codeword_tokens import TOKEN_SLOTS
from keras_steg.training.audio import CLIP_FRAMES, AudioTask
from keras_steg.training.head import COVER, HeadTrainer, accuracy, head_loss
from keras_steg.training.schedule import Epoch
from keras_steg.training.task import Split

# One label a unit is noisy beside thousands, so it may only nudge the shared layers.
HEAD_WEIGHT = 0.05
PLACES = 8  # in a cell: the four values of both channels
_STEGO_A_COVER = 4
_CROP_QUADS = s.QUADS // 2
_CROP_STARTS = (0, 0, 0, 32, 64, 64, 96, 128)  # seldom the top, which is mostly empty
_IS_QUADRUPLE_BOOK = np.pad(cb.DIMENSION == 4, (0, 16 - len(cb.DIMENSION)))


def changed_carriers(cover: np.ndarray, stego: np.ndarray, scheme: str | None) -> np.ndarray:
    """For two grids, which places differ. An HCM carrier is a codeword, at its first value."""
    changed = cover[..., : g.BOOK] != stego[..., : g.BOOK]
    if scheme != "hcm":
        return changed
    first, second, third, fourth = np.split(changed, 4, axis=-1)
    low_pair, high_pair = first | second, third | fourth
    is_quadruple = _IS_QUADRUPLE_BOOK[stego[..., g.BOOK : g.SCALEFACTOR]]
    return np.concatenate([low_pair | high_pair & is_quadruple, second, high_pair, fourth], -1)


def changes_loss(changed: Any, outputs: Any) -> Any:
    """Cross-entropy over the true scheme's carriers, given the share of them that changed.

    With that share as the prior, the network learns how much likelier the other value is than
    the written one, which does not depend on the rate. `outputs` are the scheme's log-odds, then
    the mask of its carriers.
    """
    log_odds, is_carrier = ops.split(outputs, 2, -1)
    is_carrier = ops.stop_gradient(is_carrier)
    changed = is_carrier * changed
    changes, carriers = (ops.sum(x, (1, 2, 3), keepdims=True) for x in (changed, is_carrier))
    logits = log_odds + ops.log((changes + 0.5) / (carriers - changes + 0.5))
    entropy = ops.sum(is_carrier * (ops.softplus(logits) - changed * logits), (1, 2, 3))
    return entropy / (ops.reshape(changes, (-1,)) + 100)


def fit_census(model: keras.Model, covers: Iterable[Frames]) -> None:
    """Set the census weights from clips of about ten seconds."""
    weights = census_weights(np.array([codeword_counts(frames) for frames in covers]))
    slots = np.pad(weights, [(0, TOKEN_SLOTS - len(weights)), (0, 0)])
    model.get_layer("census").set_weights([np.vstack([slots, slots])])


class CarrierTrainer(HeadTrainer):
    learning_rate, fine_tuning_rate = 2e-3, 1e-4
    # One threshold serves all schemes, and without these the few covers that look like SIGN
    # throughout would set it.
    handicaps = {"min": -1.0, "sign": 4.0}

    def optimizer(self, rate: Any) -> keras.Optimizer:
        return keras.optimizers.AdamW(rate, 0.01, beta_2=0.99, global_clipnorm=1.0)

    def compile(self, optimizer: keras.Optimizer) -> keras.Model:
        grid = self.model.input
        # For each sample, the matrix that picks its scheme's places out of all schemes'.
        picker = keras.Input((PLACES * len(self.schemes), PLACES), name="picker")
        log_odds = ops.cast(self.model.get_layer("changes").output, "float32")
        picked = [
            ops.einsum("bfqk,bkp->bfqp", of_all, picker)
            for of_all in (log_odds, carrier_masks(grid, self.schemes))
        ]
        outputs = {"changes": ops.concatenate(picked, -1), "head": self.judged()}
        view = keras.Model({"grid": grid, "picker": picker}, outputs)
        view.compile(
            optimizer,
            loss={"changes": changes_loss, "head": head_loss},
            loss_weights={"changes": 1.0, "head": HEAD_WEIGHT},
            metrics={"head": [accuracy]},
        )
        return view

    def batches(self, task: AudioTask, split: Split, epoch: Epoch) -> Batches:
        return task.batches(split, epoch, partial(self.collate, crop=bool(epoch.crop)))

    def collate(self, examples: Sequence[Example], crop: bool = False) -> tuple[Any, Any]:
        """Every stego unit and a few of the covers. A `crop` keeps half of the spectrum."""
        covers = [g.carrier_grid(one.cover) for one in examples]
        kept = covers[::_STEGO_A_COVER]
        grids = np.stack([g.carrier_grid(one.stego) for one in examples] + kept)
        changed = np.zeros((*grids.shape[:-1], PLACES), np.int8)
        pickers = np.zeros((len(grids), len(self.schemes), PLACES, PLACES), np.float32)
        for k, one in enumerate(examples):
            changed[k] = changed_carriers(covers[k], grids[k], one.scheme)
            pickers[k, self.place(one.scheme)] = np.eye(PLACES)
        if crop:
            start = _CROP_STARTS[zlib.crc32(grids[0].tobytes()) % len(_CROP_STARTS)]
            grids, changed = (x[:, :, start : start + _CROP_QUADS] for x in (grids, changed))
        heads = np.array([*map(self.target, examples), *[COVER] * len(kept)], "float32")
        inputs = {"grid": grids, "picker": pickers.reshape(len(grids), -1, PLACES)}
        return inputs, {"changes": changed, "head": heads}

    def tune_head(self, model: keras.Model, task: AudioTask) -> None:
        if not self.fine_tuning:  # a trained head depends on the census that it has
            covers = sorted({pair.cover for pair in task.pairs["train"]})[: self.head_pairs]
            fit_census(model, (task.library.open(path).parse(0, CLIP_FRAMES) for path in covers))
        super().tune_head(model, task)
