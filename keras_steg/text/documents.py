"""Files and folders as documents: plain text, gzip, tables and the paper's corpora."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import charset_normalizer

from keras_steg.errors import InputError, WrongKindError
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import split_blocks, split_sentences

# The most text that one corpus file may hold, after unpacking.
MAX_CORPUS_BYTES = 1 << 30

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_HEAD_BYTES = 8192
_DELIMITERS = ",;\t|"
_HEADER_ROWS = 20
_DEFAULT_COLUMN = "text"
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")


def read_text(path: Path, max_bytes: int = MAX_CORPUS_BYTES) -> str:
    """Return the text of a plain or gzipped file in UTF-8, UTF-16 or Windows-1252."""
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            data = (gzip.GzipFile(fileobj=file) if packed else file).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            getattr(error, "strerror", None) or f"broken gzip: {error}", path
        ) from error
    if b"\0\0\0\0" in data[:_HEAD_BYTES]:
        raise WrongKindError("is binary data, not text", path)
    if len(data) > max_bytes:
        raise InputError(f"more than {max_bytes >> 20} MiB of text; split the file", path)
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    # The library ranks by how tidy the text looks, but valid UTF-8 is UTF-8 however untidy.
    match = max(matches, key=lambda m: m.encoding == "utf_8" and b"\0" not in data, default=None)
    if match is None:
        raise WrongKindError("is not text in UTF-8, UTF-16 or Windows-1252", path)
    if "\0" in str(match):
        raise WrongKindError("is not text: it holds NUL bytes", path)
    return str(match).lstrip("\ufeff")


def read_documents(path: Path, column: str | None = None) -> list[str]:
    """Return the documents of a corpus, the units that are never split between train and test.

    A document is a file of a folder (such as aclImdb), a cell of a CSV or JSON Lines `column`,
    the captions of one COCO image, or a line or paragraph of any other text file.
    """
    if path.is_dir():
        documents = [read_text(file) for file in _text_files(path)]
    else:
        text = read_text(path)
        cells = read_cells(path, text, column)
        documents = split_blocks(text) if cells is None else cells
    documents = [document for document in documents if document.strip()]
    if not documents:
        raise InputError("holds no text", path)
    return documents


def read_sentences(path: Path, column: str | None = None) -> list[list[str]]:
    """Return the normalised sentences of each document of a corpus."""
    documents = (
        [plain for sentence in split_sentences(document) if (plain := normalise(sentence))]
        for document in read_documents(path, column)
    )
    return [sentences for sentences in documents if sentences]


def read_cells(
    path: Path, text: str, column: str | None, tables_only: bool = False
) -> list[str] | None:
    """Return the text column of a CSV, JSON or JSON Lines file, and None for any other file.

    Naming a `column` makes any file a table, unless `tables_only` leaves that to its extension.
    """
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if suffix == ".json":
            return _json_cells(path, json.loads(text), column)
        if suffix in _JSON_LINES_SUFFIXES:
            lines = enumerate(io.StringIO(text, newline=None), 1)
            records = (_json_line(path, number, line) for number, line in lines if line.strip())
            return _record_cells(path, records, column)
        if suffix in _TABLE_SUFFIXES or (column is not None and not tables_only):
            return _table_cells(path, text, column)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error})", path) from error
    except csv.Error as error:
        raise InputError(f"not a valid table ({error})", path) from error
    return None


def _text_files(folder: Path) -> list[Path]:
    # aclImdb keeps lists of addresses, urls_pos.txt and so on, beside its reviews.
    return sorted(
        file
        for file in folder.rglob("*")
        if file.name.lower().endswith((".txt", ".txt.gz"))
        and not file.name.startswith((".", "urls_", "imdbEr"))
        and file.is_file()
    )


def _json_line(path: Path, number: int, line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"line {number} is not valid JSON ({error.msg})", path) from error


def _json_cells(path: Path, content: Any, column: str | None) -> list[str]:
    if isinstance(content, list):
        return _record_cells(path, content, column)
    if not isinstance(content, dict) or not isinstance(content.get("annotations"), list):
        raise InputError("neither COCO captions nor a list of records", path)
    captions = _record_cells(path, content["annotations"], column or "caption")
    images: dict[str, list[str]] = {}
    for index, (record, caption) in enumerate(zip(content["annotations"], captions, strict=True)):
        # The full stop keeps the captions of an image apart when the document is split.
        images.setdefault(str(record.get("image_id", index)), []).append(caption.strip() + " .")
    return [" ".join(" ".join(captions).split()) for captions in images.values()]


def _record_cells(path: Path, records: Iterable[Any], column: str | None) -> list[str]:
    name = _fold(column or _DEFAULT_COLUMN)
    cells = []
    for number, record in enumerate(records, 1):
        fields = {_fold(k): v for k, v in record.items()} if isinstance(record, dict) else {}
        if name not in fields or not isinstance(fields[name], str | None):
            raise InputError(
                f"record {number} has no text field {name!r} "
                f"(it has: {', '.join(fields) or 'none'}); name one with --column",
                path,
            )
        cells.append(fields[name] or "")
    return cells


def _table_cells(path: Path, text: str, column: str | None) -> list[str]:
    name = _fold(column or _DEFAULT_COLUMN)
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:_HEADER_ROWS]):
        for delimiter in _DELIMITERS:
            first = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [_fold(field) for field in first]
            if column is None and _is_sentiment140(first):
                return _column(path, lines, start, delimiter, [*[""] * 5, name], name)
            if name in names:
                return _column(path, lines, start + 1, delimiter, names, name)
    raise InputError(
        f"no column {name!r} in the first {_HEADER_ROWS} rows; name one with --column", path
    )


def _column(
    path: Path, lines: list[str], start: int, delimiter: str, names: list[str], name: str
) -> list[str]:
    if names.count(name) > 1:
        raise InputError(f"two columns are called {name!r}; rename one", path)
    index, cells = names.index(name), []
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if len(names) == 1:  # a comma in the only column separates nothing
                row = [", ".join(row)]
            if any(field.strip() for field in row[len(names) :]):
                raise csv.Error(f"{len(row)} fields under {len(names)} names")
            if len(row) > index and _fold(row[index]) != name:
                cells.append(row[index])
    except csv.Error as error:
        cause = f"line {start + rows.line_num} is not a valid row ({error}); check its quotes"
        raise InputError(cause, path) from error
    return cells


def _is_sentiment140(row: list[str]) -> bool:
    """Its rows are polarity, id, date, query, user and text, under no header."""
    return len(row) == 6 and row[0] in ("0", "2", "4") and row[1].isdigit()


def _fold(name: str) -> str:
    return name.strip().casefold()
