"""LARXNet, a lightweight ResNeXt for AAC steganalysis."""

import keras

from keras_steg.layers.fixed_hpf import FixedHPF
from keras_steg.layers.fused_norm import FusedBatchNorm
from keras_steg.layers.resnext_block1 import ResNeXtBlock1
from keras_steg.layers.resnext_block2 import ResNeXtBlock2
from keras_steg.models.origin import noting_arguments


@noting_arguments
def build_larxnet(
    *,
    high_pass: bool = True,
    stages: int = 3,
    cardinality: int = 8,
    shortcut_size: int = 1,
    final_norm: bool = True,
    input_shape: tuple[int | None, ...] = (50, 1024, 1),
) -> keras.Model:
    """Raw QMDCT (batch, 50, 1024, 1) to the probabilities of cover and stego (batch, 2).

    Args:
        high_pass: False is Table 1's #2.
        stages: Groups of three blocks, of widths 16, 32, 64 and so on. 4 is #3.
        cardinality: Groups in each 3×3 convolution. 16 is #4, and 4 is #5.
        shortcut_size: The kernel of the projection shortcuts. 3 is #6.
        final_norm: False drops the normalisation at the end of each block, as section 3.3 reads.
        input_shape: The weights fit any size; (None, None, 1) trains on crops.
    """
    inputs = keras.Input(input_shape, name="qmdct")
    x = FixedHPF(name="high_pass")(inputs) if high_pass else inputs
    x = keras.layers.Conv2D(64, 3, padding="same", name="stem")(x)
    x = FusedBatchNorm(name="stem_norm")(x)
    x = keras.layers.ReLU(name="stem_relu")(x)
    for stage in range(stages):
        settings, name = (16 << stage, cardinality, final_norm), f"stage{stage + 1}_block"
        x = ResNeXtBlock1(*settings, shortcut_size, name=f"{name}1")(x)
        x = ResNeXtBlock2(*settings, name=f"{name}2")(x)
        x = ResNeXtBlock2(*settings, name=f"{name}3")(x)
    x = keras.layers.GlobalAveragePooling2D(name="pool", dtype="float32")(x)
    x = keras.layers.Dense(2, name="logits", dtype="float32")(x)
    return keras.Model(
        inputs, keras.layers.Softmax(name="verdict", dtype="float32")(x), name="larxnet"
    )
