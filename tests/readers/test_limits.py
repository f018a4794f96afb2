"""Archives and mail that are built to do harm."""

import bz2
import gzip
import struct
import tempfile
import tracemalloc
import zipfile

import pytest

from keras_steg.readers import workspace, zip_archive
from keras_steg.readers.part import LimitError


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(workspace, "FREE_BYTES", 1 << 20)
    monkeypatch.setattr(workspace, "FREE_PARTS", 100)


def test_names_are_never_paths_and_nothing_is_left_behind(read, make, tmp_path, monkeypatch):
    (scratch := tmp_path / "deep" / "scratch").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    members = {"../../up.txt": b"a", f"{tmp_path}/absolute.txt": b"b", "n" * 300 + "./x": b"c"}
    for name, content in (("a.zip", make.zipped(members)), ("a.tgz", make.tarred(members, "gz"))):
        assert read(name, content) == {path: [text.decode()] for path, text in members.items()}
    assert {path.name for path in tmp_path.rglob("*")} == {"deep", "scratch", "a.zip", "a.tgz"}


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("count, size", [(1, 2 << 20), (5, 1 << 19)])
def test_a_bomb_in_a_zip_costs_only_its_members(read, make, method, count, size):
    members = {f"{number}.txt": b"a" * size for number in range(count)}
    found = read("a.zip", make.zipped(members | {"note.txt": "Hello"}, method))
    assert found.pop("note.txt") == ["Hello"]
    assert len(found) == count and all("unpacks to more" in error.cause for error in found.values())


def test_a_member_that_lies_about_its_size_is_not_unpacked(read, make):
    size = 20 << 20
    content = make.zipped({"a.txt": b"a" * size}, zipfile.ZIP_LZMA)
    tracemalloc.start()
    found = read("a.zip", content.replace(struct.pack("<I", size), struct.pack("<I", 9000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "damaged" in found["a.txt"].cause and peak < size


def test_other_bombs_are_refused_whole(read, make, monkeypatch):
    nested = make.zipped({"a.txt": "a"})
    for _ in range(4):
        nested = make.zipped({f"{number}.zip": nested for number in range(8)})
    filler = b" " * (2 << 20)
    for content in (gzip.compress(filler), bz2.compress(filler), make.pdf([filler]), nested):
        with pytest.raises(LimitError, match="the limit for"):
            read("file", content)
    assert "unpacks to more" in read("a.docx", make.docx(filler.decode()))[""].cause
    monkeypatch.setattr(zip_archive._Rationed, "most", 1000)
    with pytest.raises(LimitError, match="too many members"):
        read("a.zip", make.zipped(dict.fromkeys(map(str, range(50)), "")))


def test_depth_is_limited(read, make):
    content = b"Hello"
    for _ in range(workspace.MAX_DEPTH + 1):
        content = make.zipped({"a": content})
    (error,) = read("a.zip", content).values()
    assert "files deep" in error.cause
    forwarded = b"From: a\nContent-Type: message/rfc822\n\n" * 1000
    found = read("a.mbox", make.mailbox([forwarded, make.mail("Hello")]))
    assert (
        "nested more than" in found["message 1"].cause and found["message 2"][0].strip() == "Hello"
    )


def test_damage_to_a_tar_costs_the_member(read, make):
    content = bytearray(make.tarred({"a": b"One", "b": b"Two", "c": b"Three"}))
    content[1024 + 100] ^= 1
    assert read("a.tar", bytes(content)) == {"a": ["One"], "c": ["Three"]}
