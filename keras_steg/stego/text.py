"""Writing a message into generated text and reading it back, with either kind of language model."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keras_steg.causal.store import HUB_PREFIX, open_model
from keras_steg.errors import InputError
from keras_steg.stego import generation, payload
from keras_steg.stego.word_choice import Bits, TextScheme
from keras_steg.text.language_model import LanguageModel, NextWords
from keras_steg.text.normalise import words

if TYPE_CHECKING:
    from keras_steg.stego.subwords import Passage

MAX_MESSAGE_BYTES = 1 << 16
DEFAULT_CONTEXT = "The following story was published in the paper this morning."


class Written(NamedTuple):
    text: str
    sentences: int
    bits: int


def _is_pretrained(model: str | Path) -> bool:
    return str(model).startswith(HUB_PREFIX)


def word_model(model: str | Path) -> NextWords:
    """A folder made by `train-lm`, or the whole words of `hf:NAME`."""
    if not _is_pretrained(model):
        return LanguageModel.load(Path(model))
    from keras_steg.causal.whole_words import WholeWordModel

    return WholeWordModel(open_model(str(model)), generation.MAX_WORDS)


class _Words:
    """One lower-case sentence a line, from a folder made by `train-lm`."""

    def __init__(self, model: str | Path, context: str | None) -> None:
        if context is not None:
            raise InputError(f"takes no context; only an {HUB_PREFIX} model does", model)
        self._model = word_model(model)

    def scheme(self, name: str, rate: float, key: str) -> TextScheme:
        return generation.text_scheme(name, rate, len(self._model.vocabulary), key)

    def write(
        self, scheme: TextScheme, bits: np.ndarray | None, sentences: int, rng: np.random.Generator
    ) -> Written:
        if bits is None:
            stream = generation.random_sentences(self._model, scheme, rng, sentences)
            written = list(itertools.islice(stream, sentences))
        else:
            written = generation.embed_bits(self._model, scheme, bits, rng)
        text = "".join(f"{sentence.text}\n" for sentence in written)
        return Written(text, len(written), sum(sentence.bits for sentence in written))

    def read(self, schemes: Sequence[TextScheme], text: str) -> Iterator[np.ndarray]:
        # Generated words hold no full stop, so here every one of them ends a sentence.
        sentences = [found for part in re.split(r"[.!?\r\n]", text) if (found := words(part))]
        return (generation.extract_bits(self._model, scheme, sentences) for scheme in schemes)


class _Subwords:
    """One paragraph with case and punctuation, from a pretrained model."""

    def __init__(self, model: str | Path, context: str | None) -> None:
        from keras_steg.stego.subwords import SubwordWriter

        self._writer = SubwordWriter(open_model(str(model)))
        self._context = " ".join((context or "").split()) or DEFAULT_CONTEXT

    def scheme(self, name: str, rate: float, key: str) -> TextScheme:
        return self._writer.scheme(name, rate, key)

    def write(
        self, scheme: TextScheme, bits: np.ndarray | None, sentences: int, rng: np.random.Generator
    ) -> Written:
        def has_enough(passage: "Passage") -> bool:
            return passage.sentences >= sentences

        if bits is None:
            source = Bits(np.empty(0), rng)
            (passage,) = self._writer.write([scheme], [source], [self._context], has_enough, rng)
        else:
            passage = self._writer.embed(scheme, bits, self._context, rng)
        return Written(f"{passage.text}\n", passage.sentences, passage.bits)

    def read(self, schemes: Sequence[TextScheme], text: str) -> Iterator[np.ndarray]:
        return iter(self._writer.read(schemes, text, self._context))


def _writer(model: str | Path, context: str | None) -> _Words | _Subwords:
    return (_Subwords if _is_pretrained(model) else _Words)(model, context)


def hide(
    model: str | Path,
    scheme: str,
    key: str,
    message: bytes | None,
    *,
    rate: float,
    sentences: int,
    seed: int = 0,
    context: str | None = None,
) -> Written:
    """Write as many sentences as `message` needs, or without one, `sentences` of random bits."""
    if len(message or b"") > MAX_MESSAGE_BYTES:
        raise InputError(f"a message in text is at most {MAX_MESSAGE_BYTES:,} bytes")
    writer, bits = _writer(model, context), None if message is None else payload.seal(message, key)
    coder = writer.scheme(scheme, rate, key)
    return writer.write(coder, bits, sentences, np.random.default_rng(seed))


def reveal(
    text: str,
    model: str | Path,
    scheme: str,
    key: str,
    *,
    rate: float | None = None,
    context: str | None = None,
) -> bytes | None:
    """The message, if there is one. Without a `rate`, each that the model can write is tried."""
    writer, schemes = _writer(model, context), []
    for tried in generation.RATES if rate is None else [rate]:
        try:
            schemes.append(writer.scheme(scheme, tried, key))
        except InputError:
            if rate is not None:
                raise
    for bits in writer.read(schemes, text):
        try:
            return payload.unseal(bits, key)
        except InputError:
            continue
    return None
