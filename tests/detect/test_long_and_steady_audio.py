import numpy as np
import pytest

from keras_steg import scan
from keras_steg.aac.stream import Frames, Stream
from keras_steg.containers import source
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.remux import write_stream
from keras_steg.containers.source import open_stream
from keras_steg.detect.audio_repeats import LONGEST_LOOP, Loops, fresh_part
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.folder import ModelFolder
from keras_steg.features.columns import UNITS
from keras_steg.stego.audio import scheme_named
from keras_steg.stego.rechoose import rechoose_books


@pytest.fixture(scope="module")
def frames(examples):
    return open_stream(examples / "audio" / "cover.m4a").parse()


@pytest.fixture(scope="module")
def ten_seconds(examples):
    """The example as ADTS: as it is, or with a scheme at rate 1 and the books chosen again."""
    frames = (stream := open_stream(examples / "audio" / "cover.m4a")).parse()

    def write(folder, name=None):
        wanted, path = frames, folder / "clip.aac"
        if name:
            values = scheme_named(name).simulate(frames, 1.0, np.random.default_rng(0))
            wanted = rechoose_books(frames.with_values(values))
        write_stream(stream, frames, wanted, path)
        return path.read_bytes()

    return write


def test_a_long_track_is_parsed_once_and_sampled(tmp_path, monkeypatch, ten_seconds):
    (path := tmp_path / "a.aac").write_bytes(ten_seconds(tmp_path) * 15)
    parsed, parse = [], Stream.parse
    monkeypatch.setattr(Stream, "parse", lambda self: parsed.append(len(self)) or parse(self))
    result = scan(path)
    assert (result.verdict, result.analysed) == ("clean", 1)
    assert sum(parsed) == len(open_stream(path))
    assert [one["end"] for one in result.segments[:-1]] == [x["start"] for x in result.segments[1:]]
    reading = AudioTrack(path).reading(ModelFolder.open("carrier_net"))
    assert np.count_nonzero(reading.evidence[:, UNITS]) < reading.length / 25 / 9


def test_a_minute_is_seen_whole(tmp_path, ten_seconds):
    (path := tmp_path / "a.aac").write_bytes(ten_seconds(tmp_path) * 6)
    reading = AudioTrack(path).reading(ModelFolder.open("carrier_net"))
    assert reading.sample is None and reading.evidence[:, UNITS].all()


@pytest.mark.parametrize("before", [0, 5, 11])
def test_the_network_finds_ten_seconds_anywhere(tmp_path, monkeypatch, ten_seconds, before):
    cover, stego = ten_seconds(tmp_path), ten_seconds(tmp_path, "sign")
    (path := tmp_path / "a.aac").write_bytes(cover * before + stego + cover * (11 - before))
    monkeypatch.setattr(source, "PIECE_BYTES", 100_000)
    result = scan(path)
    assert (result.verdict, result.scheme) == ("stego", "sign")
    assert {finding["check"] for finding in result.findings} == {"network"}
    marked = [segment for segment in result.segments if segment["marked"]]
    expected = 10 * before, 10 * before + 10
    assert (marked[0]["start"], marked[-1]["end"]) == pytest.approx(expected, abs=3.5)


STEADY = {
    "a pause in A-law": lambda time: np.full_like(time, 8),
    "an offset": lambda time: np.full_like(time, 3000),
    "a tone that fits a frame": lambda time: 8000 * np.sin(2 * np.pi * time / 64),
    "a tone that fits three": lambda time: 8000 * np.sin(2 * np.pi * time * 70 / 3072),
}


@pytest.mark.parametrize("signal", STEADY.values(), ids=STEADY)
def test_steady_signals_are_not_stego(tmp_path, music, signal):
    samples = np.round(signal(np.arange(150_000)[:, None])).astype(np.int16)
    for verdicts, sound in (
        (("inconclusive", "clean"), samples),
        (("clean",), np.vstack([music(0, 3, 1), samples])),
    ):
        (path := tmp_path / "a.aac").write_bytes(encode(sound, Encoding(kilobits=64, channels=1)))
        assert scan(path).verdict in verdicts


def test_loops_count_once_across_chunks_and_music_is_left_alone(frames):
    frames, loops = frames[5:105], Loops()
    fresh = loops.fresh_values(frames)
    assert np.array_equal(fresh, np.count_nonzero(frames.values, axis=2))
    assert fresh_part(unit := frames[:25], fresh[:25]) is unit
    assert not loops.fresh_values(Frames.join(frames, frames)).any()
    loops.fresh_values(frames[np.zeros(LONGEST_LOOP, int)])
    assert loops.fresh_values(frames)[1:].all()


def test_a_codeword_that_recurs_in_one_place_is_blanked(frames):
    unit = frames[25:50]
    values = unit.values.copy()
    values[::2, 0, 8:10] = 3, -1
    left = fresh_part(unit.with_values(values), np.count_nonzero(values, axis=2))
    assert not left.values[::2, 0, 8:12].any() and not left.books[::2, 0, 2].any()
    assert np.array_equal(left.values[1::2], values[1::2])
    assert np.array_equal(left.values[..., 12:], values[..., 12:])


def test_intact_codebooks_raise_the_bar_for_min_and_hcm_alone(tmp_path, ten_seconds):
    thresholds = {}
    for name in ("hcm", "sign"):
        (path := tmp_path / "a.aac").write_bytes(ten_seconds(tmp_path, name))
        assert (result := scan(path)).scheme == name
        thresholds[name] = result.threshold
    margin = ModelFolder.open("carrier_net").config["margin"]
    assert thresholds["hcm"] - thresholds["sign"] == pytest.approx(margin, abs=1e-3)
