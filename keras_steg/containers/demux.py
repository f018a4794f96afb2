"""The AAC tracks of a container, through FFmpeg."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from keras_steg.aac.config import read_config
from keras_steg.aac.syntax import FRAME, LC
from keras_steg.aac.track import padded
from keras_steg.containers import mp4, mp4_unplayed
from keras_steg.containers.latm import latm_pieces
from keras_steg.containers.media import aac_streams, codec_of
from keras_steg.containers.piece import CUT_SHORT, Piece, from_adts, from_payloads, limit_frames
from keras_steg.containers.unplayed import FileBytes, Gaps
from keras_steg.errors import InputError, UnsupportedError, WrongKindError

ENCRYPTED = "the audio track is encrypted"
Packets = Iterator[tuple[int, bytes]]
_INDEX_ENTRIES = 1024  # read at a time


def _demuxed(stream: Any) -> Packets:
    return ((packet.pos or -1, bytes(packet)) for packet in stream.container.demux(stream))


def _indexed(stream: Any, content: FileBytes) -> Packets:
    """The same packets by FFmpeg's index of them, which takes half the time."""
    entries = ((entry.pos, entry.size) for entry in stream.index_entries)
    while some := list(islice(entries, _INDEX_ENTRIES)):
        first, last = some[0][0], sum(some[-1])
        if last - first == sum(size for _, size in some) < 1 << 24:
            run = content[first:last]
            yield from ((at, run[at - first : at - first + size]) for at, size in some)
        else:
            yield from ((at, content[at : at + min(size, 1 << 20)]) for at, size in some)


def container_pieces(
    container: Any, content: FileBytes, number: int, size: int, search: bool
) -> Iterator[Piece]:
    """The `number`-th AAC track in pieces. With `search`, look through an MP4 for other bytes."""
    import av

    streams = aac_streams(container)
    if not streams:
        codecs = [codec_of(stream) for stream in container.streams.audio]
        raise WrongKindError(f"the audio is {codecs[0]}, not AAC" if codecs else "has no audio")
    stream, is_mp4 = streams[number], "mp4" in container.format.name
    if "enc_key_id" in stream.metadata:
        raise UnsupportedError(ENCRYPTED)
    seconds = (container.duration or 0) / av.time_base
    limit_frames(stream.frames or seconds * min(stream.codec_context.sample_rate, 24000) / FRAME)
    indexed = is_mp4 and not mp4.is_fragmented(content)
    count, cut_short = 0, is_mp4 and mp4.is_cut_short(content)

    def packets() -> Packets:
        nonlocal count, cut_short
        try:
            for packet in _indexed(stream, content) if indexed else _demuxed(stream):
                if packet[1]:
                    count += 1
                    yield packet
        except av.FFmpegError:
            cut_short = True
        if not count:
            raise InputError(CUT_SHORT if cut_short or stream.frames else "the track has no frames")

    if codec_of(stream) == "aac_latm":
        found = latm_pieces((payload for _, payload in packets()), size, Gaps(None))
    else:
        found = _pieces(packets(), stream, size)
    held = next(found)
    for piece in found:
        yield held
        held = piece
    missing, unplayed = max(stream.frames - count, 0), held.unplayed
    if search and is_mp4:
        unplayed += mp4_unplayed.search(container, stream, content, whole_file=number == 0)
    yield replace(held, cut_short=cut_short or missing > 0, missing=missing, unplayed=unplayed)


def _pieces(packets: Packets, stream: Any, size: int) -> Iterator[Piece]:
    config, name = stream.codec_context.extradata, stream.container.format.name
    profile, rate = read_config(config) if config else (LC, 0)
    while True:
        positions, payloads, total = [], [], 0
        for position, payload in packets:
            positions.append(position)
            payloads.append(payload)
            if (total := total + len(payload)) >= size:
                break
        if not payloads:
            return
        places = np.column_stack([positions, np.fromiter(map(len, payloads), np.int64)])
        if not config or (payloads[0][0] == 0xFF and name == "mpegts"):
            yield from_adts(padded(*payloads), container=name, packets=places)
        else:
            yield from_payloads(payloads, profile, rate, container=name, packets=places)
