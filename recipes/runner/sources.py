"""Which recordings and corpora a results folder belongs to, and where their data sets lie."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from keras_steg.data.audio_set import RECORDINGS
from keras_steg.errors import InputError
from keras_steg.files import sha256_of, write_json

from .cell import Cell
from .grid import Data
from .presets import Preset

TOY_SOURCES = {"recordings": "synthetic notes", "news": "gensim's Lee corpus"}


def claim(path: Path) -> FileLock:
    """One process at a time makes `path`. A process that dies lets go."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock"))


@dataclass(frozen=True)
class Origin:
    """One source. `folder` holds what is made from it, and `path` is None if it was not named."""

    folder: Path
    path: Path | None
    description: str

    def checkpoints(self, cell: Cell) -> Path:
        return self.folder / "checkpoints" / cell.key

    def require_path(self) -> Path:
        if self.path is None:
            cause = "has yet to be made; name its source with --recordings or --corpora"
            raise InputError(cause, self.folder)
        return self.path


@dataclass(frozen=True)
class Places:
    """`out` takes results, and `work` data sets and checkpoints.

    The first use of a source ties `out` to it, so that no table mixes results on other data. It
    need not be named again once its data sets are in `work`.
    """

    out: Path
    work: Path
    recordings: Path | None = None
    corpora: Path | None = None

    def origins(self, cells: Sequence[Cell]) -> dict[str, Origin]:
        """The source of every cell, by name. A missing or changed one raises `InputError`."""
        firsts = {cell.data.source: cell for cell in reversed(cells)}
        return {name: self._origin(cell.preset, cell.data) for name, cell in firsts.items()}

    def _origin(self, preset: Preset, data: Data) -> Origin:
        name, work = data.source, self.work / preset.name
        if preset.toy:
            return Origin(work / name, None, TOY_SOURCES[name])
        stamp = self.out / preset.name / "sources" / f"{name}.json"
        path = self._corpus(name) if data.corpus else self.recordings
        known = json.loads(stamp.read_bytes()) if stamp.exists() else None
        if path and not known:
            write_json(stamp, known := _identify(path, data))
        elif not known:
            option = "--corpora" if data.corpus else "--recordings"
            raise InputError(f"the {preset.name} preset needs {option} for {data.name}")
        elif path and _identify(path, data)["sha256"] != known["sha256"]:
            raise InputError(f"is not the source of the results in {self.out}; change --out", path)
        return Origin(work / f"{name}-{known['sha256'][:8]}", path, ", ".join(known["parts"]))

    def _corpus(self, name: str) -> Path | None:
        if self.corpora is None:
            return None
        found = [path for path in self.corpora.glob(f"{name}.*") if path.is_file()]
        if len(found) != 1:
            cause = f"must hold one file {name}.*, such as {name}.txt, and holds {len(found)}"
            raise InputError(f"{cause}; --data selects the data sets to run", self.corpora)
        return found[0]


def _identify(path: Path, data: Data) -> dict[str, Any]:
    """A corpus goes by its bytes. Recordings go by their sizes, which is quick for any number."""
    if data.corpus:
        return {"parts": [path.name], "sha256": sha256_of(path)}
    files = [p for p in path.rglob("*") if p.suffix.lower() in RECORDINGS and p.is_file()]
    if not files:
        raise InputError(f"holds no audio files ({' '.join(sorted(RECORDINGS))})", path)
    sizes = str(sorted(file.stat().st_size for file in files))
    folders = sorted({p.relative_to(path).parts[0] for p in files if p.parent != path})
    parts = folders if 0 < len(folders) <= 20 else [f"{len(files)} files"]
    return {"parts": parts, "sha256": hashlib.sha256(sizes.encode()).hexdigest()}
