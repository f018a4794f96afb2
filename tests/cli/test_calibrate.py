import shutil
from pathlib import Path

import pytest
from gensim.test.utils import datapath

from keras_steg import load_pretrained, scan
from keras_steg.containers.encode import Encoding, encode
from keras_steg.detect.folder import ModelFolder
from keras_steg.stego.audio import embed_file, scheme_named

RATE = "--false-alarm-rate", 0.2


@pytest.fixture(scope="module")
def odd_covers(tmp_path_factory, music):
    """As from an encoder that the model takes for a hiding tool."""
    folder, plain = tmp_path_factory.mktemp("covers"), tmp_path_factory.mktemp("plain") / "a.aac"
    for seed in range(24):
        plain.write_bytes(encode(music(seed, 1.2), Encoding()))
        embed_file(plain, folder / f"{seed:02}.aac", scheme_named("min"), "k", rate=1)
    return sorted(folder.iterdir())


def test_own_covers_stop_false_alarms_on_files_like_them(
    network_alone, tmp_path, cli, odd_covers, examples
):
    known, new = odd_covers[:15], odd_covers[15:]
    cli("calibrate", "carrier_net", *known, "--out", out := tmp_path / "mine", *RATE)
    before, after = (
        [scan(path, model, 0.2).verdict for path in new].count("stego") for model in (None, out)
    )
    assert before >= 7 and after <= 2
    assert "extrapolated from 15" in scan(new[0], out).notes[0]
    longer = (scan(examples / "audio" / "cover.m4a", model, 0.2) for model in (out, None))
    assert next(longer).threshold > next(longer).threshold
    assert load_pretrained(out).count_params() == load_pretrained("carrier_net").count_params()


def test_too_few_files_are_refused_and_copies_count_once(tmp_path, cli, odd_covers):
    done = cli("calibrate", "larxnet", *odd_covers, "--out", tmp_path / "m", status=1)
    assert "24 usable audio files are too few" in done.stderr
    assert "0.01 takes 300; these are enough for 0.125" in done.stderr
    copies = [shutil.copy(odd_covers[k % 2], tmp_path / f"{k}.aac") for k in range(15)]
    done = cli("calibrate", "larxnet", *copies, "--out", tmp_path / "m", *RATE, status=1)
    assert "2 usable audio files" in done.stderr and not (tmp_path / "m").exists()


def test_text_thresholds_come_from_the_documents(tmp_path, cli, cover):
    (folder := tmp_path / "news").mkdir()
    shutil.copy(cover, folder)
    for k, story in enumerate(Path(datapath("lee_background.cor")).read_bytes().splitlines()[:20]):
        (folder / f"{k}.txt").write_bytes(story)
    cli("calibrate", "text_encoder", folder, "--out", out := tmp_path / "mine", *RATE)
    new, old = (ModelFolder.open(model).thresholds for model in (out, "text_encoder"))
    assert new.files == 20 and new.at(5, 0.2) < old.at(5, 0.2) and new.at(100) == old.at(100)
    assert [scan(path, out, 0.2).verdict for path in folder.glob("*.txt")].count("stego") <= 4
