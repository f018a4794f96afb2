"""From files with parts to verdicts, with the shipped models."""

import json
import os
import random
import subprocess
import sys

import pytest

import keras_steg
from keras_steg.detect.parts import judge_file
from keras_steg.detect.result import ScanResult
from keras_steg.detect.scan import scan_text
from keras_steg.readers.formats import opened

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
GERMAN = (
    "Der Zug kam heute wieder viel zu spät. Wir standen lange am Bahnhof und froren. Niemand "
    "wusste, wann es endlich weitergeht. Am Ende sind wir mit dem Bus nach Hause gefahren. "
)


@pytest.fixture
def scanned(saved):
    return lambda name, content, **options: keras_steg.scan(saved(name, content), **options)


def verdicts(result):
    return {part.path.removeprefix(f"{result.path}!"): part.verdict for part in result.parts}


def encrypted(archive):
    """Sets the flag in the index's last entry."""
    at = archive.rindex(b"PK\1\2") + 8
    return archive[:at] + b"\1" + archive[at + 1 :]


@pytest.mark.parametrize("verdict", ["clean", "stego"])
def test_the_format_does_not_change_the_verdict(scanned, form, sentences, verdict):
    name, write = form
    assert scanned(name, write(sentences[verdict])).verdict == verdict


def test_a_string_is_judged_as_its_file(scanned, sentences):
    text = "\n".join(sentences["stego"])
    file, string = scanned("a.txt", text), scan_text(text)
    assert vars(string) == vars(file) | {"path": ""} and string.verdict == "stego"
    assert scan_text("").verdict == "inconclusive"


def test_one_writer_among_forty_is_named(scanned, make, sentences):
    rng = random.Random(0)
    rows = [(f"u{n}", line) for n in range(39) for line in rng.sample(sentences["clean"], 3)]
    # The example is close even to the threshold of a lone text: take its plainer half.
    ranked = sorted(scan_text("\n".join(sentences["stego"])).segments, key=lambda s: -s["score"])
    rows += [("mallory", segment["text"]) for segment in ranked[:12]]
    rng.shuffle(rows)
    content = make.table(rows).replace(b"User", b"Who", 1)
    result = scanned("a.csv", content, author_column="who", false_alarm_rate=0.2)
    assert [name for name, one in verdicts(result).items() if one == "stego"] == ["mallory"]
    assert result.verdict == "stego" and result.findings[0]["place"].startswith("mallory, ")


@pytest.mark.parametrize("length, pool", [(1, 0.008), (1000, 0.002)])
def test_the_parts_and_pools_together_get_the_files_rate(saved, make, sentences, length, pool):
    chat = make.whatsapp((f"u{n % 4}", line) for n, line in enumerate(sentences["clean"]))
    rates = []

    def judge(part, rate):
        rates.append(rate)
        return ScanResult(verdict="clean", kind="text", score=0, threshold=1, analysed=1)

    with opened(
        saved("a.zip", make.zipped({"chat.txt": chat, "a.txt": "Hello!" * length}))
    ) as file:
        judge_file(file, "a.zip", judge, 0.01)
    assert sorted(rates) == pytest.approx([(0.01 - pool) / 5] * 5 + [pool])


def test_each_part_has_a_line(cli, saved, make, sentences, examples):
    sound = (examples / "audio" / "stego.m4a").read_bytes()
    mails = [make.mail("\n".join(sentences["clean"])), make.mail("Hi", {"a": sound, "b": PICTURE})]
    path = saved("a.zip", make.zipped({"in/box": make.mailbox(mails)}))
    done = cli("scan", "--json", "--verbose", "--fail-on-stego", path, status=3)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(line["path"].removeprefix(str(path)), line["verdict"]) for line in lines] == [
        ("", "stego"),
        ("!in/box", "stego"),
        ("!in/box!message 1", "clean"),
        ("!in/box!message 2", "stego"),
        ("!in/box!message 2!body", "inconclusive"),
        ("!in/box!message 2!a", "stego"),
        ("!in/box!message 2!b", "skipped"),
    ]
    assert lines[0]["findings"][0]["place"].startswith("in/box, message 2, a, ")
    assert [one["check"] for one in lines[0]["unchecked"]] == ["ranks"]  # tests have no reader
    assert "Subject: A header" in lines[3]["notes"][0] and done.stderr.endswith("1 stego\n")
    assert "!b\n" not in cli("scan", path).stdout


