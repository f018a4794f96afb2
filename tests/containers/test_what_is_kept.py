"""Pictures and edit lists survive a rewrite, or the rewrite is refused."""

import struct

import av
import numpy as np
import pytest

from keras_steg import InputError, read_qmdct, write_qmdct


@pytest.fixture(scope="module")
def picture():
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 16, 16, "rgb24"
    frame = av.VideoFrame.from_ndarray(np.full((16, 16, 3), 99, "u1"))
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))


@pytest.fixture
def illustrated(tmp_path, cover, picture):
    with av.open(str(cover)) as plain, av.open(str(path := tmp_path / "in.mka"), "w") as out:
        track = out.add_stream_from_template(plain.streams.audio[0])
        out.add_attachment("cover.png", "image/png", picture)
        for packet in filter(lambda packet: packet.size, plain.demux()):
            packet.stream = track
            out.mux(packet)
    return path


def test_a_picture_stays_attached_from_one_container_to_the_next(
    tmp_path, illustrated, picture, play
):
    source, wanted = illustrated, read_qmdct(illustrated)
    for name in ("a.mka", "b.m4a", "c.aac", "d.mkv", "e.aac", "f.m4a", "g.mka"):
        write_qmdct(source, source := tmp_path / name, wanted)
        with av.open(str(source)) as container:
            (image,) = container.streams.video
            assert av.stream.Disposition.attached_pic in image.disposition, name
            assert bytes(next(container.demux(image))) == picture
        assert np.array_equal(read_qmdct(source), wanted) and play(source).size


@pytest.mark.parametrize("name", ["a.ts", "a.flv", "a.mov"])
def test_a_container_without_pictures_is_refused(tmp_path, illustrated, name):
    with pytest.raises(InputError, match=f"{name}: .*attached picture"):
        write_qmdct(illustrated, tmp_path / name, read_qmdct(illustrated))
    assert list(tmp_path.iterdir()) == [illustrated]


@pytest.mark.parametrize("start", [0, 44100])
def test_an_edit_list_is_kept_or_refused(tmp_path, cover, mux, play, start):
    content = bytearray(mux(tmp_path / "a.m4a", cover).read_bytes())
    (scale,) = struct.unpack_from(">I", content, content.rindex(b"mvhd") + 16)
    struct.pack_into(">Ii", content, content.rindex(b"elst") + 12, scale, start)
    (trimmed := tmp_path / "b.m4a").write_bytes(content)
    write_qmdct(trimmed, tmp_path / "c.mp4", wanted := 2 * read_qmdct(trimmed))
    assert play(tmp_path / "c.mp4").shape[1] == pytest.approx(44100, abs=1024)
    for name in ("c.mka", "c.aac"):
        with pytest.raises(InputError, match="edit list hides"):
            write_qmdct(trimmed, tmp_path / name, wanted)
