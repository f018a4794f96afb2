"""CSV, JSON Lines and JSON tables."""

from pathlib import Path

from keras_steg.readers import plain
from keras_steg.readers.authors import by_author
from keras_steg.readers.part import Part, UnreadableError
from keras_steg.readers.workspace import Workspace
from keras_steg.text import prose
from keras_steg.text.files import TextFile
from keras_steg.text.tables import NoColumnError, Table, format_of, is_csv

MAX_JSON_BYTES = 16 << 20  # a JSON document is parsed whole


def read(path: Path, workspace: Workspace) -> Part:
    is_json = format_of(path) == ".json"
    file = TextFile(path, MAX_JSON_BYTES if is_json else plain.MAX_BYTES)
    table = Table(file, workspace.column, workspace.author_column)
    try:
        part = by_author(table.rows(), "record" if is_json else "line", workspace)
    except NoColumnError as error:
        if workspace.column is not None:
            raise
        if not is_csv(path) or prose.layout(next(file.blocks())):
            raise UnreadableError(error.cause) from error
        part = plain.read(path, workspace)
        part.notes += ("has no column 'text' and is not laid out as a table: read as plain text",)
        return part
    if table.note:
        part.add_loss(table.note, table.unread)
    if workspace.author_column is not None and not table.has_authors:
        part.notes += (f"has no column {workspace.author_column!r}: judged as one writer's",)
    return plain.with_stray_bytes(part, file)
