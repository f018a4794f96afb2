"""Telegram Desktop's exports: of one chat or of all, as JSON or as HTML pages."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from keras_steg.readers import plain
from keras_steg.readers.authors import by_author
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.files import TextFile
from keras_steg.text.tables import Row

_MESSAGES = {"messages.item", "chats.list.item.messages.item", "left_chats.list.item.messages.item"}
_NOT_PROSE = {
    "link", "mention", "mention_name", "email", "phone", "bot_command", "bank_card", "pre",
}  # fmt: skip
_JSON = re.compile(
    r'\s*\{(?=(?>.*?"messages"\s*:\s*\[\s*\{)(?=.*?"text"\s*:).*?"(?:date|from)"\s*:'
    r'|\s*"about"\s*:\s*"[^"]*Telegram|.*?"(?:personal_information|frequent_contacts)"\s*:'
    r'|.*?"chats"\s*:\s*\{\s*"(?:about|list)")',
    re.DOTALL,
)


def matches_json(head: str) -> bool:
    return _JSON.match(head) is not None


def matches_html(head: str) -> bool:
    return 'class="page_wrap"' in head and 'class="history"' in head


def read_json(path: Path, workspace: Workspace) -> Part:
    from keras_steg.readers.json_records import JsonRecords

    file = TextFile(path, plain.MAX_BYTES)
    records = JsonRecords(file, _MESSAGES)
    part = by_author(_json_messages(records), "message", workspace)
    records.note_on(part)
    return plain.with_stray_bytes(part, file)


def _json_messages(records: Iterable[dict[str, Any]]) -> Iterator[Row]:
    """Writers who share a name are told apart by their ids."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for number, record in enumerate(records, 1):
        name = str(record.get("from") or record.get("from_id") or "")
        if (key := str(record.get("from_id") or name)) not in names:
            names[key] = f"{name} ({key})" if name in taken else name
            taken.add(name)
        yield Row(_text(record.get("text")), number, names[key] or None)


def _text(value: Any) -> str:
    """A string, or a list of strings and formatted spans."""
    if isinstance(value, list):
        return "".join(map(_text, value))
    if isinstance(value, dict):
        return "" if str(value.get("type")) in _NOT_PROSE else _text(value.get("text"))
    return value if isinstance(value, str) else ""


def read_html(path: Path, workspace: Workspace) -> Part:
    from keras_steg.readers import web_page

    file = TextFile(path, web_page.MAX_BYTES)
    return plain.with_stray_bytes(by_author(_html_messages(file), "message", workspace), file)


def _html_messages(file: TextFile) -> Iterator[Row]:
    """A run of messages by one writer has the name on its first alone."""
    from keras_steg.readers import web_page

    author, number = None, 0
    for paragraph in web_page.paragraphs(file.blocks()):
        if paragraph.classes[-1] == "from_name" and paragraph.classes[-2] == "body":
            author = " ".join(paragraph.text.split()).partition(" via @")[0]
        elif "text" in paragraph.classes:
            number += 1
            yield Row(paragraph.text, number, author)
