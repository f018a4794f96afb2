"""AAC files of real devices and services, out of public repositories.

    python -m keras_steg.recipes.sources.wild CLONES FOLDER

CLONES holds a git clone of each repository of `wild_sources.txt`, as OWNER+NAME or OWNER+NAME/repo.
The files are presumed innocent. Most have no licence and many are people's voices, so they are
collected and never committed.

No owner is in two splits. Every repository on which a rule or threshold was set is in `train` or
`calibration`. The `test` repositories were collected afterwards; one that is used to change a rule
moves to `calibration`.
"""

import hashlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from keras_steg.aac.syntax import FRAME
from keras_steg.containers.media import aac_streams, open_media
from keras_steg.containers.source import open_stream
from keras_steg.errors import InputError
from keras_steg.files import atomic_file

DESCRIPTION = "files of real devices and services from public repositories (wild_sources.txt)"
SUFFIXES = (".3gp", ".aac", ".m4a", ".m4v", ".mov", ".mp4", ".ts")
FILES_A_REPOSITORY = 25  # the files of one repository often come from one device
SHORTEST_SECONDS = 3.0
SIZES = range(4096, 4 << 20)
# The first family that has one of its marks in a file's metadata is the file's.
FAMILY_MARKS = {
    "YouTube": ("produced by google", "major_brand=dash"),
    "Apple": ("core media", "itunsmpb", "com.apple."),
    "Adobe": ("mainconcept",),
    "Windows": ("compatible_brands=mp41isom;",),
    "Zoom": ("handler_name=aac audio;",),
    "FFmpeg's muxer": ("lavf", "iso2", "handbrake"),
    "Android": ("com.android.", "handler_name=soundhandle;", "major_brand=3gp4"),
    "WhatsApp": ("compatible_brands=mp42isom;",),
    "ADTS or MPEG-TS": ("format=aac;", "format=mpegts;"),
}


class Source(NamedTuple):
    repository: str
    commit: str
    split: str

    @property
    def folder(self) -> str:
        return self.repository.replace("/", "+")


class WildFile(NamedTuple):
    path: Path
    repository: str
    split: str


def sources() -> list[Source]:
    lines = Path(__file__).with_name("wild_sources.txt").read_text(encoding="utf-8").splitlines()
    return [Source(*line.split()) for line in lines if not line.startswith("#")]


def files(folder: Path, *splits: str) -> list[WildFile]:
    """The files that `collect` put in `folder`: all, or those of `splits`."""
    return [
        WildFile(path, source.repository, source.split)
        for source in sources()
        if not splits or source.split in splits
        for path in sorted((folder / source.folder).glob("[!.]*"))
    ]


def family(path: Path) -> str:
    """Who wrote the container, by its metadata. That is usually who encoded the audio."""
    with open_media(path) as container:
        tags = container.metadata | aac_streams(container)[0].metadata
        tags["format"] = container.format.name
    text = "".join(f"{name}={value.strip()};" for name, value in tags.items()).lower()
    named = (name for name, marks in FAMILY_MARKS.items() if any(mark in text for mark in marks))
    return next(named, "Other MP4")


def _git(clone: Path, *arguments: str) -> bytes:
    """What git prints, which is nothing for an object that a partial clone lacks."""
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=False).stdout


def _candidates(clone: Path, commit: str) -> Iterator[tuple[bytes, str]]:
    """The content and suffix of each distinct media file, in the order of git's hashes."""
    suffixes = {}
    for entry in _git(clone, "ls-tree", "-rz", commit).decode(errors="replace").split("\0")[:-1]:
        description, name = entry.split("\t", 1)
        if name.lower().endswith(SUFFIXES):
            suffixes[description.split()[-1]] = Path(name).suffix.lower()
    for blob, suffix in sorted(suffixes.items()):
        if len(content := _git(clone, "cat-file", "blob", blob)) in SIZES:
            yield content, suffix


def _is_usable(content: bytes, suffix: str) -> bool:
    if suffix == ".ts" and content.isascii():  # TypeScript
        return False
    with TemporaryDirectory() as directory:
        (path := Path(directory, f"candidate{suffix}")).write_bytes(content)
        try:
            stream = open_stream(path)
        except InputError:
            return False
        return len(stream) * FRAME >= SHORTEST_SECONDS * stream.sample_rate


def collect(clones: Path, folder: Path) -> None:
    """Write OWNER+NAME/DIGEST.SUFFIX for each repository's first usable files."""
    seen: set[str] = set()
    for source in sources():
        clone, count = clones / source.folder, 0
        if not (clone / ".git").exists() and (clone / "repo").is_dir():
            clone /= "repo"
        for content, suffix in _candidates(clone, source.commit):
            digest = hashlib.sha256(content).hexdigest()[:12]
            if digest in seen or not _is_usable(content, suffix):
                continue
            seen.add(digest)
            with atomic_file(folder / source.folder / f"{digest}{suffix}") as scratch:
                scratch.write_bytes(content)
            if (count := count + 1) == FILES_A_REPOSITORY:
                break
        print(f"{source.repository}: {count} files")


if __name__ == "__main__":
    collect(*map(Path, sys.argv[1:]))
