"""Files of pretrained models on Hugging Face, which the `hub` extra fetches."""

from pathlib import Path

from keras_steg.errors import InputError

NEEDS_HUB = "Hugging Face models need the hub extra: pip install 'keras-steg[hub]'"


def hub_file(model: str, name: str) -> Path:
    """One file of a model, given the model's name or a folder that holds it."""
    if Path(model).is_dir():
        return Path(model, name)
    try:
        from huggingface_hub import hf_hub_download
    except ImportError as error:
        raise InputError(NEEDS_HUB) from error
    return Path(hf_hub_download(model, name))
