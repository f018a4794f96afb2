"""Editing coefficients in numpy, and getting a playable file."""

import json
import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from keras_steg import InputError, read_qmdct, write_qmdct
from keras_steg.aac import adts
from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.remux import write_stream
from keras_steg.containers.source import open_stream


def nudged(values, share=0.3):
    rng = np.random.default_rng(0)
    chosen = (values != 0) & (rng.random(values.shape) < share)
    return values + chosen * rng.choice([-1, 1], values.shape)


def coded(frames):
    return (frames.books <= cb.ESCAPE_BOOK).repeat(4, axis=-1)


@pytest.mark.parametrize("dtype", [np.int16, np.int64, np.float32])
def test_changes_of_one_survive(tmp_path, cover, play, dtype):
    wanted = nudged(read_qmdct(cover)).astype(dtype)
    write_qmdct(cover, out := tmp_path / "a.m4a", wanted)
    assert np.array_equal(read_qmdct(out), wanted)
    assert np.corrcoef(play(out)[0], play(cover)[0])[0, 1] > 0.95


@pytest.mark.parametrize(
    "encoding",
    [
        Encoding("ffmpeg", 48),
        Encoding("ffmpeg", 24, 22050, 1, ("cutoff=5000",)),
        Encoding("faac", 64),
        Encoding("fdkaac", 64, options=("-C",)),
    ],
    ids=lambda encoding: f"{encoding.encoder}-{encoding.kilobits}",
)
def test_values_go_into_empty_bands_and_above_the_last(tmp_path, music, play, encoding):
    if encoding.encoder != "ffmpeg" and not shutil.which(encoding.encoder):
        pytest.skip(f"needs {encoding.encoder}")
    samples = music(0, 1.6, 1).repeat(encoding.channels, 1) + music(1, 1.6, encoding.channels) // 9
    (cover := tmp_path / "a.aac").write_bytes(encode(samples, encoding))
    before, rng = open_stream(cover).parse(), np.random.default_rng(0)
    chosen = coded(before) & (rng.random(before.values.shape) < 0.01)
    wanted = np.where(chosen, rng.choice([-8191, -16, -3, 1, 5, 13], chosen.shape), before.qmdct())
    write_qmdct(cover, out := tmp_path / "b.aac", wanted)

    after = open_stream(out).parse()
    assert np.array_equal(after.qmdct(), wanted) and play(out).shape == play(cover).shape
    is_short = before.side[:, :, s.SEQUENCE] == s.EIGHT_SHORT
    grown = after.side[:, :, s.CODED_BANDS] > before.side[:, :, s.CODED_BANDS]
    assert grown[is_short].any() and grown[~is_short].any()
    kept = before.books > 0
    for row in (s.SCALEFACTORS, s.MID_SIDE):
        assert np.array_equal(after.bands[:, :, row][kept], before.bands[:, :, row][kept])


def test_everything_may_become_zero(tmp_path, cover, play):
    write_qmdct(cover, out := tmp_path / "a.aac", 0 * read_qmdct(cover))
    assert not read_qmdct(out).any() and play(out).size


def test_an_embedder_can_choose_the_books(tmp_path, cover, play):
    frames = (stream := open_stream(cover)).parse()
    bands, values = frames.bands.copy(), frames.values.copy()
    books = bands[:, :, s.BOOKS]
    values[(books == 1).repeat(4, axis=-1)] = 0
    books[books == 1] = 0
    books[books == 5] = 6
    write_stream(stream, frames, replace(frames, values=values, bands=bands), tmp_path / "a.aac")
    after = open_stream(tmp_path / "a.aac").parse()
    assert np.array_equal(after.values, values) and np.array_equal(after.books, books)
    scalefactors = (one.bands[:, :, s.SCALEFACTORS][books > 0] for one in (frames, after))
    assert np.array_equal(*scalefactors) and play(tmp_path / "a.aac").size


def test_what_cannot_be_written_is_refused_with_its_place(tmp_path, music):
    (cover := tmp_path / "a.aac").write_bytes(encode(music(0, 1), Encoding(kilobits=48)))
    values = read_qmdct(cover)
    noise = tuple(np.argwhere(~coded(open_stream(cover).parse()))[0])
    for place, value, cause in (
        ((5, 1, 3), 8192, "at most 8191"),
        ((5, 1, 3), 65537, "at most 8191"),
        ((5, 1, 3), -np.inf, "at most 8191"),
        ((6, 0, 9), 0.5, "whole number"),
        ((6, 0, 9), np.nan, "whole number"),
        (noise, 1, "noise and intensity"),
    ):
        wanted = values.astype(float)
        wanted[place] = value
        where = "frame {}, channel {}, bin {}".format(*place)
        with pytest.raises(InputError, match=f"a.aac: {where}: .*{cause}"):
            write_qmdct(cover, tmp_path / "b.aac", wanted)
    with pytest.raises(InputError, match="shape"):
        write_qmdct(cover, tmp_path / "b.aac", values[1:])
    with pytest.raises(InputError, match="also an input"):
        write_qmdct(cover, cover, values)
    assert list(tmp_path.iterdir()) == [cover]


