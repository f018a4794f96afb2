"""Tokens that a code chose among a language model's likeliest, at odds that no writer uses."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.checks import text_network
from keras_steg.detect.checks.text_network import Sentences
from keras_steg.detect.folder import shipped
from keras_steg.detect.text_profiles import shipped_calibration
from keras_steg.detect.text_reader import NO_READER, Reader, chosen_reader, open_reader
from keras_steg.detect.text_reading import written_sentences
from keras_steg.detect.text_scores import word_lists
from keras_steg.detect.text_stretches import Coded, Readings, stretches_of
from keras_steg.errors import InputError
from keras_steg.text import prose
from keras_steg.text.document import Document
from keras_steg.text.normalise import words

# So many stretches of a document are read, and then so many beside those that look coded.
MOST_STRETCHES, MOST_NEIGHBOURS = 32, 8
# In choosing stretches, a point of the network's score is worth this share of common words.
_SHARE_A_POINT = 0.03
_CODES = {"block": "a code of bins", "flc": "a fixed-length code", "vlc": "a Huffman code"}


def run(case: Case[Document], reader: Reader | str | None = None) -> Outcome:
    network = case.earlier[text_network.CHECK.name]
    name = reader.name if isinstance(reader, Reader) else chosen_reader(reader)
    if network.reason or name == NO_READER:
        return Outcome(reason=network.reason or "its reader is turned off")
    plan = _plan(case.subject, network.workings)
    if not plan.chosen:
        return Outcome(reason="it reads only English")
    try:
        opened = reader if isinstance(reader, Reader) else open_reader(name)
    except InputError as error:
        return Outcome(reason=f"its reader {error.path} {error.cause}")
    return _examine(case, network.workings, plan, opened)


class _Plan(NamedTuple):
    """All stretches, the indices of those to read, and the sentences of those within reach."""

    stretches: list[range]
    chosen: list[int]
    texts: dict[int, list[str]]


def _plan(document: Document, sentences: Sentences) -> _Plan:
    stretches = stretches_of(sentences.words)
    chosen = _most_suspicious(stretches, sentences)
    within_reach = {k + step for k in chosen for step in (-1, 0, 1)} & set(range(len(stretches)))
    found = _read_again(document, sentences, {k: stretches[k] for k in within_reach})
    texts = {k: some for k, some in found.items() if _is_english(some)}
    return _Plan(stretches, [k for k in chosen if k in texts], texts)


def _is_english(sentences: list[str]) -> bool:
    """A user's network may have been trained on another language, but the profiles were not."""
    familiarity = prose.Familiarity.of(words(" ".join(sentences)), _english_words())
    return not familiarity.is_below(prose.FAMILIAR_DOCUMENT)


@cache
def _english_words() -> frozenset[str]:
    return word_lists(shipped()["text_encoder"])[1]


def _examine(case: Case[Document], sentences: Sentences, plan: _Plan, reader: Reader) -> Outcome:
    calibration, (stretches, chosen, texts) = shipped_calibration(), plan
    readings = Readings(stretches, texts, reader, calibration)
    readings.add(chosen, may_stop=True)
    readings.add(readings.unread_beside_suspects()[:MOST_NEIGHBOURS], may_stop=False)

    share = sum(sentences.words[stretches[k]].sum() for k in readings.read) / sentences.words.sum()
    notes = []
    if len(readings.read) < len(stretches):
        notes.append(f"the rank check read the most suspicious {100 * share:.2g}% of the text")
    if reader.name != calibration.reader:
        notes.append(f"the rank check's thresholds were set with {calibration.reader} as reader")
    runs = readings.runs(case.false_alarm_rate)
    outcome = Outcome(
        score=runs[0].score, threshold=runs[0].threshold, analysed=share, notes=tuple(notes)
    )
    coded = readings.coded([one for one in runs if one.score > one.threshold])
    if not coded:
        return outcome
    largest = max(coded, key=lambda part: part.tokens).profile
    bits = sum(part.tokens * part.profile.bits for part in coded)
    return replace(
        outcome,
        findings=tuple(_finding(part, sentences, case.subject) for part in coded),
        marked=tuple(sentences.numbers_of(part.rows) for part in coded),
        scheme=largest.scheme,
        rate=round(largest.bits, 1),
        hidden_bytes=max(int(float(f"{bits / 8:.2g}")), 1),
    )


def _most_suspicious(stretches: list[range], sentences: Sentences) -> list[int]:
    """A code picks among the likeliest tokens, so it writes few rare words."""
    starts = [stretch.start for stretch in stretches]
    points = sentences.common + _SHARE_A_POINT * sentences.scores * sentences.words
    suspicion = np.add.reduceat(points, starts) / np.add.reduceat(sentences.words, starts)
    return sorted(np.argsort(-suspicion, kind="stable")[:MOST_STRETCHES].tolist())


def _read_again(
    document: Document, sentences: Sentences, wanted: dict[int, range]
) -> dict[int, list[str]]:
    """The sentences of the wanted stretches. It stops at the last of them."""
    owners = {int(sentences.numbers[row]): k for k, rows in wanted.items() for row in rows}
    found: dict[int, list[str]] = {k: [] for k in wanted}
    for number, text in written_sentences(document):
        if number in owners:
            found[owners.pop(number)].append(text)
        if not owners:
            return found
    raise InputError("changed while it was scanned")


def _finding(part: Coded, sentences: Sentences, document: Document) -> Finding:
    code = f"{_CODES[str(part.profile.scheme)]}, at {part.profile.bits:.1f} bits a token"
    saw = f"{part.tokens:,} tokens look chosen among a language model's likeliest by {code}"
    return Finding(saw, sentences.place(document, part.rows))


def reading_with(reader: Reader | str | None) -> Check[Document]:
    """The check with a reader, or the name of one, in place of the default."""
    return replace(CHECK, run=partial(run, reader=reader))


CHECK = Check("ranks", run, weight=4.45, looks_for="text from hiding tools on pretrained models")
