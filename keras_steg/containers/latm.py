"""LATM in LOAS framing, as broadcasts carry AAC (ISO/IEC 14496-3, 1.7)."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from keras_steg.aac import adts
from keras_steg.aac.config import Bits, Config, specific_config
from keras_steg.containers.piece import Piece, from_payloads
from keras_steg.containers.unplayed import Gaps
from keras_steg.errors import InputError, UnsupportedError

SYNC = re.compile(b"\x56[\xe0-\xff]")
_LOOKAHEAD = 8200  # an element and the next sync word
_AWAITING_CONFIG = 1000  # elements; a recording may start between two configurations


@dataclass(frozen=True)
class _MuxConfig:
    audio: Config
    frames: int
    other_bits: int


def _value(bits: Bits) -> int:
    return bits.take(8 * (bits.take(2) + 1))


def _stream_mux_config(bits: Bits) -> _MuxConfig:
    version = bits.take(1)
    if version and bits.take(1):
        raise UnsupportedError("this version of LATM is not supported")
    if version:
        _value(bits)  # buffer fullness
    same_framing, frames, more_streams = bits.take(1), bits.take(6) + 1, bits.take(7)
    if more_streams or not same_framing:
        raise UnsupportedError("LATM of several programmes or layers is not supported")
    audio = specific_config(bits.part(_value(bits)) if version else bits, not version)
    if bits.take(3):
        raise UnsupportedError("LATM frames of fixed length are not supported")
    bits.take(8)  # buffer fullness
    other_bits, more = 0, bits.take(1)
    if more and version:
        other_bits = _value(bits)
    while more and not version:
        more, other_bits = bits.take(1), other_bits << 8 | bits.take(8)
    bits.take(8 * bits.take(1))  # checksum
    return _MuxConfig(audio, frames, other_bits)


def _payloads(bits: Bits, config: _MuxConfig) -> list[bytes]:
    found = []
    for _ in range(config.frames):
        size = step = bits.take(8)
        while step == 255:
            size += (step := bits.take(8))
        found.append(bits.take(8 * size).to_bytes(size))
    if not 0 <= bits.left - config.other_bits < 256:
        raise InputError("a LATM element does not have the length that it states")
    return found


def _elements(blocks: Iterable[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """The start, end and body of each element that follows another or is followed by one."""
    buffer, base, at, expected = b"", 0, 0, 0
    for block in chain(filter(None, blocks), [b""]):
        buffer, base, at = buffer[at:] + block, base + at, 0
        stop = len(buffer) - (_LOOKAHEAD if block else 0)
        while sync := SYNC.search(buffer, at, max(stop + 1, 0)):
            start = sync.start()
            end = start + 3 + (int.from_bytes(buffer[start : start + 3]) & 0x1FFF)
            if base + start == expected or end == len(buffer) or SYNC.match(buffer, end):
                yield base + start, base + min(end, len(buffer)), buffer[start + 3 : end]
                expected = base + end
            # A length may be what is damaged, so only a sync word behind it is trusted.
            at = end if end == len(buffer) or SYNC.match(buffer, end) else start + 1
        at = max(at, stop)


def _frames(blocks: Iterable[bytes]) -> Iterator[tuple[int, int, list[bytes], _MuxConfig]]:
    """The raw data blocks of each element. One that is damaged is left out."""
    waiting: deque[tuple[int, int, Bits]] = deque(maxlen=_AWAITING_CONFIG)
    config, failure = None, InputError("the LATM stream holds no configuration")
    for start, end, body in _elements(blocks):
        try:
            if not (bits := Bits(body)).take(1):
                config = _stream_mux_config(bits)
            waiting.append((start, end, bits))
            while config and waiting:
                first, last, bits = waiting.popleft()
                yield first, last, _payloads(bits, config), config
        except InputError as error:
            failure = failure if isinstance(failure, UnsupportedError) else error
    if config is None:
        raise failure


def latm_pieces(blocks: Iterable[bytes], size: int, gaps: Gaps, container: str) -> Iterator[Piece]:
    """Pieces of about `size` bytes, from consecutive blocks of a LOAS stream.

    Each frame gets an ADTS header, so that it carries its configuration wherever it is written.
    """
    frames: list[bytes] = []
    configs: list[Config] = []
    spans: list[tuple[int, int]] = []
    total = 0

    def piece(last: bool) -> Piece:
        unplayed = gaps.before(np.reshape(spans, (-1, 2))) + (gaps.rest() if last else ())
        return from_payloads(frames, configs, adts.HEADER, container=container, unplayed=unplayed)

    for start, end, found, config in _frames(blocks):
        if total >= size:
            yield piece(last=False)
            frames, configs, spans, total = [], [], [], 0
        frames += [adts.framed(block, config.audio) for block in found]
        configs += [config.audio] * len(found)
        spans.append((start, end))
        total += end - start
    yield piece(last=True)
