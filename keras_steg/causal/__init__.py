"""Pretrained causal language models on LiteRT, without Keras or TensorFlow."""
