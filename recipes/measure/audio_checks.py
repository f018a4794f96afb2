"""Every audio check together, through `scan`, on material that set no rule or threshold.

    python -m keras_steg.recipes.measure.audio_checks covers|stego WILD
    python -m keras_steg.recipes.measure.audio_checks music MUSIC

WILD is the folder of `sources.wild`, of which the test repositories are used. MUSIC holds
recordings, of which those with an odd checksum of the name are used; the others served in
writing the codebook rules. `faac` and `fdkaac` must be installed.
"""

import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.stream import Frames
from keras_steg.aac.syntax import FRAME
from keras_steg.containers.encode import ENCODERS, Encoding, decode, encode
from keras_steg.containers.remux import write_stream
from keras_steg.containers.source import open_stream
from keras_steg.detect.checks.audio_network import FEWEST_UNITS
from keras_steg.detect.result import ScanResult
from keras_steg.detect.scan import Scanner
from keras_steg.errors import InputError
from keras_steg.features.units import active_units
from keras_steg.progress import track
from keras_steg.stego.audio import scheme_named
from keras_steg.training.metrics import share

from ..provenance import RESULTS, record
from ..sources import wild
from .audio_conditions import PAPER_SCHEMES, Condition, conditions, in_part, rechosen

SEED = 0
CLIPS_A_REPOSITORY, MUSIC_CLIPS, SONGS, SONG_SECONDS = 2, 30, 15, 100
RATES = {f"{scheme} {rate}": rate for scheme in PAPER_SCHEMES for rate in (0.1, 0.3)}
RATES["adaptive 0.1"] = 0.1
AGAIN = ", books chosen again"


class Tally:
    """Yes or no for each file, by table, row and column, with the file's recording."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.scanner, self.rng = scratch, Scanner(), np.random.default_rng(SEED)
        self._hits: dict[tuple[str, str, str], list[tuple[bool, str]]] = defaultdict(list)

    def add(self, table: str, row: str, recording: str, columns: dict[str, bool]) -> None:
        for column, hit in columns.items():
            self._hits[table, row, column].append((hit, recording))

    def embed(self, table: str, recording: str, cover: Path, ways: dict[str, Condition]) -> None:
        """Scan stego files. Those that equal the cover or cannot be written are left out."""
        frames = (stream := open_stream(cover)).parse()
        for name, condition in ways.items():
            stego = condition(frames, self.rng)
            if np.array_equal(stego.values, frames.values):
                continue
            try:
                write_stream(stream, frames, stego, path := self.scratch / "stego.aac")
            except InputError:
                continue
            columns = _alarms(result := self.scanner.file(path))
            if columns["stego"] and name in RATES:
                columns["scheme right"] = result.scheme == name.split()[0]
                columns["scheme wrong"] = result.scheme not in (None, name.split()[0])
            if columns.get("scheme right"):
                columns["rate within a factor of 2"] = 0.5 <= (result.rate or 0) / RATES[name] <= 2
            self.add(table, name, recording, columns)

    def shares(self) -> dict[str, Any]:
        tables: dict[str, Any] = defaultdict(lambda: defaultdict(dict))
        for (table, row, column), hits in sorted(self._hits.items()):
            tables[table][row][column] = share(*zip(*hits, strict=True))
        return tables


def _alarms(result: ScanResult) -> dict[str, bool]:
    found = {finding["check"] for finding in result.findings}
    checks = ("network", "codebooks", "container_payload")
    return {"stego": result.verdict == "stego"} | {name: name in found for name in checks}


def _clip_conditions() -> dict[str, Condition]:
    kept = {name: conditions()[name] for name in RATES}
    return kept | {f"{s} 0.3{AGAIN}": conditions()[f"{s} 0.3{AGAIN}"] for s in PAPER_SCHEMES}


def _message(frames: Frames, rng: np.random.Generator) -> Frames:
    """500 random bytes of HCM, anywhere."""
    scheme = scheme_named("hcm")
    rate = min(4000 / max(scheme.capacity_bits(frames), 1), 1)
    return frames.with_values(scheme.simulate(frames, rate, rng))


def _start_of(path: Path, seconds: float, out: Path) -> Path | None:
    """A file's first seconds as ADTS, if it is as long."""
    stream = open_stream(path)
    if len(stream) < (count := round(seconds * stream.sample_rate / FRAME)):
        return None
    try:
        write_stream(stream, frames := stream.parse(), frames.values, out)
    except InputError:  # ADTS cannot hold it
        return None
    out.write_bytes(out.read_bytes()[: open_stream(out).track.frames[count - 1, adts.END]])
    return out


