"""A run of generated sentences inside a document that is otherwise innocent."""

from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.checks import text_network
from keras_steg.detect.text_windows import Search
from keras_steg.text.document import Document

_LISTED = 10
# A passage with more of the sentences than this is the document, which the network has judged.
_WHOLE = 0.9


def run(case: Case[Document]) -> Outcome:
    network = case.earlier[text_network.CHECK.name]
    if network.reason:
        return Outcome(reason=network.reason)
    sentences: text_network.Sentences = network.workings
    search = Search(sentences.scores, sentences.words, case.folder.thresholds)
    passages, strongest = search.passages(case.false_alarm_rate)
    if strongest is None:
        return Outcome()
    if network.findings and sum(map(len, passages)) > _WHOLE * len(sentences.scores):
        return Outcome()
    findings = tuple(
        Finding(
            f"{len(passage):,} sentences in a row read like a hiding tool's generated text",
            sentences.place(case.subject, passage),
        )
        for passage in passages[:_LISTED]
    )
    unlisted = f"lists {_LISTED} of the {len(passages):,} passages found"
    return Outcome(
        score=strongest.score,
        threshold=strongest.threshold,
        findings=findings,
        marked=tuple(map(sentences.numbers_of, passages)),
        notes=(unlisted,) if len(passages) > _LISTED else (),
    )


CHECK = Check("passages", run, weight=2.5, looks_for="a generated passage among innocent ones")
