"""The covers behind the shipped audio models.

The recordings are one folder for each of `PACKAGES`, unpacked from Debian 12 with the `.pk3` and
`public.zip` archives inside them.
Clips that exist are kept.
"""

import hashlib
import json
import subprocess
import sys
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from keras_steg.containers.encode import ENCODERS, Encoding, decode, encode, write_wav
from keras_steg.containers.media import open_media
from keras_steg.data.splits import split_groups
from keras_steg.errors import InputError, naming
from keras_steg.files import atomic_file, write_json
from keras_steg.parallel import ordered_map
from keras_steg.progress import track

SPEECH = [f"asterisk-core-sounds-{language}-g722" for language in ("en", "es", "fr", "it", "ru")]
SPEECH += ["fillets-ng-data-cs", "fillets-ng-data-nl"]
MUSIC = """0ad-data asc-music btanks-data colobot-common-sounds drascula-music endless-sky-data
extremetuxracer-data fillets-ng-data flare-game freeciv-data freecol freedroidrpg-data
freeorion-data frozen-bubble-data hedgewars-data hyperrogue-music lincity-ng-data lugaru-data
megaglest-data naev-data noiz2sa-data openclonk-data planetblupi-music-ogg redeclipse-data
scorched3d-data seahorse-adventures singularity-music sonic-pi-samples starfighter-data
supertux-data supertuxkart-data torcs-data ufoai-music unknown-horizons warmux-data
warzone2100-music wesnoth-1.16-music widelands-data"""
PACKAGES = MUSIC.split() + SPEECH
SEED = 0
SHARES = {"train": 0.33, "validation": 0.03, "calibration": 0.32, "test": 0.32}
SECONDS, LONG_SECONDS = 10.0, 300.0
UNSEEN_ENCODER = "voaacenc"
INDEX, REMIXES = "index.json", "remixes.json"
DESCRIPTION = "clips of music, effects and speech from Debian 12 packages (audio_corpus.py)"


@dataclass(frozen=True)
class Size:
    """The encoders, whether test clips get one more, and how many test signals training gets."""

    encoders: tuple[str, ...]
    has_unseen: bool
    synthetic: int


FULL, TRIAL = Size(tuple(ENCODERS), True, 120), Size(("ffmpeg",), False, 1)


@dataclass(frozen=True)
class Clip:
    """`role` is `standard` (128 kbit/s, 44.1 kHz, stereo), `varied`, `unseen`, `long`, `remix`."""

    file: str
    recording: str
    split: str
    role: str
    speech: bool
    encoder: str
    settings: str


def read_index(corpus: Path) -> list[Clip]:
    """The clips, and the remixes if `audio_remix` has made any."""
    lists = [corpus / INDEX, *corpus.glob(REMIXES)]
    return [Clip(**row) for path in lists for row in json.loads(path.read_bytes())]


def varied_encoding(rng: np.random.Generator, encoder: str, speech: bool) -> Encoding:
    """Settings drawn from what people use."""
    channels = 1 if rng.random() < (0.7 if speech else 0.15) else 2
    rates = (16000, 22050, 24000, 44100, 48000) if speech else (22050, 32000, *(44100, 48000) * 4)
    rate = int(rng.choice(rates))
    kilobits = round(
        channels * rate / 44100 * rng.choice([32, 40, 48, 48, 64, 64, 80, 96, 128, 160])
    )
    options: list[str] = []
    if encoder == "ffmpeg":
        choices = ("aac_coder=fast", "aac_pns=0", "aac_is=0", "aac_tns=0", "aac_ms=0")
        options = [option for option in choices if rng.random() < 0.3]
    elif encoder == "faac":
        switches = ("--tns", "--pns 0", "--joint 1", f"-c {min(rate // 2, 19000)}")
        options = " ".join(option for option in switches if rng.random() < 0.4).split()
        if rng.random() < 0.3:
            kilobits, options = 0, [*options, "-q", str(rng.choice([50, 100, 200]))]
    elif rate >= 32000 and (kind := rng.random()) < 0.5:
        if kind < 0.2:
            kilobits, options = 0, ["-m", str(rng.integers(1, 6))]
        elif kind < 0.42 or channels == 1:
            kilobits, options = channels * int(rng.choice([24, 32, 40])), ["-p", "5"]
        else:
            kilobits, options = int(rng.choice([24, 32, 48])), ["-p", "29"]
    elif rng.random() < 0.3:
        options = ["-a", "0"]
    return Encoding(encoder, kilobits, rate, channels, tuple(options))


def _plan(
    split: str, seconds: float, speech: bool, size: Size, rng: np.random.Generator
) -> Iterator[tuple[str, Encoding]]:
    order = [str(name) for name in rng.permutation(size.encoders)]
    if seconds < SECONDS:
        yield "varied", varied_encoding(rng, order[0], speech)
        return
    for name in order:
        yield "standard", Encoding(name)
    for name in order[: {"test": 1, "calibration": 2}.get(split, 3)]:
        yield "varied", varied_encoding(rng, name, speech)
    if split == "test" and size.has_unseen:
        yield "unseen", Encoding(UNSEEN_ENCODER)
    if split in ("calibration", "test") and seconds >= 61:
        yield (
            "long",
            varied_encoding(rng, order[0], speech) if rng.random() < 0.4 else Encoding(order[0]),
        )


