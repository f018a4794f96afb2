"""The files and thresholds of an audio model folder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.detect.audio_evidence import LOG_ODDS_LIMIT
from keras_steg.detect.audio_windows import Scorer
from keras_steg.detect.checks.audio_network import FEWEST_UNITS
from keras_steg.detect.folder import HEAD, TFLITE
from keras_steg.detect.runtime import Runtime
from keras_steg.detect.thresholds import Thresholds
from keras_steg.errors import InputError
from keras_steg.features.units import ACTIVE_COEFFICIENTS, UNIT_FRAMES
from keras_steg.models.weights import save_weights
from keras_steg.training.audio_export import tflite
from keras_steg.training.calibration import ByLength, audio_scores
from keras_steg.training.convert import scan_precision, to_tflite

CLIP_LENGTH = 18 * UNIT_FRAMES
RULE = """Cut each channel pair (or single channel, beside zeros) into units of {frames} frames; the
last unit may overlap the one before. Leave out units with fewer than {active} non-zero values. With
fewer than {fewest} time positions left the file is inconclusive. {window} For each length in
`windows`, and for the whole file, slide a window over the positions in steps of a sixth of its
length (at least 1, and ending flush), and take the logarithm of the mean of exp(score), with half
of the weight on the first window. The file's score is the largest of these. The verdict is stego if
it is above the threshold at a length of {frames} times the number of positions."""
MEAN_RULE = f"""A window's score is the mean over its units of log(output[1] / output[0]), each
clipped to plus or minus {LOG_ODDS_LIMIT:g}."""
HEAD_RULE = f"""Sum the model's outputs over a window's units and pass the sum to {HEAD}. The
window's score is log(sum(exp(out[1:6]))) - out[0]. out[1:6] rank `schemes`, and out[6:11] are
their rates."""


def write_model(
    model: keras.Model, directory: Path, schemes: Sequence[str | None] = ()
) -> tuple[dict[str, Any], Scorer]:
    """Write the weights and TFLite files. Returns the configuration so far, and its scorer.

    `schemes` names the outputs of a carrier network, with None for those it has not learnt.
    """
    save_weights(model, directory)
    config: dict[str, Any] = {"windows": [18]}
    head, window = None, MEAN_RULE
    if model.name == "carrier_net":
        network = model.get_layer("head")
        (directory / HEAD).write_bytes(to_tflite(network, network.input_shape))
        head, window = Runtime(directory / HEAD), HEAD_RULE
        config = {"windows": [4, 18], "schemes": list(schemes), "assets": [HEAD]}
        config["census_scales"] = True
    (directory / TFLITE).write_bytes(tflite(model, scan_precision(model.name)))
    rule = RULE.format(
        frames=UNIT_FRAMES, active=ACTIVE_COEFFICIENTS, fewest=FEWEST_UNITS, window=window
    )
    return config | {"rule": " ".join(rule.split())}, Scorer(config["windows"], head)


def calibrate(scorer: Scorer, covers: Iterable[np.ndarray]) -> Thresholds:
    """Thresholds from the evidence of held-out covers."""
    scores: ByLength = defaultdict(list)
    for evidence in covers:
        for length, found in audio_scores(scorer, evidence).items():
            scores[length] += found
    if not scores:
        raise InputError("the validation covers are too short or too quiet to set a threshold")
    most = max(map(len, scores.values()))
    tails = Thresholds.calibrate({k: v for k, v in scores.items() if len(v) >= min(most, 20)})
    # Long covers are few, so they may raise the threshold of ten seconds but never lower it.
    floor = tails.at(CLIP_LENGTH)
    return Thresholds(
        [t for t in tails.tails if t.length <= CLIP_LENGTH or tails.at(t.length) > floor]
    )
