"""Spec-ResNet (Ren et al. 2019), a residual network on the decoded signal's spectrogram."""

from typing import Any

import keras
from keras import layers, ops

from keras_steg.layers.fixed_hpf import FixedHPF
from keras_steg.layers.fused_norm import FusedBatchNorm
from keras_steg.models.origin import noting_arguments


@noting_arguments
def build_spec_resnet(
    *,
    widths: tuple[int, ...] = (10, 20, 40),
    depth: int = 5,
    input_shape: tuple[int | None, ...] = (190, 256, 1),
) -> keras.Model:
    """`features.spectrogram.log_spectrogram` (batch, 190, 256, 1) to probabilities (batch, 2).

    Args:
        widths: The channels of each stage. Every stage but the first starts with stride 2.
        depth: Pre-activation units a stage.
        input_shape: The weights fit any size; (None, None, 1) trains on crops.
    """
    inputs = keras.Input(input_shape, name="spectrogram")
    x = FixedHPF(name="high_pass")(inputs)[:, :, :, 1:]
    x = layers.Conv2D(widths[0], 3, padding="same", use_bias=False, name="stem")(x)
    for stage, width in enumerate(widths):
        for unit in range(depth):
            x = _unit(x, width, 2 if stage and not unit else 1, f"stage{stage + 1}_unit{unit + 1}")
    x = layers.GlobalAveragePooling2D(name="pool", dtype="float32")(_activate(x, "final"))
    outputs = layers.Dense(2, "softmax", dtype="float32", name="classes")(x)
    return keras.Model(inputs, outputs, name="spec_resnet")


def _activate(x: Any, name: str) -> Any:
    return layers.ReLU(name=f"{name}_relu")(FusedBatchNorm(name=f"{name}_norm")(x))


def _unit(shortcut: Any, width: int, stride: int, name: str) -> Any:
    x = shortcut
    for part, step in ((f"{name}a", stride), (f"{name}b", 1)):
        x = layers.Conv2D(width, 3, step, "same", use_bias=False, name=part)(_activate(x, part))
    if stride > 1:
        pooled = layers.AveragePooling2D(2, padding="same", name=f"{name}_pool")(shortcut)
        added = width - shortcut.shape[-1]
        shortcut = ops.pad(pooled, [(0, 0)] * 3 + [(added // 2, added - added // 2)])
    return layers.Add(name=name)([x, shortcut])
