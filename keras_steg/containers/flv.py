"""FLV's tags, for audio that starts after FFmpeg has stopped looking, and for where they end."""

from collections.abc import Iterator

from keras_steg.containers.content import FileBytes

AUDIO, VIDEO, SCRIPT = 8, 9, 18
_HEADER, _FOOTER = 11, 4
_AAC = 10  # a sound format


def is_tag(header: bytes) -> bool:
    return header[8:_HEADER] == bytes(3) and header[0] in (AUDIO, VIDEO, SCRIPT)


def tags(content: FileBytes) -> Iterator[tuple[int, int, int]]:
    """The type, first body byte and end of each tag, as far as they are sound."""
    at = int.from_bytes(content[5:9]) + _FOOTER
    while is_tag(header := content[at : at + _HEADER]):
        end = at + _HEADER + int.from_bytes(header[1:4])
        yield header[0], at + _HEADER, end
        at = end + _FOOTER


def tags_end(content: FileBytes) -> int:
    """Where the last tag ends. It is the file's end if the last footer is damaged or cut off."""
    size = int.from_bytes(content[len(content) - _FOOTER :])
    last = len(content) - _FOOTER - size
    if last > 0 and is_tag(content[last : last + _HEADER]):
        return len(content)
    _, body, end = max(tags(content), key=lambda tag: tag[1], default=(0, 0, len(content)))
    is_sound = int.from_bytes(content[end : end + _FOOTER]) - (end - body) in (0, _HEADER, 15)
    return min(end + _FOOTER, len(content)) if is_sound else len(content)


def aac_packets(content: FileBytes) -> Iterator[tuple[int, bytes, bytes | None]]:
    """Each frame's place and bytes, and the configuration if one came just before it."""
    config = None
    for kind, body, end in tags(content):
        if kind == AUDIO and len(data := content[body:end]) > 2 and data[0] >> 4 == _AAC:
            if data[1]:
                yield body + 2, data[2:], config
            config = None if data[1] else data[2:]
