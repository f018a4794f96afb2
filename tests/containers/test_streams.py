"""What FFmpeg plays is read, and nothing else is opened."""

import struct
import tarfile
import zipfile

import av
import numpy as np
import pytest

from keras_steg import InputError, read_qmdct, write_qmdct
from keras_steg.aac import adts
from keras_steg.containers import source
from keras_steg.containers.encode import Encoding, decode
from keras_steg.containers.sniff import looks_like_media
from keras_steg.containers.stretches import stretches
from keras_steg.containers.survey import Survey

FAST, SLOW, LOW_DELAY = b"\x12\x10", b"\x13\x90", b"\xba\x10"


def flv(*tags):
    """From the type and body of each tag."""
    data = b"FLV\1\5\0\0\0\x09" + bytes(4)
    for k, (kind, body) in enumerate(tags):
        data += bytes([kind]) + len(body).to_bytes(3) + (23 * k).to_bytes(3) + bytes(4) + body
        data += (11 + len(body)).to_bytes(4)
    return data


def audio_tags(config, run):
    return [(8, b"\xaf\0" + config), *((8, b"\xaf\1" + block) for block in run)]


def scanned_values(path, number=0):
    found = stretches(source.pieces(path, number), Survey())
    return np.concatenate([frames.qmdct()[frames.intact] for _, frames in found])


@pytest.mark.parametrize("form", ["mp4", "flv", "adts"])
def test_a_change_of_sample_rate(tmp_path, cover, slow_cover, blocks, plain_mp4, survey_of, form):
    first, second = blocks(cover), blocks(slow_cover)
    content = {
        "mp4": plain_mp4((FAST, first), (SLOW, second)),
        "flv": flv(*audio_tags(FAST, first), *audio_tags(SLOW, second)),
        "adts": cover.read_bytes() + slow_cover.read_bytes(),
    }[form]
    survey, wanted = survey_of(content, "a"), [read_qmdct(cover), read_qmdct(slow_cover)]
    assert np.array_equal(read_qmdct(tmp_path / "a"), np.concatenate(wanted))
    middle = len(first) * 1024 / 44100
    assert len(decode(tmp_path / "a", Encoding(), 0, 10)) == 1024 * (len(first) + 2 * len(second))
    assert survey.seconds(np.array([len(first), survey.frames])) == pytest.approx(
        [middle, middle + len(second) * 1024 / 22050], abs=1e-3
    )


def test_two_configurations_are_written_or_refused(tmp_path, cover, slow_cover, blocks, plain_mp4):
    (path := tmp_path / "a.m4a").write_bytes(
        plain_mp4((FAST, blocks(cover)), (SLOW, blocks(slow_cover)))
    )
    write_qmdct(path, tmp_path / "b.m4a", wanted := 2 * read_qmdct(path))
    assert np.array_equal(read_qmdct(tmp_path / "b.m4a"), wanted)
    with pytest.raises(InputError, match="sample rate"):
        write_qmdct(path, tmp_path / "b.aac", wanted)


def test_a_second_profile_that_cannot_be_read_is_counted(cover, blocks, plain_mp4, survey_of):
    survey = survey_of(plain_mp4((FAST, blocks(cover)), (LOW_DELAY, blocks(cover))))
    assert survey.intact / survey.expected == 0.5 and "AAC-LD" in survey.notes()[0]


def test_adts_inside_mp4(tmp_path, cover, blocks, plain_mp4, play):
    (path := tmp_path / "a.m4a").write_bytes(plain_mp4((FAST, blocks(cover, adts.HEAD))))
    assert np.array_equal(read_qmdct(path), read_qmdct(cover))
    for name in ("b.mp4", "b.aac", "b.mka"):
        write_qmdct(path, tmp_path / name, wanted := 2 * read_qmdct(path))
        assert np.array_equal(read_qmdct(tmp_path / name), wanted) and play(tmp_path / name).size


@pytest.mark.parametrize("protected", [False, True])
def test_frames_of_several_blocks(tmp_path, cover, blocks, play, protected):
    run, frames, checksum = blocks(cover), [], b"\xde\xad" if protected else b""
    for at in range(0, len(run), 4):
        some = run[at : at + 4]
        body = checksum * len(some) + checksum.join(some) + (checksum if len(some) > 1 else b"")
        header = 0xFFF15080001FFC - (protected << 40) + (7 + len(body) << 13) + len(some) - 1
        frames.append(header.to_bytes(7) + body)
    (path := tmp_path / "a.aac").write_bytes(b"".join(frames))
    assert np.array_equal(scanned_values(path), read_qmdct(cover))
    write_qmdct(path, tmp_path / "b.aac", wanted := 2 * read_qmdct(path))
    assert np.array_equal(read_qmdct(tmp_path / "b.aac"), wanted)
    assert play(tmp_path / "b.aac").shape == play(cover).shape


def test_a_track_that_joins_a_transport_stream(tmp_path, cover, slow_cover, mux):
    (long := tmp_path / "long.aac").write_bytes(cover.read_bytes() * 25)
    early = mux(tmp_path / "a.ts", long).read_bytes()
    late = mux(tmp_path / "b.ts", slow_cover, mpegts_start_pid="900").read_bytes()
    (path := tmp_path / "c.ts").write_bytes(early + late + early)
    assert source.count_tracks(path) == 2
    assert np.array_equal(scanned_values(path, 0), np.tile(read_qmdct(long), (2, 1, 1)))
    assert np.array_equal(scanned_values(path, 1), read_qmdct(slow_cover))
    with pytest.raises(InputError, match="starts midway"):
        write_qmdct(path, tmp_path / "d.ts", read_qmdct(path))


