"""The rows of CSV, JSON Lines and JSON files. A bad row costs that row and no more."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from keras_steg.errors import InputError, UnsupportedError
from keras_steg.text.files import TextFile

# The columns that name a row's writer, the best first. Case, spaces and `_` do not matter.
AUTHOR_COLUMNS = (
    "author", "authorname", "username", "screenname", "userscreenname", "handle", "user", "sender",
    "sendername", "from", "speaker", "writer", "nick", "nickname", "authorid", "userid", "senderid",
    "name",
)  # fmt: skip

_DELIMITERS = ",;\t|"
_HEADER_ROWS = 20
_DEFAULT_COLUMN = "text"
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_LINES = re.compile(r"\s*\{.*\}[ \t\r]*\n\s*\{")  # which is often named .json too
_SENTIMENT140 = ["polarity", "id", "date", "query", "user", "text"]


class NoColumnError(UnsupportedError):
    """A file in which the text's column cannot be found."""


class Row(NamedTuple):
    """`number` is the line on which the row starts, or the record's place in a JSON list."""

    text: str
    number: int
    author: str | None = None


def format_of(path: Path) -> str:
    """The extension, without any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return format_of(path) in (".json", *_JSON_LINES_SUFFIXES, *_TABLE_SUFFIXES)


def is_csv(path: Path) -> bool:
    return format_of(path) in _TABLE_SUFFIXES


class Table:
    """One pass over a table. Afterwards `note` and `unread` say what was left out."""

    def __init__(
        self, file: TextFile, column: str | None = None, author_column: str | None = None
    ) -> None:
        self._file, self._path = file, file.path
        self._column, self._is_named = _fold(column or _DEFAULT_COLUMN), column is not None
        self._authors = AUTHOR_COLUMNS if author_column is None else (_squash(author_column),)
        self._first_fault = ""
        self._faults = self._lost = self._kept = 0
        self.has_authors = False

    @property
    def unread(self) -> float:
        """The share of the rows that were left out."""
        return self._lost / max(self._lost + self._kept, 1)

    @property
    def note(self) -> str | None:
        if not self._faults:
            return None
        others = f", and {self._faults - 1} more" if self._faults > 1 else ""
        return f"left out {self._first_fault}{others}"

    def rows(self) -> Iterator[Row]:
        """Those of a JSON or JSON Lines file, or else of a CSV file."""
        if format_of(self._path) == ".json" and not _JSON_LINES.match(next(self._file.blocks())):
            return self._json_rows()
        if format_of(self._path) in (".json", *_JSON_LINES_SUFFIXES):
            return self.record_rows(self._json_lines(), "line")
        return self._csv_rows()

    def _leave_out(self, place: str, cause: str, rows: int = 1) -> None:
        self._first_fault = self._first_fault or f"{place} ({cause})"
        self._faults += 1
        self._lost += rows

    def _require_rows(self) -> None:
        if self._faults and not self._kept:
            raise InputError(f"has no row that can be read: {self.note}", self._path)

    def _json_lines(self) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(self._file.lines(), 1):
            try:
                if line.strip():
                    yield number, json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                self._leave_out(f"line {number}", f"not valid JSON: {getattr(error, 'msg', error)}")

    def _json_rows(self) -> Iterator[Row]:
        try:
            content = json.loads(self._file.read(), strict=False)
        except (ValueError, RecursionError) as error:
            raise NoColumnError(f"is not valid JSON ({error})", self._path) from error
        if isinstance(content, dict) and isinstance(content.get("messages"), list):
            content = content["messages"]
        if isinstance(content, list):
            yield from self.record_rows(enumerate(content, 1), "record")
        elif isinstance(content, dict) and isinstance(content.get("annotations"), list):
            yield from self._coco_rows(content["annotations"])
        else:
            raise NoColumnError(
                "is JSON, but neither COCO captions nor a list of records", self._path
            )

    def _coco_rows(self, records: list[Any]) -> Iterator[Row]:
        """The captions of one image are one row."""
        self._column = self._column if self._is_named else "caption"
        images: dict[str, list[Row]] = {}
        for row in self.record_rows(enumerate(records, 1), "record"):
            image = records[row.number - 1].get("image_id", row.number - 1)
            images.setdefault(str(image), []).append(row)
        for rows in images.values():
            # The full stop keeps the captions apart when the row is split into sentences.
            text = " ".join(f"{row.text} ." for row in rows)
            yield Row(" ".join(text.split()), rows[0].number)

    def record_rows(self, records: Iterable[tuple[int, Any]], unit: str) -> Iterator[Row]:
        """The rows of numbered JSON records."""
        names: list[str] | None = None
        for number, record in records:
            fields = {_fold(k): v for k, v in record.items()} if isinstance(record, dict) else {}
            names = list(fields) if names is None else names
            if self._column not in fields or not isinstance(fields[self._column], str | None):
                self._leave_out(f"{unit} {number}", f"it has no text in {self._column!r}")
                continue
            self._kept += 1
            author = self._author_among(list(fields))
            yield Row(fields[self._column] or "", number, _name(fields[author]) if author else None)
        if names is not None and not self._kept:
            cause = (
                f"has no text field {self._column!r} (it has: {', '.join(names[:20]) or 'none'})"
            )
            raise NoColumnError(f"{cause}; name one with --column", self._path)
        self._require_rows()

    def _author_among(self, names: list[str]) -> str | None:
        known = {_squash(name): name for name in names if name != self._column}
        found = next((known[name] for name in self._authors if name in known), None)
        self.has_authors |= found is not None
        return found

    def _csv_rows(self) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), min(self._file.size, (1 << 31) - 1)))
        lines = self._file.lines()
        for before, line in enumerate(islice(lines, _HEADER_ROWS)):
            for delimiter in _DELIMITERS:
                first = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [_fold(field) for field in first]
                if not self._is_named and _is_sentiment140(first):
                    return self._column_rows(chain([line], lines), before, delimiter, _SENTIMENT140)
                if self._column in names:
                    return self._column_rows(lines, before + 1, delimiter, names)
        cause = f"has no column {self._column!r} in its first {_HEADER_ROWS} rows"
        raise NoColumnError(f"{cause}; name one with --column", self._path)

    def _column_rows(
        self, lines: Iterator[str], before: int, delimiter: str, names: list[str]
    ) -> Iterator[Row]:
        if names.count(self._column) > 1:
            raise InputError(f"two columns are called {self._column!r}; rename one", self._path)
        index, author = names.index(self._column), self._author_among(names)
        writer = slice(names.index(author), names.index(author) + 1) if author else slice(0)
        for number, row in self._split(lines, before, delimiter):
            if len(names) == 1:  # a comma in the only column separates nothing
                row = [", ".join(row)]
            if not any(field.strip() for field in row):
                continue
            if len(row) <= index or any(field.strip() for field in row[len(names) :]):
                self._leave_out(f"line {number}", f"{len(row)} fields under {len(names)} names")
            elif _fold(row[index]) != self._column:
                self._kept += 1
                yield Row(row[index], number, "".join(row[writer]).strip() or None)
        self._require_rows()

    def _split(
        self, lines: Iterator[str], before: int, delimiter: str
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row with its first line's number. After a broken one, go on at its second line."""
        again: deque[str] = deque()
        taken: list[str] = []
        # Reading lines again is rationed, so that no pattern of quotes takes quadratic time.
        allowance = 4 * self._file.size

        def feed() -> Iterator[str]:
            while (line := again.popleft() if again else next(lines, None)) is not None:
                taken.append(line)
                yield line

        while True:
            try:
                for row in csv.reader(
                    feed(), delimiter=delimiter, skipinitialspace=True, strict=True
                ):
                    yield before + 1, row
                    before += len(taken)
                    taken.clear()
                return
            except csv.Error as error:
                allowance -= sum(map(len, taken))
                lost = 1 if allowance > 0 else len(taken)
                cause = f"not a valid row: {error}; check its quotes"
                self._leave_out(f"line {before + 1}", cause, lost)
                again.extendleft(reversed(taken[lost:]))
                before += lost
                taken.clear()


def _name(author: Any) -> str | None:
    """A record's author is a name, a number, or a record of its own."""
    if isinstance(author, dict):
        fields = {_squash(key): value for key, value in author.items()}
        author = next((fields[key] for key in (*AUTHOR_COLUMNS, "id") if fields.get(key)), None)
    return str(author).strip() or None if isinstance(author, str | int) else None


def _is_sentiment140(row: list[str]) -> bool:
    """It has no header."""
    return len(row) == len(_SENTIMENT140) and row[0] in ("0", "2", "4") and row[1].isdigit()


def _fold(name: str) -> str:
    return name.strip().casefold()


def _squash(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
