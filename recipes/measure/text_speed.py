"""The reader's speed, and what the text checks cost on one long file and on many small ones.

Run it on a quiet machine. CORPUS has a sentence a line. BASELINE is the `keras-steg` of a release
that had only the network.
"""

import json
import shlex
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from keras_steg.detect.text_reader import DEFAULT_READER, open_reader
from keras_steg.parallel import CORES, ordered_map
from keras_steg.text.documents import read_documents

from ..provenance import RESULTS, record
from .scan_limits import SCAN, run

STRETCH_TOKENS, SMALL_FILES, SMALL_SENTENCES = 192, 200, 8


def tokens_a_second(sentences: list[str]) -> float:
    """Whole stretches on all cores. The first round loads the interpreters."""
    reader = open_reader(DEFAULT_READER)
    tokens = reader.encode(" ".join(sentences[:100]))[:STRETCH_TOKENS]
    for stretches in (2 * CORES, 12 * CORES):
        start = time.perf_counter()
        list(ordered_map(lambda ids: list(reader.ranks(ids)), [tokens] * stretches))
    return round(stretches * len(tokens) / (time.perf_counter() - start))


def write_long(path: Path, megabytes: int, sentences: list[str]) -> None:
    """Each pass over the corpus adds another word, so that no sentence is a repeat."""
    with path.open("w", encoding="utf-8") as file:
        for turn in count():
            for sentence in sentences:
                if file.tell() >= megabytes * 1e6:
                    return
                file.write(f"{'And ' * turn}{sentence}\n")


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--baseline", help="The command of an earlier release.")
@click.option("--megabytes", multiple=True, type=int, default=(2, 8), help="Long files' sizes.")
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "text" / "speed.json")
def main(corpus: Path, baseline: str | None, megabytes: tuple[int, ...], out: Path) -> None:
    programs = {"now": SCAN} | ({"baseline": shlex.split(baseline)} if baseline else {})
    sentences = read_documents(corpus)
    figures: dict[str, Any] = {"reader_tokens_a_second": tokens_a_second(sentences)}
    with TemporaryDirectory() as scratch:
        inputs = {f"{SMALL_FILES} small files": Path(scratch, "small")}
        Path(scratch, "small").mkdir()
        for number in range(SMALL_FILES):
            some = sentences[number * SMALL_SENTENCES : (number + 1) * SMALL_SENTENCES]
            Path(scratch, "small", f"{number}.txt").write_text("\n".join(some), encoding="utf-8")
        for size in megabytes:
            inputs[f"{size} MB"] = Path(scratch, f"{size}.txt")
            write_long(inputs[f"{size} MB"], size, sentences)
        for job, path in inputs.items():
            figures[job] = {name: run(program, path) for name, program in programs.items()}
    click.echo(json.dumps(figures, indent=1))
    command = "python -m keras_steg.recipes.measure.text_speed CORPUS"
    command += " --baseline BASELINE" if baseline else ""
    command += "".join(f" --megabytes {size}" for size in megabytes)
    record(out, figures, command=command, data=f"files made from {corpus.name}", seed=0)


if __name__ == "__main__":
    main()
