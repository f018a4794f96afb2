"""The AAC schemes by name, and hiding messages in files."""

from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

from keras_steg import stego as stego_package
from keras_steg.catalogue import Catalogue
from keras_steg.containers.remux import muxer_for, write_stream
from keras_steg.containers.source import open_stream
from keras_steg.errors import InputError
from keras_steg.files import require_output
from keras_steg.stego import payload
from keras_steg.stego.adaptive import Adaptive
from keras_steg.stego.carriers import CarrierScheme

Scheme = CarrierScheme | Adaptive
SCHEMES: Catalogue[type[Scheme]] = Catalogue(stego_package, "audio scheme")


@cache
def scheme_named(name: str) -> Scheme:
    return SCHEMES.named(name)()


def embed_file(
    cover: str | PathLike[str],
    out: str | PathLike[str],
    scheme: Scheme,
    key: str,
    *,
    message: bytes | None = None,
    rate: float | None = None,
    force: bool = False,
) -> float:
    """Write a playable stego file that holds `message`, or else random bytes at `rate`.

    The random bytes follow from the key and the cover. Returns the rate that was used.
    An `out` that exists is replaced only with `force`.
    """
    if (message is None) == (rate is None):
        raise InputError("give either a message or a rate")
    if rate is not None and not 0 < rate <= 1:
        raise InputError("for audio, the rate must be above 0 and at most 1")
    muxer_for(Path(out))
    require_output(Path(out), Path(cover), force=force)
    stream = open_stream(cover)
    frames = stream.parse()
    capacity = scheme.capacity_bits(frames)
    if capacity < payload.HEADER_BITS:
        raise InputError(f"nothing fits: the {scheme.name} capacity is 0 bytes", cover)
    if message is None:
        bits = round((rate or 0) * capacity)
        message = payload.keystream(key, b"filler %d" % capacity, payload.capacity_bytes(bits))
    used = (payload.HEADER_BITS + 8 * len(message)) / capacity
    try:
        if isinstance(scheme, CarrierScheme):
            values = scheme.embed(frames, message, key)
        elif rate is None:
            raise InputError("the adaptive scheme is simulated: it takes a rate, not a message")
        else:
            values = scheme.simulate(frames, rate, np.random.default_rng(list(message[:16])))
    except InputError as error:
        raise InputError(error.cause, cover) from None
    write_stream(stream, frames, values, Path(out))
    return used


def extract_file(stego: str | PathLike[str], scheme: Scheme, key: str) -> bytes:
    if not isinstance(scheme, CarrierScheme):
        raise InputError("the adaptive scheme is simulated and holds nothing to extract")
    frames = open_stream(stego).parse()
    try:
        return scheme.extract(frames, key)
    except InputError as error:
        damaged = "" if frames.intact.all() else ", or damage to its frames has destroyed it"
        raise InputError(error.cause + damaged, stego) from None
