"""Training on several devices at once."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import keras

from keras_steg.progress import console


def all_devices() -> AbstractContextManager[Any]:
    """Models built and compiled in this scope split each batch among TensorFlow's GPUs.

    Without a GPU, logical CPU devices count. On one device, or another backend, nothing changes.
    """
    if keras.backend.backend() != "tensorflow":
        return nullcontext()
    import tensorflow as tf

    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    if len(devices) < 2:
        return nullcontext()
    console.print(f"training on {len(devices)} devices")
    # The default, collective ops, fails on a process's second model: their instance keys collide.
    return tf.distribute.MirroredStrategy(devices, tf.distribute.ReductionToOneDevice()).scope()
