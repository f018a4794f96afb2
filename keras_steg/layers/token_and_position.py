"""Token and position vectors for a transformer."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class TokenAndPosition(keras.layers.Layer):
    """The sum of a token's vector and its position's. Id 0 is masked padding.

    Positions count real tokens only, and those past `positions` share the last vector.
    """

    def __init__(self, vocab_size: int, positions: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"autocast": False})
        self.vocab_size = vocab_size
        self.positions = positions
        self.width = width

    def build(self, input_shape: Any) -> None:
        self.tokens, self.places = (
            self.add_weight((rows, self.width), "random_normal", autocast=False, name=name)
            for name, rows in (("tokens", self.vocab_size), ("places", self.positions))
        )

    def call(self, inputs: Any) -> Any:
        ids = ops.cast(inputs, "int32")
        places = ops.clip(ops.cumsum(ops.minimum(ids, 1), axis=1), 1, self.positions) - 1
        total = ops.take(self.tokens, ids, axis=0) + ops.take(self.places, places, axis=0)
        return ops.cast(total, self.compute_dtype)

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> Any:
        return ops.not_equal(inputs, 0)

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor((*inputs.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        names = ("vocab_size", "positions", "width")
        return super().get_config() | {name: getattr(self, name) for name in names}
