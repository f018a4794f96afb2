"""False alarms on other people's mail, pages, documents and chats.

`everyday_sources.txt` lists the GitHub repositories. CLONES holds each as OWNER/NAME. The readers
were developed on the `development` split alone.
"""

import csv
import random
import shutil
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from keras_steg.detect.result import ScanResult
from keras_steg.detect.scan import Scanner
from keras_steg.files import sha256_of
from keras_steg.progress import track
from keras_steg.readers.formats import opened
from keras_steg.training.metrics import share

from ..provenance import RESULTS, record

SOURCES = Path(__file__).with_name("everyday_sources.txt")
SEED = 0
# These keep the run short. Documents with more text are left out, and WhatsApp chats are cut.
DOCUMENT_CHARACTERS, CHAT_LINES = 60_000, 1_500


def prepared(path: Path, kind: str, scratch: Path) -> Path | None:
    if path.is_dir():  # a Slack channel, zipped as Slack would export it alone
        with zipfile.ZipFile(scratch / "export.zip", "w") as archive:
            for file in (path.parent / "users.json", *sorted(path.glob("*.json"))):
                archive.write(file, file.relative_to(path.parent))
        return scratch / "export.zip"
    if path.name == "_chat.txt":
        with path.open("rb") as chat:
            (scratch / path.name).write_bytes(b"".join(islice(chat, CHAT_LINES)))
        return scratch / path.name
    if kind == "document":
        with opened(path) as document:
            if sum(part.size for part in document.leaves()) > DOCUMENT_CHARACTERS:
                return None
    return Path(shutil.copy(path, scratch))


def sample(clones: Path, split: str) -> Iterator[tuple[str, str, Path]]:
    """The kind, repository and path of each file. Copies count once."""
    seen: set[str | Path] = set()
    with SOURCES.open(encoding="utf-8") as listing:
        sources = [row for row in csv.DictReader(listing, delimiter="\t") if row["split"] == split]
    for source in sources:
        found = sorted((clones / source["repository"]).glob(source["pattern"]))
        if source["kind"] == "document":
            found = [path for path in found if path.suffix in (".doc", ".docx", ".pdf")]
        for path in random.Random(SEED).sample(found, min(int(source["most"]), len(found))):
            if (key := path if path.is_dir() else sha256_of(path)) not in seen:
                seen.add(key)
                yield source["kind"], source["repository"], path


def summary(results: list[ScanResult]) -> dict[str, Any]:
    """The rate is over the files that got a score, so abstaining cannot lower it."""
    scored = [result for result in results if result.score is not None]
    return {
        "files": len(results),
        "parts": sum(len(result.parts) for result in results),
        "verdicts": Counter(result.verdict for result in results),
        "scored": len(scored),
        "false_alarms": share([result.verdict == "stego" for result in scored]) if scored else None,
    }


@click.command()
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["development", "test"]), default="test")
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "everyday_files.json")
def main(clones: Path, split: str, out: Path) -> None:
    scanner = Scanner()
    by_kind: dict[str, list[ScanResult]] = {}
    flagged = []
    for kind, repository, path in track(list(sample(clones, split)), "scanning"):
        with TemporaryDirectory() as scratch:
            if not (file := prepared(path, kind, Path(scratch))):
                continue
            by_kind.setdefault(kind, []).append(result := scanner.file(file))
        name = path.relative_to(clones).as_posix()
        click.echo(f"{result.verdict}\t{name}\t{result.reason or ''}")
        if result.verdict == "stego":
            checks = sorted({finding["check"] for finding in result.findings})
            flagged.append({"kind": kind, "repository": repository, "file": name, "checks": checks})
    results = [result for some in by_kind.values() for result in some]
    figures = {
        "all": summary(results),
        "kinds": {kind: summary(some) for kind, some in by_kind.items()},
        "checks": Counter(check for result in results for check in result.checks),
        "flagged": flagged,
    }
    command = f"python -m keras_steg.recipes.measure.everyday_files CLONES --split {split}"
    record(out, figures, command=command, data=f"{SOURCES.name}, split {split}", seed=SEED)


if __name__ == "__main__":
    main()
