"""Measure all text checks together as `scan` runs them, on the test documents."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np

from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.result import ScanResult
from keras_steg.detect.text import judge
from keras_steg.detect.text_reader import NO_READER
from keras_steg.detect.thresholds import DEFAULT_FALSE_ALARM_RATE
from keras_steg.text.document import Document
from keras_steg.text.files import read_text
from keras_steg.text.sentences import split_sentences
from keras_steg.training.metrics import share

from ..provenance import record
from . import text_documents
from .rank_cache import CachedReader
from .text_documents import as_written, scheme_of

A_GENRE, LEARNERS, LONGEST_WORDS = 15, 200, 3_000
A_MODEL, JOINED = 50, {4: 4, 16: 1}  # so many longer documents of so many passages, for each model
A_SETTING = {150: 25, 600: 6}
PASSAGE, AROUND, PASSAGES_A_SET, DOCUMENTS_A_SET = 20, 200, 15, 20
LENGTHS = {"under 150 words": 150, "150 to 599 words": 600, "600 words or more": np.inf}


def flagged(results: Iterable[ScanResult]) -> dict[str, Any]:
    """The share called stego, and how many documents each check flagged."""
    results = list(results)
    checks = Counter(name for r in results for name in {f["check"] for f in r.findings})
    return share([r.verdict == "stego" for r in results]) | {"by_check": dict(checks)}


class Measure:
    def __init__(self, work: Path, model: str) -> None:
        self.work, self.folder, self.reader = work, ModelFolder.open(model), CachedReader(work)

    def scan(self, text: str, with_ranks: bool = True) -> ScanResult:
        reader = self.reader if with_ranks else NO_READER
        return judge(Document.of(text), self.folder, DEFAULT_FALSE_ALARM_RATE, reader)

    def judged(self, texts: Iterable[str], most: int) -> list[tuple[int, ScanResult]]:
        """The first documents that get a verdict, each with its number of words."""
        short = (text for text in texts if len(text.split()) <= LONGEST_WORDS)
        results = ((len(text.split()), self.scan(text)) for text in short)
        return list(islice((pair for pair in results if pair[1].verdict != "inconclusive"), most))

    def human(self) -> dict[str, Any]:
        groups = {
            name: self.judged(texts, LEARNERS if name == "learners" else A_GENRE)
            for name, texts in text_documents.human(self.work, "test").items()
        }
        return _false_alarms(groups)

    def machine(self) -> dict[str, Any]:
        groups = {}
        for name, texts in text_documents.machine(self.work, "test").items():
            groups[name], rest = self.judged(texts[:A_MODEL], A_MODEL), iter(texts[A_MODEL:])
            for size, count in JOINED.items():
                groups[name] += self.judged(
                    ("\n".join(islice(rest, size)) for _ in range(count)), count
                )
        return _false_alarms(groups)

    def samplers(self) -> dict[str, Any]:
        groups = text_documents.generated(self.work, "test", "samplers", 150)
        return _false_alarms({name: self.judged(texts, A_MODEL) for name, texts in groups.items()})

    def codes(self) -> dict[str, Any]:
        """An inconclusive document counts as missed."""
        return {str(tokens): self._codes(tokens) for tokens in A_SETTING}

    def _codes(self, tokens: int) -> dict[str, Any]:
        own = list(text_documents.generated_records(self.work, "test", "codes", tokens))
        results = [(name, self.scan(written["text"])) for name, written in own]
        ratios = [
            8 * result.hidden_bytes / written["bits"]
            for (_, result), (_, written) in zip(results, own, strict=True)
            if result.hidden_bytes
        ]
        others = text_documents.gpt2_medium(
            self.work, "test", tokens, lambda text: len(self.reader.encode(text))
        )
        for name, texts in others.items():
            results += [(name, self.scan(text)) for text in texts[: A_SETTING[tokens]]]
        named = [r.scheme == scheme_of(as_written(name)) for name, r in results if r.scheme]
        return {
            "by_scheme": _by(results, scheme_of),
            "by_writer": _by(results, lambda name: name.rpartition("-")[0]),
            "by_setting": _by(results, str),
            "scheme_named_rightly": share(named),
            "estimated_over_true_bytes": np.quantile(ratios, [0.1, 0.5, 0.9]).round(2).tolist(),
        }

    def outside(self) -> dict[str, Any]:
        """Documents of 20 lines of other groups' sets."""
        return {
            name: flagged(map(self.scan, islice(self._documents(name, "stego"), DOCUMENTS_A_SET)))
            for name in self._sets()
        }

    def lstm_passages(self) -> dict[str, Any]:
        """Without the rank check, which could only add to what is found."""
        stego = {
            name: list(islice(self._documents(name, "stego"), PASSAGES_A_SET))
            for name in self._sets()
            if name != "dairstega"
        }
        return self._passages(stego, with_ranks=False)

    def code_passages(self) -> dict[str, Any]:
        stego: text_documents.Groups = {"block": [], "flc": [], "vlc": []}
        for name, written in text_documents.generated_records(self.work, "test", "codes", 600):
            if scheme_of(name) in stego:
                stego[scheme_of(name)].append(" ".join(split_sentences(written["text"])[:PASSAGE]))
        return self._passages(stego, with_ranks=True)

    def _passages(self, stego: text_documents.Groups, with_ranks: bool) -> dict[str, Any]:
        """A passage is found if half of its sentences are marked."""
        rng, hosts = np.random.default_rng(0), list(self._hosts())
        found: dict[str, list[bool]] = {name: [] for name in stego}
        counts: Counter[str] = Counter()
        for name, passages in stego.items():
            for passage in passages:
                host, at = hosts[rng.integers(len(hosts))], int(rng.integers(AROUND))
                result = self.scan("\n".join([*host[:at], passage, *host[at:]]), with_ranks)
                lines = range(at + 1, at + 2 + passage.count("\n"))
                inside = [s["marked"] for s in result.segments if s["line"] in lines]
                found[name].append(2 * sum(inside) >= len(inside) > 0)
                if found[name][-1]:
                    marked = sum(s["marked"] for s in result.segments)
                    counts.update(stego=len(inside), right=sum(inside), marked=marked)
        return {
            "found": share([hit for hits in found.values() for hit in hits]),
            "by_set": {name: share(hits) for name, hits in found.items()},
            "stego_sentences_marked": counts["right"] / counts["stego"],
            "marked_sentences_stego": counts["right"] / counts["marked"],
        }

    def _hosts(self) -> Iterator[list[str]]:
        """200 sentences of each genre, one a line."""
        for texts in text_documents.human(self.work, "test").values():
            sentences = (sentence for text in texts for sentence in split_sentences(text))
            yield list(islice(sentences, AROUND))

    def _sets(self) -> list[str]:
        return sorted(path.parent.name for path in self.work.glob("outside/*/stego.txt.gz"))

    def _documents(self, name: str, side: str) -> Iterator[str]:
        lines = read_text(self.work / "outside" / name / f"{side}.txt.gz").splitlines()
        return ("\n".join(lines[at : at + PASSAGE]) for at in range(0, len(lines), PASSAGE))


