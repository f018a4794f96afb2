"""Write sentences that carry bits, and read the bits back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from keras_steg.errors import InputError
from keras_steg.stego.adg import AdaptiveGrouping
from keras_steg.stego.arithmetic import Arithmetic
from keras_steg.stego.block import Block
from keras_steg.stego.flc import FixedLength
from keras_steg.stego.vlc import VariableLength
from keras_steg.stego.word_choice import Bits, ImpossibleWordError, TextScheme, draw
from keras_steg.text.language_model import BOUNDARY, NextWords

# A sentence cannot end before `MIN_WORDS`, and is cut off at `MAX_WORDS`.
MIN_WORDS, MAX_WORDS = 4, 40
SCHEMES = ("block", "vlc", "flc", "ac", "adg")
RATES = (1, 2, 3, 4)
MAX_TEMPERATURE = 2.0
# Candidate words at each rate. VLC's give about the bits a word of the BiLSTM-SDC paper.
VLC_CANDIDATES = {1: 2, 2: 4, 3: 16, 4: 64}
AC_CANDIDATES = {1: 16, 2: 64, 3: 300, 4: None}

BATCH_SIZE = 512
_LARGE_MODEL_BATCH_SIZE = 64


def text_scheme(
    name: str, rate: float, vocab_size: int, key: str, temperature: float = 1.0
) -> TextScheme:
    """Return a scheme of `SCHEMES` at a rate of `RATES`; ADG sets its own rate."""
    if name not in SCHEMES:
        raise InputError(f"{name!r} is not a text scheme; choose from {', '.join(SCHEMES)}")
    if rate not in RATES:
        raise InputError(f"the rate of a text scheme is 1, 2, 3 or 4, not {rate:g}")
    if not 0 <= temperature <= MAX_TEMPERATURE:
        raise InputError(f"the temperature is from 0 to {MAX_TEMPERATURE:g}, not {temperature:g}")
    if temperature != 1 and name != "block":
        raise InputError(f"only the block scheme has a temperature, not {name}")
    rate = int(rate)
    candidates = {"vlc": VLC_CANDIDATES[rate], "ac": AC_CANDIDATES[rate]}.get(name, 1 << rate)
    if (candidates or 2) > vocab_size - 2:
        raise InputError(f"{name} at rate {rate} needs a vocabulary of {candidates} words or more")
    if name == "block":
        return Block(rate, vocab_size, key, temperature)
    if name == "vlc":
        return VariableLength(VLC_CANDIDATES[rate])
    if name == "flc":
        return FixedLength(rate)
    return Arithmetic(AC_CANDIDATES[rate]) if name == "ac" else AdaptiveGrouping()


@dataclass
class Sentence:
    """A generated sentence, the bits that it carries, and how many choices they steered."""

    words: list[str] = field(default_factory=list)
    bits: int = 0
    choices: int = 0

    @property
    def text(self) -> str:
        return " ".join(self.words)


def random_sentences(
    model: NextWords, scheme: TextScheme, rng: np.random.Generator, batch_size: int = BATCH_SIZE
) -> Iterator[Sentence]:
    """Yield sentences that carry random bits, without end."""
    batch_size = min(batch_size, BATCH_SIZE if model.exact else _LARGE_MODEL_BATCH_SIZE)
    while True:
        yield from _write(model, scheme, [Bits(np.empty(0), rng) for _ in range(batch_size)], rng)


def embed_bits(
    model: NextWords, scheme: TextScheme, bits: np.ndarray, rng: np.random.Generator
) -> list[Sentence]:
    """Return as many sentences as `bits` need. Random bits finish the last one."""
    source, sentences = Bits(bits, rng), []
    while source.position < len(bits):
        sentences += _write(model, scheme, [source], rng)
    return sentences


def extract_bits(
    model: NextWords,
    scheme: TextScheme,
    sentences: Sequence[Sequence[str]],
    batch_size: int = BATCH_SIZE,
) -> np.ndarray:
    """Return the bits that sentences carry, up to the first that the scheme cannot have written."""
    found: list[str] = []
    batch_size = batch_size if model.exact else 1  # as `embed_bits` ran it
    for start in range(0, len(sentences), batch_size):
        batch = _read(model, scheme, sentences[start : start + batch_size])
        found += batch
        if len(batch) < batch_size:
            break
    return np.frombuffer("".join(found).encode(), np.uint8) - np.uint8(ord("0"))


def _next_weights(
    model: NextWords, state: np.ndarray, previous: np.ndarray, position: int
) -> tuple[np.ndarray, np.ndarray]:
    weights, state = model(state, previous, position)
    if position < MIN_WORDS:
        weights[:, BOUNDARY] = 0
    return weights, state


def _write(
    model: NextWords, scheme: TextScheme, sources: list[Bits], rng: np.random.Generator
) -> list[Sentence]:
    """Write one sentence for each source of bits, all in step."""
    sentences = [Sentence() for _ in sources]
    coders = [scheme.for_sentence() for _ in sources]
    rows = np.arange(len(sources))
    state, words = model.start(len(rows)), np.full(len(rows), BOUNDARY)
    for position in range(MAX_WORDS):
        batch, state = _next_weights(model, state, words, position)
        for index, (row, weights) in enumerate(zip(rows.tolist(), batch, strict=True)):
            sentence, bits = sentences[row], sources[row]
            if position < scheme.opening_words:
                word = draw(weights, rng.random())
            elif scheme.samples_end and draw(weights, rng.random()) == BOUNDARY:
                word = BOUNDARY
            else:
                before = bits.position
                word = coders[row].embed(weights, bits, rng)
                sentence.bits += bits.position - before
                sentence.choices += 1
            words[index] = word
            if word != BOUNDARY:
                sentence.words.append(model.vocabulary.tokens[word])
        going = words != BOUNDARY
        rows, state, words = rows[going], state[going], words[going]
        if not len(rows):
            break
    return sentences


def _read(model: NextWords, scheme: TextScheme, sentences: Sequence[Sequence[str]]) -> list[str]:
    """Return each sentence's binary digits, stopping before the first impossible sentence."""
    possible = [
        MIN_WORDS <= len(words) <= MAX_WORDS and model.vocabulary.covers(words)
        for words in sentences
    ]
    count = [*possible, False].index(False)
    ids = [
        [model.vocabulary.ids[word] for word in words] + [BOUNDARY] for words in sentences[:count]
    ]
    found, coders = [""] * count, [scheme.for_sentence() for _ in ids]
    rows = np.arange(count)
    state, words = model.start(count), np.full(count, BOUNDARY)
    for position in range(MAX_WORDS):
        if not len(rows):
            break
        batch, state = _next_weights(model, state, words, position)
        words = np.array([ids[row][position] for row in rows])
        for row, word, weights in zip(rows.tolist(), words.tolist(), batch, strict=True):
            if position < scheme.opening_words or (scheme.samples_end and word == BOUNDARY):
                continue
            try:
                found[row] += coders[row].extract(weights, word)
            except ImpossibleWordError:
                count = min(count, row)
        going = (words != BOUNDARY) & (rows < count)
        rows, state, words = rows[going], state[going], words[going]
    return found[:count]
