"""Telling prose in the training language from text that a detector would only guess at."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

# The share of its words that must be among the training text's commonest.
FAMILIAR_DOCUMENT, FAMILIAR_SENTENCE = 0.42, 0.3
COMMON_WORDS = 2_000

_CODE = re.compile(
    r"[{}]\s*$|[\w)\]\"'] ?[-+*|&!=:]?=[ \w\"'(\[]|\w\([^()]*\)[;:.,)]?\s*$(?<!\w\(s\))|\w\($"
    r"|\w\(\)|\w(?:->|::)\w|[)\]];\s*$|^\s*(?:#(?:include|define|if|endif|!)|//|/\*|</?\w+[ >])"
    r"|^\s*(?:import [\w.]+;?$|from [\w.]+ import |def \w+\(|class \w+[:(]|(?:else|try):$)"
    r"|^\s*(?:-\s)?\"?[\w-]+\"?:(?: \S+)?$|^\s+return\b\s*\S*$"
    r"|^\s*(?:fi|done|esac|set -\w+)$|; (?:then|do)$|\$[{(]|\$[a-z_]{2}|\"\$\w+\"|^\s*#(?: |$)|\\$",
    re.IGNORECASE,
)
_LOG = re.compile(
    r"^.{0,40}?\d\d:\d\d:\d\d|^\W{0,2}\d{4}[-/]\d\d[-/]\d\d|^\[\s*\d+\.\d+\]"
    r"|^\W{0,2}(?:info|debug|warn|warning|error|trace|fatal|notice)\b[\]: ]",
    re.IGNORECASE,
)
_CELL_GAPS = [re.compile(gap) for gap in (r"\S\t", r"\|", r"[,;]\S", r"[^\s.!?:\"')] {2,}\S")]
_PLAIN_TOKEN = re.compile(r"\W{0,3}[^\W\d_]+(?:[-'\u2019.\u2014/]{1,2}[^\W\d_]+)*\W{0,5}")
_HAS_WORD = re.compile(r"\w")
# The layout of a line shows in this many characters, which keeps the patterns quick.
_LINE_HEAD = 200
_TELLING_WORDS = 6


def layout(text: str) -> str | None:
    """What the lines look like, if not prose: a log, a table or source code."""
    lines = [line[:_LINE_HEAD].rstrip() for line in text.splitlines() if line.strip()]
    if text.startswith("#!"):
        return "source code"
    if sum(_LOG.search(line) is not None for line in lines) >= max(0.5 * len(lines), 3):
        return "a log"
    for gap in _CELL_GAPS:
        counts = Counter(len(gap.findall(line)) for line in lines)
        rows = max((n + counts[cells + 1] for cells, n in counts.items() if cells), default=0)
        if rows >= max(0.8 * len(lines), 3):
            return "a table"
    if sum(_CODE.search(line) is not None for line in lines) >= max(0.2 * len(lines), 3):
        return "source code"
    return None


def is_wordy(sentence: str) -> bool:
    """Whether half or more of a sentence as written is plain words, not numbers or identifiers."""
    tokens = [token for token in sentence.split() if _HAS_WORD.search(token)]
    plain = sum(len(t) < _LINE_HEAD and _PLAIN_TOKEN.fullmatch(t) is not None for t in tokens)
    return 2 * plain >= len(tokens)


class Familiarity(NamedTuple):
    """How many words tell of a language, and how many of those are common ones of ours."""

    telling: int
    common: int
    is_ascii: bool

    @classmethod
    def of(cls, words: Sequence[str], common: Container[str]) -> "Familiarity":
        """Numbers and single letters do not tell, since any language has them."""
        telling = [w for w in words if not w.isdigit() and not (len(w) == 1 and w.isascii())]
        return cls(len(telling), sum(w in common for w in telling), all(map(str.isascii, telling)))

    def plus(self, other: "Familiarity") -> "Familiarity":
        counts = self.telling + other.telling, self.common + other.common
        return Familiarity(*counts, self.is_ascii and other.is_ascii)

    def is_below(self, share: float) -> bool:
        """Whether there are words enough to tell, and less than `share` of them are common."""
        enough = self.telling >= _TELLING_WORDS or not self.is_ascii
        return enough and self.common < share * self.telling
