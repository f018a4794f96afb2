"""Payloads are findings, what ordinary writers leave is quiet, and damage is neither."""

import base64
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest

from keras_steg import scan
from keras_steg.aac import adts

CONFIG = b"\x12\x10"
FORMS = ["adts", "latm", "mp4", "matroska", "live", "mpegts", "flv", "asf", "avi"]


def random(size, seed=0):
    return np.random.default_rng(seed).bytes(size)


def zipped():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("note"), "meet me by the old bridge at nine")
    return out.getvalue()


def found(survey):
    return [(payload.what, payload.size) for payload in survey.payloads()]


@pytest.fixture(scope="module")
def muxed(tmp_path_factory, cover, mux):
    folder = tmp_path_factory.mktemp("muxed")
    plain = mux(folder / "a.m4a", cover)
    files = {form: mux(folder / form, plain, form=form) for form in FORMS if form != "live"}
    files["live"] = mux(folder / "live", plain, form="matroska", live="1")
    return {form: path.read_bytes() for form, path in files.items()}


@pytest.mark.parametrize("form", FORMS)
def test_what_is_appended_is_found_in_every_container(muxed, survey_of, form):
    plain = survey_of(muxed[form])
    assert (plain.payloads(), plain.notes()) == ([], [])
    for what, payload in (
        ("a zip archive", zipped()),
        ("random or encrypted data", random(100)),
        ("random or encrypted data", random(4096)),
        ("random or encrypted data", random(3_000_000)),
    ):
        survey = survey_of(muxed[form] + payload)
        assert found(survey) == [(what, len(payload))]
        assert survey.payloads()[0].place == f"byte {len(muxed[form])}"


