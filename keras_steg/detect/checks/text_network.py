"""The trained network's judgement of a document's sentences."""

import heapq
from array import array

from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.text_reading import Reading
from keras_steg.detect.text_scores import document_score, scored, word_lists
from keras_steg.text.document import Document

# A longer document's `segments` are its most suspicious sentences, up to this much text.
LISTED_CHARACTERS = 16 << 20


def run(case: Case[Document]) -> Outcome:
    folder, false_alarm_rate = case.folder, case.false_alarm_rate
    reading, scores, lengths = Reading(word_lists(folder.path)[1]), array("d"), array("l")
    listed: list[tuple[float, int, str]] = []
    count = characters = 0
    for sentence, value in scored(case.subject, folder, reading):
        if sentence.distinct:
            scores.append(value)
            lengths.append(len(sentence.words))
        heapq.heappush(listed, (value, sentence.number, sentence.text))
        count, characters = count + 1, characters + len(sentence.text)
        while characters > LISTED_CHARACTERS:
            characters -= len(heapq.heappop(listed)[2])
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
            {"sentence": number, "text": text, "score": round(value, 4)}
            for value, number, text in sorted(listed, key=lambda entry: entry[1])
        ),
        analysed=reading.analysed,
        notes=(*notes, *folder.thresholds.notes(len(scores), false_alarm_rate)),
    )


CHECK = Check("network", run, clears=True)
