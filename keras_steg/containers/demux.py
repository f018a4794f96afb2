"""The AAC tracks of a container, through FFmpeg."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from keras_steg.aac.config import Config, read_config
from keras_steg.aac.syntax import FRAME, LC
from keras_steg.aac.track import padded
from keras_steg.containers import mp4, outside
from keras_steg.containers.content import FileBytes
from keras_steg.containers.latm import latm_pieces
from keras_steg.containers.media import codec_of, packets_of
from keras_steg.containers.mp4_edits import hidden_frames
from keras_steg.containers.piece import CUT_SHORT, Piece, from_adts, from_payloads, limit_frames
from keras_steg.containers.unplayed import Gaps
from keras_steg.errors import InputError, UnsupportedError

ENCRYPTED = "the audio track is encrypted"
# A packet's place in the file, its bytes, and the configuration that starts with it, if one does.
Packets = Iterator[tuple[int, bytes, bytes | None]]
_INDEX_ENTRIES = 1024  # read at a time
_ADTS_VOTERS = 9


def _demuxed(stream: Any) -> Packets:
    may_change = any(name in stream.container.format.name for name in ("mp4", "flv"))
    for packet in packets_of(stream.container, stream):
        is_new = may_change and packet.has_sidedata("new_extradata")
        config = bytes(packet.get_sidedata("new_extradata")) if is_new else None
        yield packet.pos or -1, bytes(packet), config


def _indexed(stream: Any, content: FileBytes) -> Packets:
    """The same packets by FFmpeg's index of them, which takes half the time."""
    entries = ((entry.pos, entry.size) for entry in stream.index_entries)
    while some := list(islice(entries, _INDEX_ENTRIES)):
        first, last = some[0][0], sum(some[-1])
        if last - first == sum(size for _, size in some) < 1 << 24:
            run = content[first:last]
            yield from ((at, run[at - first : at - first + size], None) for at, size in some)
        else:
            yield from ((at, content[at : at + min(size, 1 << 20)], None) for at, size in some)


def container_pieces(
    container: Any, stream: Any, content: FileBytes, size: int, search: bool
) -> Iterator[Piece]:
    """A track in pieces of about `size` bytes. With `search`, look through the file for others."""
    import av

    name = container.format.name
    if "enc_key_id" in stream.metadata:
        raise UnsupportedError(ENCRYPTED)
    limit_frames(stream.frames)
    is_mp4 = "mp4" in name
    indexed = is_mp4 and not mp4.is_fragmented(content) and not mp4.changes_config(content)
    count, last, cut_short = 0, 0, is_mp4 and mp4.is_cut_short(content)

    def packets() -> Packets:
        nonlocal count, last, cut_short
        try:
            for packet in _indexed(stream, content) if indexed else _demuxed(stream):
                if packet[1]:
                    count, last = count + 1, max(last, packet[0])
                    yield packet
        except av.FFmpegError:
            cut_short = True
        if not count:
            raise InputError(CUT_SHORT if cut_short or stream.frames else "the track has no frames")

    if codec_of(stream) == "aac_latm":
        found = latm_pieces((packet[1] for packet in packets()), size, Gaps(None), name)
    else:
        found = packet_pieces(packets(), stream.codec_context.extradata, name, size)
    held = next(found)
    _limit_length(container, stream, content, held)
    for piece in found:
        yield held
        held = piece
    # Other containers count something else there, or nothing.
    missing = max(stream.frames - count, 0) if is_mp4 else 0
    yield replace(
        held,
        cut_short=cut_short or missing > 0,
        missing=held.missing + missing,
        trimmed=hidden_frames(content, stream) if is_mp4 else 0,
        unplayed=(*held.unplayed, *(outside.search(container, content, last) if search else ())),
    )


def _limit_length(container: Any, stream: Any, content: FileBytes, first: Piece) -> None:
    """Refuse early what both clock and size show to be too long. A clock may start anywhere."""
    import av

    seconds = (container.duration or 0) / av.time_base
    by_clock = seconds * min(stream.codec_context.sample_rate, 24000) / FRAME
    limit_frames(min(by_clock, len(content) * len(first.frames) / len(first.data)))


def _is_adts(payloads: list[bytes]) -> bool:
    """No raw data block starts with an ADTS sync word, which would read as its end."""
    voters = payloads[:_ADTS_VOTERS]
    return 2 * sum(one[0] == 0xFF and one[1:2] >= b"\xf0" for one in voters) > len(voters)


def packet_pieces(
    packets: Packets, extradata: bytes | None, container: str, size: int
) -> Iterator[Piece]:
    """Frames under a later configuration that cannot be read are counted as missing."""
    first = next(packets)
    extradata = first[2] or extradata
    config: Config | None = read_config(extradata) if extradata else None
    has_headers, packets = config is None, chain([first], packets)
    while True:
        positions, payloads, configs, total = [], [], [], 0
        skipped, notes = 0, []
        for position, payload, changed in packets:
            if changed:
                try:
                    config, has_headers = read_config(changed), False
                except InputError as error:
                    config, has_headers = None, False
                    notes = [f"the frames from byte {position} on were not read: {error.cause}"]
            if config is None and not has_headers:
                skipped += 1
                continue
            positions.append(position)
            payloads.append(payload)
            configs.append(config or Config(LC, 0, 0))
            if (total := total + len(payload)) >= size:
                break
        if not payloads and not skipped:
            return
        places = np.column_stack([positions, np.fromiter(map(len, payloads), np.int64)])
        origin: dict[str, Any] = {"container": container, "packets": places}
        origin |= {"missing": skipped, "remarks": notes}
        if payloads and (has_headers or _is_adts(payloads)):
            yield from_adts(padded(*payloads), **origin)
        else:
            yield from_payloads(payloads, configs, **origin)
