"""The manual's examples, page by page in one folder, and its links."""

import re
import shlex
from pathlib import Path

import click
import pytest

from keras_steg.cli.main import main
from keras_steg.containers.encode import write_wav

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def check_options(arguments):
    command = main
    while isinstance(command, click.Group):
        command, arguments = command.get_command(None, arguments[0]), arguments[1:]
    known = {option for parameter in command.params for option in parameter.opts}
    assert {argument for argument in arguments if argument.startswith("--")} <= known


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch, cli, examples, music):
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(examples)
    Path("recordings").mkdir()
    for seed in range(3 * (page.name == "training.md")):
        write_wav(Path(f"recordings/{seed}.wav"), music(seed, 10.1), 44100)
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            if "Encoder.load" not in code:  # a download, which a test marked `hub` runs
                exec(code, {})
            continue
        lines = re.findall(r"keras-steg ([^#>\n]*)", code)
        for arguments in map(shlex.split, lines):
            check_options(arguments)
            if not re.search("[A-Z]{3}", code):
                cli(
                    *(
                        path
                        for a in arguments
                        for path in (sorted(Path().glob(a)) if "*" in a else [a])
                    )
                )


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("pretrained/*/README.md")], ids=lambda p: str(p.relative_to(ROOT))
)
def test_links(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (target := page.parent / (file or page.name)).exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
