"""Tables from JSON, the papers' figures, and the committed page."""

import re
from dataclasses import replace
from pathlib import Path

import click
import pytest
from keras_steg.recipes.experiments import EXPERIMENTS
from keras_steg.recipes.provenance import RESULTS
from keras_steg.recipes.publish import adopt
from keras_steg.recipes.report import experiment as pages
from keras_steg.recipes.report.page import write_results_page
from keras_steg.recipes.report.results import Results, paper, published
from keras_steg.recipes.report.tables import at_chance, mismatches, tables
from keras_steg.recipes.runner.cell import Cell
from keras_steg.recipes.runner.grid import Data
from keras_steg.recipes.runner.presets import CPU, Phase

from keras_steg.files import write_json

HCM = Data("hcm", 0.3)


def store(out, model, data, accuracy, seed=0, preset=CPU, digest="a"):
    result = {"accuracy": accuracy, "accuracy_interval": [accuracy - 0.02, accuracy + 0.01]}
    result |= {"auc": accuracy, "parameters": 7, "data": {"test_sha256": digest}}
    result["history"] = [{"accuracy": accuracy, "val_accuracy": accuracy}]
    write_json(Cell(preset, model, data, seed).path(out), {"seed": seed, "result": result})


def test_a_table_sets_ours_beside_the_paper_and_marks_what_is_missing(tmp_path):
    store(tmp_path, "larxnet", HCM, 0.80)
    store(tmp_path, "larxnet", HCM, 0.90, seed=1)
    store(tmp_path, "wasdn", HCM, 0.51)
    store(
        tmp_path,
        "spec-resnet",
        HCM,
        0.99,
        preset=replace(CPU, audio=replace(CPU.audio, phases=(Phase(1, 1),))),
    )
    results, experiment = Results(CPU, tmp_path), EXPERIMENTS["larxnet-table3"]
    rows = tables(results, experiment)[0].splitlines()
    assert rows[-4] == (
        "| HCM 0.3 | **85.0** (83.0–86.0, 2 runs) / 95.13 | not run / 88.03 "
        "| **51.0** (49.0–52.0, undertrained) / 81.10 |"
    )
    assert rows[-1] == (
        "| Mean | **85.0** (1 of 15 cells) / 95.13 | not run "
        "| **51.0** (1 of 15 cells, 1 undertrained) / 81.10 |"
    )
    (examined,) = at_chance(results.all(experiment.models, experiment.data))
    assert "WASDN" in examined and "does not yet fit" in examined and "LARXNet" not in examined


def test_cells_on_different_copies_of_the_data_are_pointed_out(tmp_path):
    for model, digest in (("larxnet", "a"), ("mdi2", "a"), ("jpbc", "b")):
        store(tmp_path, model, HCM, 0.8, digest=digest)
    results = Results(CPU, tmp_path)
    assert not mismatches(results.all(("larxnet", "mdi2"), (HCM,)))
    assert "HCM 0.3" in mismatches(results.all(("larxnet", "jpbc"), (HCM,)))[0]


def test_a_damaged_result_is_named(cli, tmp_path):
    write_json(path := Cell(CPU, "larxnet", HCM).path(tmp_path), {})
    command = "reproduce", "larxnet-table1", "--preset", "cpu", "--out", tmp_path, "--report-only"
    assert f"{path}: is not a cell's result" in cli(*command, status=1).stderr


def test_every_cell_that_a_paper_prints_has_its_figure():
    for experiment in (one for name, one in EXPERIMENTS.items() if "-table" in name):
        for model in set(experiment.models) - {"length", "ngrams"}:
            assert all(50 < paper(model, data) < 100 for data in experiment.data)


def test_the_figures_are_the_papers(shared):
    audio = (shared / "papers" / "larxnet.txt").read_text()
    for model in ("larxnet", "mdi2", "jpbc", "spec-resnet", "wasdn"):
        figures = [f"{value:.2f}" for value in published()["accuracy"][model].values()]
        for k, scheme in enumerate(("MIN", "SIGN", "HCM")):
            assert "\t".join([scheme, *figures[5 * k : 5 * k + 5]]) in audio
    text = re.sub("</?b>", "", (shared / "papers" / "bilstm_sdc.txt").read_text())
    rows = [
        line.split("\t")[2:] for line in text.splitlines() if re.match(r"\w*\t[\d.]+\t0\.", line)
    ]
    rows = [[100 * float(value) for value in row] for row in rows if len(row) == 12]
    data = [one for k in (2, 3) for one in EXPERIMENTS[f"bilstm-sdc-table{k}"].data]
    models = "ls-cnn", "ts-birnn", "r-bilstm-c", "bilstm-dense", "ms-tl", "bilstm-sdc"
    for one, row in zip(data, rows, strict=True):
        ours = [paper(model, one, what) for model in models for what in ("accuracy", "precision")]
        assert ours == pytest.approx(row)


def test_the_results_page_is_what_the_committed_cells_give(tmp_path, monkeypatch):
    for name in ("plot_accuracy", "plot_curves"):
        monkeypatch.setattr(pages, name, lambda *arguments: None)
    write_results_page(Results(CPU, RESULTS), tmp_path)
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "results.md").read_text(encoding="utf-8")
    assert (tmp_path / "results.md").read_text(encoding="utf-8") == page
    assert all((docs / plot).is_file() for plot in re.findall(r"plots/[\w-]+\.png", page))


def test_every_committed_cell_has_the_presets_settings():
    keys = {cell.key for name in EXPERIMENTS for cell in EXPERIMENTS[name].cells(CPU)}
    files = (RESULTS / CPU.name).glob("*/*.seed0.*.json")
    assert {f"{path.parent.name}/{path.stem}" for path in files} <= keys


def test_results_of_another_source_are_not_adopted(tmp_path):
    for folder in ("ours", "theirs"):
        write_json(tmp_path / folder / "cpu" / "sources" / "coco.json", {"sha256": folder})
    store(tmp_path / "theirs", "larxnet", HCM, 0.8)
    with pytest.raises(click.ClickException, match="another source"):
        adopt(tmp_path / "theirs", tmp_path / "ours")
    adopt(tmp_path / "theirs", tmp_path / "new")
    assert Results(CPU, tmp_path / "new").get("larxnet", HCM).accuracy == 80
    assert Results(CPU, tmp_path / "ours").get("larxnet", HCM) is None
