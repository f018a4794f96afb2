"""Files and folders as documents: plain text, tables and the paper's corpora."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError
from keras_steg.text.files import TextFile, read_text
from keras_steg.text.normalise import normalise
from keras_steg.text.sentences import split_blocks, split_sentences

_DELIMITERS = ",;\t|"
_HEADER_ROWS = 20
_DEFAULT_COLUMN = "text"
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")


def read_documents(path: Path, column: str | None = None) -> list[str]:
    """Return the documents of a corpus, the units that are never split between train and test.

    A document is a file of a folder (such as aclImdb), a cell of a CSV or JSON Lines `column`,
    the captions of one COCO image, or a line or paragraph of any other text file.
    """
    if path.is_dir():
        documents = [read_text(file) for file in _text_files(path)]
    elif is_table(path) or column is not None:
        documents = list(read_cells(TextFile(path), column))
    else:
        documents = split_blocks(read_text(path))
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


def format_of(path: Path) -> str:
    """The extension, without any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return format_of(path) in (".json", *_JSON_LINES_SUFFIXES, *_TABLE_SUFFIXES)


def read_cells(file: TextFile, column: str | None) -> Iterator[str]:
    """Yield the text column of a JSON or JSON Lines file, or else of a CSV file."""
    path = file.path
    try:
        if format_of(path) == ".json":
            yield from _json_cells(path, json.loads(file.read()), column)
        elif format_of(path) in _JSON_LINES_SUFFIXES:
            lines = enumerate(file.lines(), 1)
            records = (_json_line(path, number, line) for number, line in lines if line.strip())
            yield from _record_cells(path, records, column)
        else:
            yield from _table_cells(path, file.lines(), column)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error})", path) from error
    except csv.Error as error:
        raise InputError(f"not a valid table ({error})", path) from error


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


def _json_cells(path: Path, content: Any, column: str | None) -> Iterable[str]:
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


def _record_cells(path: Path, records: Iterable[Any], column: str | None) -> Iterator[str]:
    name = _fold(column or _DEFAULT_COLUMN)
    for number, record in enumerate(records, 1):
        fields = {_fold(k): v for k, v in record.items()} if isinstance(record, dict) else {}
        if name not in fields or not isinstance(fields[name], str | None):
            raise InputError(
                f"record {number} has no text field {name!r} "
                f"(it has: {', '.join(fields) or 'none'}); name one with --column",
                path,
            )
        yield fields[name] or ""


def _table_cells(path: Path, lines: Iterator[str], column: str | None) -> Iterator[str]:
    name = _fold(column or _DEFAULT_COLUMN)
    for start, line in enumerate(islice(lines, _HEADER_ROWS)):
        for delimiter in _DELIMITERS:
            first = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [_fold(field) for field in first]
            if column is None and _is_sentiment140(first):
                return _column(
                    path, chain([line], lines), start, delimiter, [*[""] * 5, name], name
                )
            if name in names:
                return _column(path, lines, start + 1, delimiter, names, name)
    raise InputError(
        f"no column {name!r} in the first {_HEADER_ROWS} rows; name one with --column", path
    )


def _column(
    path: Path, lines: Iterable[str], start: int, delimiter: str, names: list[str], name: str
) -> Iterator[str]:
    if names.count(name) > 1:
        raise InputError(f"two columns are called {name!r}; rename one", path)
    index = names.index(name)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if len(names) == 1:  # a comma in the only column separates nothing
                row = [", ".join(row)]
            if any(field.strip() for field in row[len(names) :]):
                raise csv.Error(f"{len(row)} fields under {len(names)} names")
            if len(row) > index and _fold(row[index]) != name:
                yield row[index]
    except csv.Error as error:
        cause = f"line {start + rows.line_num} is not a valid row ({error}); check its quotes"
        raise InputError(cause, path) from error


def _is_sentiment140(row: list[str]) -> bool:
    """Its rows are polarity, id, date, query, user and text, under no header."""
    return len(row) == 6 and row[0] in ("0", "2", "4") and row[1].isdigit()


def _fold(name: str) -> str:
    return name.strip().casefold()
