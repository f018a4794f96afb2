"""Slack's exports: a folder for each channel, and in it a JSON list of messages for each day."""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from keras_steg.errors import InputError
from keras_steg.readers import plain
from keras_steg.readers.authors import by_author
from keras_steg.readers.part import Part
from keras_steg.readers.workspace import Workspace
from keras_steg.text.files import TextFile
from keras_steg.text.tables import Row

DAY_FILE = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d\.json\Z")
USERS_FILE = "users.json"
# The lists beside the channels' folders. They hold names and settings, and no messages.
INDEX_FILES = {
    USERS_FILE, "channels.json", "groups.json", "dms.json", "mpims.json", "org_users.json",
    "integration_logs.json", "canvases.json", "lists.json", "file_conversations.json",
    "huddle_transcripts.json", "content_flags.json",
}  # fmt: skip

_MESSAGE = re.compile(r'\s*\[\s*\{(?=.*?"type"\s*:\s*"message")(?=.*?"ts"\s*:)', re.DOTALL)
_APP_SUBTYPES = ("channel_", "group_", "pinned_", "unpinned_", "bot_add", "bot_remove", "tombstone")
# Code, mentions, links and emoji. Only a link's own words are the writer's.
_MARKUP = re.compile(
    r"```.*?```|<[@#!][^<>]*>:?|<[^<>|]*(?:\|(?P<words>[^<>]*))?>|:[a-z+][a-z0-9_+'-]*:", re.DOTALL
)


def matches(head: str) -> bool:
    return _MESSAGE.match(head) is not None


def read(path: Path, workspace: Workspace) -> Part:
    return read_days([path], None, workspace)


def read_days(days: Iterable[Path], users: Path | None, workspace: Workspace) -> Part:
    """All of a writer's messages are one text, whatever their channel and day."""
    from keras_steg.readers.json_records import JsonRecords

    names: dict[str, str] = {}
    if users is not None:
        listed = JsonRecords(TextFile(users, plain.MAX_BYTES), {"item"})
        names = {str(user.get("id")): _name(user) for user in listed}
    losses: list[Part] = []

    def records() -> Iterator[dict[str, Any]]:
        for day in days:
            file = TextFile(day, plain.MAX_BYTES)
            losses.append(loss := plain.with_stray_bytes(Part(size=file.size), file))
            yield from (found := JsonRecords(file, {"item"}))
            try:
                found.note_on(loss)
            except InputError as error:
                loss.add_loss(f"left out a day that {error.cause}", 1.0)

    part = by_author(_messages(records(), names), "message", workspace)
    part.notes += tuple(dict.fromkeys(note for loss in losses for note in loss.notes))
    total = max(sum(loss.size for loss in losses), 1)
    part.unread = sum(loss.unread * loss.size for loss in losses) / total
    return part


def _name(profile: Any) -> str:
    fields = profile if isinstance(profile, dict) else {}
    return str(fields.get("real_name") or fields.get("name") or "")


def _messages(records: Iterable[dict[str, Any]], names: dict[str, str]) -> Iterator[Row]:
    """A writer is called by name and id, since names repeat."""
    authors: dict[str, str] = {}
    for number, record in enumerate(records, 1):
        text = record.get("text")
        if not isinstance(text, str) or str(record.get("subtype")).startswith(_APP_SUBTYPES):
            continue
        key = str(record.get("user") or record.get("username") or record.get("bot_id") or "")
        if key not in authors:
            name = names.get(key) or _name(record.get("user_profile"))
            authors[key] = f"{name} ({key})" if name else key
        words = html.unescape(_MARKUP.sub(lambda found: found["words"] or "", text))
        # Taking out markup leaves spaces at the ends of lines that nobody wrote there.
        if words != html.unescape(text):
            words = "\n".join(" ".join(line.split()) for line in words.splitlines())
        yield Row(words, number, authors[key] or None)
