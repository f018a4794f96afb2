import hashlib
import json

import av
import numpy as np
import pytest

from keras_steg import InputError, UnsupportedError, read_qmdct
from keras_steg.aac import adts, stream
from keras_steg.aac.config import read_config
from keras_steg.aac.standard import SAMPLE_RATES
from keras_steg.aac.syntax import SCALEFACTORS
from keras_steg.containers.encode import Encoding, encode, write_wav
from keras_steg.containers.source import open_stream

REFUSED = {
    "atldotnet__adif_CBR88_8s.aac": "ADIF",
    "atldotnet__latmMcp1_CBR88_8s.aac": "LATM",
    "fate-suite__er_ad6000np_44_ep0.mp4": "AAC-LD",
    "fate-suite__er_eld2100np_48_ep0.mp4": "AAC-ELD",
    "media__bbb_1ch_8kHz_aac_lc.aac": "SSR",
    "media__sample_fragmented_clearkey.mp4": "encrypted",
    "mp4parse-rust__sine-3s-xhe-aac-44khz-mono.mp4": "xHE-AAC",
    "music-metadata__issue-318.m4a": "cut short",
    "mutagen__adif.aac": "ADIF",
}
TRUNCATED = {"atldotnet__fragmented.mp4", "music-metadata__adts-mpeg4.aac"}


def test_real_files_match_faad_or_are_refused_by_name(shared):
    folder, matched = shared / "aac" / "files", 0
    for name, entry in json.loads((folder / "manifest.json").read_bytes()).items():
        if name in REFUSED:
            with pytest.raises(InputError, match=f"{name}: .*{REFUSED[name]}"):
                read_qmdct(folder / name)
        elif "qmdct" in entry:
            digest = hashlib.sha256(read_qmdct(folder / name).astype("<i2").tobytes()).hexdigest()
            assert digest == entry["qmdct"]["sha256"], name
            matched += 1
        else:
            damaged = ~open_stream(folder / name).parse().intact
            assert damaged.sum() == (name in TRUNCATED), name
    assert matched == 33


@pytest.mark.parametrize("rate", SAMPLE_RATES)
def test_a_tone_lands_in_its_bin_at_every_sample_rate(tmp_path, rate):
    tone = 9000 * np.sin(np.pi * 100.5 / 1024 * np.arange(20 * 1024))[:, None]
    (tmp_path / "a.aac").write_bytes(encode(tone.astype("i2"), Encoding("ffmpeg", 32, rate, 1)))
    values = read_qmdct(tmp_path / "a.aac")
    assert values.dtype == np.int16 and values.shape[1:] == (1, 1024)
    steps = 2 ** (
        open_stream(tmp_path / "a.aac").parse().bands[:, :, SCALEFACTORS].repeat(4, -1) / 4
    )
    assert (np.abs(values) ** (4 / 3) * steps)[4:-4].sum(axis=(0, 1)).argmax() == 100
    assert open_stream(tmp_path / "a.aac").sample_rate == rate


@pytest.mark.parametrize("layout", ["mono", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"])
def test_channel_layouts(tmp_path, music, layout):
    channels = av.AudioLayout(layout).nb_channels
    frame = av.AudioFrame.from_ndarray(music(1, 0.3, channels).reshape(1, -1), "s16", layout)
    frame.sample_rate = 44100
    with av.open(str(tmp_path / "a.m4a"), "w") as container:
        track = container.add_stream("aac", 44100, layout=layout)
        packets = [*track.encode(frame), *track.encode(None)]
        container.mux(packets)
    # The first frame counts too, although the edit list hides it.
    assert read_qmdct(tmp_path / "a.m4a").shape == (len(packets), channels, 1024)


def test_tags_and_junk_around_adts_change_nothing(tmp_path, cover):
    tag = b"ID3\4\0\0\0\0\0\x20" + b"\xff\xf1" * 16
    (tmp_path / "a.aac").write_bytes(tag + tag + cover.read_bytes() + b"TAG" + bytes(125))
    assert np.array_equal(read_qmdct(tmp_path / "a.aac"), read_qmdct(cover))
    (tmp_path / "b.aac").write_bytes(b"junk" * 200 + cover.read_bytes())
    with pytest.warns(UserWarning, match="800 bytes before the first frame, at byte 0"):
        assert np.array_equal(read_qmdct(tmp_path / "b.aac"), read_qmdct(cover))


@pytest.mark.parametrize("offset, damage", [(7, b"\xff" * 3 + b"\x21\xff"), (3, b"\x83\xff")])
def test_a_damaged_frame_costs_no_other(tmp_path, cover, offset, damage):
    data, at = (
        bytearray(cover.read_bytes()),
        open_stream(cover).track.frames[40, adts.HEAD] + offset,
    )
    data[at : at + len(damage)] = damage
    data[at + 4 : at + 40] = bytes([0x21, 0x7F]) * 18
    (tmp_path / "a.aac").write_bytes(data)
    with pytest.warns(UserWarning, match="skipped 1 damaged .* frame 40"):
        values = read_qmdct(tmp_path / "a.aac")
    assert np.array_equal(values, np.delete(read_qmdct(cover), 40, axis=0))


def test_other_input_is_refused_with_its_cause(tmp_path, music, cover, monkeypatch):
    write_wav(tmp_path / "a.wav", music(0, 0.1), 44100)
    (tmp_path / "empty.aac").touch()
    (tmp_path / "words.aac").write_text("only words " * 50)
    for name, cause in {
        "a.wav": "pcm_s16le, not AAC",
        "empty.aac": "empty",
        "words.aac": "not AAC",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_qmdct(tmp_path / name)
    with pytest.raises(UnsupportedError, match="960"):
        read_config(b"\x12\x14")
    monkeypatch.setattr(stream, "MAX_CHANNEL_FRAMES", 100)
    with pytest.raises(UnsupportedError, match="limit"):
        read_qmdct(cover)


def test_a_playlist_is_not_followed(tmp_path, cover):
    (tmp_path / "real.aac").write_bytes(cover.read_bytes())
    (tmp_path / "list.m4a").write_text("ffconcat version 1.0\nfile real.aac\n")
    with pytest.raises(InputError):
        read_qmdct(tmp_path / "list.m4a")
