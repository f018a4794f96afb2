"""Batch normalisation in one kernel."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable(package="keras_steg")
class FusedBatchNorm(keras.layers.BatchNormalization):
    """`BatchNormalization` over the channels of an image, with the same weights and results.

    Keras spells out the training step in a dozen passes over the activations, which on
    TensorFlow take longer than LARXNet's convolutions. Other backends fuse them by themselves.
    """

    def call(self, inputs: Any, training: bool | None = None) -> Any:
        if not (training and self.trainable and keras.backend.backend() == "tensorflow"):
            return super().call(inputs, training=training)
        import tensorflow as tf

        gamma, beta = (ops.cast(weight, "float32") for weight in (self.gamma, self.beta))
        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs, gamma, beta, epsilon=self.epsilon
        )
        count = ops.cast(ops.size(inputs) // inputs.shape[-1], "float32")
        variance *= (count - 1) / count  # Keras tracks the biased estimate
        for moving, value in ((self.moving_mean, mean), (self.moving_variance, variance)):
            moving.assign(moving * self.momentum + value * (1 - self.momentum))
        return outputs
