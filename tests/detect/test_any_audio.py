"""Several tracks, long files, damage, and bytes that nothing plays."""

import struct

import numpy as np
import pytest

from keras_steg import scan
from keras_steg.aac import adts
from keras_steg.aac.track import padded
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.containers import piece, source
from keras_steg.containers.encode import Encoding, encode
from keras_steg.containers.remux import write_stream
from keras_steg.containers.source import open_stream
from keras_steg.detect.audio_evidence import gather
from keras_steg.detect.audio_windows import scorer_of
from keras_steg.detect.folder import ModelFolder

SECRET = b"meet me by the old bridge at nine"


@pytest.fixture(scope="module")
def clip(examples):
    return examples / "audio" / "cover.m4a"


@pytest.fixture(scope="module")
def bare(tmp_path_factory, clip):
    """The example cover as ADTS bytes."""
    path, frames = tmp_path_factory.mktemp("bare") / "a.aac", (stream := open_stream(clip)).parse()
    write_stream(stream, frames, frames.values, path)
    return path.read_bytes()


@pytest.fixture
def scanned(tmp_path):
    def scan_bytes(content, name="a.aac"):
        (tmp_path / name).write_bytes(content)
        return scan(tmp_path / name)

    return scan_bytes


@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts"])
def test_a_message_in_the_second_track_is_found(tmp_path, mux, clip, extension):
    result = scan(mux(tmp_path / f"a.{extension}", clip, stego := clip.with_name("stego.m4a")))
    assert (result.verdict, result.score, result.analysed) == ("stego", scan(stego).score, 1)
    assert {segment["track"] for segment in result.segments if segment["marked"]} == {2}
    assert result.notes == ("has 2 AAC tracks; the verdict is track 2's",)
    assert result.threshold == scan(stego, false_alarm_rate=0.005).threshold


@pytest.mark.parametrize("name", ["a.aac", "a.m4a", "a.mkv", "a.loas"])
def test_pieces_give_the_score_of_the_whole(tmp_path, monkeypatch, mux, bare, name):
    tag = b"ID3\4\0\0\0\4\0\0" + b"\xff\xf1" * (1 << 15)
    (path := tmp_path / "a.aac").write_bytes(bare * 2 + tag + bare)
    folder = ModelFolder.open("carrier_net")
    evidence = gather(
        [open_stream(path).parse()], ARCHITECTURES["carrier_net"].view, folder.runtime.map
    )
    if name != "a.aac":
        path.write_bytes(bare * 3)
        path = mux(tmp_path / "b.m4a", path)
        path = mux(tmp_path / name, path, form="latm" if name == "a.loas" else None)
    monkeypatch.setattr(source, "PIECE_BYTES", 50_000)
    assert len(list(source.pieces(path))) > 8
    result = scan(path)
    assert (result.analysed, result.notes) == (1, ())
    assert result.score == pytest.approx(scorer_of(folder).search(evidence)[0], abs=1e-3)


def test_a_change_of_channels_is_no_damage(scanned, bare, music):
    result = scanned(bare + encode(music(0, 3, 1), Encoding(channels=1)) + bare)
    assert (result.analysed, result.notes) == (1, ())
    assert result.segments[-1]["end"] == pytest.approx(23, abs=0.2)


def test_too_long_a_file_is_refused(monkeypatch, clip):
    monkeypatch.setattr(piece, "MAX_FRAMES", 100)
    assert "limit of 100 frames" in scan(clip).reason


def ape_tag():
    item = struct.pack("<II", 5, 0) + b"Title\0hello"
    ends = (b"APETAGEX" + struct.pack("<4I8x", 2000, len(item) + 32, 1, f << 29) for f in (5, 4))
    return item.join(ends)


ID3V1 = b"TAG" + b"A title".ljust(125, b"\0")
ORDINARY = [
    ID3V1,
    ape_tag() + ID3V1,
    b"LYRICSBEGININD0000210000021LYRICS200" + ID3V1,
    b"ID3\4\0\0\0\0\0\5hello",
    bytes(5000),
    b"\xff" * 300,
]