def _by(results: list[tuple[str, ScanResult]], key: Callable[[str], str]) -> dict[str, Any]:
    keys = dict.fromkeys(key(name) for name, _ in results)
    return {k: flagged(result for name, result in results if key(name) == k) for k in keys}


def _false_alarms(groups: dict[str, list[tuple[int, ScanResult]]]) -> dict[str, Any]:
    everything = [pair for pairs in groups.values() for pair in pairs]
    lengths = [
        (next(name for name, end in LENGTHS.items() if words < end), result)
        for words, result in everything
    ]
    return {
        "all": flagged(result for _, result in everything),
        "by_length": _by(lengths, str),
        "by_group": {name: flagged(r for _, r in pairs) for name, pairs in groups.items() if pairs},
    }


PARTS = {
    part.__name__: part
    for part in (
        Measure.human,
        Measure.machine,
        Measure.samplers,
        Measure.codes,
        Measure.outside,
        Measure.lstm_passages,
        Measure.code_passages,
    )
}


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("model")
@click.argument("out", type=click.Path(path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(work: Path, model: str, out: Path, parts: tuple[str, ...]) -> None:
    """Write OUT/PART.json for those PARTS, or for all. `text_documents.py` says what WORK holds."""
    measure = Measure(work, model)
    for part in parts or PARTS:
        name = measure.folder.config["name"]
        record(
            out / f"{part}.json",
            {"model": measure.folder.identity, **PARTS[part](measure)},
            command=f"python -m keras_steg.recipes.measure.text_checks WORK {name} OUT {part}",
            data="test documents of text_documents.py; SeSy and DAIRstega",
            seed=0,
        )


if __name__ == "__main__":
    main()
