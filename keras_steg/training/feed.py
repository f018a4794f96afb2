"""Handing batches to TensorFlow without its autotuner."""

import ctypes
import platform
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from keras_steg.parallel import ordered_map

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 1 << 30


def _keep_freed_memory() -> None:
    """Otherwise glibc returns each step's tensors to the kernel, which must clear them again."""
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, _KEPT_BYTES)


def feed(batches: Any) -> Any:
    """What to pass to `fit` or `evaluate` for one pass over `batches`.

    Keras wraps a `PyDataset` in an autotuned `tf.data` pipeline. At the end of a pass TensorFlow
    2.22 often waits for the autotuner's next wake-up, which idles for up to a minute an epoch.
    """
    if keras.backend.backend() != "tensorflow" or not isinstance(batches, keras.utils.PyDataset):
        return batches
    import tensorflow as tf

    def spec(array: np.ndarray) -> Any:
        is_tokens = array.ndim == 2 and array.dtype.kind == "i"
        return tf.TensorSpec((None, None) if is_tokens else (None, *array.shape[1:]), array.dtype)

    devices = tf.distribute.get_strategy().num_replicas_in_sync

    def batch(index: int) -> Any:
        """Keras needs equal shares for the devices, so a few samples may come twice."""
        return keras.tree.map_structure(
            lambda x: np.concatenate([x, x[np.arange(-len(x) % devices) % len(x)]]), batches[index]
        )

    def one_pass() -> Iterator[Any]:
        _keep_freed_memory()  # only now, since TensorFlow sets the opposite as a generator starts
        each = ordered_map if batches.workers > 1 else map
        yield from each(batch if devices > 1 else batches.__getitem__, range(len(batches)))

    dataset = tf.data.Dataset.from_generator(
        one_pass,
        output_signature=keras.tree.map_structure(spec, batches[0]),
    )
    options = tf.data.Options()
    options.autotune.enabled = False
    options.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.OFF
    counted = dataset.apply(tf.data.experimental.assert_cardinality(len(batches)))
    return counted.prefetch(2).with_options(options)
