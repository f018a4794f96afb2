import subprocess

from keras_steg.recipes.sources import wild

from keras_steg.containers.encode import Encoding, encode


def test_no_owner_is_in_two_splits():
    splits = {}
    for source in wild.sources():
        splits.setdefault(source.repository.split("/")[0].lower(), set()).add(source.split)
    assert all(len(found) == 1 for found in splits.values())
    assert set.union(*splits.values()) == {"train", "calibration", "test"}


def test_collecting_keeps_each_usable_file_once(tmp_path, music, monkeypatch):
    clone = tmp_path / "clones" / "someone+sounds"
    clone.mkdir(parents=True)
    sound = encode(music(0, seconds=3.5), Encoding())
    short = encode(music(1, seconds=1), Encoding())
    contents = {"a.aac": sound, "copy.aac": sound, "short.aac": short, "b.ts": b"let x;\n" * 999}
    for name, content in contents.items():
        (clone / name).write_bytes(content)
    for command in ("init", "add .", "-c user.name=test -c user.email=test commit -m sounds"):
        subprocess.run(["git", "-C", clone, *command.split()], capture_output=True, check=True)
    monkeypatch.setattr(wild, "sources", lambda: [wild.Source("someone/sounds", "HEAD", "test")])

    wild.collect(tmp_path / "clones", tmp_path / "wild")
    (found,) = wild.files(tmp_path / "wild")
    assert (found.path.read_bytes(), *found[1:]) == (sound, "someone/sounds", "test")
    assert wild.family(found.path) == "ADTS or MPEG-TS"
    assert not wild.files(tmp_path / "wild", "train")
