"""Hiding bits in the sub-word tokens of a pretrained model, after a context that is not sent.

The same letters can be split into tokens in several ways, and the receiver sees only letters. So
a token is a candidate only if the tokeniser would split the text that way itself.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from keras_steg.causal.model import CausalModel, Memory
from keras_steg.errors import InputError
from keras_steg.progress import bar
from keras_steg.stego.bins import Bins
from keras_steg.stego.generation import text_scheme
from keras_steg.stego.word_choice import Bits, ImpossibleWordError, TextScheme, likeliest
from keras_steg.text.language_model import TOP_WEIGHT
from keras_steg.text.vocabulary import UNKNOWN

# The schemes keep the first ids for padding and unknown words, so a token's id is shifted by this.
_RESERVED = UNKNOWN + 1
# A token that goes on with a word is tried only among so many likeliest, since each takes a test.
_TESTED = 300
_MEMORY = 512
# Once its bits are out, a text stops at the end of a sentence, or else after so many more tokens.
_LONGEST_SENTENCE = 80
_MOST_TOKENS_A_BIT = 20
_PIECE = re.compile(r" ?[^\s\ufffd]+")
_SENTENCE_END = re.compile(r"\w{3}[.!?][\"')]*$")


@dataclass
class Passage:
    """Text as it is written. `word` is its last word with the space before it."""

    tokens: list[int] = field(default_factory=list)
    text: str = ""
    word: str = ""
    sentences: int = 0
    bits: int = 0
    open_tokens: int = 0  # since the last sentence ended

    def add(self, token: int, piece: str) -> None:
        self.tokens.append(token)
        self.text += piece if self.text else piece.lstrip()
        self.word = piece if piece.startswith(" ") else self.word + piece
        self.open_tokens += 1
        if _SENTENCE_END.search(self.word) or self.open_tokens >= _LONGEST_SENTENCE:
            self.sentences, self.open_tokens = self.sentences + 1, 0


class _Rows:
    """Texts that a model reads in step. When its memory is full it starts again from half."""

    def __init__(self, model: CausalModel, contexts: Sequence[str], room: int) -> None:
        self._model, self._size = model, min(room, model.shape.context)
        encoded = [model.encode(context)[-(self._size // 2) :] for context in contexts]
        shortest = min(map(len, encoded))
        first = model.shape.first_token
        self._tokens = np.array([[first, *ids[len(ids) - shortest :]] for ids in encoded])
        self._memory = Memory(model.shape, len(contexts), self._size)

    def add(self, tokens: Sequence[int]) -> None:
        self._tokens = np.column_stack([self._tokens, tokens])
        if self._tokens.shape[1] > self._size:
            self._tokens = np.hstack([self._tokens[:, :1], self._tokens[:, -(self._size // 2) :]])
            self._memory.length = 0

    def probabilities(self) -> np.ndarray:
        states = self._model.states(self._tokens[:, self._memory.length :], self._memory)
        return self._model.probabilities(states[:, -1])


class SubwordWriter:
    """Writes one paragraph, so that a change of line breaks or spacing loses nothing."""

    def __init__(self, model: CausalModel) -> None:
        self._model, self._pieces = model, model.pieces()
        self._split = lru_cache(1 << 16)(model.encode)
        usable = np.array([p.isprintable() and bool(_PIECE.fullmatch(p)) for p in self._pieces])
        spaced = np.array([piece.startswith(" ") for piece in self._pieces])
        self._goes_on = usable & ~spaced
        self._starts_word = usable & spaced
        for token in np.flatnonzero(self._starts_word).tolist():
            self._starts_word[token] = model.encode(self._pieces[token]) == [token]

    @property
    def vocab_size(self) -> int:
        """The size to make a scheme with."""
        return len(self._pieces) + _RESERVED

    def scheme(self, name: str, rate: float, key: str) -> TextScheme:
        """As `text_scheme`, but `block` takes a bin's likeliest token, as such tools do."""
        scheme = text_scheme(name, rate, self.vocab_size, key)
        return Bins(int(rate), self.vocab_size, key) if name == "block" else scheme

    def embed(
        self, scheme: TextScheme, bits: np.ndarray, context: str, rng: np.random.Generator
    ) -> Passage:
        """Write as many sentences as `bits` need. Random bits finish the last one."""
        with bar() as progress:
            task = progress.add_task("writing", total=len(bits))

            def finished(passage: Passage) -> bool:
                progress.update(task, completed=passage.bits)
                if len(passage.tokens) > _MOST_TOKENS_A_BIT * passage.bits + _MEMORY:
                    raise InputError("is too sure of its text to hide bits; try another --context")
                return passage.bits >= len(bits) and not passage.open_tokens

            return self.write([scheme], [Bits(bits, rng)], [context], finished, rng)[0]

    def write(
        self,
        schemes: Sequence[TextScheme],
        sources: Sequence[Bits],
        contexts: Sequence[str],
        finished: Callable[[Passage], bool],
        rng: np.random.Generator,
        room: int = _MEMORY,
    ) -> list[Passage]:
        """Write a passage for each scheme, source of bits and context, until all are `finished`.

        The model remembers `room` tokens. Contexts lose their start to the length of the shortest.
        """
        passages, rows = [Passage() for _ in contexts], _Rows(self._model, contexts, room)
        coders = [scheme.for_sentence() for scheme in schemes]
        while not all(map(finished, passages)):
            parts = zip(passages, coders, sources, rows.probabilities(), strict=True)
            for passage, coder, bits, probabilities in parts:
                token = coder.embed(self._weights(probabilities, passage), bits, rng) - _RESERVED
                passage.add(token, self._pieces[token])
                passage.bits = bits.position
            rows.add([passage.tokens[-1] for passage in passages])
        for passage in passages:
            if self._model.encode(f" {passage.text}") != passage.tokens:
                raise InputError("has a tokeniser that joins words, so its text cannot be decoded")
        return passages

    def read(self, schemes: Sequence[TextScheme], text: str, context: str) -> list[np.ndarray]:
        """The bits of `text` under each scheme, up to a token that it cannot have written."""
        passage, rows = Passage(), _Rows(self._model, [context], _MEMORY)
        coders = dict(enumerate(scheme.for_sentence() for scheme in schemes))
        found: list[list[str]] = [[] for _ in schemes]
        for token in self._model.encode(" " + " ".join(text.split())):
            weights = self._weights(rows.probabilities()[0], passage)
            if not coders or not weights[token + _RESERVED]:
                break
            for index, coder in list(coders.items()):
                try:
                    found[index].append(coder.extract(weights, token + _RESERVED))
                except ImpossibleWordError:
                    del coders[index]
            passage.add(token, self._pieces[token])
            rows.add([token])
        return [np.array(list("".join(digits)), np.uint8) for digits in found]

    def _weights(self, probabilities: np.ndarray, passage: Passage) -> np.ndarray:
        """Integer weights by shifted id: 0 for a token that may not come next, else 1 or more."""
        allowed = self._starts_word.copy()
        if passage.word:
            so_far = self._split(passage.word)
            # Positive floats are ordered as the integers with the same bits are.
            likely = likeliest(probabilities.view(np.int32), min(_TESTED, len(probabilities)))
            for token in likely[self._goes_on[likely]].tolist():
                longer = self._split(passage.word + self._pieces[token])
                allowed[token] = longer == [*so_far, token]
        kept = probabilities * allowed
        weights = np.zeros(self.vocab_size, np.int32)
        weights[_RESERVED:] = np.maximum(kept / max(kept.max(), 1e-30) * TOP_WEIGHT, allowed)
        return weights