@pytest.mark.parametrize("tail", ORDINARY, ids=range(len(ORDINARY)))
def test_tags_and_padding_are_not_noted_but_what_follows_them_is(scanned, bare, clip, tail):
    for name, content in (("a.aac", bare), ("a.m4a", clip.read_bytes())):
        assert scanned(content + tail, name).notes == ()
        (note,) = scanned(content + tail + SECRET, name).notes
        size, at = int(note.split()[0]), int(note.split("at byte ")[1].split(";")[0])
        assert size >= len(SECRET) and at + size == len(content + tail + SECRET)


def with_element(content, element_bits, numbers):
    """Put an element of whole bytes at the start of some ADTS frames."""
    element, frames = int(element_bits, 2).to_bytes(len(element_bits) // 8), []
    for number, (head, end) in enumerate(
        piece.from_adts(padded(content)).frames[:, [adts.HEAD, adts.END]]
    ):
        extra = element * (number in numbers)
        header = int.from_bytes(content[head : head + 7]) + (len(extra) << 13)
        frames.append(header.to_bytes(7) + extra + content[head + 7 : end])
    return b"".join(frames)


def bits(content):
    return "".join(f"{byte:08b}" for byte in content)


def data_element(content):
    return f"10000001{len(content):08b}{bits(content)}"


def fill_element(content):
    """Seven empty ones follow, to make whole bytes."""
    return f"1101111{len(content) - 13:08b}00010000{bits(content)}" + "1100000" * 7


@pytest.mark.parametrize("element", [data_element, fill_element])
def test_data_inside_frames_is_noted_with_its_size_and_time(scanned, bare, element):
    result = scanned(with_element(bare, element(SECRET), range(43, 86)))
    assert (result.verdict, result.analysed) == ("clean", 1)
    assert f"{43 * len(SECRET)} bytes in data or fill elements" in result.notes[0]
    assert "43 frames from 1.00 to 2.00 s" in result.notes[0]
    assert scanned(with_element(bare, element(b"\xa5" * 40), range(400))).notes == ()


def test_broadcast_metadata_is_not_noted(scanned, bare):
    assert (
        scanned(with_element(bare, data_element(b"\xbc\xc0\x10\x80\x12"), range(400))).notes == ()
    )


def test_frames_behind_an_edit_list_are_noted(tmp_path, scanned, mux, clip):
    content = bytearray(mux(tmp_path / "b.m4a", clip).read_bytes())
    assert scanned(content, "a.m4a").notes == ()
    (scale,) = struct.unpack_from(">I", content, content.rindex(b"mvhd") + 16)
    struct.pack_into(">Ii", content, content.rindex(b"elst") + 12, 7 * scale, 0)
    packets = open_stream(tmp_path / "b.m4a").track.packets[302:]
    assert scanned(content, "a.m4a").notes == (
        f"an edit list hides {len(packets)} frames, which were examined too",
    )


def test_bytes_in_boxes_that_no_track_holds_are_noted(tmp_path, scanned, mux, clip):
    content = mux(tmp_path / "b.m4a", clip, movflags="faststart").read_bytes()
    at = content.index(b"mdat") - 4
    longer = content[:at] + struct.pack(">I", len(content) - at + 66) + content[at + 4 :]
    for data, wanted in (
        (
            longer + SECRET * 2,
            f"66 bytes of media data that no track holds, at byte {len(content)}",
        ),
        (content + struct.pack(">I4s", 338, b"free") + SECRET * 10, "330 bytes in a free box"),
    ):
        (note,) = scanned(data, "a.m4a").notes
        assert note.startswith(wanted)


def test_a_cut_file_says_how_much_is_left(tmp_path, scanned, mux, clip):
    content = mux(tmp_path / "b.m4a", clip, movflags="faststart").read_bytes()
    result = scanned(content[: len(content) * 2 // 5], "a.m4a")
    assert result.verdict == "inconclusive" and result.analysed == pytest.approx(0.4, abs=0.02)
    assert any("cut short" in note for note in result.notes)


@pytest.mark.parametrize("count, size", [(30, 1), (300, 1), (3000, 1), (20, 512), (3, 20_000)])
@pytest.mark.parametrize("zeros", [True, False])
def test_damage_is_not_called_stego(scanned, bare, count, size, zeros):
    rng, content = np.random.default_rng(count), np.frombuffer(bare, np.uint8).copy()
    for at in rng.integers(len(content) - size, size=count):
        content[at : at + size] = 0 if zeros else rng.integers(256, size=size)
    result = scanned(content.tobytes())
    assert result.verdict != "stego" and (result.verdict == "error" or result.analysed < 1)
