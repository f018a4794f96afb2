"""The manual's examples, page by page in one folder, and its links.

A word in capitals stands for something of the reader's, and here for a small stand-in. Settings
that an example leaves at their defaults are made small too.
"""

import re
import shlex
import shutil
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from gensim.test.utils import datapath
from keras_steg.recipes.experiments import EXPERIMENTS
from keras_steg.recipes.runner.presets import PRESETS, SMOKE

import keras_steg
from keras_steg.cli.main import main
from keras_steg.containers.encode import Encoding, encode

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DOWNLOAD = re.compile(r"Encoder\.load|hf:|keras-steg download")
NEWS = Path(datapath("lee_background.cor"))
SMALL = {
    "train": {"batch_size": 4},
    "train-lm": {"units": 8, "depth": 1, "epochs": 1, "batch_size": 256},
    "dataset": {"text": {"train": 8, "validation": 2, "test": 2}, "audio": {"bit_rate": 64}},
    "calibrate": {"false_alarm_rate": 0.2},
    "benchmark": {"names": ["embed"]},
}


@pytest.fixture
def belongings(tmp_path, monkeypatch, examples, wavs, music):
    """The working folder of a reader who has all that the examples name."""
    monkeypatch.chdir(tmp_path)
    links = {"examples": examples, "CORPUS": NEWS, "RECORDING": wavs / "0.wav"}
    links |= {"RECORDINGS": wavs, "MUSIC": wavs}
    links |= {"FOLDER": examples / "audio", "OTHER_FILES": examples / "audio"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    Path("NOTE").write_text("hello")
    Path("CORPORA").mkdir()
    shutil.copy(NEWS, "CORPORA/news.txt")
    words = NEWS.read_text().split()
    for k, name in enumerate(("HUMAN", "MORE_HUMAN", "GENERATED", "MORE_GENERATED")):
        lines = [" ".join(words[at : at + 12]) for at in range(2400 * k, 2400 * (k + 1), 12)]
        tell = " and so on" if "GENERATED" in name else ""
        Path(name).write_text("".join(f"{line}{tell}\n" for line in lines))

    # The `cpu` preset reads the reader's data, for the smoke preset's steps and one cell a table.
    monkeypatch.setitem(PRESETS, "cpu", replace(SMOKE, name="cpu", toy=()))
    for name, experiment in EXPERIMENTS.items():
        quickest = [m for m in experiment.models if m in ("mdi2", "ngrams")] or experiment.models
        data = [one for one in experiment.data if one.name in SMOKE.toy]
        monkeypatch.setitem(EXPERIMENTS, name, replace(experiment, models=quickest[:1], data=data))
    small = {"batch_size": 4, "arguments": {"width": 8, "gates": 4, "blocks": 1}}
    monkeypatch.setattr(keras_steg, "train", partial(train_small, keras_steg.train, small))

    with ExitStack() as stack:

        def prepare(code):
            """What is costly is made only for the example that names it."""
            if "CLEAN_FILES" in code:
                Path("CLEAN_FILES").mkdir()
                for seed in range(15):
                    Path(f"CLEAN_FILES/{seed}.aac").write_bytes(
                        encode(music(seed, 1.3), Encoding())
                    )
            if "HOST" in code:
                cluster = pytest.importorskip("distributed").LocalCluster(
                    1, 1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
                )
                code = code.replace(
                    "tcp://HOST:8786", stack.enter_context(cluster).scheduler_address
                )
            return code

        yield prepare


def train_small(train, small, architecture, out, **given):
    return train(architecture, out, **given if given.get("start_from") else small | given)


def run(language, code):
    if language == "python":
        exec(code, {})
        return
    for line in re.findall(r"keras-steg ([^#>\n]*)", code):
        words = shlex.split(line)
        arguments = [str(p) for w in words for p in (sorted(Path().glob(w)) if "*" in w else [w])]
        done = CliRunner().invoke(main, arguments, catch_exceptions=False, default_map=SMALL)
        assert done.exit_code == 0, f"{line}: {done.output}"


def pages():
    """Each page's examples, with those that download a model apart."""
    for page in PAGES:
        blocks = BLOCK.findall(page.read_text())
        for downloads, marks in ((False, ()), (True, pytest.mark.hub)):
            if chosen := [
                block for block in blocks if bool(DOWNLOAD.search(block[1])) == downloads
            ]:
                yield pytest.param(chosen, marks=marks, id=page.name + "-hub" * downloads)


@pytest.mark.parametrize("blocks", list(pages()))
def test_examples(blocks, belongings):
    for language, code in blocks:
        run(language, belongings(code))


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("pretrained/*/README.md")], ids=lambda p: str(p.relative_to(ROOT))
)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (target := page.parent / (file or page.name)).exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
