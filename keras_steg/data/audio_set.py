"""Audio data sets: making one from recordings, and listing the pairs of one or of own files."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from keras_steg.aac.stream import Stream
from keras_steg.aac.track import padded
from keras_steg.aac.writer import rewrite
from keras_steg.containers.encode import Encoding, decode_blocks, encode, encoder_version
from keras_steg.containers.piece import from_adts
from keras_steg.containers.sniff import CONTAINERS
from keras_steg.data.splits import split_groups
from keras_steg.detect.folder import is_name
from keras_steg.errors import InputError
from keras_steg.features.units import UNIT_FRAMES, active_units
from keras_steg.files import atomic_folder, read_versioned, write_json
from keras_steg.parallel import ordered_map
from keras_steg.progress import console, track
from keras_steg.stego.audio import Scheme, scheme_named

FORMAT_VERSION = 1
HEADER = "dataset.json"
RECORDINGS = CONTAINERS | {
    ".aif",
    ".aiff",
    ".flac",
    ".mp3",
    ".oga",
    ".ogg",
    ".opus",
    ".wav",
    ".webm",
}


@dataclass(frozen=True)
class Pair:
    """A cover and its stego file, or without one the embedding to make in memory.

    `scheme` and `rate` are None for a user's own files. A scheme `is_custom` if it is not the
    package's of that name, so that only the stego file tells what it does.
    """

    cover: Path
    stego: Path | None
    recording: str
    scheme: str | None = None
    rate: float | None = None
    is_custom: bool = False


def _files(root: Path, extensions: frozenset[str]) -> dict[str, Path]:
    """The files under `root` by their relative names, hidden ones aside."""
    if root.is_file():
        return {root.name: root}
    named = {path.relative_to(root).as_posix(): path for path in sorted(root.rglob("*"))}
    visible = {name: path for name, path in named.items() if "/." not in f"/{name}"}
    found = {n: p for n, p in visible.items() if p.suffix.lower() in extensions and p.is_file()}
    if not found:
        raise InputError(f"holds no audio files ({' '.join(sorted(extensions))})", root)
    return found


def _cell(scheme: str, rate: float) -> str:
    return f"{scheme}-{rate:g}"


def make_audio_set(
    recordings: str | PathLike[str],
    out: str | PathLike[str],
    *,
    schemes: Sequence[str | Scheme] = ("min", "sign", "hcm"),
    rates: Sequence[float] = (0.3, 1.0),
    seconds: float = 10.0,
    clips: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> dict[str, Any]:
    """Cut recordings into covers and embed in each, as `out/SPLIT/{cover,SCHEME-RATE}/*.aac`.

    A scheme is a name or an object, such as your own `CarrierScheme`. `settings` are the
    `encoder`, `kilobits`, `sample_rate` and `channels`.
    `clips` bounds how many a recording gives. Unusable recordings are named on standard error
    and in the header, which is returned.
    """
    encoding = Encoding(**settings)
    version = encoder_version(encoding.encoder)
    recordings, out = Path(recordings), Path(out)
    chosen = [scheme_named(s) if isinstance(s, str) else s for s in dict.fromkeys(schemes)]
    names = [scheme.name for scheme in chosen]
    if not all(map(is_name, names)) or len(set(names)) < len(names):
        raise InputError(f"each scheme needs a `name` of its own, in letters and digits: {names}")
    if not all(0 < rate <= 1 for rate in rates):
        raise InputError("a rate must be above 0 and at most 1")
    cells = [(scheme, rate) for scheme in chosen for rate in dict.fromkeys(rates)]
    sources = _files(recordings, RECORDINGS)

    with atomic_folder(out) as directory:

        def convert(job: tuple[int, str]) -> list[dict[str, Any]] | str:
            number, name = job
            made = []
            try:
                for k, (digest, cover) in enumerate(
                    _covers(sources[name], encoding, seconds, clips)
                ):
                    rng, stream = np.random.default_rng([seed, number, k]), _stream(cover)
                    frames, file = stream.parse(), f"{number:05d}_{k:04d}.aac"
                    if not any(active_units(frames)):
                        continue
                    _save(directory / "all" / "cover" / file, cover)
                    for scheme, rate in cells:
                        stego = rewrite(stream, frames, scheme.simulate(frames, rate, rng))[0]
                        _save(directory / "all" / _cell(scheme.name, rate) / file, stego)
                    made.append({"file": file, "source": name, "digest": digest})
            except InputError as error:
                return error.cause
            return made or "is silent or too short"

        rows, skipped = [], {}
        results = track(ordered_map(convert, enumerate(sources)), "recordings", len(sources))
        for name, result in zip(sources, results, strict=True):
            if isinstance(result, str):
                skipped[name] = result
                console.print(f"left out {sources[name]}: {result}")
            else:
                rows += result
        _assign_splits(rows, seed, recordings)
        for row in rows:
            for folder in ("cover", *(_cell(scheme.name, rate) for scheme, rate in cells)):
                (directory / row["split"] / folder).mkdir(parents=True, exist_ok=True)
                (directory / "all" / folder / row["file"]).rename(
                    directory / row["split"] / folder / row["file"]
                )
        shutil.rmtree(directory / "all")
        header = {"format_version": FORMAT_VERSION, "kind": "audio", "seed": seed}
        header |= {"encoding": asdict(encoding), "seconds": seconds, "skipped": skipped}
        header |= {"encoder_version": version}
        header["custom_schemes"] = [s.name for s in schemes if not isinstance(s, str)]
        header |= {"cells": [[scheme.name, rate] for scheme, rate in cells], "clips": rows}
        write_json(directory / HEADER, header)
    return header


def _save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _stream(adts: bytes) -> Stream:
    return Stream(from_adts(padded(adts)))


def _covers(
    path: Path, encoding: Encoding, seconds: float, clips: int | None
) -> Iterator[tuple[str, bytes]]:
    """Each clip as ADTS, after a digest of its samples. A short recording is one short clip."""
    size = round(seconds * encoding.sample_rate)
    for k, samples in enumerate(islice(decode_blocks(path, encoding, size), clips)):
        if len(samples) == size or (k == 0 and len(samples) >= UNIT_FRAMES * 1024):
            yield hashlib.sha256(samples.tobytes()).hexdigest()[:16], encode(samples, encoding)


def _assign_splits(rows: list[dict[str, Any]], seed: int, recordings: Path) -> None:
    """Files that differ only in extension, or start with the same samples, are one recording."""
    known: dict[str, str] = {}
    for row in rows:
        stem, digest = row["source"].rpartition(".")[0], row.pop("digest")
        row["recording"] = known.get(stem) or known.setdefault(digest, stem)
        known[stem] = row["recording"]
    try:
        splits = split_groups((row["recording"] for row in rows), seed)
    except InputError as error:
        raise InputError(error.cause, recordings) from None
    for row in rows:
        row["split"] = splits[row["recording"]]


def set_pairs(
    root: Path, scheme: str | None = None, rate: float | None = None
) -> dict[str, list[Pair]]:
    """A set's pairs by split, for one scheme or rate if given."""
    header = read_versioned(root / HEADER, "a data set", FORMAT_VERSION)
    if header.get("kind") != "audio":
        raise InputError("is not an audio data set", root)
    cells = [(s, r) for s, r in header["cells"] if scheme in (None, s) and rate in (None, r)]
    if not cells:
        raise InputError(f"has only {', '.join(_cell(*cell) for cell in header['cells'])}", root)
    pairs: dict[str, list[Pair]] = {"train": [], "validation": [], "test": []}
    custom = header.get("custom_schemes", ())
    for row in header["clips"]:
        folder, file = root / row["split"], row["file"]
        pairs[row["split"]] += [
            Pair(
                folder / "cover" / file,
                folder / _cell(s, r) / file,
                row["recording"],
                s,
                r,
                s in custom,
            )
            for s, r in cells
        ]
    return pairs


def own_pairs(cover: Path, stego: Path) -> list[Pair]:
    """Pair a user's files by name, extensions aside.

    Files in one subfolder are clips of one recording. So are names that differ only after a last
    `_` followed by digits alone, as long as that leaves three recordings.
    """
    if cover.is_file() and stego.is_file():
        return [Pair(cover, stego, cover.stem)]
    covers, stegos = (
        {n.rpartition(".")[0]: p for n, p in _files(r, CONTAINERS).items()} for r in (cover, stego)
    )
    for names, others, root in ((covers, stegos, stego), (stegos, covers, cover)):
        if alone := sorted(names.keys() - others.keys()):
            cause = f"has no file of this name to pair with, and lacks {len(alone)} in all"
            raise InputError(f"{root} {cause}", names[alone[0]])
    groups = {
        name: name.partition("/")[0] if "/" in name else re.sub(r"_\d+$", "", name)
        for name in covers
    }
    if len(set(groups.values())) < 3:
        groups = {name: name for name in covers}
    return [Pair(covers[name], stegos[name], groups[name]) for name in covers]
