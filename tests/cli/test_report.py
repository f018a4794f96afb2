import os
import shutil
from datetime import date
from html.parser import HTMLParser

from keras_steg.detect.result import ScanResult
from keras_steg.report import page

NAME = "<img src=x onerror=alert(1)>\"'&amp;{{7*7}}"
SENTENCE = 'He said "><script>alert(1)</script> to all of the people in the room & left'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_ranks_files_draws_them_and_keeps_text_as_text(tmp_path, cli, examples):
    (folder := tmp_path / "files").mkdir()
    shutil.copy(examples / "audio" / "cover.m4a", folder / "a.m4a")
    shutil.copy(examples / "audio" / "stego.m4a", folder / f"z{NAME}.m4a")
    (folder / "b.txt").write_text(f"{(examples / 'text' / 'cover.txt').read_text()}\n{SENTENCE}")
    (folder / os.fsdecode(b"c\xff\xe2\x80\xae.aac")).write_bytes(b"not sound")
    cli("scan", folder, "--report", out := tmp_path / "report.html", status=1)

    found = Page(out)
    names = [text.rpartition("/")[2] for text in found.texts if text.startswith(f"{folder}/")]
    assert names[0] == f"z{NAME}.m4a" and "c\\udcff\\u202e.aac" in names and len(set(names)) == 4
    assert SENTENCE in found.texts and found.tags.count("svg") == 2
    assert not {"script", "img", "link", "iframe"} & set(found.tags)
    assert not {"src", "href", "onerror"} & found.attributes
    assert any("not proof" in text for text in found.texts)


def test_an_input_is_not_overwritten_but_an_old_report_is(tmp_path, cli):
    (tmp_path / "mine.html").write_text("my own page")
    for scanned in (tmp_path, tmp_path / "mine.html"):
        done = cli("scan", scanned, "--report", tmp_path / "mine.html", status=2)
        assert "also an input" in done.stderr
    for _ in range(2):
        cli("scan", tmp_path, "--report", tmp_path / "report.html")
    assert (tmp_path / "mine.html").read_text() == "my own page"


def test_many_long_files_make_a_bounded_page(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "PICTURES", 3)
    report = page.Report(tmp_path / "a.html", [], 0.01)
    for score in (1, 5, 2, 4, 3):
        segments = [
            {"start": k, "end": k + 1, "score": score, "marked": False} for k in range(4000)
        ]
        figures = {"score": score, "threshold": 9, "analysed": 1, "segments": segments}
        report.add(ScanResult(path=f"file {score}", kind="audio", verdict="clean", **figures))
    report.write([], finished=False)
    found = Page(tmp_path / "a.html")
    assert found.tags.count("rect") == 3 * page.BARS
    assert {text[-1] for text in found.texts if text.startswith("0:00 to")} == {"3", "4", "5"}
    assert any("stopped early" in text for text in found.texts)


def test_only_a_report_is_replaced_without_force(tmp_path, cli):
    (folder := tmp_path / "files").mkdir()
    for path in (first := folder / "a.txt", second := folder / "b.txt", linked := tmp_path / "c"):
        path.write_text("evidence")
    (folder / "link").symlink_to(linked)
    os.mkfifo(tmp_path / "pipe")
    assert "--force" in cli("scan", "--report", first, second, status=2).stderr
    for out, cause in (
        (first, "also an input"),
        (linked, "also an input"),
        (tmp_path / "pipe", "pipe"),
    ):
        assert cause in cli("scan", folder, "--force", "--report", out, status=2).stderr
    assert first.read_text() == linked.read_text() == "evidence"
    cli("scan", second, "--force", "--report", first)
    cli("scan", second, "--report", first)
    assert first.read_text().startswith("<!doctype html>")


def test_the_page_is_a_record(tmp_path):
    finding = {"check": "characters", "saw": "9 tag characters", "place": "b.txt, line 2"}
    unchecked = {"check": "ranks", "looks_for": "text coded by rank", "reason": "no model"}
    parts = (
        ScanResult(path="a.zip!b.txt", verdict="stego"),
        ScanResult(path="a.zip!c.txt", verdict="inconclusive", reason="is encrypted"),
        ScanResult(path="a.zip!d.png", verdict="skipped", reason="is a picture"),
    )
    found = {"findings": (finding,), "unchecked": (unchecked,), "checks": ("characters",)}
    report = page.Report(tmp_path / "a.html", [], 0.01, "keras-steg scan a.zip")
    report.add(ScanResult(path="a.zip", verdict="stego", parts=parts, sha256="ab12", **found))
    report.write([ScanResult(path="e.rar", verdict="skipped", reason="is a RAR archive")], True)
    text = " ".join("".join(Page(tmp_path / "a.html").texts).split())
    for wanted in (
        date.today().isoformat(),
        "keras-steg scan a.zip",
        "In a.zip (b.txt, line 2), the characters check found: 9 tag characters.",
        "did not look for text coded by rank, since the ranks check could not run (no model)",
        "Checks run: characters. Not run: ranks",
        "SHA-256 ab12",
        "!c.txt is encrypted",
        "a.zip!d.pngis a picture",
        "e.raris a RAR archive",
    ):
        assert wanted in text
