"""The shipped audio models' data: clips of WORK/recordings, their remixes, and WORK/wild."""

from dataclasses import dataclass
from pathlib import Path

from keras_steg.containers.source import open_stream
from keras_steg.data.audio_set import Pair
from keras_steg.data.embedding import Mix
from keras_steg.errors import InputError
from keras_steg.features.units import UNIT_FRAMES, View
from keras_steg.training.audio import AudioTask
from keras_steg.training.covers import Cover

from ..sources import wild
from . import audio_corpus, audio_remix

DESCRIPTION = f"{audio_corpus.DESCRIPTION}; their remixes; {wild.DESCRIPTION}"
REMIXES, VALIDATION_PAIRS = 4500, 512


@dataclass(frozen=True)
class Loader:
    view: View
    mix: Mix
    batch_size: int

    def __call__(self, work: Path, seed: int, trial: bool) -> tuple[AudioTask, list[Cover]]:
        corpus, size = work / "clips", audio_corpus.TRIAL if trial else audio_corpus.FULL
        if not (files := wild.files(work / "wild")):
            raise InputError("holds no file of wild_sources.txt; collect them first", work / "wild")
        if not (corpus / audio_corpus.INDEX).exists():
            audio_corpus.build(work / "recordings", corpus, size)
        if not (corpus / audio_corpus.REMIXES).exists():
            audio_remix.build(corpus, 2 if trial else REMIXES, size.encoders)
        splits: dict[str, list[Cover]] = {name: [] for name in audio_corpus.SHARES}
        for clip in audio_corpus.read_index(corpus):
            splits[clip.split].append(Cover(corpus / clip.file, clip.recording, clip.encoder))
        for path, repository, split in files:
            splits[split].append(Cover(path, repository, wild.family(path)))
        pairs = {name: _pairs(splits[name]) for name in ("train", "validation")}
        batch_size, validating = (4, 2) if trial else (self.batch_size, VALIDATION_PAIRS)
        task = AudioTask(self.view, pairs, seed, batch_size, self.mix, validation_pairs=validating)
        return task, splits["calibration"]


def _pairs(covers: list[Cover]) -> list[Pair]:
    paths = [(cover.content, cover.recording) for cover in covers]
    return [
        Pair(path, None, recording)
        for path, recording in paths
        if isinstance(path, Path) and len(open_stream(path)) >= UNIT_FRAMES
    ]
