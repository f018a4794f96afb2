"""How many real files the character check flags, none of which is known to hide anything."""

import re
from collections.abc import Iterator
from pathlib import Path

import click

from keras_steg.data.corpora import lot
from keras_steg.detect.checks.text_characters import examine
from keras_steg.text.document import Document
from keras_steg.training.metrics import share

from ..provenance import record

FILES_A_SOURCE, LARGEST_BYTES = 600, 1 << 20
# Only a file with one of these could be flagged.
_TELLING = re.compile(r"[^\x00-\x7f]|[ \t]\r?\n")


def telling_files(source: Path) -> Iterator[tuple[str, str]]:
    """The names and contents of a fixed sample of a folder's UTF-8 files."""
    names = (str(path.relative_to(source)) for path in source.rglob("*") if path.is_file())
    count = 0
    for name in sorted(names, key=lambda name: lot([name], 1 << 32)):
        if count < FILES_A_SOURCE and (source / name).stat().st_size <= LARGEST_BYTES:
            try:
                text = (source / name).read_bytes().decode("utf-8-sig")
            except UnicodeDecodeError:
                continue
            if "\0" not in text and _TELLING.search(text):
                count += 1
                yield name, text


@click.command()
@click.argument("sources", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(sources: Path, out: Path) -> None:
    """SOURCES holds a folder for each repository (OWNER+NAME) or package."""
    counts, flagged, hits = {}, {}, []
    for source in sorted(sources.iterdir()):
        counts[source.name] = 0
        for name, text in telling_files(source):
            findings = examine(Document.of(text)).findings
            counts[source.name] += 1
            hits.append(bool(findings))
            if findings:
                flagged[f"{source.name}/{name}"] = [f"{f.place}: {f.saw}" for f in findings]
    record(
        out,
        {"files": counts, "flagged": share(hits), "flagged_files": flagged},
        command="python -m keras_steg.recipes.measure.text_characters SOURCES OUT",
        data="UTF-8 files with non-ASCII characters or trailing blanks, from the sources listed",
        seed=0,
    )


if __name__ == "__main__":
    main()
