"""One self-contained HTML page for a scan."""

import heapq
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from keras_steg import __version__
from keras_steg.detect.result import ScanResult
from keras_steg.errors import InputError
from keras_steg.files import atomic_file, require_writable
from keras_steg.report.words import details, printable

# So that a browser can open the page, whatever was scanned.
PICTURES, BARS, SENTENCES = 200, 400, 300
_SIGNATURE = b'<meta name="generator" content="keras-steg'


@dataclass
class _Entry:
    result: ScanResult
    details: list[str]
    picture: dict[str, Any] | None = None


class Report:
    """Takes results one by one. Only the most suspicious files keep their pictures."""

    def __init__(self, out: Path, scanned: Iterable[str], false_alarm_rate: float) -> None:
        self.out, self.false_alarm_rate = out, false_alarm_rate
        self._entries: list[_Entry] = []
        self._pictured: list[tuple[tuple[int, float], int]] = []
        if out.is_file() and any(
            out.resolve().is_relative_to(os.path.realpath(p)) for p in scanned
        ):
            with out.open("rb") as file:
                if _SIGNATURE not in file.read(300):
                    raise InputError("is also an input; name another report", out)
        require_writable(out)

    def add(self, result: ScanResult) -> None:
        self._entries.append(entry := _Entry(replace(result, segments=()), details(result)))
        if result.segments:
            entry.picture = _timelines(result) if result.kind == "audio" else _sentences(result)
            heapq.heappush(self._pictured, (result.suspicion, -len(self._entries)))
            if len(self._pictured) > PICTURES:
                self._entries[-1 - heapq.heappop(self._pictured)[1]].picture = None

    def write(self, skipped: int, finished: bool) -> None:
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        environment.filters |= {"printable": printable, "clock": _clock}
        template = files("keras_steg.report").joinpath("page.html").read_text(encoding="utf-8")
        results = [entry.result for entry in self._entries]
        page = environment.from_string(template).stream(
            entries=sorted(self._entries, key=lambda entry: entry.result.suspicion, reverse=True),
            counts=Counter(result.verdict for result in results),
            models={result.model["sha256"]: result.model for result in results if result.model},
            rate=self.false_alarm_rate,
            skipped=skipped,
            finished=finished,
            pictures=PICTURES,
            version=__version__,
        )
        with atomic_file(self.out) as scratch:
            page.dump(str(scratch), "utf-8")


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _timelines(result: ScanResult) -> dict[str, Any]:
    scores = [segment["score"] for segment in result.segments]
    low, high = min(*scores, 0), max(*scores, result.threshold or 0, 1)
    return {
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
    worst = heapq.nlargest(SENTENCES, result.segments, lambda segment: segment["score"])
    return {"sentences": sorted(worst, key=lambda s: s["sentence"]), "of": len(result.segments)}
