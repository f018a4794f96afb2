"""`Conv1D` with same padding and no bias, in forms that train faster on a CPU."""

from typing import Any

import numpy as np
from keras import ops

from keras_steg.jit import kernel as compiled

_ROWS_IN_CACHE = 4


def as_product(inputs: Any, kernel: Any) -> Any:
    """One matrix product and shifted sums."""
    size, channels, filters = kernel.shape
    rows, length, _ = ops.shape(inputs)
    taps = ops.reshape(ops.transpose(kernel, (1, 0, 2)), (channels, size * filters))
    products = ops.matmul(ops.reshape(inputs, (-1, channels)), taps)
    products = ops.reshape(products, (rows, length, size * filters))
    if size == 1:
        return products
    padded = ops.pad(products, ((0, 0), ((size - 1) // 2, size // 2), (0, 0)))
    first, *others = (
        ops.slice(part, (0, tap, 0), (rows, length, filters))
        for tap, part in enumerate(ops.split(padded, size, axis=-1))
    )
    return sum(others, first)


@compiled
def _add(total: np.ndarray, factor: float, values: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += factor * values[k]


@compiled
def _add_gradients(
    upstream: np.ndarray, x: np.ndarray, taps: np.ndarray, of_x: np.ndarray, of_taps: np.ndarray
) -> None:
    """`taps` is the kernel as (filters, size, channels)."""
    rows, length, filters = upstream.shape
    size = taps.shape[1]
    for first in range(0, rows, _ROWS_IN_CACHE):
        for column in range(filters):
            for row in range(first, min(first + _ROWS_IN_CACHE, rows)):
                for step in range(length):
                    value = upstream[row, step, column]
                    if value == 0:
                        continue
                    start = step - (size - 1) // 2
                    for tap in range(max(-start, 0), min(length - start, size)):
                        _add(of_x[row, start + tap], value, taps[column, tap])
                        _add(of_taps[column, tap], value, x[row, start + tap])


def _gradients(upstream: np.ndarray, x: np.ndarray, taps: np.ndarray) -> list[np.ndarray]:
    found = [np.zeros_like(x), np.zeros_like(taps)]
    _add_gradients(upstream, x, taps, *found)
    return found


def before_max_pool(inputs: Any, kernel: Any) -> Any:
    """The same for outputs that are then max-pooled, in float32 on TensorFlow without XLA.

    The gradient reaches one step of each sentence and filter, so most of its products are skipped.
    """
    import tensorflow as tf

    @tf.custom_gradient
    def convolve(x: Any, weights: Any) -> Any:
        def gradients(upstream: Any) -> Any:
            taps = tf.transpose(weights, (2, 0, 1))
            given = [upstream, x, taps]
            of_x, of_taps = tf.numpy_function(_gradients, given, [tf.float32] * 2, stateful=False)
            of_weights = tf.transpose(tf.ensure_shape(of_taps, taps.shape), (1, 2, 0))
            return tf.ensure_shape(of_x, x.shape), of_weights

        return as_product(x, weights), gradients

    return convolve(inputs, tf.convert_to_tensor(kernel))
