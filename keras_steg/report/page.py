"""One self-contained HTML page for a scan."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib.resources import files
from itertools import count, groupby, zip_longest
from pathlib import Path
from typing import Any

import jinja2

from keras_steg import __version__
from keras_steg.detect.result import ScanResult
from keras_steg.detect.scan import walk
from keras_steg.errors import InputError
from keras_steg.files import atomic_file, require_output
from keras_steg.report import words

# So that a browser can open the page, whatever was scanned.
PICTURES, BARS, SENTENCES, PARTS = 200, 400, 300, 500
_ESCAPE = "\\"
_INVISIBLE_RUN = re.compile(r"(?:\\u[0-9a-f]{4}|\\U[0-9a-f]{8}){4,}")
_SIGNATURE = b'<meta name="generator" content="keras-steg'


@dataclass
class _Entry:
    """A line of the scan. Only a file's entry has `parts`."""

    result: ScanResult
    picture: dict[str, Any] | None = None
    parts: list["_Entry"] = field(default_factory=list)


class Report:
    """Takes results one by one. Only the most suspicious keep their pictures."""

    def __init__(
        self,
        out: Path,
        scanned: Iterable[str],
        false_alarm_rate: float,
        command: str = "",
        force: bool = False,
    ) -> None:
        self.out, self.false_alarm_rate, self.command = out, false_alarm_rate, command
        self._started = datetime.now().astimezone()
        self._files: list[_Entry] = []
        self._pictured: list[tuple[tuple[int, float], int, _Entry]] = []
        self._order = count()
        is_report = _is_report(out)
        if out.is_file() and not is_report and _is_scanned(out, scanned):
            raise InputError("is also an input; name another report", out)
        require_output(out, *map(Path, scanned), force=force or is_report)

    def add(self, result: ScanResult) -> None:
        self._files.append(file := self._entry(result, is_drawn=not result.parts))
        # What holds other parts only repeats the segments of one of them.
        for part, following in zip_longest(result.parts, result.parts[1:]):
            is_holder = following is not None and following.path.startswith(f"{part.path}!")
            file.parts.append(self._entry(part, part.verdict == "stego" and not is_holder))

    def _entry(self, result: ScanResult, is_drawn: bool) -> _Entry:
        entry = _Entry(replace(result, segments=(), parts=()))
        if result.segments and is_drawn:
            entry.picture = _timelines(result) if result.kind == "audio" else _sentences(result)
            is_marked = any(segment.get("marked") for segment in result.segments)
            entry.picture["shows_finding"] = is_marked or _is_networks_finding(result)
            heapq.heappush(self._pictured, (result.suspicion, -next(self._order), entry))
            if len(self._pictured) > PICTURES:
                heapq.heappop(self._pictured)[2].picture = None
        return entry

    def write(self, skipped: Sequence[ScanResult], finished: bool) -> None:
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        environment.filters |= {
            "printable": words.printable,
            "clock": _clock,
            "condensed": _condensed,
        }
        template = files("keras_steg.report").joinpath("page.html").read_text(encoding="utf-8")
        results = [entry.result for entry in self._files]
        parts = [part.result for entry in self._files for part in entry.parts]
        page = environment.from_string(template).stream(
            files=sorted(self._files, key=_urgency, reverse=True),
            counts=Counter(result.verdict for result in results),
            models={line.model["sha256"]: line.model for line in results + parts if line.model},
            missed=Counter(line for result in results for line in words.not_looked_for(result)),
            rate=self.false_alarm_rate,
            skipped=[*skipped, *(part for part in parts if part.verdict == "skipped")],
            skipped_files=len(skipped),
            finished=finished,
            started=self._started.isoformat(" ", "seconds"),
            command=self.command,
            folder=str(Path.cwd()),
            pictures=PICTURES,
            listed_parts=PARTS,
            version=__version__,
            words=words,
        )
        with atomic_file(self.out) as scratch:
            page.dump(str(scratch), "utf-8")


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(300)
    return head.startswith(b"<!doctype html>") and _SIGNATURE in head


def _is_scanned(out: Path, scanned: Iterable[str]) -> bool:
    """By its own name, or through any link in the folders."""
    return any(Path(path).exists() and out.samefile(path) for path, _ in walk(scanned))


def _urgency(entry: _Entry) -> tuple[int, tuple[int, float]]:
    """What was not judged needs a person before what is clean does."""
    order = ("clean", "error", "inconclusive", "stego")
    return order.index(entry.result.verdict), entry.result.suspicion


def _is_networks_finding(result: ScanResult) -> bool:
    """The segments are the network's scores. Another check's finding does not show in them."""
    return any(finding["check"] == "network" for finding in result.findings)


def _condensed(spelled: str) -> str:
    return _INVISIBLE_RUN.sub(
        lambda run: f"[{run[0].count(_ESCAPE)} invisible characters]", spelled
    )


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _timelines(result: ScanResult) -> dict[str, Any]:
    scores = [segment["score"] for segment in result.segments]
    threshold = result.threshold if not result.findings or _is_networks_finding(result) else None
    low, high = min(*scores, 0), max(*scores, threshold or 0, 1)
    return {
        "threshold": threshold,
        "low": low - 0.1 * (high - low),
        "high": high + 0.05 * (high - low),
        "end": max(segment["end"] for segment in result.segments),
        "tracks": {
            track: list(_bars(list(segments)))
            for track, segments in groupby(result.segments, lambda segment: segment.get("track"))
        },
    }


def _bars(segments: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """In a long file, a bar stands for several segments and shows the worst of them."""
    step = -(-len(segments) // BARS)
    for some in (segments[at : at + step] for at in range(0, len(segments), step)):
        worst = {key: max(segment[key] for segment in some) for key in ("end", "score", "marked")}
        yield worst | {"start": some[0]["start"]}


def _sentences(result: ScanResult) -> dict[str, Any]:
    worst = heapq.nlargest(
        SENTENCES, result.segments, lambda s: (bool(s.get("marked")), s["score"])
    )
    return {"sentences": sorted(worst, key=lambda s: s["sentence"]), "of": len(result.segments)}
