"""A bidirectional LSTM that does most of its work outside the loop over time."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class BiLSTM(keras.layers.Layer):
    """Computes what `Bidirectional(LSTM(units, return_sequences=True))` does, with its weights.

    One matrix product a direction projects the inputs of all steps, and one loop runs both
    directions. Masked steps leave the state alone and give zeros.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.supports_masking = True

    def build(self, input_shape: Any) -> None:
        self.cells = [
            keras.layers.LSTMCell(
                self.units,
                recurrent_initializer="glorot_uniform",
                dtype=self.dtype_policy,
                name=name,
            )
            for name in ("forward", "backward")
        ]
        for cell in self.cells:
            cell.build((None, input_shape[-1]))

    def call(self, inputs: Any, mask: Any = None, scan: Any = ops.scan) -> Any:
        """`scan` runs the loop; an exporter may put in one that its format can hold."""
        steps = ops.transpose(inputs, (1, 0, 2))
        real = ops.ones_like(steps[:, :, :1])
        if mask is not None:
            real = ops.expand_dims(ops.cast(ops.transpose(mask), inputs.dtype), -1)
        recurrent = ops.stack([cell.recurrent_kernel.value for cell in self.cells])
        # The mask travels as one more channel: Keras scans only one tensor of unknown length.
        forward, backward = (
            ops.concatenate([ops.matmul(steps, cell.kernel) + cell.bias, real], axis=-1)
            for cell in self.cells
        )
        both = ops.stack([forward, ops.flip(backward, 0)], axis=1)
        units = self.units

        def step(state: Any, now: Any) -> Any:
            output, cell = ops.split(state, 2, axis=-1)
            projected, is_real = ops.split(now, [4 * units], axis=-1)
            admit, keep, new, show = ops.split(
                projected + ops.matmul(output, recurrent), 4, axis=-1
            )
            cell = ops.sigmoid(keep) * cell + ops.sigmoid(admit) * ops.tanh(new)
            following = ops.concatenate([ops.sigmoid(show) * ops.tanh(cell), cell], axis=-1)
            state = is_real * following + (1 - is_real) * state
            return state, state

        start = ops.zeros((2, ops.shape(inputs)[0], 2 * units), inputs.dtype)
        # Split, not indexed: TensorFlow's gradient of an index is slow in bfloat16.
        outputs, _ = ops.split(scan(step, start, both)[1], 2, axis=-1)
        forward, backward = ops.unstack(outputs, 2, axis=1)
        outputs = ops.concatenate([forward, ops.flip(backward, 0)], axis=-1)
        return ops.transpose(outputs * real, (1, 0, 2))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[:2], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units}
