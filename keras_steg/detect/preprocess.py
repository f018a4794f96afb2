"""From strings or AAC files to a model's input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from keras_steg.architectures.record import ARCHITECTURES, AudioArchitecture
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.text_scores import MAX_TOKENS, word_lists
from keras_steg.errors import InputError
from keras_steg.files import AnyPath
from keras_steg.text import prose
from keras_steg.text.normalise import normalise, words
from keras_steg.text.vocabulary import PAD, Vocabulary

if TYPE_CHECKING:
    from keras_steg.features.units import View

VOCAB_SIZE = 10_000


@dataclass(frozen=True)
class TextPreprocessor:
    """Gives a row of token ids for each sentence, as `scan` makes them, padded with 0.

    Attributes:
        common: The commonest words of the training text, by which `scan` knows its language.
    """

    vocabulary: Vocabulary
    common: frozenset[str]

    @classmethod
    def from_sentences(
        cls, sentences: Iterable[str], vocab_size: int = VOCAB_SIZE
    ) -> "TextPreprocessor":
        """With the commonest words of `sentences` as its vocabulary."""
        return cls.from_normalised([normalise(sentence) for sentence in sentences], vocab_size)

    @classmethod
    def from_normalised(
        cls, sentences: Sequence[str], vocab_size: int = VOCAB_SIZE
    ) -> "TextPreprocessor":
        # Words seen once become [UNK], which so gets trained.
        vocabulary = Vocabulary.from_sentences(sentences, vocab_size, min_count=2)
        _, _, *common = Vocabulary.from_sentences(sentences, prose.COMMON_WORDS + 2).tokens
        return cls(vocabulary, frozenset(common))

    @classmethod
    def of(cls, folder: ModelFolder) -> "TextPreprocessor":
        return cls(*word_lists(folder.path))

    @property
    def vocab_size(self) -> int:
        return len(self.vocabulary)

    def __call__(self, sentences: str | Iterable[str]) -> np.ndarray:
        texts = [sentences] if isinstance(sentences, str) else sentences
        rows = [self.vocabulary.encode(words(text))[:MAX_TOKENS] for text in texts]
        ids = np.full((len(rows), max([1, *map(len, rows)])), PAD, np.int32)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(row)] = row
        return ids


@dataclass(frozen=True)
class AudioPreprocessor:
    """Gives a float32 row for each unit that `scan` would judge in a file's first AAC track."""

    view: "View"

    def __call__(self, files: AnyPath | Iterable[AnyPath]) -> np.ndarray:
        from keras_steg.containers.source import open_stream
        from keras_steg.features.units import UNIT_FRAMES, active_units

        rows = []
        for path in [files] if isinstance(files, str | PathLike) else files:
            if not (units := list(active_units(open_stream(path).parse()))):
                raise InputError(f"has no unit of {UNIT_FRAMES} frames with sound", path)
            rows += [self.view(unit) for _, unit in units]
        return np.array(rows, np.float32)


def load_preprocessor(model: AnyPath) -> TextPreprocessor | AudioPreprocessor:
    """The preprocessor of a pretrained name, any other architecture's name, or a model folder."""
    if isinstance(model, str) and model in ARCHITECTURES:
        architecture = ARCHITECTURES[model]
        if isinstance(architecture, AudioArchitecture):
            return AudioPreprocessor(architecture.view)
        model = architecture.words_of
    folder = ModelFolder.open(model)
    if isinstance(folder.architecture, AudioArchitecture):
        return AudioPreprocessor(folder.architecture.view)
    return TextPreprocessor.of(folder)
