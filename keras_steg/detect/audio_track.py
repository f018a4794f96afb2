"""What the audio checks read: one AAC track of a file, parsed once for all of them."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from keras_steg.aac.stream import Frames
from keras_steg.aac.syntax import FRAME
from keras_steg.containers.source import pieces
from keras_steg.containers.stretches import stretches
from keras_steg.containers.survey import Survey
from keras_steg.detect.audio_encoders import Breaks, Part, find_breaks
from keras_steg.detect.audio_evidence import Gatherer, chunks, gather, network_of
from keras_steg.detect.audio_sampling import WHOLE_SECONDS, closer_looks, stride_at
from keras_steg.detect.audio_windows import Sample, scorer_of
from keras_steg.detect.folder import ModelFolder
from keras_steg.errors import InputError, naming
from keras_steg.features.columns import UNITS
from keras_steg.features.units import UNIT_FRAMES, unit_starts

Chunk = tuple[int, Frames]  # frames of one channel count, after the number of the first


@dataclass(frozen=True)
class Reading:
    """A track as `scan` sees it. `Scorer.search(evidence, sample)` gives the network's score.

    Attributes:
        evidence: A row for each place, of zeros for silence and where the network did not look.
        starts: The first frame of each place.
        sample: None where the network saw every unit.
    """

    survey: Survey
    breaks: Breaks
    evidence: np.ndarray
    starts: np.ndarray
    sample: Sample | None

    @property
    def length(self) -> int:
        """In frames with sound, as thresholds count it."""
        sounding = self.sample.sounding if self.sample else self.evidence[:, UNITS]
        return UNIT_FRAMES * int(np.count_nonzero(sounding))


@dataclass(frozen=True)
class AudioTrack:
    """The `number`-th AAC track of a file, from 0. Its frames are never all in memory."""

    path: Path
    number: int = 0
    _readings: dict[ModelFolder, Reading] = field(default_factory=dict, init=False, compare=False)

    def chunks(self, survey: Survey) -> Iterator[Chunk]:
        with naming(self.path):
            yield from chunks(stretches(pieces(self.path, self.number), survey))

    def excerpts(self, wanted: Sequence[range]) -> Iterator[Chunk]:
        """Ranges of frames, which must be in order. No other frames are parsed."""

        def parsed() -> Iterator[Chunk]:
            first = 0
            for piece in pieces(self.path, self.number):
                for frames in wanted:
                    spans = piece.frames[max(frames.start - first, 0) : max(frames.stop - first, 0)]
                    if len(spans):
                        with suppress(InputError):  # all are damaged, as the survey has noted
                            for at, part in stretches([replace(piece, frames=spans)], Survey()):
                                yield max(frames.start, first) + at, part
                if (first := first + len(piece.frames)) >= wanted[-1].stop:
                    return

        return chunks(parsed() if wanted else ())

    @property
    def survey(self) -> Survey:
        """What reading came across. It takes a pass only if there has been none."""
        for reading in self._readings.values():
            return reading.survey
        deque(self.chunks(survey := Survey()), maxlen=0)
        return survey

    def reading(self, folder: ModelFolder) -> Reading:
        if folder not in self._readings:
            self._readings[folder] = self._looked_closer(self._first_pass(folder), folder)
        return self._readings[folder]

    def evidence(self, folder: ModelFolder) -> tuple[np.ndarray, np.ndarray, Survey]:
        """The evidence of every unit however long the track, their first frames, and the survey."""
        reading = self.reading(folder)
        if reading.sample is None:
            return reading.evidence, reading.starts, reading.survey
        parts = (frames for _, frames in self.chunks(Survey()))
        evidence = gather(parts, folder.audio_architecture.view, network_of(folder))
        return evidence, reading.starts, reading.survey

    def _first_pass(self, folder: ModelFolder) -> Reading:
        survey, gatherer = Survey(), Gatherer(folder.audio_architecture.view)
        rest, held = self.chunks(survey), deque[Chunk]()
        for start, frames in rest:
            held.append((start, frames))
            if (start + len(frames)) * FRAME > WHOLE_SECONDS * survey.sample_rate:
                gatherer.stride = stride_at(survey.sample_rate)
                break
        parts, starts = [], []

        def inputs() -> Iterator[np.ndarray]:
            while chunk := held.popleft() if held else next(rest, None):
                start, frames = chunk
                yield from gatherer.inputs(frames)
                parts.append(Part.of(start, frames))
                starts.append(start + unit_starts(len(frames)))

        evidence = gatherer.evidence(network_of(folder)(inputs()))
        sample = Sample(np.array(gatherer.sounding), evidence[:, UNITS] > 0)
        is_whole = np.array_equal(sample.sounding, sample.regular)
        found = survey, find_breaks(parts), evidence, np.concatenate(starts)
        return Reading(*found, None if is_whole else sample)

    def _looked_closer(self, reading: Reading, folder: ModelFolder) -> Reading:
        evidence, starts = reading.evidence, reading.starts
        if reading.sample is None:
            return reading
        runs = closer_looks(scorer_of(folder), evidence, reading.sample, starts, reading.breaks)
        wanted = [range(starts[run[0]], starts[run[-1]] + UNIT_FRAMES) for run in runs]
        for start, frames in self.excerpts(wanted):
            rows = gather([frames], folder.audio_architecture.view, network_of(folder))
            firsts = start + unit_starts(len(frames))
            places = np.minimum(np.searchsorted(starts, firsts), len(starts) - 1)
            is_new = (starts[places] == firsts) & reading.sample.sounding[places]
            evidence[places[is_new]] = rows[is_new]
        return reading
