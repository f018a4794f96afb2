"""The outer elements of a Matroska file: its padding, and where it ends."""

from collections.abc import Iterator

from keras_steg.containers.content import FileBytes

HEADER, SEGMENT, CLUSTER, VOID = 0x1A45DFA3, 0x18538067, 0x1F43B675, 0xEC
# Seek head, information, tracks, cues, attachments, chapters and tags; then what a cluster holds.
_KNOWN = {
    *(HEADER, SEGMENT, CLUSTER, VOID),
    *(0x114D9B74, 0x1549A966, 0x1654AE6B, 0x1C53BB6B, 0x1941A469, 0x1043A770, 0x1254C367),
    *(0xBF, 0xE7, 0xA7, 0xAB, 0xA3, 0xA0, 0x5854),
}


def elements(content: FileBytes) -> Iterator[tuple[int, int, int | None]]:
    """The kind, first body byte and end of each. A live stream leaves some ends open.

    Segments and clusters with an open end are followed by what they hold.
    """
    at, segment_end = 0, None
    while head := content[at : at + 12]:
        name = 9 - head[0].bit_length()
        kind = int.from_bytes(head[:name])
        if kind not in _KNOWN or len(head) <= name or not head[name]:
            return
        if at == segment_end and kind not in (HEADER, SEGMENT):
            return
        width = 9 - head[name].bit_length()
        open_ended = (1 << 7 * width) - 1
        size, body = int.from_bytes(head[name : name + width]) & open_ended, at + name + width
        end = None if size == open_ended else body + size
        yield kind, body, end
        segment_end = end if kind == SEGMENT else segment_end
        at = body if end is None or kind == SEGMENT else end
