"""The audio experiments' covers. Stego units are embedded in memory as they are needed."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from keras_steg.architectures.record import ARCHITECTURES, AudioArchitecture
from keras_steg.data.audio_set import HEADER, Pair, make_audio_set
from keras_steg.data.corpora import SPLITS
from keras_steg.training.audio import AudioTask

from .cell import Cell, digest
from .sources import Origin, claim
from .toy_data import write_recordings


@dataclass(frozen=True)
class Clips:
    """Each split's covers with their recordings, and what a result says of them."""

    splits: dict[str, list[tuple[Path, str]]]
    facts: dict[str, Any]


def prepare_clips(cell: Cell, origin: Origin) -> Clips:
    preset, covers = cell.preset, cell.preset.covers
    if cell.data.encoder and not preset.toy:
        covers = replace(covers, encoder=cell.data.encoder)
    folder = origin.folder / f"covers-{digest([covers.encoder, covers.seconds, covers.clips])}"
    with claim(folder), TemporaryDirectory() as scratch:
        if not folder.exists():
            recordings = Path(scratch) if preset.toy else origin.require_path()
            if preset.toy:
                write_recordings(recordings, covers.seconds)
            encoder, seconds, clips = covers.encoder, covers.seconds, covers.clips
            make_audio_set(
                recordings, folder, schemes=(), encoder=encoder, seconds=seconds, clips=clips
            )
    return _open(folder)


@cache
def _open(folder: Path) -> Clips:
    rows = json.loads((folder / HEADER).read_bytes())["clips"]
    splits = {
        split: [
            (folder / split / "cover" / row["file"], row["recording"])
            for row in rows
            if row["split"] == split
        ]
        for split in SPLITS
    }
    tested = hashlib.sha256()
    for path, _ in splits["test"]:
        tested.update(path.read_bytes())
    facts: dict[str, Any] = {"clips": {split: len(clips) for split, clips in splits.items()}}
    facts["recordings"] = {split: len({name for _, name in splits[split]}) for split in SPLITS}
    return Clips(splits, facts | {"test_sha256": tested.hexdigest()})


def task_of(cell: Cell, clips: Clips) -> AudioTask:
    """All cells validate and test on the same covers. A curriculum's stages train on others."""
    architecture, data = ARCHITECTURES[cell.variant.architecture], cell.data
    assert isinstance(architecture, AudioArchitecture)
    pairs = {
        split: [Pair(path, None, recording, data.scheme, data.rate) for path, recording in covers]
        for split, covers in clips.splits.items()
    }
    return AudioTask(
        architecture.view,
        pairs,
        cell.seed,
        2 * cell.preset.audio.pairs_a_batch,
        stage=round(100 * data.rate) if cell.parent else 0,
        validation_pairs=cell.preset.covers.validation_pairs,
    )
