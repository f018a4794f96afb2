"""Data hidden in a text's characters, and the innocent uses of the same characters."""

import random
import re
import textwrap

import pytest

import keras_steg
from keras_steg.detect.checks import text_characters
from keras_steg.detect.checks.text_characters import examine
from keras_steg.text.document import Block, Document

SECRET = b"meet me at seven"
WORDS = "the harbour was quiet when people came across some open doors and each said please"
CYRILLIC = dict(zip("aceop", "\u0430\u0441\u0435\u043e\u0440", strict=True))


def prose(seed=0, words=1800):
    return textwrap.fill(" ".join(random.Random(seed).choices(WORDS.split(), k=words)), 60)


def digits(data, symbols):
    width = len(symbols).bit_length() - 1
    bits = "".join(f"{byte:08b}" for byte in data)
    return [symbols[int(bits[at : at + width], 2)] for at in range(0, len(bits), width)]


def spread(text, pattern, parts):
    """Let each part, a format for the match, replace one match of the pattern."""
    parts = iter(parts)
    return re.sub(pattern, lambda match: next(parts, "{}").format(match[0]), text)


def inserted(text, run):
    return text[:100] + "".join(run) + text[100:]


def swapped(text, data, twins):
    bits = iter(digits(data, [False, True]))
    return "".join(twins[c] if c in twins and next(bits, False) else c for c in text)


def snow(text, data):
    bits = "".join(f"{byte:08b}" for byte in data) + "00"
    groups = [" " * int(bits[at : at + 3][::-1], 2) + "\t" for at in range(0, len(bits) - 2, 3)]
    tails = ["".join(groups[at : at + 3]) for at in range(0, len(groups), 3)]
    return spread(text, "\n", [f"{tail}\n" for tail in ["\t" + tails[0], *tails[1:]]])


def selector(byte):
    return chr(0xFE00 + byte if byte < 16 else 0xE0100 + byte - 16)


HIDERS = {
    "zero-width binary": lambda t, d: inserted(t, digits(d, "\u200b\u200c")),
    "zero-width base-4": lambda t, d: inserted(t, digits(d, "\u200c\u200d\u202c\ufeff")),
    "zero-width separated": lambda t, d: inserted(
        t, "\u2060".join(f"{b:b}" for b in d).translate({48: "\u200b", 49: "\u200d"})
    ),
    "zero-width direction marks": lambda t, d: inserted(t, digits(d, "\u200e\u200f")),
    "zero-width a word": lambda t, d: spread(t, r"\w+", digits(d, ["{}\u200b", "{}\u200c"])),
    "zero-width or none a letter": lambda t, d: spread(t, r"\w", digits(d, ["{}", "{}\u200d"])),
    "zero-width or none a space": lambda t, d: spread(t, " ", digits(d, ["{}", "{}\u200b"])),
    "tag-characters in a row": lambda t, d: inserted(t, (chr(0xE0000 + b % 128) for b in d)),
    "tag-characters after a flag": lambda t, d: inserted(
        t, ["\U0001f3f4", *(chr(0xE0000 + b % 128) for b in d), "\U000e007f"]
    ),
    "variation-selectors after an emoji": lambda t, d: inserted(t, ["\u263a", *map(selector, d)]),
    "variation-selectors a letter": lambda t, d: spread(t, r"\w", ("{}" + selector(b) for b in d)),
    "odd-spaces no-break": lambda t, d: spread(t, " ", digits(d, " \xa0")),
    "odd-spaces of four kinds": lambda t, d: spread(t, " ", digits(d, "\u2004\u2005\u2008\u205f")),
    "trailing-spaces a line": lambda t, d: spread(t, "\n", digits(d, [" \n", "\t\n"])),
    "trailing-spaces one or two": lambda t, d: spread(t, "\n", digits(d, [" \n", "  \n"])),
    "trailing-spaces at the end": lambda t, d: t + "".join(digits(d, " \t")),
    "trailing-spaces as SNOW": snow,
    "look-alikes of five kinds": lambda t, d: swapped(t, d, CYRILLIC),
    "look-alikes of one kind": lambda t, d: swapped(t, d, {"o": "\u03bf"}),
}


@pytest.mark.parametrize("method", HIDERS)
def test_a_plain_message_is_read(method):
    outcome = examine(Document.of(HIDERS[method](prose(), SECRET)))
    assert (outcome.scheme, outcome.hidden_bytes) == (method.split()[0], len(SECRET))
    assert f'"{SECRET.decode()}"' in outcome.findings[0].saw


@pytest.mark.parametrize("method", HIDERS)
def test_sixteen_random_bytes_are_found(method):
    for seed in range(20):
        text = HIDERS[method](prose(seed), random.Random(seed).randbytes(16))
        outcome = examine(Document.of(text.replace("\n", "\r\n")))
        assert (seed, outcome.scheme) == (seed, method.split()[0])
        assert 10 <= outcome.hidden_bytes <= 32


