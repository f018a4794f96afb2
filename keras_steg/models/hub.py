"""Files of pretrained models on Hugging Face."""

from pathlib import Path


def hub_file(model: str, name: str) -> Path:
    """One file of a model, given the model's name or a folder that holds it."""
    if Path(model).is_dir():
        return Path(model, name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, name))
