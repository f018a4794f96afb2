"""Fuzzing the readers, the parser and the writer, with numba's bounds checks on.

    python tests/aac/fuzz.py CORPUS -runs=1000000 -seed=1     # needs atheris

CORPUS is a folder for atheris, which is seeded here. Keep what it finds in `tests/aac/findings`.
Without arguments, this checks those findings and a few thousand seeded mutations.
"""

import io
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

SCRATCH = tempfile.TemporaryDirectory()
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": SCRATCH.name}

import av  # noqa: E402
import numpy as np  # noqa: E402

from keras_steg import InputError  # noqa: E402
from keras_steg.aac import writer  # noqa: E402
from keras_steg.aac.stream import Stream  # noqa: E402
from keras_steg.aac.track import padded  # noqa: E402
from keras_steg.containers import adts_file, latm, source  # noqa: E402
from keras_steg.containers.content import FileBytes  # noqa: E402
from keras_steg.containers.encode import Encoding, chords, encode  # noqa: E402
from keras_steg.containers.piece import from_adts  # noqa: E402
from keras_steg.containers.remux import write_stream  # noqa: E402
from keras_steg.containers.source import open_stream  # noqa: E402
from keras_steg.containers.stretches import stretches  # noqa: E402
from keras_steg.containers.survey import Survey  # noqa: E402
from keras_steg.containers.unplayed import Gaps  # noqa: E402
from keras_steg.features.grid import SCHEMES, carrier_grid  # noqa: E402
from keras_steg.features.units import lane_of, lanes  # noqa: E402
from keras_steg.stego.audio import scheme_named  # noqa: E402

FILE = Path(SCRATCH.name, "input.m4a")
RNG = np.random.default_rng(0)


def read(pieces):
    for _, frames in stretches(pieces, survey := Survey()):
        frames.qmdct()
        for lane in lanes(frames):
            carrier_grid(lane_of(frames, lane))
    assert 0 < survey.intact <= survey.expected
    survey.notes()
    survey.payloads()


def rewrite(stream, choice):
    """What the writer wrote must read back."""
    frames = stream.parse()
    values = scheme_named(SCHEMES[choice % len(SCHEMES)]).simulate(frames, 1.0, RNG)
    if choice % 2:  # values that need wider books and more bands
        chosen = (RNG.random(values.shape) < 0.002) & (frames.books < 12).repeat(4, axis=-1)
        chosen &= frames.intact[:, None, None]
        values = np.where(chosen, RNG.integers(-40, 41, values.shape), values).astype(np.int16)
    data, growth = writer.rewrite(stream, frames, values)
    table, shift = stream.track.frames.copy(), np.cumsum(growth)
    table[:, [0, 3]] += (shift - growth)[:, None]
    table[:, 1] += shift
    again = Stream(replace(stream.track, data=padded(data), frames=table)).parse()
    assert np.array_equal(again.values, values)


def check(data):
    """Only `InputError` may come of any bytes. Their start picks the reader."""
    content, choice = FileBytes(io.BytesIO(data)), len(data)
    with suppress(InputError):
        if data[4:8] == b"ftyp":
            FILE.write_bytes(data)
            read(source.pieces(FILE))
            frames = (stream := open_stream(FILE)).parse()
            values = scheme_named("min").simulate(frames, 1.0, RNG)
            write_stream(stream, frames, values, FILE.with_name("output.m4a"))
        elif latm.SYNC.match(data):
            read(latm.latm_pieces([data[:100], data[100:]], 300, Gaps(content), "loas"))
        elif choice % 4 == 0:
            read(adts_file.adts_pieces(content, 300))
        else:
            rewrite(Stream(replace(from_adts(padded(data)), profile=(1, 2, 4)[choice % 3])), choice)


def muxed(form, layout, **options):
    channels = av.AudioLayout(layout).nb_channels
    samples = np.tile(chords(0.05), 3)[:, :channels].reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "s16", layout)
    frame.sample_rate = 44100
    with av.open(out := io.BytesIO(), "w", form, options=options) as container:
        track = container.add_stream("aac", 44100, layout=layout, bit_rate=16000 * channels)
        container.mux([*track.encode(frame), *track.encode(None)])
    return out.getvalue()


def seeds():
    clicks = chords(0.08) // 40
    clicks[2000:2030] = 30000
    for kilobits, channels in ((16, 1), (48, 2), (200, 1)):
        for samples in (chords(0.05), clicks):
            yield encode(samples[:, :channels], Encoding("ffmpeg", kilobits, 44100, channels))
    yield b"ID3\4\0\0\0\0\0\1x" + muxed("adts", "5.1") + b"TAG" + bytes(125)
    yield from (muxed("latm", layout) for layout in ("stereo", "quad"))
    yield muxed("mp4", "mono")


def mutations(count):
    rng, clean = np.random.default_rng(0), list(seeds())
    for trial in range(count):
        data = np.frombuffer(clean[trial % len(clean)], np.uint8).copy()
        at = rng.integers(len(data), size=rng.choice([1, 3, 30]))
        data[at] = rng.integers(256, size=len(at)) if trial % 3 else rng.choice([0, 255])
        yield data[: len(data) - rng.choice([0, 1, 2, 3, rng.integers(len(data))])].tobytes()


if __name__ == "__main__" and len(sys.argv) == 1:
    inputs = [path.read_bytes() for path in Path(__file__).parent.glob("findings/*")]
    for data in (inputs := inputs + list(mutations(4000))):
        check(data)
    print(len(inputs))
elif __name__ == "__main__":
    import atheris

    for number, seed in enumerate(seeds()):
        Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
    for name, module in list(sys.modules.items()):
        if name.startswith(("keras_steg.aac.", "keras_steg.containers.")):
            for member in vars(module).values():
                for function in vars(member).values() if isinstance(member, type) else [member]:
                    if type(function) is type(check) and function.__module__ == name:
                        atheris.instrument_func(function)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