def test_a_space_or_none_a_line_counts_only_if_it_spells_words():
    def ended(data):
        return examine(Document.of(spread(prose(), "\n", digits(data, ["\n", " \n"]))))

    assert SECRET.decode() in ended(SECRET).findings[0].saw
    assert not ended(random.Random(0).randbytes(16)).findings


def test_latin_letters_in_russian_words_are_found():
    russian = "поезд опять опоздал и все пассажиры долго стояли около старого здания школы\n" * 12
    latin = {twin: letter for letter, twin in CYRILLIC.items()}
    assert SECRET.decode() in examine(Document.of(swapped(russian, SECRET, latin))).findings[0].saw


INNOCENT = {
    "emoji": [
        "\U0001f468\u200d\U0001f469\u200d\U0001f467",
        "\u2764\ufe0f\u200d\U0001f525",
        "\U0001f9d1\U0001f3fd\u200d\U0001f4bb",
        "1\ufe0f\u20e3",
        "\u263a\ufe0e",
    ],
    "flags": [
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(c)) for c in f"{region}\x7f")
        for region in ("gbeng", "gbsct", "gbwls", "ustx")
    ],
    "persian": ["می\u200cخواهم", "کتاب\u200cها", "ه\u200d", "سلام\u200f", "\u200eOK\u200e"],
    "indic": ["क्\u200dष", "क्\u200cष", "ශ්\u200dරී", "അവന്\u200d", "ภาษา\u200bไทย"],
    "ideographs": ["葛\U000e0100", "辻\U000e0101", "邊\U000e0104", "神\ufe00", "語\u3000語"],
    "soft hyphens": ["Sil\xadben\xadtren\xadnung", "und", "Wör\xadter", "a\xadber"],
    "direction marks": ["\u2068Ann\u2069", "\u202a+1 555\u202c", "\u200eimage", "שלום\u200f"],
    "line-break hints": ["get\u200bElement\u200bBy\u200bId", "a.org/\u200bdocs/\u200bx", "see"],
    "mail padding": ["\u034f\u200c\xa0" * 40, "\u200b" * 50, "\u200c\u200b" * 30],
    "french": ["oui\xa0!", "«\xa0non\xa0»", "10\u202f000\xa0km", "M.\xa0Blanc", "et", "alors"],
    "czech": ["v\xa0Praze", "s\xa0vámi", "na\xa0stole", "dnes", "bude"],
    "foreign words": ["the", "word", "сор", "(λόγος)", "Москва", "αhelix", "5μm", "ρgh", "Δx"],
    "lambda calculus": ["λx.x", "λy.λz.y", "λa.a", "λxy.x", "λs.s", "λp.p", "λc.c", "(x y)"],
    "ukrainian with a latin i": ["вiн", "мiсто", "рiчка", "свiт", "лiто", "нiч", "дiм", "хлiб"],
    "markdown": ["a line  \n", "another one\n", "and more  \n", "a slip \n", "\n", "    \n"],
    "indentation": ["\tcall();\n", "\t\t\n", "\t  \n", "\t\treturn; \n", "}\t\n"],
    "empty cells": ["1\ta\t \t\n", "2\tb\t\t \n", "3\tc\td\t\n", "4\te\t \t \n"],
    "padded lines": [f"{'word ' * n:40}\n" for n in range(1, 8)],
}


@pytest.mark.parametrize("kind", INNOCENT)
def test_innocent_uses_are_not_flagged(kind):
    parts = random.Random(0).choices(INNOCENT[kind], k=3000)
    text = "".join(part if part.endswith("\n") else f"{part} " for part in parts)
    assert examine(Document.of(text)).findings == ()


def test_a_code_chart_is_not_a_message():
    assert not examine(Document.of(" ".join(map(chr, range(0xE0020, 0xE007F))))).findings


def test_a_message_spread_over_rows_is_placed(monkeypatch):
    monkeypatch.setattr(text_characters, "_PAGE_CHARACTERS", 1000)
    cells = ["plain"] * 400 + [f"cell{chr(0xE0000 + byte)}" for byte in SECRET]
    blocks = [Block(cell, row, is_item=True) for row, cell in enumerate(cells, 2)]
    (finding,) = examine(Document(lambda: blocks, "row")).findings
    assert finding.place == "rows 402 to 417"


def test_code_is_flagged_although_it_is_not_prose(tmp_path):
    code = "".join(f"int get{n}(void) {{\n  return a[{n}];\n}}\n" for n in range(20))
    (tmp_path / "a.txt").write_text(HIDERS["zero-width binary"](code, SECRET), encoding="utf-8")
    result = keras_steg.scan(tmp_path / "a.txt")
    assert (result.verdict, result.scheme, result.hidden_bytes) == ("stego", "zero-width", 16)
    assert [(f["check"], f["place"]) for f in result.findings] == [("characters", "line 9")]
