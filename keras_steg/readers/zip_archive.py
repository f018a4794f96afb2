"""Zip archives, and the formats that are zip archives of a certain layout."""

import io
import lzma
import re
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from keras_steg.errors import InputError
from keras_steg.readers import slack
from keras_steg.readers.formats import attempt, read_member
from keras_steg.readers.part import LimitError, Part, UnopenedError, UnreadableError
from keras_steg.readers.workspace import MAX_RATIO, Workspace, bomb_cause, unpacking_limit
from keras_steg.text.files import HEAD_BYTES, decode

MAX_INDEX_BYTES = 8 << 20

_CHUNK_BYTES = 1 << 20
_ENCRYPTED = 1
_STREAMED = (ZIP_STORED, ZIP_DEFLATED)
_WORD_BODY = re.compile(r"word/document\d*\.xml")
_UNOPENED = {
    "xl/workbook.xml": "an Excel workbook",
    "xl/workbook.bin": "an Excel workbook",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "META-INF/manifest.xml": "an OpenDocument file",
    "Index/Document.iwa": "a Pages, Numbers or Keynote file",
}
_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


class _Rationed(io.BufferedReader):
    """`ZipFile` reads the whole index at once, and makes an object of each entry."""

    most = MAX_INDEX_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self.most:
            raise LimitError(f"has too many members: their index is over {self.most >> 20} MiB")
        return super().read(size)


def read(path: Path, workspace: Workspace) -> Part:
    with _Rationed(io.FileIO(path)) as file:
        try:
            archive = ZipFile(file)
        except LimitError:
            raise
        except (*_DAMAGE, NotImplementedError) as error:
            raise InputError(f"is a damaged or cut zip archive ({error})") from error
        members = files_of(archive)
        names = {member.filename for member in members}
        if any(map(_WORD_BODY.fullmatch, names)):
            from keras_steg.readers import word

            return word.read(archive, workspace)
        for name in sorted(names & _UNOPENED.keys()):
            raise UnopenedError(f"is {_UNOPENED[name]}, which is not read")
        if days := [member for member in members if _is_slack_day(archive, member)]:
            return _read_slack(archive, days, workspace)
        return Part(parts=read_members(archive, members, workspace))


def files_of(archive: ZipFile) -> list[ZipInfo]:
    """An entry that is named as a folder can hold data too."""
    return [one for one in archive.infolist() if one.file_size or not one.filename.endswith("/")]


def read_members(archive: ZipFile, members: list[ZipInfo], workspace: Workspace) -> list[Part]:
    """Where the sizes are past the limit together, the members packed too tightly are left out."""
    is_over = sum(member.file_size for member in members) > workspace.bytes_left
    sound = [one for one in members if one.file_size <= MAX_RATIO * one.compress_size]
    if sum(member.file_size for member in sound) > workspace.bytes_left:
        workspace.count_bytes(sum(member.file_size for member in sound))

    def one(member: ZipInfo) -> Part:
        if is_over and member.file_size > MAX_RATIO * member.compress_size:
            workspace.count_parts()
            raise InputError(f"unpacks to more than {MAX_RATIO} times its size, past the limit")
        stored = workspace.store(member.filename, chunks(archive, member))
        return read_member(member.filename, stored, workspace)

    return [attempt(member.filename, one, member) for member in members]


def chunks(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise UnreadableError("is encrypted")
    if member.file_size > unpacking_limit(member.compress_size):
        raise InputError(bomb_cause(member.compress_size))
    try:
        if member.compress_type in _STREAMED:
            with archive.open(member) as file:
                yield from iter(lambda: file.read(_CHUNK_BYTES), b"")
        else:
            yield from _other_method(archive, member)
    except NotImplementedError as error:
        cause = f"is packed by zip method {member.compress_type}, which is not read"
        raise UnreadableError(cause) from error
    except _DAMAGE as error:
        raise InputError(f"is damaged in its zip archive ({error})") from error


def _other_method(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    """For bzip2 and LZMA, `zipfile` unpacks all that it has read, whatever size was declared.

    So it is given a few bytes at a time.
    """
    with archive.open(member) as file:
        file.MIN_READ_SIZE = 16  # type: ignore[attr-defined]
        while chunk := b"".join(file.read(16) for _ in range(4096)):
            yield chunk


def _is_slack_day(archive: ZipFile, member: ZipInfo) -> bool:
    if not slack.DAY_FILE.search(member.filename) or member.compress_type not in _STREAMED:
        return False
    try:
        with archive.open(member) as file:
            return slack.matches(decode(file.read(HEAD_BYTES)))
    except (*_DAMAGE, RuntimeError):  # it is read as any member is, which tells what is wrong
        return False


def _read_slack(archive: ZipFile, days: list[ZipInfo], workspace: Workspace) -> Part:
    def stored(member: ZipInfo) -> Path:
        return workspace.store(member.filename, chunks(archive, member))

    names = {one: PurePosixPath(one.filename).name for one in files_of(archive)}
    users = next((stored(one) for one, name in names.items() if name == slack.USERS_FILE), None)
    workspace.count_parts(len(days))
    chat = slack.read_days(map(stored, days), users, workspace)
    taken = set(days)
    others = [one for one in names if one not in taken and names[one] not in slack.INDEX_FILES]
    if not others:
        return chat
    chat.name = "messages"
    return Part(parts=[chat, *read_members(archive, others, workspace)])
