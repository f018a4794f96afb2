"""Time and memory of `scan` on hostile files, on large mailboxes, and at start-up.

Run it on a quiet machine. CORPUS has a sentence a line, and enough of them that mails seldom share
one. BASELINE is the `keras-steg` of an earlier release, to compare start-up.
"""

import gzip
import io
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Callable
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from keras_steg.detect.text_reader import chosen_reader
from keras_steg.text.documents import read_documents

from ..provenance import RESULTS, record

SEED = 0
STARTS = 7
SCAN = [sys.executable, "-m", "keras_steg"]
MEBIBYTE = b"a " * (1 << 19)


def zipped(members: dict[str, list[bytes]]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in members.items():
            with archive.open(name, "w") as member:
                member.writelines(chunks)
    return out.getvalue()


def nested_zip() -> bytes:
    content = zipped({"a.txt": [MEBIBYTE]})
    for _ in range(6):
        content = zipped({f"{number}.zip": [content] for number in range(16)})
    return content


def nested_mail() -> bytes:
    levels = (f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(1000))
    return f"From: a@example.org\n{''.join(levels)}\n".encode() + b"Hello there.\n" * 100_000


def pdf_bomb() -> bytes:
    packer = zlib.compressobj()
    stream = b"".join(packer.compress(MEBIBYTE) for _ in range(512)) + packer.flush()
    return b"%PDF-1.4\n1 0 obj<</Filter/FlateDecode>>stream\n" + stream + b"\nendstream endobj"


HOSTILE: dict[str, Callable[[], bytes]] = {
    "one member of 1 GiB.zip": lambda: zipped({"a.txt": [MEBIBYTE] * 1024}),
    "500 members of 1 MiB.zip": lambda: zipped({f"{n}.txt": [MEBIBYTE] for n in range(500)}),
    "six levels of 16 archives.zip": nested_zip,
    "300,000 members.zip": lambda: zipped({f"{n}.txt": [] for n in range(300_000)}),
    "4 GiB.txt.gz": lambda: gzip.compress(MEBIBYTE) * 4096,
    "512 MiB of text.docx": lambda: zipped({"word/document.xml": [b"<t>", *[MEBIBYTE] * 512]}),
    "a page of 512 MiB.pdf": pdf_bomb,
    "nested 1,000 deep.eml": nested_mail,
}


def write_mailbox(path: Path, megabytes: int, sentences: list[str]) -> None:
    """Mails of ten sentences each. Every fifth has a picture of 100 kB."""
    rng = random.Random(SEED)
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            mail = EmailMessage()
            mail["From"], mail["Subject"] = f"{rng.randrange(50)}@example.org", "Monday"
            mail.set_content(" ".join(rng.sample(sentences, 10)))
            if rng.random() < 0.2:
                picture = b"\x89PNG\r\n\x1a\n" + rng.randbytes(100_000)
                mail.add_attachment(picture, "image", "png", filename="a.png")
            file.write(b"From - Mon Jan  4 10:00:00 2027\n" + mail.as_bytes() + b"\n")


def run(program: list[str], path: Path) -> dict[str, Any]:
    """A bare interpreter starts the scan, since a child's peak memory begins at its parent's."""
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start = time.perf_counter()
    command = [sys.executable, "-S", "-c", launcher, *program, "scan", "--json", os.fspath(path)]
    *lines, usage = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    seconds, (cpu, kibibytes) = time.perf_counter() - start, map(float, usage.split())
    return {
        "bytes": path.stat().st_size,
        "lines": len(lines),
        "verdict": json.loads(lines[0])["verdict"],
        "reason": json.loads(lines[0])["reason"],
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu, 2),
        "megabytes": round(kibibytes * 1024 / 1e6),
    }


def start_up(programs: dict[str, list[str]], audio: Path) -> dict[str, Any]:
    """Medians of runs that take turns. The first round fills the caches, and does not count."""
    rounds = [{name: run(one, audio) for name, one in programs.items()} for _ in range(STARTS + 1)]
    return {
        name: {
            figure: statistics.median(one[name][figure] for one in rounds[1:])
            for figure in ("seconds", "cpu_seconds", "megabytes")
        }
        for name in programs
    }


@click.command()
@click.argument("examples", type=click.Path(exists=True, path_type=Path))
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--baseline", help="The command of an earlier release.")
@click.option("--megabytes", multiple=True, type=int, default=(10, 100), help="Mailbox sizes.")
@click.option("--out", type=click.Path(path_type=Path), default=RESULTS / "scan_limits.json")
def main(
    examples: Path, corpus: Path, baseline: str | None, megabytes: tuple[int, ...], out: Path
) -> None:
    programs = {"now": SCAN} | ({"baseline": shlex.split(baseline)} if baseline else {})
    figures: dict[str, Any] = {"start_up": start_up(programs, examples / "audio" / "cover.m4a")}
    figures["reader"], sentences = chosen_reader(), read_documents(corpus)
    with TemporaryDirectory() as scratch:
        for name, content in HOSTILE.items():
            (path := Path(scratch, name)).write_bytes(content())
            figures.setdefault("hostile", {})[name] = run(SCAN, path)
        for size in megabytes:
            write_mailbox(path := Path(scratch, "inbox.mbox"), size, sentences)
            figures.setdefault("mailbox", {})[f"{size} MB"] = run(SCAN, path)
    click.echo(json.dumps(figures, indent=1))
    command = "python -m keras_steg.recipes.measure.scan_limits examples CORPUS"
    command += " --baseline BASELINE" if baseline else ""
    record(
        out,
        figures,
        command=command,
        data=f"made by the script; mails from {corpus.name}",
        seed=SEED,
    )


if __name__ == "__main__":
    main()
