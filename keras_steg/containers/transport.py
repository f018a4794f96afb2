"""MPEG transport streams, as far as PyAV does not see them: late tracks, and where they end."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from keras_steg.containers.content import FileBytes

PACKET = 188
_SYNC = 0x47
# Packets may have a time code before them, or error correction after them.
_RUN = re.compile(
    b"G(?:%s)" % b"|".join(b"(.{%d}G)(?:.{%d}G){4}" % (n - 1, n - 1) for n in (PACKET, 192, 204)),
    re.DOTALL,
)
_BLOCK, _OVERLAP = 1 << 20, 6 * 204
_AUDIO_START = re.compile(rb"\0\0\x01[\xc0-\xdf]")
_FEWEST_STARTS = 3  # a damaged header makes up a track of one


def _runs(content: FileBytes) -> Iterator[tuple[int, int, np.ndarray]]:
    """Each run of packets in step: its place, their spacing, and a row for each."""
    base, spacing = 0, 0
    while base + PACKET <= len(content):
        data, at = content[base : base + _BLOCK + _OVERLAP], 0
        array = np.frombuffer(data, np.uint8)
        while at < _BLOCK and at + PACKET <= len(data):
            if not spacing or data[at] != _SYNC:
                if not (run := _RUN.search(data, at)):
                    at, spacing = _BLOCK, 0
                    break
                at, spacing = run.start(), len(run[run.lastindex or 0])
            rows = np.lib.stride_tricks.sliding_window_view(array[at:], PACKET)[::spacing]
            count = int(np.append(rows[:, 0] == _SYNC, False).argmin())
            yield base + at, spacing, rows[:count]
            at += count * spacing
        base += at


def audio_starts(content: FileBytes) -> dict[int, int]:
    """By packet identifier, where each MPEG audio track begins."""
    first: dict[int, int] = {}
    counts: Counter[int] = Counter()
    for at, spacing, rows in _runs(content):
        identifiers = (rows[:, 1] & 0x1F).astype(int) << 8 | rows[:, 2]
        settled = [pid for pid, count in counts.items() if count >= _FEWEST_STARTS]
        for k in np.flatnonzero((rows[:, 1] & 0x40 > 0) & ~np.isin(identifiers, settled)).tolist():
            packet = rows[k].tobytes()
            if _AUDIO_START.match(packet, 5 + packet[4] if packet[3] & 0x20 else 4):
                first.setdefault(pid := int(identifiers[k]), at + k * spacing)
                counts[pid] += 1
    return {pid: at for pid, at in first.items() if counts[pid] >= _FEWEST_STARTS}


def packets_end(content: FileBytes) -> tuple[int, int]:
    """Where the last packet ends, and the packets' spacing."""
    end, step = len(content), PACKET
    if content[max(end - 5 * PACKET, 0) :][::PACKET] == b"GGGGG":
        return end, step
    for at, spacing, rows in _runs(content):
        end, step = at + (len(rows) - 1) * spacing + (204 if spacing == 204 else PACKET), spacing
    return min(end, len(content)), step
