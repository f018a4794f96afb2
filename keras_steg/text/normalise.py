"""A sentence as plain words.

Case, punctuation, accents and tokeniser habits such as `do n't` tell where a text came from,
not whether it hides anything, so training and scanning both see only what is left without them.
"""

import re
import unicodedata
from functools import lru_cache

APOSTROPHES = "'`\u00b4\u2018\u2019\u02bc"
INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
ADDRESS = r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]*@\w[\w.-]*"
LOOSE_CLITIC = r" (?=n't\b)| ?' ?(?=(?:s|t|m|d|re|ve|ll)\b)"
WORD = r"[^\W_]+"

# The steps of `words` as data. Exports carry it, so that an app gets the same tokens.
NORMALISATION = {
    "version": 1,
    "steps": [
        {"replace_each_of": APOSTROPHES, "with": "'"},
        {"delete_each_of": INVISIBLE},
        {"unicode": "NFKD, full case folding, then delete combining marks (category Mn)"},
        {"replace_pattern": ADDRESS, "with": " "},
        {"replace_pattern": r"\s+", "with": " "},
        {"replace_pattern": LOOSE_CLITIC, "with": ""},
        {"delete_each_of": "'"},
        {"words_are_matches_of": WORD},
    ],
}

_PLAIN = str.maketrans(APOSTROPHES, "'" * len(APOSTROPHES), INVISIBLE)
_ADDRESS = re.compile(ADDRESS)
_LOOSE_CLITIC = re.compile(LOOSE_CLITIC)
_WORD = re.compile(WORD)


@lru_cache(maxsize=1 << 14)
def _folded(character: str) -> str:
    """One at a time, because NFKD sorts a run of combining marks in quadratic time."""
    folded = unicodedata.normalize("NFKD", character).casefold()
    return "".join(c for c in folded if unicodedata.category(c) != "Mn")


def words(sentence: str) -> list[str]:
    """Return the normalised words: `"Do n't GO, Zoë!"` gives `["dont", "go", "zoe"]`."""
    text = sentence.translate(_PLAIN)
    text = text.lower() if text.isascii() else "".join(map(_folded, text))
    if "@" in text or "://" in text or "www." in text:
        text = _ADDRESS.sub(" ", text)
    if "'" in text:
        text = _LOOSE_CLITIC.sub("", " ".join(text.split())).replace("'", "")
    return _WORD.findall(text)


def normalise(sentence: str) -> str:
    """Return the sentence's words joined by single spaces, the form that data sets store."""
    return " ".join(words(sentence))
