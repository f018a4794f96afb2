import shutil
import subprocess

import av
import numpy as np
import pytest

from keras_steg import read_qmdct, scan
from keras_steg.containers.encode import write_wav
from keras_steg.containers.source import open_stream
from keras_steg.stego.audio import embed_file, extract_file, scheme_named


@pytest.fixture(scope="module")
def loas(tmp_path_factory, examples, mux):
    out = tmp_path_factory.mktemp("latm") / "a.loas"
    return mux(out, examples / "audio" / "stego.m4a", form="latm")


def test_loas_and_its_transport_stream_give_the_same_frames(tmp_path, examples, mux, loas):
    original = examples / "audio" / "stego.m4a"
    broadcast = mux(tmp_path / "a.ts", original, mpegts_flags="latm")
    for path in (loas, broadcast, shutil.copy(loas, tmp_path / "no extension")):
        assert np.array_equal(read_qmdct(path), read_qmdct(original))
        result = scan(path)
        assert (result.score, result.analysed, result.notes) == (scan(original).score, 1, ())


def test_a_recording_may_start_anywhere_and_have_holes(tmp_path, loas):
    data, wanted = bytearray(loas.read_bytes()), read_qmdct(loas)
    data[50_000:60_000] = bytes(10_000)
    (tmp_path / "a.aac").write_bytes(data[2000:])
    with pytest.warns(UserWarning):
        found = read_qmdct(tmp_path / "a.aac")
    assert np.array_equal(found[-200:], wanted[-200:]) and len(found) >= len(wanted) - 40
    assert any(np.array_equal(found[:100], wanted[k : k + 100]) for k in range(10))
    assert scan(tmp_path / "a.aac").analysed == pytest.approx(1 - 10_000 / len(data), abs=0.01)


def test_a_layout_given_by_a_programme_configuration(tmp_path, music):
    frame = av.AudioFrame.from_ndarray(music(1, 0.3, 4).reshape(1, -1), "s16", "quad")
    frame.sample_rate = 44100
    for name, form in (("a.loas", "latm"), ("a.m4a", "mp4")):
        with av.open(str(tmp_path / name), "w", form) as container:
            track = container.add_stream("aac", 44100, layout="quad")
            container.mux([*track.encode(frame), *track.encode(None)])
    assert np.array_equal(read_qmdct(tmp_path / "a.loas"), read_qmdct(tmp_path / "a.m4a"))


@pytest.mark.skipif(not shutil.which("fdkaac"), reason="needs fdkaac")
@pytest.mark.parametrize("profile", ["2", "5", "29"])
def test_another_encoders_loas_is_read_without_a_fault(tmp_path, music, profile):
    write_wav(tmp_path / "a.wav", music(0), 44100)
    command = f"fdkaac -S -b 48 -p {profile} -f 10 -o a.loas a.wav"
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    stream = open_stream(tmp_path / "a.loas")
    assert stream.parse().intact.all() and not stream.track.unplayed
    assert len(stream) * 1024 / stream.sample_rate == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("extension", ["aac", "loas", "m4a", "ts"])
def test_a_message_can_be_embedded(tmp_path, examples, mux, loas, play, extension):
    broadcast = mux(tmp_path / "in.ts", examples / "audio" / "cover.m4a", mpegts_flags="latm")
    for cover in (loas, broadcast):
        out = tmp_path / f"{cover.stem}.out.{extension}"
        embed_file(cover, out, scheme_named("min"), "k", message=b"hello")
        assert extract_file(out, scheme_named("min"), "k") == b"hello"
        assert play(out).shape == play(cover).shape
