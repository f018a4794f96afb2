"""LARXNet's residual block that halves the rows and columns."""

from typing import Any

import keras

from keras_steg.layers.resnext_block2 import ResNeXtBlock2, Shape


@keras.saving.register_keras_serializable(package="keras_steg")
class ResNeXtBlock1(ResNeXtBlock2):
    """`ResNeXtBlock2` with stride 2, and a convolution of `shortcut_size` as its shortcut."""

    strides = 2

    def __init__(
        self,
        width: int,
        cardinality: int = 8,
        final_norm: bool = True,
        shortcut_size: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(width, cardinality, final_norm, **kwargs)
        self.shortcut_size = shortcut_size
        self.project = keras.layers.Conv2D(
            2 * width, shortcut_size, self.strides, "same", name="project", dtype=self.dtype_policy
        )
        self.project_norm = self._norm("project_norm", final_norm)

    def build(self, input_shape: Shape) -> None:
        super().build(input_shape)
        self._build_pair(self.project, self.project_norm, input_shape)

    def shortcut(self, inputs: Any, training: bool | None) -> Any:
        return self._apply(self.project, self.project_norm, inputs, training)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"shortcut_size": self.shortcut_size}
