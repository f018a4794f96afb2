"""The audio verdict rule as a TFLite file, from the units' outputs to a score and thresholds.

It is `Scorer.search` and `Thresholds.at` in TensorFlow's built-in ops. `export` checks each file
against those.
"""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from keras_steg.detect.audio_evidence import LOG_ODDS_LIMIT
from keras_steg.detect.folder import ModelFolder
from keras_steg.features.columns import HeadColumns
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.models.heads import evidence_model, head_model
from keras_steg.training.convert import function_to_tflite
from keras_steg.training.predict import STEGO


def tflite(folder: ModelFolder, model: keras.Model, rates: Sequence[float]) -> bytes:
    """Takes `outputs`, a row a unit in time order. Gives `score`, and `thresholds` at `rates`."""
    import tensorflow as tf

    head = head_model(model) if folder.audio_architecture.head else None
    width = (evidence_model(model) if head else model).output_shape[-1]

    def window_scores(sums: Any, length: Any) -> Any:
        if head is None:
            return sums[:, 0] / tf.cast(length, tf.float32)
        at, judged = HeadColumns.of_width(head.output_shape[-1]), head(sums)
        return _log_sum_exp(judged[:, at.stego] - judged[:, at.cover])

    def verdict(outputs: Any) -> dict[str, Any]:
        rows, count = outputs, tf.shape(outputs)[0]
        if head is None:
            logs = tf.math.log(tf.maximum(outputs, 1e-12))
            odds = logs[:, STEGO, None] - logs[:, 1 - STEGO, None]
            rows = tf.clip_by_value(odds, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)
        scores = [window_scores(tf.reduce_sum(rows, 0, keepdims=True), count)[0]]
        for window in folder.config["windows"]:
            length = tf.minimum(window, count)
            last, step = count - length, tf.maximum(length // 6, 1)
            starts = tf.minimum(tf.range(0, last + step, step), last)
            # Not by a running total, which in float32 would drift over a long file.
            sums = tf.reduce_sum(tf.gather(rows, starts[:, None] + tf.range(length)), 1)
            weights = 0.5 / tf.cast(tf.size(starts), tf.float32) + tf.where(starts == 0, 0.5, 0.0)
            scores.append(_log_sum_exp(window_scores(sums, length) + tf.math.log(weights)))
        found = {"score": tf.reduce_max(tf.stack(scores), keepdims=True)}
        if "thresholds" in folder.config:
            found["thresholds"] = _thresholds(
                folder, rates, tf.cast(UNIT_FRAMES * count, tf.float32)
            )
        return found

    return function_to_tflite(verdict, tf.TensorSpec((None, width), name="outputs"), head)


def _log_sum_exp(x: Any) -> Any:
    """TensorFlow's own tests for infinities, with an op that LiteRT lacks."""
    import tensorflow as tf

    largest = tf.reduce_max(x, -1, keepdims=True)
    return tf.reduce_max(x, -1) + tf.math.log(tf.reduce_sum(tf.exp(x - largest), -1))


def _thresholds(folder: ModelFolder, rates: Sequence[float], frames: Any) -> Any:
    """Linear interpolation, as the first value and a ramp for each step to the next."""
    import tensorflow as tf

    lengths = [tail.length for tail in folder.thresholds.tails]
    values = np.array(
        [[folder.thresholds.at(n, rate) for rate in rates] for n in lengths], "float32"
    )
    found, logs = values[0] + 0 * frames, [math.log(length) for length in lengths]
    for k, rise in enumerate(np.diff(values, axis=0)):
        ramp = (tf.math.log(frames) - logs[k]) / (logs[k + 1] - logs[k])
        found += rise * tf.clip_by_value(ramp, 0.0, 1.0)
    return found
