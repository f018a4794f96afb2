"""WASDN (Wang et al. 2018), a plain convolutional network on the QMDCT matrix."""

import keras
from keras import layers, ops

from keras_steg.layers.fixed_hpf import FixedHPF
from keras_steg.layers.fused_norm import FusedBatchNorm
from keras_steg.models.origin import noting_arguments

BLOCKS, FIRST_NORMALISED = 6, 4


@noting_arguments
def build_wasdn(*, filters: int = 16, units: int = 4096) -> keras.Model:
    """Raw QMDCT (batch, 50, 1024, 1) to the probabilities of cover and stego (batch, 2).

    Args:
        filters: Of the first 3×3 convolution. Each block doubles them.
        units: Of the first dense layer. The second has an eighth as many.
    """
    inputs = keras.Input((50, 1024, 1), name="qmdct")
    # The input, and its second difference between rows.
    x = ops.take(FixedHPF(name="high_pass")(inputs), [0, 3], axis=-1)
    for block in range(1, BLOCKS + 1):
        name = f"block{block}"
        x = layers.Conv2D(filters << block - 1, 3, 1, "same", activation="tanh", name=name)(x)
        x = layers.Conv2D(filters << block, 1, name=f"{name}_expand")(x)
        if block >= FIRST_NORMALISED:
            x = FusedBatchNorm(name=f"{name}_norm")(x)
        x = layers.Activation("tanh", name=f"{name}_tanh")(x)
        x = layers.MaxPooling2D(2, padding="same", name=f"{name}_pool")(x)
    x = layers.Flatten(name="flatten")(x)
    for name, width in (("dense1", units), ("dense2", max(units // 8, 1))):
        x = layers.BatchNormalization(name=f"{name}_norm")(layers.Dense(width, name=name)(x))
        x = layers.Activation("tanh", name=f"{name}_tanh")(x)
    outputs = layers.Dense(2, "softmax", dtype="float32", name="classes")(x)
    return keras.Model(inputs, outputs, name="wasdn")