def real_covers(tally: Tally, folder: Path) -> None:
    """Shares are of the files that get a verdict."""
    for file in track(wild.files(folder, "test"), "covers"):
        result = tally.scanner.file(file.path)
        if is_judged := result.verdict in ("stego", "clean"):
            columns = _alarms(result) | {
                "a note on hidden bytes": any(" bytes " in note for note in result.notes),
                "codebook rules known": "codebooks" in result.checks,
            }
            for row in ("all", wild.family(file.path)):
                tally.add("real covers", row, file.repository, columns)
        tally.add("real covers", "all", file.repository, {"judged": is_judged})


def real_stego(tally: Tally, folder: Path) -> None:
    plans: dict[int, dict[str, Condition]] = {10: _clip_conditions()}
    plans[30] = {"hcm, 500 bytes": _message}
    taken: Counter[tuple[str, int]] = Counter()
    for path, repository, _ in track(wild.files(folder, "test"), "real stego"):
        for seconds, ways in plans.items():
            if taken[repository, seconds] == CLIPS_A_REPOSITORY:
                continue
            clip = _start_of(path, seconds, tally.scratch / "cover.aac")
            if clip and len(list(active_units(open_stream(clip).parse()))) >= FEWEST_UNITS:
                taken[repository, seconds] += 1
                tally.embed(f"real files, {seconds} s", repository, clip, ways)


def _encoded(recordings: list[Path], seconds: float, out: Path) -> Iterator[str]:
    """Write each recording that is long enough to `out`, the encoders taking turns."""
    count = 0
    for path in recordings:
        encoding = Encoding(ENCODERS[count % len(ENCODERS)])
        try:
            samples = decode(path, encoding, 15, seconds)
        except InputError:
            continue
        if len(samples) == seconds * encoding.sample_rate:
            out.write_bytes(encode(samples, encoding))
            count += 1
            yield path.name


def music(tally: Tally, folder: Path) -> None:
    paths = [path for path in folder.rglob("*") if path.suffix in (".ogg", ".opus")]
    checksums = {zlib.crc32(path.name.encode()): path for path in paths}
    recordings = [path for checksum, path in sorted(checksums.items()) if checksum % 2]
    size = 10 * Encoding().sample_rate // FRAME
    in_songs: dict[str, Condition] = {
        f"{scheme} 1.0 in ten seconds": partial(in_part, scheme, size) for scheme in PAPER_SCHEMES
    }
    in_songs[f"sign 1.0 in ten seconds{AGAIN}"] = partial(rechosen, partial(in_part, "sign", size))
    cover = tally.scratch / "cover.aac"
    for table, seconds, count, ways in (
        ("music, 10 s", 10, MUSIC_CLIPS, _clip_conditions()),
        ("songs", SONG_SECONDS, SONGS, in_songs),
    ):
        names = _encoded(recordings, seconds, cover)
        for _, name in zip(track(range(count), table), names, strict=False):
            tally.add(table, "cover", name, _alarms(tally.scanner.file(cover)))
            tally.embed(table, name, cover, ways)


PARTS = {"covers": real_covers, "stego": real_stego, "music": music}

if __name__ == "__main__":
    part, folder = sys.argv[1], Path(sys.argv[2])
    with TemporaryDirectory() as directory:
        PARTS[part](counted := Tally(Path(directory)), folder)
    is_music = PARTS[part] is music
    record(
        RESULTS / "audio" / f"checks_{part}.json",
        counted.shares(),
        command=f"python -m {__spec__.name} {part} {'MUSIC' if is_music else 'WILD'}",
        data="music of Debian 12's games" if is_music else f"the test split of {wild.DESCRIPTION}",
        seed=SEED,
    )
