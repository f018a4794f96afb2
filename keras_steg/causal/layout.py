"""The names of a causal model's files, before and after conversion, and of its functions."""

SOURCE_CONFIG, SOURCE_WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
SOURCE_FILES = (SOURCE_CONFIG, TOKENIZER, SOURCE_WEIGHTS)

FORMAT_VERSION = 1
HEADER, NETWORK = "causal_model.json", "model.tflite"
EMBEDDINGS, POSITIONS = "embeddings.npy", "positions.npy"
HEAD = "head"


def before_attention(layer: int) -> str:
    return f"before_attention_{layer}"


def after_attention(layer: int) -> str:
    return f"after_attention_{layer}"
