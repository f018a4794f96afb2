import re
import shutil
from functools import cache

import numpy as np
import pytest

from keras_steg.aac import book_rules
from keras_steg.aac import codebooks as cb
from keras_steg.aac import syntax as s
from keras_steg.aac.stream import Frames
from keras_steg.aac.writer import rewrite
from keras_steg.containers.encode import Encoding, decode, encode
from keras_steg.containers.source import open_stream
from keras_steg.detect.audio_encoders import ENCODERS, Part, find_breaks
from keras_steg.detect.audio_evidence import Gatherer
from keras_steg.detect.audio_track import AudioTrack
from keras_steg.detect.check import Case
from keras_steg.detect.checks.audio_codebooks import CHECK
from keras_steg.detect.folder import ModelFolder
from keras_steg.errors import InputError
from keras_steg.stego.audio import scheme_named
from keras_steg.stego.rechoose import rechoose_books

METHODS = {
    "merging": book_rules.MERGING,
    "trellis": book_rules.TRELLIS,
    "by band": book_rules.NARROW | book_rules.BY_BAND,
}


@pytest.fixture(autouse=True)
def without_the_network(monkeypatch):
    """It shares the pass over the frames, and would take most of the time."""
    monkeypatch.setattr(Gatherer, "inputs", lambda self, frames: iter(()))


@cache
def folder():
    return ModelFolder.open("carrier_net")


def check(path):
    return CHECK.run(Case(AudioTrack(path), folder(), 0.001, {}))


def breaks_of(frames):
    return find_breaks([Part.of(0, frames)])


def embedded(frames, name, rate):
    return frames.with_values(scheme_named(name).simulate(frames, rate, np.random.default_rng(0)))


@pytest.fixture(scope="module")
def frames(examples):
    return open_stream(examples / "audio" / "cover.m4a").parse()


@pytest.fixture(scope="module")
def written(tmp_path_factory, examples):
    """Five seconds from an encoder, as a file."""

    @cache
    def write(encoder):
        if encoder != "ffmpeg" and not shutil.which(encoder):
            pytest.skip(f"needs {encoder}")
        path = tmp_path_factory.mktemp(encoder) / "cover.aac"
        path.write_bytes(
            encode(decode(examples / "audio" / "cover.m4a", Encoding(), 0, 5), Encoding(encoder))
        )
        return path

    return write


def stego_file(cover, out, name, rate):
    frames = (stream := open_stream(cover)).parse()
    out.write_bytes(rewrite(stream, frames, embedded(frames, name, rate).values)[0])
    return out


@pytest.mark.parametrize("encoder", ["ffmpeg", "faac", "fdkaac"])
def test_real_encoders_keep_their_rules_until_something_is_embedded(tmp_path, written, encoder):
    assert check(written(encoder)).score == 0
    for name in ("min", "hcm"):
        found = check(stego_file(written(encoder), tmp_path / "a.aac", name, 0.1))
        assert found.findings and found.scheme == name and 0.04 < found.rate < 0.25
    assert check(stego_file(written(encoder), tmp_path / "a.aac", "escape", 1.0)).score == 0


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
@pytest.mark.parametrize("name, rate", [("hcm", 0.05), ("hcm", 1), ("min", 1), ("adaptive", 0.1)])
def test_the_rules_are_told_at_any_rate_and_choosing_again_mends_them(frames, method, name, rate):
    cover = rechoose_books(frames, method)
    stego = embedded(cover, name, rate)
    assert len(breaks_of(cover)) == 0 and len(breaks_of(stego)) > 1
    mended = breaks_of(rechoose_books(stego))
    assert len(mended) == 0 and mended.judged > len(frames)


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_short_message_at_the_start_is_placed_there(frames, method):
    cover = rechoose_books(frames, method)
    found = breaks_of(Frames.join(embedded(cover[:20], "hcm", 1), cover[20:]))
    assert len(found) > 1 and found.frames.max() < 20
    assert all(ENCODERS[number].rules[0] & method for number in found.encoders)


def test_streams_that_are_spliced_or_of_an_unknown_encoder_break_nothing(frames):
    merging, trellis, by_band = (rechoose_books(frames, method) for method in METHODS.values())
    bands = frames.bands.copy()
    books = bands[:, :, s.BOOKS]
    books[(books > 0) & (books < cb.ESCAPE_BOOK) & (books % 2 == 0)] -= 1
    odd_books_only = Frames(frames.values, bands, frames.side, frames.reports)
    assert breaks_of(odd_books_only).judged == 0
    spliced = merging[:100], trellis[100:115], merging[115:200], odd_books_only, by_band[200:]
    assert len(breaks_of(Frames.join(*spliced))) == 0


def test_a_break_that_repeats_counts_once(frames):
    stego = embedded(cover := rechoose_books(frames, book_rules.MERGING), "hcm", 0.1)
    found = breaks_of(stego)
    repeated = stego[np.full(50, found.frames[0])]
    in_one_frame = np.count_nonzero(found.frames == found.frames[0])
    assert len(breaks_of(Frames.join(cover, repeated))) == in_one_frame


def test_damage_is_not_embedding(tmp_path, written):
    rng, clean = np.random.default_rng(0), np.frombuffer(written("ffmpeg").read_bytes(), np.uint8)
    for count in (1, 3, 10, 30, 100, 300):
        for _ in range(5):
            content = clean.copy()
            at = rng.integers(7, len(content), size=count)
            content[at] ^= (1 << rng.integers(8, size=count)).astype(np.uint8)
            (tmp_path / "a.aac").write_bytes(content.tobytes())
            assert not check(tmp_path / "a.aac").findings


def test_a_finding_can_be_checked_by_hand(tmp_path, written):
    path = stego_file(written("ffmpeg"), tmp_path / "a.aac", "min", 0.1)
    frames, findings = open_stream(path).parse(), check(path).findings
    finding = next(one for one in findings[1:] if "short" not in one.place)
    frame, channel = map(int, re.match(r"frame (\d+) at .*channel (\d)", finding.place).groups())
    offsets = s.BAND_OFFSETS[0, frames.side[frame, channel, s.RATE_INDEX]]
    for claim in finding.saw.split("where"):
        bits = 0
        for book, first, last in re.findall(r"(\d+) \((\d+)-?(\d*)\)", claim):
            span = range(offsets[int(first)], offsets[int(last or first) + 1])
            for at in span[:: cb.DIMENSION[int(book)]]:
                token = cb.token_at(frames.values[frame, channel], at, int(book))
                bits += cb.LENGTH[token] + cb.SIGN_BITS[token]
        assert f" at {bits} + " in claim


def test_other_projects_test_files_are_innocent(shared):
    judged = 0
    for path in sorted((shared / "aac" / "files").iterdir()):
        try:
            outcome = check(path)
        except InputError:
            continue
        assert not outcome.findings, path.name
        judged += outcome.reason is None
    assert judged > 25


def test_only_ffmpeg_is_held_to_its_exact_path(frames):
    stego = embedded(frames, "adaptive", 0.1)
    bands, reports = stego.bands.copy(), stego.reports.copy()
    books = bands[:, :, s.BOOKS]
    books[books > cb.ESCAPE_BOOK] = 0
    named = breaks_of(Frames(stego.values, bands, stego.side, stego.reports))
    reports[:, s.NAMES_ENCODER] = 0
    unnamed = breaks_of(Frames(stego.values, bands, stego.side, reports))
    assert (named.rules == book_rules.TRELLIS).sum() > 1
    assert not (unnamed.rules & book_rules.TRELLIS).any()
