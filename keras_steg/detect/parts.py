"""From the verdicts on a file's parts to the verdict on the file."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from keras_steg.detect.result import ScanResult
from keras_steg.detect.verdict import share_out, with_unread
from keras_steg.errors import InputError, WrongKindError
from keras_steg.parallel import ordered_futures
from keras_steg.readers.part import Part, UnopenedError, UnreadableError

Judge = Callable[[Part, float], ScanResult]

# Past this many segments in one file, only its `stego` parts list theirs.
LISTED_SEGMENTS = 50_000
# So little text, such as the line that goes with an attachment, does not hold back `clean`.
COVER_NOTE = 400
# Small things share the cores. A large one fills them alone, where Ctrl-C can stop it.
SMALL_BYTES = 1 << 19


def failure(error: InputError, kind: str | None = None) -> ScanResult:
    if isinstance(error, WrongKindError):
        return ScanResult(verdict="skipped", reason=error.cause)
    if isinstance(error, UnreadableError):
        return ScanResult(verdict="inconclusive", reason=error.cause, analysed=0.0)
    return ScanResult(kind=kind, verdict="error", reason=error.cause)


def judge_file(file: Part, judge: Judge, false_alarm_rate: float) -> ScanResult:
    """The parts share the rate equally. Pools, where there are any, share half of it.

    The paths of the result's `parts` are relative, and start with `!`.
    """
    leaves, pools = file.leaves(), _count_pools(file)
    for_leaves, for_pools = share_out(false_alarm_rate, [1, 1 if pools else 0])
    verdicts = _verdicts(leaves, judge, for_leaves / max(len(leaves), 1))
    return _join(file, verdicts, lambda pool: judge(pool, for_pools / pools)).result


def _count_pools(part: Part) -> int:
    return len(part.pools) + sum(map(_count_pools, part.parts))


def _verdicts(leaves: list[Part], judge: Judge, rate: float) -> Iterator[ScanResult]:
    def if_small(leaf: Part) -> ScanResult | None:
        return judge(leaf, rate) if len(leaves) > 1 and leaf.size <= SMALL_BYTES else None

    listed = 0
    for leaf, future in ordered_futures(if_small, leaves):
        result = future.result() or judge(leaf, rate)
        if listed > LISTED_SEGMENTS and result.verdict != "stego":
            result = replace(result, segments=())
        listed += len(result.segments)
        yield result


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
    part: Part, verdicts: Iterator[ScanResult], judge_pool: Callable[[Part], ScanResult]
) -> _Tally:
    if part.error is not None:
        tally = _alone(part, failure(part.error))
    elif part.content is not None:
        tally = _alone(part, next(verdicts))
    else:
        inner = dict(
            zip(_names(part), (_join(p, verdicts, judge_pool) for p in part.parts), strict=True)
        )
        is_found = any(one.result.verdict == "stego" for one in inner.values())
        pools = {} if is_found else {one.name: _alone(one, judge_pool(one)) for one in part.pools}
        tally = _holder(part, inner, pools)
    notes = (*part.notes, *tally.result.notes)
    tally.result = replace(tally.result, notes=notes, sha256=part.sha256)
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


def _holder(part: Part, inner: dict[str, _Tally], pools: dict[str, _Tally]) -> _Tally:
    """It takes the figures of its most suspicious part, and the findings of all."""
    named = [*inner.items(), *pools.items()]
    lines = tuple(
        replace(line, path=f"!{name}{line.path}", parts=())
        for name, one in inner.items()
        for line in (one.result, *one.result.parts)
    )
    tally = _Tally(ScanResult(verdict="skipped", reason="holds no AAC or text", parts=lines))
    for name, one in named:
        tally.sizes.update(one.sizes)
        tally.judged.update(one.judged)
        tally.closed += [(f"{name}!{path}" if path else name, why) for path, why in one.closed]
    results = {name: one.result for name, one in named if one.result.verdict != "skipped"}
    if not results and not tally.closed:
        return tally

    worst = max((one.result for _, one in named), key=lambda result: result.suspicion)
    checks = tuple(dict.fromkeys(check for result in results.values() for check in result.checks))
    shares = [
        tally.judged[kind] / size
        for kind, size in tally.sizes.items()
        if size > COVER_NOTE or tally.judged[kind]
    ]
    notes = []
    if skipped := sum(line.verdict == "skipped" for line in lines):
        notes.append(f"parts of other kinds, which were skipped: {skipped}")
    result = replace(
        worst,
        verdict="stego" if worst.verdict == "stego" else "clean",
        reason=None,
        analysed=min(shares, default=worst.analysed),
        findings=tuple(
            finding | {"place": f"{name}, {finding['place']}"}
            for name, result in results.items()
            for finding in result.findings
        ),
        checks=checks,
        unchecked=tuple(one for one in worst.unchecked if one["check"] not in checks),
        notes=tuple(notes),
        parts=lines,
    )
    tally.result = with_unread(_unless_unjudged(result, results, tally), part.unread)
    for kind in tally.judged:
        tally.judged[kind] = round(tally.judged[kind] * (1 - part.unread))
    if tally.result.verdict == "inconclusive" and not tally.closed and not part.unread:
        # The part that lacks the most says best why.
        name, most = max(named, key=lambda one: one[1].sizes.total() - one[1].judged.total())
        if most.result.score is None and most.result.reason and result.score is not None:
            reason = f"{tally.result.reason}; {name}: {most.result.reason}"
            tally.result = replace(tally.result, reason=reason)
    return tally


def _unless_unjudged(result: ScanResult, parts: dict[str, ScanResult], tally: _Tally) -> ScanResult:
    """A part that could not be opened may be the one that matters, whatever its size."""
    if result.verdict == "stego":
        return result
    if tally.closed:
        (name, why), more = tally.closed[0], len(tally.closed) - 1
        reason = f"{name}: {why}" + (f"; and {more:,} more could not be read" if more else "")
        is_error = bool(parts) and all(part.verdict == "error" for part in parts.values())
        return replace(result, verdict="error" if is_error else "inconclusive", reason=reason)
    if result.score is None:
        ((reason, _),) = Counter(str(part.reason) for part in parts.values()).most_common(1)
        return replace(result, verdict="inconclusive", reason=reason)
    return result