@pytest.mark.parametrize(
    "what, payload",
    [
        ("gzip", gzip.compress(b"hello", mtime=1)),
        ("xz", lzma.compress(b"hello")),
        ("PDF", b"%PDF-1.7\n1 0 obj"),
        ("PNG", b"\x89PNG\r\n\x1a\n" + bytes(9)),
        ("OpenSSL", b"Salted__" + random(24)),
        ("Base64", base64.encodebytes(random(300))),
        ("zip", b"-----SECRET-----" + zipped()),
        ("random", b"SECRET:" + bytes(20) + b"length=30000\n" * 9 + random(30_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_payload_is_named_by_its_first_bytes(muxed, survey_of, what, payload):
    (one,) = survey_of(muxed["mp4"] + payload).payloads()
    assert what in one.what


def test_a_payload_makes_the_verdict_even_where_the_sound_is_too_short(tmp_path, cover, blocks):
    (path := tmp_path / "a.aac").write_bytes(b"".join(blocks(cover, adts.HEAD)[:9]) + zipped())
    result = scan(path)
    assert (result.verdict, result.hidden_bytes) == ("stego", len(zipped()))
    (finding,) = result.findings
    assert finding["check"] == "container_payload" and "a zip archive" in finding["saw"]


@pytest.mark.parametrize("payload", [zipped(), random(5000)], ids=["zip", "random"])
def test_payloads_inside_an_mp4(cover, blocks, plain_mp4, box, survey_of, payload):
    run = CONFIG, blocks(cover)
    plain = plain_mp4(run)
    movie = plain.index(b"moov") - 4
    for where, content in {
        "in a free box": plain + box(b"free", payload),
        "in a free box ": plain[:movie] + box(b"moov", plain[movie + 8 :], box(b"skip", payload)),
        "in an unknown box": plain + box(b"stgo", payload),
        "in an extension box": plain + box(b"uuid", bytes(range(16)), payload),
        "of media data that no track holds": plain_mp4(run, before=payload),
        "of media data that no track holds ": plain_mp4(run, after=payload),
    }.items():
        (one,) = survey_of(content).payloads()
        assert (one.where, one.size) == (where.strip(), len(payload))


def test_a_payload_in_a_void_element(muxed, survey_of):
    void = b"\xec" + (0x4000 + 3000).to_bytes(2) + random(3000)
    (one,) = survey_of(muxed["live"] + void).payloads()
    assert (one.where, one.size) == ("in a void element", 3000)


def framed(block):
    return (0xFFF15080001FFC + (7 + len(block) << 13)).to_bytes(7) + block


def in_data_element(block, part):
    return b"\x81" + bytes([len(part)]) + part + block


def in_fill_element(block, part):
    """Seven empty elements follow it, to make whole bytes."""
    bits = f"1101111{len(part) - 13:08b}00100000{int.from_bytes(part):0{8 * len(part)}b}"
    bits += "1100000" * 7
    return int(bits, 2).to_bytes(len(bits) // 8) + block


def behind_the_end(block, part):
    return block + part


@pytest.mark.parametrize("carry", [in_data_element, in_fill_element, behind_the_end])
@pytest.mark.parametrize(
    "payload", [zipped() + random(800, 1), random(800, 1)], ids=["zip", "random"]
)
def test_payloads_inside_frames(cover, blocks, survey_of, carry, payload):
    run = blocks(cover)
    for k in range(40):
        run[43 + k] = carry(run[43 + k], payload[20 * k : 20 * k + 20])
    survey = survey_of(b"".join(map(framed, run)))
    (one,) = survey.payloads()
    assert ("zip" if payload[:2] == b"PK" else "random") in one.what and not survey.notes()
    assert one.size == pytest.approx(800, rel=0.1) and one.place == "40 frames from 1.00 to 1.93 s"


def test_what_ordinary_writers_leave_is_quiet(cover, blocks, plain_mp4, box, survey_of):
    run = CONFIG, blocks(cover)
    plain = plain_mp4(run)
    index = plain[plain.index(b"moov") + 4 :]
    directory = b"SEFH" + bytes([107, 0, 0, 0, 1, 0, 0, 0]) + bytes(range(12))
    samsung = b"\0\0\1\x0a\x0e\0\0\0Image_UTC_Data" + random(3000) + directory + b"\x18\0\0\0SEFT"
    old_cover = box(b"data", bytes(8), b"\x89PNG\r\n\x1a\n", random(30_000))
    for name, content in {
        "WhatsApp": plain + box(b"beam", random(16)),
        "Apple": plain_mp4(run, after=box(b"hoov", index)),
        "Windows": plain_mp4(run, before=index),
        "Android": plain + box(b"free", index[-600:] + bytes(3000)),
        "a table without its box": plain + index[-500:-40],
        "Adobe": plain + box(b"uuid", random(16), b"<?xpacket begin=''?>" * 100),
        "Samsung": plain + samsung,
        "a tagger": plain + box(b"free", old_cover),
        "a capture": cover.read_bytes()[5000:],
    }.items():
        survey = survey_of(content)
        assert (survey.payloads(), survey.notes()) == ([], []), name
        for payload in (zipped(), random(20_000, 1)):
            assert survey_of(content + payload).payloads(), name


@pytest.mark.parametrize("form", ["adts", "matroska", "mpegts", "flv"])
def test_a_zip_behind_a_file_that_was_cut(muxed, survey_of, form):
    assert found(survey_of(muxed[form][:30_001] + zipped() * 9))[0][0] == "a zip archive"


def test_the_video_of_a_removed_track_is_no_payload(cover, blocks, plain_mp4, survey_of):
    picture = (9000).to_bytes(4) + random(9000)
    survey = survey_of(plain_mp4((CONFIG, blocks(cover)), before=picture, after=picture))
    assert not survey.payloads() and "no track holds" in survey.notes()[0]


def test_a_hole_in_the_padding_is_no_payload(muxed, box, survey_of):
    padding = box(b"free", bytes(5000), random(4096), bytes(5000))
    assert not survey_of(muxed["mp4"] + padding).payloads()


@pytest.mark.parametrize("count", [2, 4, 20, 100])
def test_dropped_frames_are_no_payload(cover, blocks, plain_mp4, survey_of, count):
    run = blocks(cover)
    survey = survey_of(plain_mp4((CONFIG, run[:-count]), after=b"".join(run[-count:])))
    assert not survey.payloads() and "no track holds" in survey.notes()[0]


@pytest.mark.parametrize("form", FORMS)
def test_damage_is_no_payload(muxed, survey_of, form):
    rng = np.random.default_rng(0)
    for trial in range(40):
        content, size = bytearray(muxed[form]), int(rng.choice([1, 512, 4096]))
        places = rng.integers(len(content) - size, size=rng.choice([1, 3, 9 if size > 1 else 300]))
        for at in [len(content) - size - trial] if trial % 4 == 0 else places:
            content[at : at + size + trial * (size > 1)] = rng.bytes(size + trial * (size > 1))
        try:
            survey = survey_of(content)
        except ValueError:
            continue
        assert not survey.payloads(), trial