def test_clean_means_read(scanned, make, sentences, examples):
    prose, sound = make.joined(sentences["clean"]), (examples / "audio" / "cover.m4a").read_bytes()
    for content, verdict, reason in [
        (make.zipped({"a": prose, "b": PICTURE, "c": "Thanks!"}), "clean", None),
        (make.mail("See this.", {"a.m4a": sound}), "clean", None),
        (encrypted(make.zipped({"a": prose, "b": "x"})), "inconclusive", "b: is encrypted"),
        (make.zipped({"a": prose, "b": b"Rar!\x1a\x07\0"}), "inconclusive", "b: is a RAR"),
        (make.zipped({"a": sound, "b": GERMAN * 9}), "inconclusive", "b: is not prose in"),
        (make.pdf([sentences["clean"], None]), "inconclusive", "only 50%"),
        (prose + (GERMAN * 4).encode(), "inconclusive", "nothing was found, but only"),
        (make.zipped({"b": PICTURE}), "error", "holds no AAC or text"),
    ]:
        result = scanned("file", content)
        assert (result.verdict, reason is None or reason in result.reason) == (verdict, True)
    stego = make.joined(sentences["stego"])
    assert scanned("file", encrypted(make.zipped({"a": stego, "b": "x"}))).verdict == "stego"


def test_a_copy_is_judged_once_and_has_its_own_line(saved, make, monkeypatch):
    monkeypatch.setattr("keras_steg.parallel.CORES", 1)
    judged = []

    def judge(part, rate):
        judged.append(part.name)
        return ScanResult(verdict="clean", kind="text", score=len(judged), threshold=9, analysed=1)

    with opened(saved("a.zip", make.zipped({"a": "One", "b": "Two", "c": "One"}))) as file:
        lines = judge_file(file, "z", judge, 0.01).parts
    assert [(line.path, line.score) for line in lines] == [("z!a", 1), ("z!b", 2), ("z!c", 1)]


@pytest.mark.parametrize(
    "name, bad",
    [
        ("a.csv", b'Al,"5" nail\n'),
        ("a.csv", b'Al,"never closed\n'),
        ("a.csv", b"Al,one,too many\n"),
        ("a.jsonl", b'{"text": 42}\n'),
        ("a.jsonl", b'{"text": "cut\n'),
        ("a.txt", b"\xe9"),
        ("a.txt", b"\0"),
    ],
)
def test_a_bad_row_or_byte_costs_only_itself(scanned, make, sentences, name, bad):
    lines = [f"\u201c{line}\u201d" for line in sentences["clean"]]
    records = make.joined(json.dumps({"text": line}) for line in lines)
    forms = {"a.csv": make.table(("", line) for line in lines), "a.jsonl": records}
    rows = forms.get(name, make.joined(lines)).splitlines(keepends=True)
    good, damaged = (scanned(name, b"".join([*rows[:5], x, *rows[5:]])) for x in (b"", bad))
    assert (damaged.verdict, damaged.score) == ("clean", good.score)
    (note,) = set(damaged.notes) - set(good.notes)
    assert note.startswith("left out 1 byte" if name == "a.txt" else "left out line 6")
    if name != "a.txt":
        assert scanned(name, b"".join([*rows[:5], bad * 10, *rows[5:]])).verdict == "inconclusive"


def test_a_long_cell_is_no_fault(scanned, make, sentences):
    rows = [("x" * 200_000, "Hello"), *(("", line) for line in sentences["stego"])]
    assert scanned("a.csv", make.table(rows).replace(b"User", b"Page")).verdict == "stego"


def test_any_name_can_be_printed_in_cp1252_and_no_reader_is_loaded_in_vain(saved):
    path = saved("\u043f\u0438\u0441\u044c\u043c\u043e.txt", "Hello")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "keras_steg", "scan", path],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    loaded = {line.split(b"|")[-1].strip() for line in done.stderr.splitlines()}
    assert b"\\u043f\\u0438" in done.stdout
    assert not {b"lxml", b"pypdfium2", b"pysubs2", b"ijson", b"olefile", b"puremagic"} & loaded


def test_the_everyday_cases(shared):
    names = "mail_base64.eml mail_with_text.eml page.html chat_telegram.json letter.docx letter.pdf"
    assert {keras_steg.scan(shared / "cases" / name).verdict for name in names.split()} == {"stego"}
