"""The container check on real devices' files: as they are, with a payload, and damaged.

python -m keras_steg.recipes.measure.container_payloads WILD [SPLIT...]
"""

import io
import sys
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from keras_steg.recipes.provenance import RESULTS, record
from keras_steg.recipes.sources import wild

from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.errors import InputError

SEED = 0
CHANGED_A_REPOSITORY = 3


def _zip(content: bytes) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("secret"), content)
    return out.getvalue()


def with_payloads(data: bytes, rng: np.random.Generator) -> Iterator[tuple[str, bytes]]:
    yield "a zip appended", data + _zip(rng.bytes(2000))
    for size in (100, 2000, 100_000):
        yield f"{size:,} random bytes appended", data + rng.bytes(size)
    if data[4:8] == b"ftyp":
        yield "2,000 random bytes in a free box", data + b"\0\0\7\xd8free" + rng.bytes(2000)


def with_damage(data: bytes, rng: np.random.Generator) -> Iterator[tuple[str, bytes]]:
    for count, size in ((3, 1), (300, 1), (20, 512), (2, 20_000)):
        damaged = bytearray(data)
        for at in rng.integers(max(len(data) - size, 1), size=count):
            damaged[at : at + size] = rng.bytes(size)
        yield f"{count} times {size:,} bytes overwritten", bytes(damaged)
    size = min(int(rng.integers(100, 10_000)), len(data) // 2)
    yield "the end overwritten", data[:-size] + rng.bytes(size)
    yield "the end cut off", data[:-size]


def _survey(path: Path) -> Survey | None:
    try:
        return AudioTrack(path).survey
    except InputError:
        return None


def measure(files: list[wild.WildFile], work: Path) -> dict[str, Counter[str]]:
    """For each condition: the files that could be read, and those with a finding or a note."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seen: Counter[str] = Counter()
    rng = np.random.default_rng(SEED)

    def count(condition: str, path: Path) -> None:
        if survey := _survey(path):
            counts[condition]["files"] += 1
            counts[condition]["findings"] += bool(survey.payloads())
            counts[condition]["notes"] += any(" bytes " in note for note in survey.notes())

    for file in files:
        count("as they are", file.path)
        seen[file.repository] += 1
        if seen[file.repository] <= CHANGED_A_REPOSITORY:
            data, changed = file.path.read_bytes(), work / f"changed{file.path.suffix}"
            for condition, content in (*with_payloads(data, rng), *with_damage(data, rng)):
                changed.write_bytes(content)
                count(condition, changed)
    return counts


if __name__ == "__main__":
    splits = sys.argv[2:] or ["test"]
    chosen = wild.files(Path(sys.argv[1]), *splits)
    with TemporaryDirectory() as directory:
        conditions = measure(chosen, Path(directory))
    record(
        RESULTS / "audio" / "container_payloads.json",
        {"repositories": len({file.repository for file in chosen}), "conditions": conditions},
        command=f"python -m keras_steg.recipes.measure.container_payloads WILD {' '.join(splits)}",
        data=wild.DESCRIPTION,
        seed=SEED,
    )