def test_a_frame_holds_6144_bits_a_channel(tmp_path, music):
    encoding = Encoding(kilobits=200, channels=1, options=("aac_pns=0",))
    (cover := tmp_path / "a.aac").write_bytes(encode(music(0, 0.3, 1), encoding))
    values = read_qmdct(cover)
    with pytest.raises(InputError, match=r"frame 7, channel 0, bin \d+: .*6,144 bits"):
        for at in range(0, 1024, 2):
            values[7, 0, at] = 8191
            write_qmdct(cover, tmp_path / "b.aac", values)
    frame = open_stream(tmp_path / "b.aac").track.frames[7]
    assert 6144 - 100 < 8 * (frame[adts.END] - frame[adts.START]) <= 6144


@pytest.mark.skipif(not shutil.which("fdkaac"), reason="needs fdkaac")
def test_a_full_frame_gives_up_its_filler(tmp_path, music, play):
    (cover := tmp_path / "a.aac").write_bytes(
        encode(music(0, 2, 1, 8000) // 1000, Encoding("fdkaac", 48, 8000, 1))
    )
    assert np.diff(open_stream(cover).track.frames[3:, :2]).min() > 760  # of 768 bytes
    write_qmdct(cover, out := tmp_path / "b.aac", wanted := nudged(2 * read_qmdct(cover)))
    assert np.array_equal(read_qmdct(out), wanted) and play(out).size


def test_damaged_frames_are_left_alone_and_not_counted(tmp_path, cover):
    data, at = bytearray(cover.read_bytes()), open_stream(cover).track.frames[40, adts.START]
    data[at : at + 36] = bytes([0x21, 0x7F]) * 18
    (damaged := tmp_path / "a.aac").write_bytes(data)
    with pytest.warns(UserWarning, match="frame 40"):
        wanted = nudged(read_qmdct(damaged))
        write_qmdct(damaged, tmp_path / "b.aac", wanted)
        assert np.array_equal(read_qmdct(tmp_path / "b.aac"), wanted)
    wanted[50] = np.where(wanted[50], 8000, 0)
    with pytest.raises(InputError, match="frame 50, "):
        write_qmdct(damaged, tmp_path / "c.aac", wanted)


def test_a_pulse_gives_way_to_any_value(shared, tmp_path, play):
    cover = shared / "aac" / "files" / "go-aac__pulse_m48.adts"
    frames = open_stream(cover).parse()
    at = np.nonzero(frames.side[:, :, s.PULSE_AMPLITUDES])
    for value in range(-17, 18):
        wanted = frames.qmdct().copy()
        wanted[*at, frames.side[*at, s.PULSE_POSITIONS]] = value
        write_qmdct(cover, tmp_path / "a.aac", wanted)
        assert len(at[0]) and np.array_equal(read_qmdct(tmp_path / "a.aac"), wanted)
    assert play(tmp_path / "a.aac").size


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_changes_of_one_survive_in_real_files(shared, tmp_path, play):
    folder, written, full = shared / "aac" / "files", 0, []
    for name in json.loads((folder / "manifest.json").read_bytes()):
        try:
            wanted = nudged(read_qmdct(folder / name), 0.05)
        except InputError:
            continue
        try:
            write_qmdct(folder / name, out := tmp_path / name, wanted)
        except InputError as error:
            full.append((name, error.cause))
            continue
        assert np.array_equal(read_qmdct(out), wanted), name
        if open_stream(out).parse(bands=False).intact.all():
            assert play(out).shape == play(folder / name).shape, name
        written += 1
    assert (written, full) == (44, [])


def test_a_refusal_leaves_no_threads_for_the_garbage_collector_to_join(tmp_path, cover):
    before = threading.active_count()
    with pytest.raises(InputError) as refusal:
        write_qmdct(cover, tmp_path / "a.aac", read_qmdct(cover) + 4000)
    assert refusal.value.path == cover and threading.active_count() == before
