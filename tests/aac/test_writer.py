import shutil

import av
import numpy as np
import pytest

from keras_steg import InputError, read_qmdct
from keras_steg.aac import adts, writer
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.remux import MUXERS, write_stream
from keras_steg.containers.source import open_stream
from keras_steg.stego.audio import scheme_named


def changed(path, scheme="min"):
    stream = open_stream(path)
    frames = stream.parse()
    return stream, frames, scheme_named(scheme).simulate(frames, 1.0, np.random.default_rng(0))


def assert_reencodes_exactly(path):
    """Claim that every frame changed, so that each is written anew from its own values."""
    stream = open_stream(path)
    frames = stream.parse()
    stale = np.where(frames.intact[:, None, None], ~frames.values, frames.values)
    data, _ = writer.rewrite(stream, frames.with_values(stale), frames.values)
    assert data == stream.track.data[:-8].tobytes(), path.name


def test_reencoding_gives_the_same_bits(cover):
    assert_reencodes_exactly(cover)


def test_reencoding_real_files_gives_the_same_bits(shared):
    count = 0
    for path in (shared / "aac" / "files").iterdir():
        if path.name == "go-aac__crc_s48.adts":  # its checksums are all the placeholder 0xDEAD
            continue
        try:
            assert_reencodes_exactly(path)
            count += 1
        except InputError:
            continue
    assert count == 43


@pytest.mark.skipif(not shutil.which("fdkaac"), reason="needs fdkaac")
@pytest.mark.parametrize("channels", [1, 2])
def test_checksums_match_another_encoders(tmp_path, music, channels):
    for kilobits in (16, 96):
        data = encode(music(1, 1, channels), Encoding("fdkaac", kilobits, 44100, channels, ("-C",)))
        (tmp_path / "a.aac").write_bytes(data)
        assert_reencodes_exactly(tmp_path / "a.aac")


def test_untouched_frames_are_copied(tmp_path, cover):
    stream, frames, values = changed(cover)
    values[:50], values[60:] = frames.values[:50], frames.values[60:]
    write_stream(stream, frames, values, tmp_path / "a.aac")
    old, new = cover.read_bytes(), (tmp_path / "a.aac").read_bytes()
    first, last = stream.track.frames[[50, 60], adts.HEAD]
    assert new != old and new.startswith(old[:first]) and new.endswith(old[last:])


@pytest.mark.parametrize("extension", MUXERS)
def test_every_container_plays_and_reads_back(tmp_path, cover, play, extension):
    source = cover
    for name in (f"a{extension}", f"b{extension}", "c.aac"):
        stream, frames, values = changed(source, "hcm" if name[0] == "a" else "min")
        write_stream(stream, frames, values, source := tmp_path / name)
        assert np.array_equal(read_qmdct(source), values)
        assert play(source).shape[1] >= play(cover).shape[1] - 2048


@pytest.mark.parametrize(
    "extension, flags", [("mp4", "faststart"), ("mp4", "frag_keyframe"), ("mkv", "")]
)
def test_video_and_tags_survive(tmp_path, cover, extension, flags):
    source, out = tmp_path / f"in.{extension}", tmp_path / f"out.{extension}"
    with (
        av.open(str(cover)) as audio,
        av.open(str(source), "w", options={"movflags": flags} if flags else {}) as movie,
    ):
        movie.metadata["title"] = "Zoë"
        video = movie.add_stream("mpeg4", 5, width=32, height=32)
        track = movie.add_stream_from_template(audio.streams.audio[0])
        for k in range(15):
            movie.mux(video.encode(av.VideoFrame.from_ndarray(np.full((32, 32, 3), 9 * k, "u1"))))
        for packet in audio.demux():
            if packet.size:
                packet.stream = track
                movie.mux(packet)
    stream, frames, values = changed(source)
    write_stream(stream, frames, values, out)

    def contents(path):
        with av.open(str(path)) as movie:
            return movie.metadata["title"], [bytes(packet) for packet in movie.demux(video=0)]

    assert contents(out) == contents(source)
    assert np.array_equal(read_qmdct(out), values)


def test_real_files_play_after_their_frames_change_length(shared, tmp_path, play):
    names = [
        "fate-suite__al04_44",
        "fate-suite__al15_44",
        "fate-suite__al_sbr_cm_48_5.1",
        "mutagen__ep7",
    ]
    for name in [*names, "fate-suite__ap05_48", "atldotnet__chapters_QT", "go-aac__crc_s48"]:
        (source,) = (shared / "aac" / "files").glob(f"{name}.*")
        stream, frames, values = changed(source)
        write_stream(stream, frames, values, out := tmp_path / source.name)
        assert np.array_equal(open_stream(out).parse().values, values)
        assert play(out).shape == play(source).shape


def test_bad_requests_write_nothing(tmp_path, cover):
    stream, frames, values = changed(cover)
    with pytest.raises(InputError, match="also an input"):
        write_stream(stream, frames, values, cover)
    with pytest.raises(InputError, match="extension"):
        write_stream(stream, frames, values, tmp_path / "a.wav")
    values[3, 1, 17] = 8192
    with pytest.raises(InputError, match="frame 3, channel 1, bin 17: .* at most 8191"):
        write_stream(stream, frames, values, tmp_path / "a.aac")
    assert not list(tmp_path.iterdir())