def _encode(samples: np.ndarray, encoding: Encoding) -> bytes:
    if encoding.encoder != UNSEEN_ENCODER:
        return encode(samples, encoding)
    with TemporaryDirectory() as directory:
        write_wav(Path(directory, "in.wav"), samples, encoding.sample_rate)
        pipeline = (
            f"filesrc location=in.wav ! wavparse ! voaacenc bitrate={1000 * encoding.kilobits} "
            "! audio/mpeg,stream-format=adts ! fdsink"
        )
        command = ["gst-launch-1.0", "-q", *pipeline.split()]
        return subprocess.run(command, cwd=directory, capture_output=True, check=True).stdout


def synthetic(rng: np.random.Generator, encoding: Encoding) -> np.ndarray:
    """Test signals, which are innocent and unlike music: tones, sweeps, clicks and noise."""
    time = np.arange(5 * encoding.sample_rate)[:, None] / encoding.sample_rate
    width = rng.choice([1, encoding.channels])
    signal = rng.normal(size=(len(time), width)) * 10 ** rng.uniform(-6, 0)
    for _ in range(rng.integers(0, 5)):
        hertz = 10 ** rng.uniform(1.8, 3.8, width) * (1 + time * rng.choice([0, 0, 0.3]))
        wave = np.sin(2 * np.pi * hertz * time)
        gate = time * rng.uniform(0.3, 4) % 1 < rng.choice([0.02, 0.5, 1, 1])
        signal += (np.sign(wave) if rng.random() < 0.15 else wave) * gate * rng.uniform(0.1, 1)
    signal *= 32000 * 10 ** rng.uniform(-2, 0) / np.abs(signal).max()
    return np.broadcast_to(signal, (len(time), encoding.channels)).astype(np.int16)


def _recordings(root: Path) -> dict[str, float]:
    """Distinct recordings of at least 3 s, with their lengths."""
    found, seen = {}, set()
    for path in sorted(path for package in PACKAGES for path in (root / package).rglob("*")):
        if path.suffix not in (".flac", ".g722", ".mp3", ".ogg", ".opus", ".wav"):
            continue
        if path.is_symlink() or path.stat().st_size < 30_000 or "silence" in path.parts:
            continue
        digest = hashlib.sha256(path.read_bytes()).digest()
        try:
            with open_media(path) as container:
                seconds = (container.duration or 0) / 1e6
        except InputError:
            continue
        if seconds >= 3 and digest not in seen:
            seen.add(digest)
            found[path.relative_to(root).as_posix()] = seconds
    return found


def _tune(name: str) -> str:
    """Games share tunes, and ship several cuts of one. These count as one recording."""
    package, stem = name.split("/")[0], Path(name).stem.lower()
    letters = "".join(filter(str.isalnum, stem.removesuffix("fast").removesuffix("intro")))
    return f"{package}/{letters}" if package in SPEECH or len(letters) < 8 else letters


def build(root: Path, corpus: Path, size: Size) -> None:
    lengths = _recordings(root)
    with naming(root):
        tunes = (_tune(n) for n in lengths if lengths[n] > SECONDS + 0.3)
        splits = split_groups(tunes, SEED, SHARES)
    rng = np.random.default_rng(SEED)
    short = [n for n in lengths if lengths[n] < SECONDS and _tune(n) not in splits]
    names = [n for n in lengths if lengths[n] > SECONDS + 0.3]
    names += [
        *map(str, rng.permutation(short)[:250]),
        *(f"synthetic/{k}" for k in range(size.synthetic)),
    ]

    def clips_of(job: tuple[str, bool]) -> list[Clip]:
        name, long = job
        rng = np.random.default_rng([SEED, number := zlib.crc32(name.encode())])
        split, speech = splits.get(_tune(name), "train"), name.split("/")[0] in SPEECH
        clips, length = [], lengths.get(name, 0)
        for k, (role, encoding) in enumerate(list(_plan(split, length, speech, size, rng))):
            start = rng.uniform(0, max(length - SECONDS - 1, 0)) * (role != "long")
            if (role == "long") != long:
                continue
            path = corpus / split / f"{number:08x}-{k}-{role}.aac"
            try:
                if not path.exists():
                    seconds = LONG_SECONDS if long else SECONDS
                    made = name not in lengths
                    samples = (
                        synthetic(rng, encoding)
                        if made
                        else decode(root / name, encoding, start, seconds)
                    )
                    if len(samples) < min(length, SECONDS) * 0.95 * encoding.sample_rate:
                        raise InputError("decodes to less than its header says")
                    with atomic_file(path) as scratch:
                        scratch.write_bytes(_encode(samples, encoding))
            except InputError as error:
                print(f"left out {name} as {encoding}: {error.cause}", file=sys.stderr)
                continue
            file = path.relative_to(corpus).as_posix()
            clips.append(
                Clip(file, _tune(name), split, role, speech, encoding.encoder, str(encoding))
            )
        return clips

    index: list[Clip] = []
    for long in (False, True):
        for clips in track(ordered_map(clips_of, ((n, long) for n in names)), "clips", len(names)):
            index += clips
    write_json(corpus / INDEX, [asdict(clip) for clip in index])
