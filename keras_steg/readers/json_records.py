"""The records of a JSON file of any size, one at a time."""

from collections.abc import Container, Iterator
from typing import Any

import ijson

from keras_steg.errors import InputError
from keras_steg.readers.part import Part
from keras_steg.text.files import TextFile

_MAX_PREFIX = 1_000


class JsonRecords:
    """Iterates over the objects at ijson's `prefixes`. Damage ends them; `note_on` tells of it."""

    def __init__(self, file: TextFile, prefixes: Container[str]) -> None:
        self._file, self._prefixes = file, prefixes
        self._fault: str | None = None
        self._count = self._read = 0

    def _events(self) -> Iterator[tuple[str, str, Any]]:
        events = ijson.sendable_list()
        parser = ijson.parse_coro(events, use_float=True)
        try:
            for block in self._file.blocks():
                data = block.encode()
                step = max(256, min(self._file.size // 100, 4096))
                for at in range(0, len(data), step):
                    parser.send(data[at : at + step])
                    if events and len(events[-1][0]) > _MAX_PREFIX:
                        raise ValueError("nested too deeply")
                    yield from events
                    events.clear()
                    self._read += len(data[at : at + step])
            parser.close()
        except (ijson.JSONError, ValueError) as error:
            self._fault = str(error).partition("\n")[0]
        yield from events

    def __iter__(self) -> Iterator[dict[str, Any]]:
        builder, opened = None, ""
        for prefix, event, value in self._events():
            if builder is None and event == "start_map" and prefix in self._prefixes:
                builder, opened = ijson.ObjectBuilder(), prefix
            if builder is not None:
                builder.event(event, value)
                if event == "end_map" and prefix == opened:
                    self._count += 1
                    yield builder.value
                    builder = None

    def note_on(self, part: Part) -> None:
        if self._fault is None:
            return
        if not self._count:
            raise InputError(f"is not valid JSON ({self._fault})")
        width = 2 if self._file.encoding.startswith("utf_16") else 1
        note = (
            f"left out what follows record {self._count}, which is not valid JSON ({self._fault})"
        )
        part.add_loss(note, max(1 - width * self._read / self._file.size, 0))
