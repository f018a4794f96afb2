"""Which kind of AAC a stream is: `AudioSpecificConfig` (ISO/IEC 14496-3, 1.6.2.1)."""

from copy import copy
from typing import NamedTuple

import numpy as np

from keras_steg.aac.bits import PADDING
from keras_steg.aac.frame import program_config
from keras_steg.aac.standard import SAMPLE_RATES
from keras_steg.aac.syntax import LC, LTP, MAIN, Scratch
from keras_steg.errors import InputError, UnsupportedError

SBR, PARAMETRIC_STEREO = 5, 29
PROFILES = {MAIN: "Main", LC: "LC", LTP: "LTP"}
OTHER_PROFILES = {
    3: "SSR",
    6: "Scalable",
    17: "ER AAC-LC",
    19: "ER AAC-LTP",
    20: "ER AAC Scalable",
    22: "ER BSAC",
    23: "AAC-LD",
    39: "AAC-ELD",
    42: "xHE-AAC (USAC)",
}
# A rate given in hertz uses the tables of the first index whose bound it reaches.
RATE_BOUNDS = (92017, 75132, 55426, 46009, 37566, 27713, 23004, 18783, 13856, 11502, 9391, 0)


class Config(NamedTuple):
    """A stream's core: its object type, sample rate index and channel configuration."""

    profile: int
    rate: int
    channels: int


def require_supported(object_type: int) -> None:
    if object_type not in PROFILES:
        name = OTHER_PROFILES.get(object_type, f"with audio object type {object_type}")
        raise UnsupportedError(f"the profile {name} is not supported")


class Bits:
    """Reads a few kilobytes, most significant bit first."""

    def __init__(self, data: bytes) -> None:
        self._value, self.left = int.from_bytes(data), 8 * len(data)

    def take(self, count: int) -> int:
        if count > self.left:
            raise InputError("the AAC configuration is missing or cut short")
        self.left -= count
        return self._value >> self.left & (1 << count) - 1

    def part(self, count: int) -> "Bits":
        """A reader of the next `count` bits, which this one skips."""
        return Bits((self.take(count) << -count % 8).to_bytes(-(-count // 8)))


def read_config(config: bytes) -> Config:
    return specific_config(Bits(config[:16]), to_end=False)


def specific_config(bits: Bits, to_end: bool) -> Config:
    take, start = bits.take, bits.left

    def object_type() -> int:
        value = take(5)
        return 32 + take(6) if value == 31 else value

    def rate_index() -> int:
        if (index := take(4)) != 15:
            return index
        hertz = take(24)
        return next(k for k, bound in enumerate(RATE_BOUNDS) if hertz >= bound)

    profile, rate, channel_configuration = object_type(), rate_index(), take(4)
    if profile in (SBR, PARAMETRIC_STEREO):
        rate_index()
        profile = object_type()
    require_supported(profile)
    if rate >= len(SAMPLE_RATES):
        raise InputError(f"the AAC configuration has the reserved sample rate index {rate}")
    if channel_configuration == 13:
        raise UnsupportedError("22.2 sound is not supported; the limit is 8 channels")
    if take(1):
        raise UnsupportedError("frames of 960 samples are not supported")
    if to_end:
        take(14 * take(1))  # the delay of a core coder
        extended = take(1)
        if not channel_configuration:
            _skip_program_config(bits, start - bits.left)
        take(extended)
    return Config(profile, rate, channel_configuration)


def _skip_program_config(bits: Bits, position: int) -> None:
    """It aligns itself to the start of the configuration, which lies `position` bits back."""
    rest = copy(bits).take(bits.left) << -(position + bits.left) % 8
    data = bytearray(rest.to_bytes(-(-(position + bits.left) // 8)) + bytes(PADDING))
    bits.take(program_config(np.frombuffer(data, np.uint8), position, Scratch.new(LC)) - position)
