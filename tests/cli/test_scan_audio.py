import dataclasses
import hashlib
import json
import os
import shutil

import numpy as np
import pytest

import keras_steg
from keras_steg.containers.encode import Encoding, encode, write_wav
from keras_steg.containers.remux import write_stream
from keras_steg.containers.source import open_stream
from keras_steg.stego.audio import embed_file, scheme_named

MODELS = ["carrier_net", "larxnet"]


@pytest.fixture(scope="module")
def clip(examples):
    return examples / "audio" / "cover.m4a"


@pytest.mark.parametrize("model", MODELS)
def test_the_examples_are_told_apart(clip, model):
    cover, stego = (keras_steg.scan(path, model) for path in (clip, clip.with_name("stego.m4a")))
    assert (cover.verdict, stego.verdict) == ("clean", "stego")
    assert cover.score < cover.threshold < stego.score
    assert (cover.kind, cover.analysed, cover.scheme, cover.notes) == ("audio", 1.0, None, ())
    assert cover.sha256 == hashlib.sha256(clip.read_bytes()).hexdigest()
    assert cover.model["name"] == model
    assert cover.segments[0]["start"] == 0 and cover.segments[-1]["end"] == pytest.approx(10, 0.01)
    with pytest.raises(dataclasses.FrozenInstanceError):
        cover.verdict = "stego"


@pytest.mark.parametrize("scheme", ["min", "sign", "hcm"])
def test_the_scheme_and_the_size_are_named(tmp_path, clip, scheme):
    embed_file(clip, tmp_path / "a.aac", scheme_named(scheme), "k", rate=1.0)
    result = keras_steg.scan(tmp_path / "a.aac")
    capacity = scheme_named(scheme).capacity_bits(open_stream(clip).parse()) / 8
    assert (result.verdict, result.scheme) == ("stego", scheme)
    assert result.rate == pytest.approx(1, abs=0.3)
    assert result.hidden_bytes == pytest.approx(capacity, rel=0.3)


def test_a_message_in_part_of_a_long_file_is_found_and_marked(tmp_path, clip):
    stream = open_stream(clip)
    write_stream(stream, frames := stream.parse(), frames.values, tmp_path / "cover.aac")
    embed_file(clip, tmp_path / "stego.aac", scheme_named("hcm"), "k", rate=1.0)
    cover, stego = ((tmp_path / f"{name}.aac").read_bytes() for name in ("cover", "stego"))
    (tmp_path / "long.aac").write_bytes(cover * 4 + stego + cover * 4)
    result = keras_steg.scan(tmp_path / "long.aac")
    marked = [segment for segment in result.segments if segment["marked"]]
    assert (result.verdict, result.scheme) == ("stego", "hcm")
    assert (marked[0]["start"], marked[-1]["end"]) == pytest.approx((40, 50), abs=2.5)
    assert result.rate == pytest.approx(1 / 9, abs=0.04)


def test_silence_and_scraps_are_inconclusive(tmp_path, music):
    for samples, cause in ((np.zeros((441_000, 2), "i2"), "silence"), (music(0, 0.3), "too short")):
        (tmp_path / "a.aac").write_bytes(encode(samples, Encoding()))
        result = keras_steg.scan(tmp_path / "a.aac")
        assert (result.verdict, result.score) == ("inconclusive", None) and cause in result.reason


def test_damage_and_appended_bytes_are_noted(tmp_path, cover):
    (tmp_path / "a.aac").write_bytes(cover.read_bytes()[:-20])
    (tmp_path / "b.aac").write_bytes(cover.read_bytes() + b"a hidden archive" * 100)
    cut, longer = (keras_steg.scan(tmp_path / name) for name in ("a.aac", "b.aac"))
    assert 0.99 < cut.analysed < 1 and "1 damaged" in cut.notes[0]
    assert (
        longer.analysed == 1
        and f"1600 bytes after the last frame, at byte {cover.stat().st_size}" in longer.notes[0]
    )


def test_folders_statuses_and_skipping(tmp_path, cli, clip, music):
    (tmp_path / "deep").mkdir()
    shutil.copy(clip.with_name("stego.m4a"), tmp_path / "deep" / "renamed\x1b.jpg")
    shutil.copy(clip, tmp_path / "cover.m4a")
    write_wav(tmp_path / "sound.wav", music(0, 0.1), 44100)
    (tmp_path / "image.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")

    done = cli("scan", "--json", "--verbose", tmp_path)
    assert [json.loads(line)["verdict"] for line in done.stdout.splitlines()] == [
        *("clean", "stego"),
        *["skipped"] * 4,
    ]
    assert "4 skipped" in done.stderr and "sound.wav: the audio is pcm_s16le" in done.stderr
    assert "renamed\\x1b.jpg" in cli("scan", "--fail-on-stego", tmp_path, status=3).stdout

    done = cli("scan", "--json", tmp_path / "gone.aac", tmp_path / "sound.wav", clip, status=1)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [result["verdict"] for result in results] == ["error", "error", "clean"]
    assert "No such file" in results[0]["reason"]
    for wrong in ((), (clip, "--false-alarm-rate", 0), (clip, "--model", "nothing")):
        cli("scan", *wrong, status=2)


def test_a_newer_model_folder_is_refused(tmp_path, clip):
    (tmp_path / "config.json").write_text('{"format_version": 99}')
    with pytest.raises(keras_steg.InputError, match="format version 99"):
        keras_steg.scan(clip, tmp_path)


@pytest.mark.parametrize("model", MODELS)
def test_at_most_one_file_of_other_encoders_is_flagged(shared, cli, model):
    done = cli("scan", "--json", "--model", model, shared / "aac" / "files", status=1)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    verdicts = [result["verdict"] for result in results if result["kind"] == "audio"]
    assert len(verdicts) == 53 and verdicts.count("stego") <= 1
    # Three files are pure tones, whose frames repeat and so give the network nothing to judge.
    tones = ("crc_s48.adts", "is_s22_48k_fast.adts", "test-aac-segment.aac")
    reasons = [result["reason"] for result in results if result["path"].endswith(tones)]
    assert ["steady signal" in reason for reason in reasons] == [True] * 3
    assert verdicts.count("clean") >= 25 - len(tones)
