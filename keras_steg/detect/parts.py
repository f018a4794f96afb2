"""From the verdicts on a file's parts to the verdict on the file."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from keras_steg.detect.result import ScanResult, Verdict
from keras_steg.detect.verdict import share_out, with_unread
from keras_steg.errors import InputError, WrongKindError
from keras_steg.parallel import ordered_futures
from keras_steg.readers.part import Part, UnopenedError, UnreadableError
from keras_steg.text.document import Document

Judge = Callable[[Part, float], ScanResult]

# Past this many segments in one file, only its `stego` parts list theirs.
LISTED_SEGMENTS = 20_000
# So little text, such as the line that goes with an attachment, does not hold back `clean`.
COVER_NOTE = 400
# In characters: thirty long sentences.
SHORT_FILE = 6_000
# Small things share the cores. A large one fills them alone, where Ctrl-C can stop it.
SMALL_BYTES = 1 << 19
_REMEMBERED = 200


def failure(error: InputError, kind: str | None = None) -> ScanResult:
    if isinstance(error, WrongKindError):
        return ScanResult(verdict="skipped", reason=error.cause)
    if isinstance(error, UnreadableError):
        return ScanResult(verdict="inconclusive", reason=error.cause, analysed=0.0)
    return ScanResult(kind=kind, verdict="error", reason=error.cause)


def judge_file(file: Part, path: str, judge: Judge, false_alarm_rate: float) -> ScanResult:
    """The parts share the rate equally, and so do the pools their portion of it."""
    leaves, pools = file.leaves(), list(_pools(file))
    portion = _portion(leaves, pools)
    for_leaves, for_pools = share_out(false_alarm_rate, [1 - portion, portion])
    verdicts = _verdicts(leaves, judge, for_leaves / max(len(leaves), 1))
    return _join(file, path, verdicts, lambda pool: judge(pool, for_pools / len(pools))).result


def _pools(part: Part) -> Iterator[Part]:
    yield from part.pools
    for inner in part.parts:
        yield from _pools(inner)


def _portion(leaves: list[Part], pools: list[Part]) -> float:
    """Of the rate, for the pools. A short chat is mostly one text, and a long one mostly many."""
    if not pools:
        return 0.0
    return 0.8 if sum(part.size for part in (*leaves, *pools)) <= SHORT_FILE else 0.2


def _verdicts(leaves: list[Part], judge: Judge, rate: float) -> Iterator[ScanResult]:
    """Mailboxes and backups are full of copies, so the latest verdicts are remembered."""
    known: dict[object, ScanResult] = {}

    def if_small(leaf: Part) -> ScanResult | None:
        if len(leaves) == 1 or leaf.size > SMALL_BYTES:
            return None
        if (result := known.get(key := _identity(leaf))) is None:
            if len(known) >= _REMEMBERED:
                known.clear()
            result = known[key] = judge(leaf, rate)
        return result

    listed = 0
    for leaf, future in ordered_futures(if_small, leaves):
        result = future.result() or judge(leaf, rate)
        if listed > LISTED_SEGMENTS and result.verdict != "stego":
            result = replace(result, segments=())
        listed += len(result.segments)
        yield result


def _identity(leaf: Part) -> object:
    if isinstance(leaf.content, Document):
        text = repr((leaf.content.unit, *leaf.content.blocks()))
        return hashlib.sha256(text.encode()).digest()
    return leaf.sha256 or leaf.content


@dataclass
class _Tally:
    """A part's result, with its content by medium: all of it, and what was judged.

    `closed` says of each part in it that could not be opened which it is, and why.
    """

    result: ScanResult
    sizes: Counter[str | None] = field(default_factory=Counter)
    judged: Counter[str | None] = field(default_factory=Counter)
    closed: list[tuple[str, str | None]] = field(default_factory=list)


def _alone(part: Part, result: ScanResult) -> _Tally:
    tally = _Tally(with_unread(result, part.unread))
    if result.verdict == "error" or isinstance(part.error, UnopenedError | UnreadableError):
        tally.closed.append(("", result.reason))
    elif result.verdict != "skipped":
        tally.sizes[result.kind] = part.size
        if result.score is not None:
            tally.judged[result.kind] = round(part.size * (tally.result.analysed or 0))
    return tally


def _join(
    part: Part, path: str, verdicts: Iterator[ScanResult], judge_pool: Callable[[Part], ScanResult]
) -> _Tally:
    if part.error is not None:
        tally = _alone(part, failure(part.error))
    elif part.content is not None:
        tally = _alone(part, next(verdicts))
    else:
        holder = _Holder()
        for name, inner in zip(_names(part), part.parts, strict=True):
            holder.add(name, _join(inner, f"{path}!{name}", verdicts, judge_pool))
        for pool in () if holder.findings else part.pools:
            holder.add(pool.name, _alone(pool, judge_pool(pool)), has_line=False)
        tally = holder.joined(part.unread)
    notes = (*part.notes, *tally.result.notes)
    tally.result = replace(tally.result, path=path, notes=notes, sha256=part.sha256)
    return tally


def _names(holder: Part) -> Iterator[str]:
    """An archive may hold a name twice, and then each line still needs a path of its own."""
    seen: set[str] = set()
    repeats: Counter[str] = Counter()
    for part in holder.parts:
        name = part.name
        while name in seen:
            repeats[part.name] += 1
            name = f"{part.name} ({repeats[part.name] + 1})"
        seen.add(name)
        yield name


class _Holder:
    """Sums up parts as they come. It takes the figures of the worst, and the findings of all."""

    def __init__(self) -> None:
        self.findings: list[dict[str, str]] = []
        self._sum = _Tally(ScanResult(verdict="skipped", reason="holds no AAC or text"))
        self._lines: list[ScanResult] = []
        self._verdicts: set[str] = set()
        self._checks: dict[str, None] = {}
        self._unchecked: dict[str, dict[str, str]] = {}
        # The part without a score that has the most content, and why it has none.
        self._largest_unjudged = -1, ""

    def add(self, name: str, part: _Tally, has_line: bool = True) -> None:
        result = part.result
        if has_line:
            self._lines += [replace(result, parts=()) if result.parts else result, *result.parts]
        self._sum.sizes.update(part.sizes)
        self._sum.judged.update(part.judged)
        self._sum.closed += [(f"{name}!{path}" if path else name, why) for path, why in part.closed]
        if result.verdict == "skipped":
            return
        self._verdicts.add(result.verdict)
        self._checks.update(dict.fromkeys(result.checks))
        if result.verdict in ("clean", "stego"):
            self._unchecked.update({one["check"]: one for one in result.unchecked})
        self.findings += [one | {"place": f"{name}, {one['place']}"} for one in result.findings]
        if result.suspicion > self._sum.result.suspicion:
            self._sum.result = result
        if result.score is None and part.sizes.total() > self._largest_unjudged[0]:
            self._largest_unjudged = part.sizes.total(), f"{name}: {result.reason}"

    def joined(self, unread: float) -> _Tally:
        tally, worst = self._sum, self._sum.result
        if not self._verdicts and not tally.closed:
            tally.result = replace(worst, parts=tuple(self._lines))
            return tally
        shares = [
            tally.judged[kind] / size
            for kind, size in tally.sizes.items()
            if size > COVER_NOTE or tally.judged[kind]
        ]
        notes = []
        if skipped := sum(line.verdict == "skipped" for line in self._lines):
            notes.append(f"parts of other kinds, which were skipped: {skipped}")
        verdict, reason = self._verdict()
        result = replace(
            worst,
            verdict=verdict,
            reason=reason,
            analysed=min(shares, default=worst.analysed),
            findings=tuple(self.findings),
            checks=tuple(self._checks),
            unchecked=tuple(
                one for name, one in self._unchecked.items() if name not in self._checks
            ),
            notes=tuple(notes),
            parts=tuple(self._lines),
        )
        tally.result = with_unread(result, unread)
        size, why = self._largest_unjudged
        if tally.result.verdict != verdict and size > 0 and not unread:
            tally.result = replace(tally.result, reason=f"{tally.result.reason}; {why}")
        for kind in tally.judged:
            tally.judged[kind] = round(tally.judged[kind] * (1 - unread))
        return tally

    def _verdict(self) -> tuple[Verdict, str | None]:
        """A part that could not be opened may be the one that matters, whatever its size."""
        if "stego" in self._verdicts:
            return "stego", None
        if closed := self._sum.closed:
            (name, why), more = closed[0], len(closed) - 1
            reason = f"{name}: {why}" + (f"; and {more:,} more could not be read" if more else "")
            return "error" if self._verdicts == {"error"} else "inconclusive", reason
        if self._sum.result.score is None:
            return "inconclusive", self._largest_unjudged[1]
        return "clean", None
