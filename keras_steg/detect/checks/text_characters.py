"""Data in a document's choice of characters. It reads any language, and code and tables too."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from keras_steg.detect.characters import trailing
from keras_steg.detect.characters.trace import Trace
from keras_steg.detect.check import Case, Check, Finding, Outcome
from keras_steg.detect.text_reading import place
from keras_steg.text.document import Block, Document
from keras_steg.text.sentences import LINE_END

# Cells and messages are searched together, this many characters at a time.
_PAGE_CHARACTERS = 1 << 19
_LISTED, _QUOTED_CHARACTERS = 10, 200


class _Page:
    """Blocks in a row as one text, since a message may be spread over many of them."""

    def __init__(self, blocks: list[Block]) -> None:
        texts = [b.text if b.text.endswith(("\n", "\r")) else f"{b.text}\n" for b in blocks]
        self._blocks, self._starts = blocks, [0, *accumulate(map(len, texts))]
        self.text = "".join(texts)

    def line_at(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        block = self._blocks[index]
        if block.is_item:
            return block.line
        return block.line + len(LINE_END.findall(self.text, self._starts[index], offset))

    def traces(self) -> Iterator[Trace]:
        yield from trailing.traces(self.text)
        if not self.text.isascii():
            from keras_steg.detect.characters import invisible, look_alikes, spaces

            for carrier in (invisible, spaces, look_alikes):
                yield from carrier.traces(self.text)


def _pages(document: Document) -> Iterator[_Page]:
    blocks: list[Block] = []
    size = 0
    for block in document.blocks():
        blocks.append(block)
        if (size := size + len(block.text) + 1) >= _PAGE_CHARACTERS:
            yield _Page(blocks)
            blocks, size = [], 0
    if blocks:
        yield _Page(blocks)


def _bytes_of(trace: Trace) -> int:
    is_whole = trace.message and len(trace.message) < _QUOTED_CHARACTERS
    return len(trace.message.encode()) if trace.message and is_whole else round(trace.bits / 8)


def _finding(trace: Trace, page: _Page, document: Document) -> Finding:
    saw = f"{trace.carrier} hold about {_bytes_of(trace):,} bytes"
    if trace.message:
        more = "..." if len(trace.message) > _QUOTED_CHARACTERS else ""
        saw += f', which read "{trace.message[:_QUOTED_CHARACTERS]}{more}"'
    return Finding(saw, place(document, *map(page.line_at, (trace.start, trace.stop - 1))))


def examine(document: Document) -> Outcome:
    """The score is the number of hidden bytes. The rules are the same at every false-alarm rate."""
    findings: list[Finding] = []
    count, hidden_bytes, largest = 0, 0, None
    for page in _pages(document):
        for trace in page.traces():
            count, hidden_bytes = count + 1, hidden_bytes + _bytes_of(trace)
            if largest is None or trace.bits > largest.bits:
                largest = trace
            if len(findings) < _LISTED:
                findings.append(_finding(trace, page, document))
    if largest is None:
        return Outcome(score=0.0, threshold=0.0)
    unlisted = f"lists {_LISTED} of the {count:,} places with hidden characters"
    return Outcome(
        score=float(hidden_bytes),
        threshold=0.0,
        findings=tuple(findings),
        scheme=largest.scheme,
        hidden_bytes=hidden_bytes,
        notes=(unlisted,) if count > _LISTED else (),
    )


def run(case: Case[Document]) -> Outcome:
    return examine(case.subject)


CHECK = Check("characters", run, weight=0.05, looks_for="data in invisible characters")
