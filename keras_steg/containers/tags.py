"""The tags that writers put around audio: ID3, APE and Lyrics3."""

from keras_steg.containers.content import FileBytes

_ID3V1, _ID3V2_HEADER, _APE_HEADER = 128, 10, 32


def _from_syncsafe(data: bytes) -> int:
    return sum((byte & 0x7F) << 7 * k for k, byte in enumerate(reversed(data)))


def _syncsafe(size: int) -> bytes:
    return bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0))


def id3_length(head: bytes) -> int:
    """The length of the ID3v2 tag that `head` starts with, or 0."""
    if len(head) < _ID3V2_HEADER or not head.startswith(b"ID3") or head[3] > 4:
        return 0
    has_footer = head[5] & 0x10
    return _from_syncsafe(head[6:10]) + (2 * _ID3V2_HEADER if has_footer else _ID3V2_HEADER)


def after_id3(content: FileBytes) -> int:
    start = 0
    while length := id3_length(content[start : start + _ID3V2_HEADER]):
        start += length
    return start


def with_pictures(data: bytes, pictures: list[tuple[str, bytes]]) -> bytes:
    """Add pictures, each after its MIME type, to the ID3v2.4 tag that `data` starts with."""
    front_cover = b"\3"
    bodies = (b"\0%s\0%s\0%s" % (mime.encode(), front_cover, image) for mime, image in pictures)
    frames = b"".join(b"APIC" + _syncsafe(len(body)) + b"\0\0" + body for body in bodies)
    size = _syncsafe(_from_syncsafe(data[6:10]) + len(frames))
    return data[:6] + size + frames + data[_ID3V2_HEADER:]


def _leading_tag(head: bytes) -> int:
    if head.startswith(b"APETAGEX"):
        return _APE_HEADER + int.from_bytes(head[12:16], "little")
    if head.startswith(b"TAG"):
        return 227 if head.startswith(b"TAG+") else _ID3V1
    return id3_length(head)


def _trailing_tag(tail: bytes) -> int:
    if (footer := tail[-_APE_HEADER:]).startswith(b"APETAGEX"):
        header = _APE_HEADER if footer[23:24] >= b"\x80" else 0
        return int.from_bytes(footer[12:16], "little") + header
    if tail.endswith(b"LYRICS200") and tail[-15:-9].isdigit():
        return int(tail[-15:-9]) + 15
    return _ID3V1 if tail[-_ID3V1:].startswith(b"TAG") else 0


def without_tags(content: FileBytes, start: int, end: int) -> tuple[int, int]:
    """A stretch less the tags at its ends."""
    while 0 < (size := _leading_tag(content[start : start + 16])) <= end - start:
        start += size
    while 0 < (size := _trailing_tag(content[max(end - _ID3V1, start) : end])) <= end - start:
        end -= size
    return start, end
