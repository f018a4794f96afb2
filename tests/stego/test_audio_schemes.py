import numpy as np
import pytest

from keras_steg import InputError
from keras_steg.aac import codebooks as cb
from keras_steg.aac.codebooks import LARGEST
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.source import open_stream
from keras_steg.stego import payload
from keras_steg.stego.audio import embed_file, extract_file, scheme_named
from keras_steg.stego.hcm import Hcm, random_pairing
from keras_steg.stego.rechoose import rechoose_books
from keras_steg.stego.sign import Sign

NAMES = ["min", "sign", "hcm", "escape"]


@pytest.fixture(scope="module")
def frames(cover):
    return open_stream(cover).parse()


@pytest.mark.parametrize("name", NAMES)
def test_random_messages_come_back_from_playable_files(tmp_path, music, play, name):
    rng, scheme = np.random.default_rng(1), scheme_named(name)
    kilobits = {"min": 28, "escape": 140}.get(name, 64)
    for trial in range(8):
        channels, cover = 1 + trial % 2, tmp_path / "cover.aac"
        encoding = Encoding("ffmpeg", (kilobits + trial) * channels, 44100, channels)
        cover.write_bytes(encode(music(trial, 1, channels), encoding))
        room = payload.capacity_bytes(scheme.capacity_bits(open_stream(cover).parse()))
        message, key = rng.bytes([0, room, rng.integers(room)][min(trial, 2)]), f"ключ {trial}"
        out = tmp_path / f"stego{trial}.{rng.choice(['aac', 'm4a'])}"
        embed_file(cover, out, scheme, key, message=message)
        assert extract_file(out, scheme, key) == message
        assert play(out).size
        with pytest.raises(InputError, match="no message for this key"):
            extract_file(out, scheme, key + "x")
        with pytest.raises(InputError, match=f"capacity is {room} bytes"):
            embed_file(cover, out, scheme, key, message=bytes(room + 1), force=True)


@pytest.mark.parametrize(
    "scheme",
    [*map(scheme_named, NAMES), Sign(3), Hcm(random_pairing(np.random.default_rng(0), 99))],
)
def test_half_of_the_used_carriers_change_and_all_stay_carriers(frames, scheme):
    at = scheme.carriers(frames)
    message = bytes(payload.capacity_bytes(len(at) // 2))
    for values in (
        scheme.embed(frames, message, "k"),
        scheme.simulate(frames, 0.5, np.random.default_rng(0)),
    ):
        stego = frames.with_values(values)
        assert np.array_equal(scheme.carriers(stego), at)
        flipped = scheme.read(stego, at) != scheme.read(frames, at)
        for half in np.array_split(flipped, 2):
            assert half.mean() == pytest.approx(0.25, abs=2 / np.sqrt(len(half)))


def test_min_and_sign_touch_only_their_carriers(frames):
    books, rng = np.repeat(frames.books, 4, axis=-1), np.random.default_rng(0)
    moved = scheme_named("min").simulate(frames, 1.0, rng) != frames.values
    assert set(books[moved]) <= {1, 2} and set(np.nonzero(moved)[2] % 4) == {3}
    values = Sign(3).simulate(frames, 1.0, rng)
    assert np.array_equal(abs(values), abs(frames.values))
    assert set(abs(values[values != frames.values])) == {1, 2, 3}


def test_hcm_pairs_keep_every_frame_length(tmp_path, cover):
    paired = np.bincount(cb.BOOK, Hcm().partners > 0)[1:]
    assert paired.tolist() == [80, 74, 44, 58, 62, 70, 46, 46, 148, 150, 236]
    embed_file(cover, tmp_path / "a.aac", Hcm(), "k", rate=1.0)
    assert np.array_equal(
        open_stream(tmp_path / "a.aac").track.frames, open_stream(cover).track.frames
    )


def test_adaptive_changes_are_small_and_seek_busy_places(tmp_path, cover, frames, play):
    embed_file(cover, tmp_path / "a.aac", scheme_named("adaptive"), "k", rate=0.3)
    change = open_stream(tmp_path / "a.aac").parse().values - frames.values
    assert abs(change).max() == 1 and play(tmp_path / "a.aac").size
    assert (
        abs(frames.values[change != 0]).mean() > 2 * abs(frames.values[frames.values != 0]).mean()
    )
    assert 0.03 < np.count_nonzero(change) / np.count_nonzero(frames.values) < 0.15


def test_books_chosen_again_follow_the_values(frames):
    stego = frames.with_values(scheme_named("min").simulate(frames, 1.0, np.random.default_rng(0)))
    books = rechoose_books(stego).books
    peaks = abs(stego.values).reshape(*books.shape, 4).max(axis=-1)
    assert (peaks <= np.array([*LARGEST[:-1], 8191, 0, 0, 0, 0])[books]).all()
    assert (books == 2).sum() > (rechoose_books(frames).books == 2).sum()


def test_the_format_of_hidden_messages_is_fixed():
    assert np.packbits(payload.seal(b"hi", "k")).tobytes().hex() == "6aec91eb7225dff4d7a1dc544641"
