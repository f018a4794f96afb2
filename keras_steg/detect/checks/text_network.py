"""The trained network's judgement of a document's sentences."""

import heapq
from array import array
from typing import NamedTuple

import numpy as np

from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.text_reading import Reading, place
from keras_steg.detect.text_scores import document_score, scored, word_lists
from keras_steg.text.document import Document

# A longer document's `segments` are its most suspicious sentences, up to this much text.
LISTED_CHARACTERS = 16 << 20


class Sentences(NamedTuple):
    """A row for each distinct sentence, for later checks. Of its `words`, so many are `common`."""

    numbers: np.ndarray
    lines: np.ndarray
    words: np.ndarray
    common: np.ndarray
    scores: np.ndarray

    def numbers_of(self, rows: range) -> range:
        return range(int(self.numbers[rows[0]]), int(self.numbers[rows[-1]]) + 1)

    def place(self, document: Document, rows: range) -> str:
        numbers = self.numbers_of(rows)
        lines = place(document, int(self.lines[rows[0]]), int(self.lines[rows[-1]]))
        return f"{lines}, sentences {numbers[0]} to {numbers[-1]}"


def run(case: Case[Document]) -> Outcome:
    folder, false_alarm_rate = case.folder, case.false_alarm_rate
    common_words = word_lists(folder.path)[1]
    reading, scores = Reading(common_words), array("d")
    numbers, lines, lengths, common = (array("q") for _ in range(4))
    listed: list[tuple[float, int, int, str]] = []
    count = characters = 0
    for sentence, value in scored(case.subject, folder, reading):
        if sentence.distinct:
            numbers.append(sentence.number)
            lines.append(sentence.line)
            scores.append(value)
            lengths.append(len(sentence.words))
            common.append(sum(word in common_words for word in sentence.words))
        heapq.heappush(listed, (value, sentence.number, sentence.line, sentence.text))
        count, characters = count + 1, characters + len(sentence.text)
        while characters > LISTED_CHARACTERS:
            characters -= len(heapq.heappop(listed)[-1])
    if reading.reason:
        return Outcome(reason=reading.reason, analysed=0.0)
    score = document_score(scores, lengths)
    threshold = folder.thresholds.at(len(scores), false_alarm_rate)
    notes = []
    if len(listed) < count:
        notes.append(f"lists the {len(listed)} most suspicious of {count} sentences")
    finding = Finding("the sentences read like a hiding tool's generated text", "the whole text")
    return Outcome(
        findings=(finding,) if score > threshold else (),
        score=score,
        threshold=threshold,
        segments=tuple(
            {
                "sentence": number,
                case.subject.unit: line,
                "text": text,
                "score": round(value, 4),
                "marked": False,
            }
            for value, number, line, text in sorted(listed, key=lambda entry: entry[1])
        ),
        analysed=reading.analysed,
        workings=Sentences(*map(np.asarray, (numbers, lines, lengths, common, scores))),
        notes=(*notes, *folder.thresholds.notes(len(scores), false_alarm_rate)),
    )


CHECK = Check("network", run, weight=3, clears=True, looks_for="generated text")
