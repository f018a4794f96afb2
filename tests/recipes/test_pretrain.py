"""The command of each shipped model, as a trial on a few made-up sources."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.test.utils import datapath
from keras_steg.recipes.pretrain import __main__ as command
from keras_steg.recipes.pretrain import audio_corpus, audio_mix, audio_remix
from keras_steg.recipes.sources import prose, wild

import keras_steg
from keras_steg.containers.encode import write_wav
from keras_steg.detect.folder import ModelFolder
from keras_steg.models.text_encoder import Encoder
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training import text_trainers, validate

NARROW = {
    "carrier_net": {"width": 8, "gates": 4, "blocks": 1},
    "bilstm_sdc": {"embedding_width": 8, "units": 4, "filters": 4},
}


@pytest.fixture(scope="module")
def work(tmp_path_factory, music, cover):
    work = tmp_path_factory.mktemp("work")
    (package := work / "recordings" / audio_corpus.PACKAGES[0]).mkdir(parents=True)
    for seed in range(4):
        write_wav(package / f"{seed}.wav", music(seed, 10.4), 44100)
    for split in ("train", "calibration"):
        source = next(source for source in wild.sources() if source.split == split)
        (work / "wild" / source.folder).mkdir(parents=True)
        shutil.copy(cover, work / "wild" / source.folder)
    stories = Path(datapath("lee_background.cor")).read_text().splitlines()
    (work / "corpora" / "unseen").mkdir(parents=True)
    for name, texts in {"news": stories[:280], "unseen/reuters": stories[280:]}.items():
        prose.write(work / "corpora" / f"{name}.jsonl.gz", texts)
    for name in ("coco", "twitter", "imdb", "prose", "plain", "innocent"):
        (work / "corpora" / f"{name}.txt.gz").write_bytes(gzip.compress(stories[0].encode()))
    return work


def small_encoder(folder):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "the", "a", "of", "to", "said"]
    arguments = {"vocab_size": len(pieces), "width": 8, "depth": 1, "heads": 1}
    weights = keras_steg.build_text_encoder(**arguments).get_weights()[:-2]
    return Encoder(Vocabulary(pieces), arguments, weights)


@pytest.fixture
def trial(work, monkeypatch):
    """Two steps teach nothing, so the refusal of models at chance is off."""
    monkeypatch.setattr(validate, "unfitness", lambda scores: None)
    monkeypatch.setattr(text_trainers, "_encoder", small_encoder)

    def run(name, out):
        recipe = command.RECIPES[name]
        job = replace(recipe.job, arguments=NARROW.get(name, recipe.job.arguments))
        monkeypatch.setitem(command.RECIPES, name, replace(recipe, job=job))
        arguments = [name, str(work), str(out), "--trial"]
        done = CliRunner().invoke(command.pretrain, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return ModelFolder.open(out)

    return run


@pytest.mark.parametrize("name", command.RECIPES)
def test_a_shipped_model_is_one_command(name, trial, work, tmp_path, examples):
    folder = trial(name, tmp_path / "out")
    training = folder.config["training"]
    assert training["command"].endswith(f"pretrain {name} WORK OUT --seed 0 --trial")
    assert str(work) not in json.dumps(folder.config) and not any(work.glob("checkpoints/*"))
    result = keras_steg.scan(next((examples / folder.kind).glob("cover.*")), folder.path)
    assert result.model["name"] == name and "network" in result.checks
    if name in NARROW:
        again = trial(name, tmp_path / "again")
        first, second = (
            keras_steg.load_pretrained(one.path).get_weights() for one in (folder, again)
        )
        assert all(map(np.array_equal, first, second))


def test_the_curriculum_follows_the_steps():
    def lowest(progress):
        rng = np.random.default_rng(0)
        return min(audio_mix.FALLING_RATES(None, rng, progress).rate for _ in range(300))

    assert [lowest(progress) for progress in (0, 0.35, 1)] == pytest.approx(
        [1, 0.32, 0.1], abs=0.01
    )


def test_a_law_is_g711s():
    levels = 32768 * audio_remix._a_law(np.array([0, -1, 100, 1000, 32767]) / 32768)
    assert levels.tolist() == [8, -8, 104, 1008, 32256]
