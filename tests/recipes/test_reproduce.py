"""Every recipe at the `smoke` preset, and the runner's cache."""

import json
from dataclasses import replace

import numpy as np
import pytest
from keras_steg.recipes.experiments import EXPERIMENTS
from keras_steg.recipes.runner import audio_data, run, text_data, toy_data, trainers
from keras_steg.recipes.runner.cell import Cell
from keras_steg.recipes.runner.grid import Data
from keras_steg.recipes.runner.presets import CPU, PAPER, SMOKE, AudioBudget, Generator, Phase
from keras_steg.recipes.runner.sources import Places

from keras_steg import TextPreprocessor
from keras_steg.text.documents import read_sentences
from keras_steg.training.audio import AudioTask
from keras_steg.training.schedule import Epoch, Schedule
from keras_steg.training.text import TextTask


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Shared, so that the data and the cells common to several tables are made once."""
    return tmp_path_factory.mktemp("smoke")


def test_the_list_is_bare_names(cli):
    assert cli("reproduce", "--list").stdout.splitlines() == list(EXPERIMENTS)
    assert len(EXPERIMENTS) == 10


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_recipe_fills_its_table(cli, out, name):
    printed = cli("reproduce", name, "--preset", "smoke", "--out", out).stdout
    page = (out / f"{name}.md").read_text()
    assert page.startswith(printed.strip()) and "| not run" not in page
    plots = [line.partition("](")[2][:-1] for line in page.splitlines() if line.startswith("![")]
    assert plots and all((out / plot).read_bytes().startswith(b"\x89PNG") for plot in plots)
    for cell in EXPERIMENTS[name].cells(SMOKE):
        record = json.loads(cell.path(out).read_bytes())
        low, high = record["result"]["accuracy_interval"]
        assert low <= record["result"]["accuracy"] <= high
        assert f"--model {cell.model} --data {cell.data.name} " in record["command"]
        assert str(out) not in json.dumps(record) and record["hardware"]
    assert not list(out.rglob("*.weights.h5"))


def test_a_finished_cell_is_not_run_again(cli, out):
    command = "reproduce", "larxnet-table2", "--preset", "smoke", "--out", out, "--model", "mdi2"
    cli(*command)
    assert "mdi2/" not in cli(*command).stderr
    assert "mdi2/hcm-0.3.seed1" in (again := cli(*command, "--seed", 1)).stderr
    assert "2 runs" in again.stdout


def test_patterns_select_cells_and_a_curriculum_adds_its_earlier_stages():
    table = EXPERIMENTS["larxnet-table3"]
    cells = table.cells(CPU, ["spec-*"], ["hcm-0.3", "hcm-1"])
    assert [(c.model, c.data.rate) for c in cells] == [("spec-resnet", r) for r in (1, 0.5, 0.3)]
    assert [c.seed for c in table.cells(PAPER, ["wasdn"], ["hcm-0.3"])] == list(range(10))


def test_a_cell_is_keyed_by_the_settings_that_bear_on_it():
    audio, text = (
        Cell(CPU, "larxnet", Data("hcm", 0.3)),
        Cell(CPU, "ls-cnn", Data("vlc", 1, "coco")),
    )
    longer = replace(CPU, audio=replace(CPU.audio, phases=(Phase(99, 1),)))
    assert replace(audio, preset=longer).key != audio.key
    assert replace(text, preset=longer).key == text.key
    tables = [{c.key for c in EXPERIMENTS[f"larxnet-table{k}"].cells(CPU)} for k in (1, 2, 3)]
    assert audio.key in set.intersection(*tables)


def test_a_killed_curriculum_loses_one_epoch_and_ends_the_same(tmp_path, monkeypatch):
    budget = AudioBudget((Phase(1, 1, 1e-2, 5), Phase(1, 1, 1e-3, 5)), 1, curriculum=True)
    preset = replace(SMOKE, audio=budget, arguments={"spec_resnet": {"widths": (2,), "depth": 1}})
    cells = [Cell(preset, "spec-resnet", Data("hcm", rate)) for rate in (1.0, 0.5)]
    trained, batches, kill = [], AudioTask.batches, [(0.5, 1)]

    def watched(self, split, epoch, *more):
        if split == "train":
            if (now := (self.pairs[split][0].rate, epoch.number)) in kill:
                raise KeyboardInterrupt(kill.pop())
            trained.append(now)
        return batches(self, split, epoch, *more)

    def losses(folder, cells):
        run.run_cells("any", cells, Places(folder, folder).origins(cells), folder)
        history = json.loads(cells[-1].path(folder).read_bytes())["result"]["history"]
        return [(row["loss"], row["val_loss"], row["learning_rate"]) for row in history]

    monkeypatch.setattr(AudioTask, "batches", watched)
    with pytest.raises(KeyboardInterrupt):
        losses(tmp_path / "killed", cells)
    resumed = losses(tmp_path / "killed", cells)
    assert trained == [(1.0, 0), (1.0, 1), (0.5, 0), (0.5, 1)]
    # Alone, the second stage has to train the first for its weights.
    np.testing.assert_allclose(losses(tmp_path / "whole", cells[1:]), resumed, rtol=1e-5)
    assert trained[4:] == trained[:4]
    assert [row[2] for row in resumed] == pytest.approx([1e-2, 1e-3])


def test_a_reused_model_starts_afresh():
    cell = Cell(SMOKE, "ts-birnn", Data("vlc", 1, "news"))
    words = TextPreprocessor.from_sentences(["a b", "a b"])
    schedule, task = Schedule(SMOKE.text.phases), TextTask({}, 0, preprocessor=words)
    model = trainers.trainer_of(cell, task, schedule).model
    start = model.get_weights()
    model.set_weights([weight + 1 for weight in start])
    model.optimizer.iterations.assign(5)
    assert (
        trainers.trainer_of(cell, task, schedule).model is model
        and int(model.optimizer.iterations) == 0
    )
    for found, wanted in zip(model.get_weights(), start, strict=True):
        np.testing.assert_array_equal(found, wanted)


def test_no_recording_is_in_two_splits_and_stego_units_differ(out):
    cell = Cell(SMOKE, "larxnet", Data("sign", 0.3))
    clips = audio_data.prepare_clips(cell, Places(out, out / "work").origins([cell])["recordings"])
    names = [name for split in clips.splits.values() for name in {name for _, name in split}]
    assert len(names) == len(set(names)) == 5
    (cover, stego), labels = audio_data.task_of(cell, clips).batches(
        "train", Epoch(steps=1, crop=5)
    )[0]
    assert cover.shape == (10, 1024, 1) and list(labels) == [0, 1]
    assert (cover != stego).any() and (abs(cover) == abs(stego)).all()


def test_a_generator_may_train_on_the_first_documents_alone(tmp_path, monkeypatch):
    read = []
    monkeypatch.setattr(
        text_data, "train_language_model", lambda path, *_, **__: read.extend(read_sentences(path))
    )
    text_data._train_generator(toy_data.corpus(), Generator(8, 1, 1, documents=7), tmp_path)
    assert read == read_sentences(toy_data.corpus())[:7]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("larxnet-table1", "--preset", "cpu"), 1, "needs --recordings"),
        (("larxnet-table1", "--preset", "cpu", "--recordings", "."), 1, "holds no audio files"),
        (("bilstm-sdc-table5", "--preset", "paper", "--corpora", "."), 1, "must hold one file"),
        (("larxnet-table1", "--preset", "smoke", "--model", "mdi2"), 1, "has no model mdi2"),
        (("larxnet-table1", "--preset", "smoke", "--corpora", "."), 2, "its own data"),
    ],
)
def test_bad_requests_are_explained(cli, tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli("reproduce", *arguments, "--out", "out", status=status).stderr


def test_a_folder_of_results_keeps_to_one_corpus(tmp_path):
    cells = [Cell(CPU, "ngrams", Data("vlc", 1, "coco"))]
    (tmp_path / "coco.txt").write_text("one corpus")
    first = Places(tmp_path / "out", tmp_path, corpora=tmp_path).origins(cells)["coco"]
    assert Places(tmp_path / "out", tmp_path).origins(cells)["coco"].folder == first.folder
    (tmp_path / "coco.txt").write_text("another")
    with pytest.raises(ValueError, match="coco.txt: is not the source of the results"):
        Places(tmp_path / "out", tmp_path, corpora=tmp_path).origins(cells)
    assert Places(tmp_path / "new", tmp_path, corpora=tmp_path).origins(cells)["coco"] != first
