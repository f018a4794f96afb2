"""Fetching a causal model once, and keeping it converted in the user's cache."""

import hashlib
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from keras_steg.causal import layout
from keras_steg.errors import InputError, naming
from keras_steg.files import atomic_folder

if TYPE_CHECKING:
    from keras_steg.causal.model import CausalModel

HUB_PREFIX = "hf:"
PINNED = {"distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa"}


def cache_folder() -> Path:
    if chosen := os.environ.get("KERAS_STEG_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "keras-steg")


def open_model(name: str) -> "CausalModel":
    from keras_steg.causal.model import CausalModel

    return CausalModel(converted(name))


def converted(name: str) -> Path:
    """The converted folder of a hub model (`OWNER/NAME`, or with `@REVISION`) or a local one.

    A local folder may hold a hub model's files, or be converted already.
    """
    name = name.removeprefix(f"{HUB_PREFIX}//").removeprefix(HUB_PREFIX)
    if Path(name, layout.HEADER).is_file():
        return Path(name)
    try:
        with naming(name):
            folder = cache_folder() / f"causal-{layout.FORMAT_VERSION}" / _cache_name(name)
            if not (folder / layout.HEADER).is_file():
                _fill(folder, name)
    except OSError as error:
        raise InputError(f"cannot be cached: {error}", name) from error
    return folder


def _hub_address(name: str) -> tuple[str, str]:
    repository, _, revision = name.partition("@")
    return repository, revision or PINNED.get(repository, "main")


def _local_files(folder: Path) -> dict[str, Path]:
    for file in layout.SOURCE_FILES:
        if not (folder / file).is_file():
            raise InputError(f"is not a causal model's folder: it has no {file}")
    return {file: folder / file for file in layout.SOURCE_FILES}


def _cache_name(name: str) -> str:
    """A local folder gets a new name when its files change."""
    if Path(name).is_dir():
        label, files = Path(name).resolve().name, _local_files(Path(name)).values()
        identity = repr([(f.resolve(), f.stat().st_size, f.stat().st_mtime_ns) for f in files])
    else:
        label, revision = _hub_address(name)
        identity = f"{label}@{revision}"
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', label)[:60]}-{digest[:12]}"


def _fill(folder: Path, name: str) -> None:
    from filelock import FileLock

    from keras_steg.causal.convert import convert

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / layout.HEADER).is_file():
            files = _local_files(Path(name)) if Path(name).is_dir() else _hub_files(name)
            with atomic_folder(folder) as scratch:
                convert(files, scratch)


def _hub_files(name: str) -> dict[str, Path]:
    """The hub's client shows the progress. Without the hub, its own cache may have the files."""
    import huggingface_hub as hub

    repository, revision = _hub_address(name)

    def files(cached: bool) -> dict[str, Path]:
        fetch = partial(hub.hf_hub_download, repository, revision=revision, local_files_only=cached)
        return {file: Path(fetch(file)) for file in layout.SOURCE_FILES}

    try:
        # One request shows whether the hub answers. A download would retry for half a minute.
        hub.get_hf_file_metadata(
            hub.hf_hub_url(repository, layout.SOURCE_CONFIG, revision=revision)
        )
        return files(cached=False)
    except Exception as error:  # the client's errors and its transport's share no narrower base
        with suppress(OSError, ValueError):
            return files(cached=True)
        if hub.is_offline_mode():
            raise InputError("is not in the cache, and HF_HUB_OFFLINE is set") from error
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"is no folder, and could not be downloaded: {cause:.200}") from error
