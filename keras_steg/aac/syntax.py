"""Names and scratch space that the parser's kernels and the writer share."""

from typing import NamedTuple

import numpy as np

from keras_steg.aac.standard import LONG_BANDS, PREDICTED_BANDS, SHORT_BANDS
from keras_steg.jit import kernel

FRAME = 1024
SHORT_WINDOW = 128
QUADS = FRAME // 4
MAX_CHANNELS = 8

MAIN, LC, LTP = 1, 2, 4  # audio object types
SCE, CPE, CCE, LFE, DSE, PCE, FIL, END = range(8)  # syntactic elements
EIGHT_SHORT = 2  # a window sequence

# A channel's `bands`: one row for each of these, with a value for every four coefficients.
BOOKS, SCALEFACTORS, MID_SIDE = range(3)
# A channel's `side`. ROLE is its element, or SECOND for the second channel of a pair.
# Bit k of GROUP_STARTS is set where window k is the first of its group.
SEQUENCE, SHAPE, TNS, ROLE, RATE_INDEX, CODED_BANDS, GROUP_STARTS = range(7)
PULSE_POSITIONS, PULSE_AMPLITUDES, SIDE_SIZE = 7, 11, 15
SECOND = 2
# A frame's `report`. STATUS is 0 or one of the DAMAGE codes.
STATUS, CHANNELS, UNPLAYED, HAS_SBR, NAMES_ENCODER, REPORT_SIZE = range(6)

# Kernels return a bit position, or one of these.
OVERRUN, BAD_WINDOW, BAD_SECTION, BAD_SCALEFACTOR, BAD_PULSE = range(-1, -6, -1)
BAD_TOOL, BAD_ESCAPE, BAD_LAYOUT = range(-6, -9, -1)
DAMAGE = {
    OVERRUN: "the data ends inside the frame",
    BAD_WINDOW: "invalid window information",
    BAD_SECTION: "invalid section data",
    BAD_SCALEFACTOR: "a scalefactor is out of range",
    BAD_PULSE: "invalid pulse data",
    BAD_TOOL: "a coding tool that the profile does not have",
    BAD_ESCAPE: "an escape value is too long",
    BAD_LAYOUT: "a channel count unlike the rest of the stream's",
}


def _offsets(bands: tuple[tuple[int, int], ...]) -> list[int]:
    return [0, *np.cumsum([width for width, count in bands for _ in range(count)])]


_OFFSETS = [[_offsets(bands) for bands in table] for table in (LONG_BANDS, SHORT_BANDS)]
# By [is short, sample rate index].
BAND_COUNT = np.array([[len(offsets) - 1 for offsets in table] for table in _OFFSETS])
BAND_OFFSETS = np.array([[(o + o[-1:] * 52)[:52] for o in table] for table in _OFFSETS])
PREDICTED = np.array(PREDICTED_BANDS)

# A scratch's `state`: the stream, then the current window, then counters.
PROFILE, RATE, WINDOW, WINDOW_SHAPE, BANDS, GROUPS, TRACED, CHANNEL, STATE_SIZE = range(9)
# The columns of a `trace` row. OWNER is a channel.
KIND, FIRST_BIT, END_BIT, OWNER, COUNT, TRACE_SIZE = range(6)
# Its kinds:
WINDOW_INFO = 0  # `ics_info` of COUNT channels, with a pair's mid/side mask
SECTIONS = 1  # section and scalefactor data
PULSES = 2
SPECTRUM = 3
ALIGNMENT = 4  # zero bits up to a byte boundary
CHECKED = 5  # a region under the ADTS checksum, of which COUNT bits count; 0 means all
SPARE = 6  # bytes of a data or fill element that are no padding, label or known metadata
FILLER = 7  # a whole fill element that only pads the frame
TRACE_ROWS = 2048


class Scratch(NamedTuple):
    """What one thread needs to parse. Band arrays are indexed by [group, band]."""

    state: np.ndarray
    group_sizes: np.ndarray
    books: np.ndarray
    scalefactors: np.ndarray
    mid_side: np.ndarray
    trace: np.ndarray
    spare_values: np.ndarray  # where coupling channels are decoded
    spare_side: np.ndarray

    @classmethod
    def new(cls, profile: int) -> "Scratch":
        state = np.zeros(STATE_SIZE, np.int64)
        state[PROFILE] = profile
        books, scalefactors, mid_side = np.zeros((3, 8, 64), np.uint8)
        trace = np.zeros((TRACE_ROWS + 1, TRACE_SIZE), np.int64)
        spare = np.zeros(FRAME, np.int16), np.zeros(SIDE_SIZE, np.int16)
        return cls(state, np.zeros(8, np.int64), books, scalefactors, mid_side, trace, *spare)


def spare_frame(channels: int) -> tuple[np.ndarray, ...]:
    """Values, bands, side and report for parsing a frame of which only the trace is wanted."""
    return (
        np.zeros((channels, FRAME), np.int16),
        np.zeros((0, 3, QUADS), np.uint8),
        np.zeros((channels, SIDE_SIZE), np.int16),
        np.zeros(REPORT_SIZE, np.int64),
    )


@kernel
def trace(scratch: Scratch, what: tuple[int, int, int, int]) -> None:
    """Note where something lies in the frame. Rows past `TRACE_ROWS` mark the frame damaged."""
    kind, start, end, count = what
    if kind > SPECTRUM or scratch.state[CHANNEL] >= 0:  # a coupling channel is only ever copied
        row = scratch.trace[min(scratch.state[TRACED], TRACE_ROWS)]
        row[KIND], row[FIRST_BIT], row[END_BIT] = kind, start, end
        row[OWNER], row[COUNT] = scratch.state[CHANNEL], count
        scratch.state[TRACED] += 1
