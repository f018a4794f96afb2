"""Innocent material, and how a model scores it at each length."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keras_steg.detect import text_scores
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.text_reading import Reading
from keras_steg.errors import InputError, WrongKindError
from keras_steg.progress import console, track
from keras_steg.readers.formats import longest_text
from keras_steg.report.words import printable
from keras_steg.text.document import Document

AUDIO_UNITS = (2, 4, 9, 18, 50, 104, 260)  # 1 s to 2.5 minutes at 44.1 kHz
TEXT_SENTENCES = (3, 5, 10, 20, 50, 100)
_STRETCHES = 4


@dataclass(frozen=True)
class Cover:
    """Something that is known to hide nothing.

    Attributes:
        content: A file, a document, or normalised sentences.
        recording: Covers of one recording or author count as one witness.
        family: Its genre or encoder, where there are several that may differ.
        column: Where the text is, in a table.
    """

    content: Path | Document | Sequence[str]
    recording: str
    family: str = ""
    column: str | None = None


@dataclass(frozen=True)
class Scored:
    """A cover's length and score as `scan` sees them, and the scores of its stretches by length.

    A score is `rising` if it is that of the worst part, and so grows with the length.
    """

    cover: Cover
    length: int
    score: float
    stretches: dict[int, list[float]]
    rising: bool = False


def _stretches(count: int, length: int) -> list[slice]:
    """A cover gives only a few stretches of a length, so that long ones do not drown the rest."""
    starts = np.linspace(0, max(count - length, 0), min(count // length, _STRETCHES)).astype(int)
    return [slice(start, start + length) for start in starts]


def _audio(cover: Cover, path: Path, folder: ModelFolder) -> Scored:
    from keras_steg.detect.audio_track import AudioTrack
    from keras_steg.detect.audio_windows import scorer_of
    from keras_steg.features.columns import UNITS
    from keras_steg.features.units import UNIT_FRAMES

    scorer, audio = scorer_of(folder), AudioTrack(path)
    reading, (evidence, *_) = audio.reading(folder), audio.evidence(folder)
    rows = evidence[evidence[:, UNITS] > 0]
    stretches = {
        UNIT_FRAMES * units: [scorer.search(rows[part])[0] for part in _stretches(len(rows), units)]
        for units in AUDIO_UNITS
        if units <= len(rows)
    }
    if not stretches:
        raise InputError("has too little sound")
    score, _ = scorer.search(reading.evidence, reading.sample)
    return Scored(cover, reading.length, score, stretches, rising=True)


def _text(cover: Cover, content: Document | Sequence[str], folder: ModelFolder) -> Scored:
    vocabulary, common = text_scores.word_lists(folder.path)
    if isinstance(content, Document):
        found = text_scores.scored(content, folder, reading := Reading(common))
        rows = np.array([(score, len(s.words)) for s, score in found if s.distinct])
        if reading.reason:
            raise InputError(reading.reason)
    else:
        sentences = [text.split() for text in content]
        scores = text_scores.sentence_scores(sentences, vocabulary, folder.runtime)
        rows = np.column_stack([scores, [len(words) for words in sentences]])
    stretches = {
        size: [text_scores.document_score(*rows[part].T) for part in _stretches(len(rows), size)]
        for size in TEXT_SENTENCES
        if size <= len(rows)
    }
    if not stretches:
        raise InputError("has too few sentences")
    return Scored(cover, len(rows), text_scores.document_score(*rows.T), stretches)


def _scored(cover: Cover, folder: ModelFolder) -> Scored:
    if not isinstance(cover.content, Path):
        return _text(cover, cover.content, folder)
    if folder.kind == "audio":
        return _audio(cover, cover.content, folder)
    with longest_text(cover.content, cover.column) as document:
        return _text(cover, document, folder)


def score_covers(
    covers: Iterable[Cover], folder: ModelFolder, quiet: bool = True
) -> Iterator[Scored]:
    """Covers that would get no verdict are left out, and unless `quiet` they are named."""
    for cover in track(covers, "calibrating"):
        try:
            yield _scored(cover, folder)
        except WrongKindError:
            continue
        except (InputError, OSError) as error:
            if not quiet:
                console.print(
                    printable(f"left out {cover.recording}: {getattr(error, 'cause', error)}")
                )
