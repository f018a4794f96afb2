"""Choosing bfloat16 where the hardware is faster for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import keras
from numpy._core._multiarray_umath import __cpu_features__

from keras_steg.layers.device import has_gpu


def fastest_policy() -> str:
    if has_gpu():
        return "mixed_bfloat16" if _gpu_has_bfloat16() else "float32"
    return "mixed_bfloat16" if __cpu_features__.get("AVX512BF16") else "float32"


def _gpu_has_bfloat16() -> bool:
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        details = tf.config.experimental.get_device_details(
            tf.config.list_physical_devices("GPU")[0]
        )
        return details.get("compute_capability", (0, 0)) >= (8, 0)
    return True


@contextmanager
def dtype_policy(name: str) -> Iterator[None]:
    """Models built inside the block compute under the policy `name`."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(name)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
