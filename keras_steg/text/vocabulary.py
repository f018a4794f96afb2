"""Words as token ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from keras_steg.errors import InputError

PAD, UNKNOWN = 0, 1
PAD_TOKEN, UNKNOWN_TOKEN = "[PAD]", "[UNK]"
START_TOKEN, END_TOKEN = "[CLS]", "[SEP]"
VOCABULARY_FILE = "vocabulary.txt"

_CONTINUATION = "##"
_LONGEST_WORD = 40


class Vocabulary:
    """Tokens in id order, starting with `[PAD]` and `[UNK]`.

    A vocabulary that holds `[CLS]` is a WordPiece one: it spells words from their longest
    known pieces, and puts each sentence between `[CLS]` and `[SEP]`.
    """

    def __init__(self, tokens: Iterable[str]) -> None:
        self.tokens = tuple(tokens)
        if self.tokens[:2] != (PAD_TOKEN, UNKNOWN_TOKEN):
            raise ValueError(f"a vocabulary starts with {PAD_TOKEN} and {UNKNOWN_TOKEN}")
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        self.word_pieces = START_TOKEN in self.ids

    @classmethod
    def from_sentences(
        cls, sentences: Iterable[str], size: int, min_count: int = 1
    ) -> "Vocabulary":
        """Return the commonest words of normalised sentences, `size` tokens at most."""
        counts = Counter(word for sentence in sentences for word in sentence.split())
        ranked = sorted(counts, key=lambda word: (-counts[word], word))
        kept = [word for word in ranked[: size - 2] if counts[word] >= min_count]
        return cls([PAD_TOKEN, UNKNOWN_TOKEN, *kept])

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        """Read the vocabulary of a model folder."""
        path = folder / VOCABULARY_FILE
        try:
            return cls(path.read_text(encoding="utf-8").split())
        except (OSError, ValueError) as error:
            raise InputError(f"is not a vocabulary ({error})", path) from error

    def save(self, folder: Path) -> None:
        """Write one token a line, so that a token's id is its line number counted from 0."""
        (folder / VOCABULARY_FILE).write_bytes("".join(f"{t}\n" for t in self.tokens).encode())

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def rule(self) -> str:
        """What `encode` does, in words for those who port it."""
        lookup = f"A token's id is its line in {VOCABULARY_FILE}, counted from 0. "
        if not self.word_pieces:
            return f"{lookup}Each word is one token, and {UNKNOWN_TOKEN} if it is not listed."
        return (
            f"{lookup}Write {START_TOKEN}, the words, then {END_TOKEN}. Spell each word with the "
            f"longest listed piece again and again; pieces after the first begin with "
            f"{_CONTINUATION}. A word that cannot be spelled, or has more than {_LONGEST_WORD} "
            f"characters, is {UNKNOWN_TOKEN}."
        )

    def covers(self, words: Iterable[str]) -> bool:
        """Tell whether each word has an id of its own."""
        return all(word in self.ids for word in words)

    def encode(self, words: Sequence[str]) -> list[int]:
        """Return the token ids of a sentence's normalised words."""
        if not self.word_pieces:
            return [self.ids.get(word, UNKNOWN) for word in words]
        ids = [self.ids[START_TOKEN]]
        for word in words:
            ids += [self.ids[word]] if word in self.ids else self._pieces(word)
        return [*ids, self.ids[END_TOKEN]]

    def _pieces(self, word: str) -> list[int]:
        if len(word) > _LONGEST_WORD:
            return [UNKNOWN]
        pieces: list[int] = []
        while word:
            prefix = _CONTINUATION if pieces else ""
            end = next((n for n in range(len(word), 0, -1) if prefix + word[:n] in self.ids), 0)
            if not end:
                return [UNKNOWN]
            pieces.append(self.ids[prefix + word[:end]])
            word = word[end:]
        return pieces
