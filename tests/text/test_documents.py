import gzip
import json

import pytest

from keras_steg.errors import InputError, WrongKindError
from keras_steg.text.documents import read_documents, read_sentences
from keras_steg.text.files import read_text

TEXT = "The café wasn\u2019t open \u2014 \u201cnaïve\u201d, she said.\nWe walked home.\n"
ROWS = [["a first one"], ["second with a comma"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("ending", ["", "x"])
def test_encodings(tmp_path, encoding, pack, ending):
    (tmp_path / "a").write_bytes(pack((TEXT + ending).encode(encoding)))
    assert read_text(tmp_path / "a") == TEXT + ending


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", 'id,Text\n1,A first one\n2,"Second, with a comma"\n', None),
        ("a.CSV", "Export\n\nid;body \r\n1;A first one\r\n;\r\n2;Second, with a comma", "Body"),
        ("a.tsv", "text\tid\nA first one\t1\nSecond, with a comma\t2\n", None),
        ("a.csv", "text\nA first one\nSecond, with a comma\n", None),
        ("a.jsonl", '{"b": "A first one"}\n\n{"b": null}\n{"b": "Second, with a comma"}', "b"),
        ("a.json", '{"text": "A first one"}\n{"text": "Second, with a comma"}\n', None),
        (
            "training.1600000.processed.noemoticon.csv",
            '"0","14","Mon Apr 06","NO_QUERY","u1","@u2 A first one"\n'
            '"4","15","Mon Apr 06","NO_QUERY","u2","Second, with a &quot;comma&quot;"\n',
            None,
        ),
    ],
)
def test_tables(tmp_path, name, content, column):
    (tmp_path / name).write_text(content, newline="")
    assert read_sentences(tmp_path / name, column) == ROWS


def test_the_captions_of_a_coco_image_are_one_document(tmp_path):
    captions = [(7, "A dog on a bed"), (8, "Two cats."), (7, "A sleeping\ndog. ")]
    records = [{"image_id": image, "caption": caption} for image, caption in captions]
    (tmp_path / "c.json").write_text(json.dumps({"images": [], "annotations": records}))
    assert read_sentences(tmp_path / "c.json") == [
        ["a dog on a bed", "a sleeping dog"],
        ["two cats"],
    ]


def test_aclimdb_gives_its_reviews_alone(tmp_path):
    (tmp_path / "train" / "pos").mkdir(parents=True)
    (tmp_path / "train" / "pos" / "0_9.txt").write_text("Great.<br /><br />See it")
    for name in ("train/urls_pos.txt", "imdbEr.txt", "imdb.vocab", "README"):
        (tmp_path / name).write_text("no review")
    assert read_sentences(tmp_path) == [["great", "see it"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"\n \n", "holds no text"),
        ("a.gz", gzip.compress(TEXT.encode())[:-12], "broken gzip"),
        ("a.csv", b"id,body\n1,x\n", "no column 'text'"),
        ("a.csv", b"id,text\n1,x, y\n", "line 2 .*3 fields"),
        ("a.csv", b'id,text\n1,"x\n2,y\n', "check its quotes"),
        ("a.csv", b"text,Text\nx,y\n", "two columns"),
        ("a.jsonl", b'{"text": "x"}\n{"text"\n', "line 2"),
        ("a.jsonl", b'{"body": "x"}\n', "it has: body"),
        ("a.json", b'{"text": "x"}', "neither COCO"),
    ],
)
def test_bad_input_names_file_and_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_documents(tmp_path / name)


def test_binary_files_and_gzip_bombs_are_refused(tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    with pytest.raises(WrongKindError):
        read_text(tmp_path / "a.png")
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a " * (1 << 20)))
    with pytest.raises(InputError, match="more than 1 MiB"):
        read_text(tmp_path / "a.gz", 1 << 20)


def test_utf8_with_a_stray_control_character_is_still_utf8(tmp_path):
    text = "It is one of the most beautiful films of the year \x96 and I have seen them all."
    (tmp_path / "a").write_bytes(text.encode())
    assert read_text(tmp_path / "a") == text


def test_a_corpus_loses_only_its_bad_rows_and_says_so(tmp_path, capsys):
    rows = [f"{number},row {number}\n" for number in range(20)]
    (tmp_path / "a.csv").write_text("".join(["id,text\n", *rows[:3], '9,"open\n', *rows[3:]]))
    assert read_documents(tmp_path / "a.csv") == [f"row {number}" for number in range(20)]
    assert "a.csv: left out line 5" in capsys.readouterr().err


def test_stray_bytes_and_padding_do_not_change_the_encoding(tmp_path):
    (tmp_path / "a").write_bytes(TEXT.encode() + b"\xe9\x81" + bytes(500))
    assert read_text(tmp_path / "a") == TEXT