def test_audio_that_starts_late_in_flv(tmp_path, cover, blocks):
    video = [(9, b"\x22" + bytes(100_000))] * 60
    (path := tmp_path / "a.flv").write_bytes(flv(*video, *audio_tags(FAST, blocks(cover))))
    assert np.array_equal(read_qmdct(path), read_qmdct(cover))


def test_a_clock_that_starts_at_the_epoch(tmp_path, cover, mux):
    plain = mux(tmp_path / "a.m4a", cover)
    content = bytearray(mux(tmp_path / "b.mp4", plain, movflags="dash").read_bytes())
    struct.pack_into(">Q", content, content.index(b"tfdt") + 8, 1_790_000_000 * 44100)
    (tmp_path / "c.mp4").write_bytes(content)
    assert np.array_equal(read_qmdct(tmp_path / "c.mp4"), read_qmdct(cover))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", ["adts", "latm", "mpegts"])
def test_a_stream_cut_anywhere_without_an_extension(tmp_path, cover, mux, form):
    plain, wanted = mux(tmp_path / "a.m4a", cover), read_qmdct(cover)[60:100]
    whole, rng = mux(tmp_path / "whole", plain, form=form).read_bytes(), np.random.default_rng(0)
    for start in (*rng.integers(9000, size=12), max(whole.find(b"\xff\xf1\x50"), 1)):
        (path := tmp_path / "cut").write_bytes(whole[start : -rng.integers(1, 3000)])
        assert looks_like_media(path), start
        assert wanted.tobytes() in read_qmdct(path).tobytes(), start


@pytest.mark.parametrize("form", ["asf", "avi", "nut", "mov", "3gp"])
def test_other_containers_without_an_extension(tmp_path, cover, mux, form):
    path = mux(tmp_path / "a", mux(tmp_path / "a.m4a", cover), form=form)
    assert looks_like_media(path) and np.array_equal(read_qmdct(path), read_qmdct(cover))


def test_what_is_not_media(tmp_path, cover):
    rng = np.random.default_rng(0)
    with (
        zipfile.ZipFile(tmp_path / "zip", "w") as packed,
        tarfile.open(tmp_path / "tar", "w") as tar,
    ):
        packed.write(cover, "a.aac")
        tar.add(cover, "a.aac")
    for k in range(20):
        (tmp_path / f"random{k}").write_bytes(rng.bytes(1000 << k % 8))
    for encoding in ("utf-16", "utf-16-be", "utf-32", "utf-8"):
        (tmp_path / f"{encoding}.ts").write_text("Gruß, Иван. " * 5000, encoding)
    assert not [path.name for path in tmp_path.iterdir() if looks_like_media(path)]


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile real.aac\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.aac\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["list.m3u8", "list.m4a", "concat:real.aac"])
def test_no_other_file_is_opened(tmp_path, monkeypatch, cover, script, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "real.aac").write_bytes(cover.read_bytes())
    (tmp_path / name).write_text(script)
    with pytest.raises(InputError):
        read_qmdct(name)


@pytest.mark.parametrize("size, spare", [(1, 0), (400, 0), (1, 10_000_000)])
def test_millions_of_promised_samples_never_reach_ffmpeg(
    tmp_path, monkeypatch, cover, blocks, plain_mp4, size, spare
):
    content = plain_mp4((FAST, blocks(cover)), after=bytes(spare), promised=9_000_000, size=size)
    (path := tmp_path / "a.m4a").write_bytes(content)
    monkeypatch.delattr(av, "open")
    assert source.count_tracks(path) == 1
    with pytest.raises(InputError, match="promise 9,000,000 samples"):
        read_qmdct(path)


@pytest.mark.parametrize("size", [1, 400])
def test_nor_do_millions_that_are_listed(tmp_path, cover, blocks, plain_mp4, size):
    content = bytearray(plain_mp4((FAST, blocks(cover)), promised=2_000_000, size=0))
    sizes, at = np.full(2_000_000, size, ">u4").tobytes(), content.rindex(b"stsz") + 16
    for kind in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsz"):
        head = content.rindex(kind) - 4
        struct.pack_into(">I", content, head, int.from_bytes(content[head : head + 4]) + len(sizes))
    (tmp_path / "a.m4a").write_bytes(content[:at] + sizes + content[at:])
    with pytest.raises(InputError, match="promise 2,000,000 samples"):
        read_qmdct(tmp_path / "a.m4a")


def test_a_fragment_cannot_promise_millions_either(tmp_path, cover, mux):
    plain = mux(tmp_path / "a.m4a", cover)
    content = bytearray(mux(tmp_path / "b.mp4", plain, movflags="dash").read_bytes())
    struct.pack_into(">II", content, content.index(b"trun") + 4, 1, 9_000_000)
    (tmp_path / "c.mp4").write_bytes(content)
    with pytest.raises(InputError, match="promise 9,000,000 samples"):
        read_qmdct(tmp_path / "c.mp4")


def test_tags_that_are_not_utf8(tmp_path, cover, mux):
    with av.open(str(cover)) as plain, av.open(str(tmp_path / "a.m4a"), "w") as tagged:
        tagged.metadata["title"] = "cafe"
        track = tagged.add_stream_from_template(plain.streams.audio[0])
        for packet in filter(lambda packet: packet.size, plain.demux()):
            packet.stream = track
            tagged.mux(packet)
    (odd := tmp_path / "b.m4a").write_bytes(
        (tmp_path / "a.m4a").read_bytes().replace(b"cafe", b"caf\xe9")
    )
    write_qmdct(odd, tmp_path / "c.mka", read_qmdct(odd))
    assert np.array_equal(read_qmdct(tmp_path / "c.mka"), read_qmdct(cover))
