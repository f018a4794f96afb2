"""What the audio checks read: one AAC track of a file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.containers.source import pieces
from keras_steg.containers.stretches import stretches
from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_evidence import chunks, gather, network_of
from keras_steg.detect.folder import ModelFolder
from keras_steg.errors import naming
from keras_steg.features.units import unit_starts


@dataclass(frozen=True)
class AudioTrack:
    """The `number`-th AAC track of a file, from 0. It is read anew, in pieces, for each pass."""

    path: Path
    number: int = 0
    _surveys: list[Survey] = field(default_factory=list, init=False, compare=False)

    def chunks(self, survey: Survey) -> Iterator[tuple[int, Frames]]:
        with naming(self.path):
            yield from chunks(stretches(pieces(self.path, self.number), survey))
        self._surveys[:] = [survey]

    @property
    def survey(self) -> Survey:
        """What reading came across. It takes a pass only if there has been none."""
        if not self._surveys:
            for _ in self.chunks(Survey()):
                pass
        return self._surveys[0]

    def evidence(self, folder: ModelFolder) -> tuple[np.ndarray, np.ndarray, Survey]:
        """The evidence, the first frame of each of its rows, and what reading came across."""
        survey, starts = Survey(), []

        def parts() -> Iterator[Frames]:
            for start, frames in self.chunks(survey):
                starts.append(start + unit_starts(len(frames)))
                yield frames

        evidence = gather(parts(), folder.audio_architecture.view, network_of(folder))
        return evidence, np.concatenate(starts), survey
