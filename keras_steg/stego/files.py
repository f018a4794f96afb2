"""`embed` and `extract`, for the schemes of either medium."""

from pathlib import Path
from typing import TYPE_CHECKING, Union

from keras_steg.causal.store import HUB_PREFIX
from keras_steg.errors import InputError
from keras_steg.files import AnyPath, atomic_file, require_output

if TYPE_CHECKING:
    from keras_steg.stego.audio import Scheme

TEXT_SCHEMES = ("block", "vlc", "flc", "ac", "adg")
DEFAULT_TEXT_RATE, DEFAULT_SENTENCES = 3, 20

AnyScheme = Union[str, "Scheme"]


def _audio_scheme(scheme: AnyScheme, alpha: int | None) -> "Scheme":
    from keras_steg.stego.audio import scheme_named
    from keras_steg.stego.sign import Sign

    if alpha and scheme != Sign.name:
        raise InputError("alpha belongs to the sign scheme")
    if not isinstance(scheme, str):
        return scheme
    return Sign(alpha) if alpha else scheme_named(scheme)


def embed(
    cover: AnyPath,
    out: AnyPath,
    scheme: AnyScheme,
    key: str,
    *,
    message: bytes | None = None,
    rate: float | None = None,
    alpha: int | None = None,
    sentences: int | None = None,
    context: str | None = None,
    seed: int = 0,
    force: bool = False,
) -> dict[str, float]:
    """Hide a message, or random bits, in an AAC file or in generated text.

    Args:
        cover: An AAC file, or for text a folder from `train-lm` or `hf:NAME`.
        out: For audio, its extension picks the container.
        scheme: A name, or a `CarrierScheme` of your own.
        key: The secret that both sides share.
        message: Without one, random bits are hidden.
        rate: Audio: the share of carriers to fill with random bits. Text: the setting, 1 to 4.
        alpha: For `sign`: the largest magnitude that is used.
        sentences: Text: how many to write, of random bits.
        context: Text, with an `hf:` model: what the text continues.
        seed: For text.
        force: Replace `out` if it exists.

    Returns:
        For audio the `rate` that was used. For text the `sentences`, `words` and `bits`.
    """
    if scheme not in TEXT_SCHEMES:
        from keras_steg.stego.audio import embed_file

        chosen = _audio_scheme(scheme, alpha)
        return {
            "rate": embed_file(cover, out, chosen, key, message=message, rate=rate, force=force)
        }
    from keras_steg.stego.text import hide

    if message is not None and sentences is not None:
        raise InputError("a message sets the number of sentences; give only one of the two")
    require_output(out := Path(out), force=force)
    if out.exists() and out.resolve().parent == Path(str(cover).removeprefix(HUB_PREFIX)).resolve():
        raise InputError("is a file of the language model's folder; name another output", out)
    written = hide(
        str(cover),
        str(scheme),
        key,
        message,
        rate=DEFAULT_TEXT_RATE if rate is None else rate,
        sentences=sentences or DEFAULT_SENTENCES,
        seed=seed,
        context=context,
    )
    with atomic_file(out) as scratch:
        scratch.write_bytes(written.text.encode())
    return {
        "sentences": written.sentences,
        "words": len(written.text.split()),
        "bits": written.bits,
    }


def extract(
    stego: AnyPath,
    scheme: AnyScheme,
    key: str,
    *,
    alpha: int | None = None,
    model: AnyPath | None = None,
    rate: float | None = None,
    context: str | None = None,
) -> bytes:
    """The message that `embed` hid. A wrong key or scheme raises `InputError`.

    Text needs the language `model` that wrote it. Without a `rate`, each one is tried.
    """
    if scheme not in TEXT_SCHEMES:
        from keras_steg.stego.audio import extract_file

        return extract_file(stego, _audio_scheme(scheme, alpha), key)
    if model is None:
        raise InputError("a text scheme needs the language model that wrote the text")
    from keras_steg.stego.payload import NO_MESSAGE
    from keras_steg.stego.text import reveal
    from keras_steg.text.files import read_text

    found = reveal(read_text(Path(stego)), str(model), str(scheme), key, rate=rate, context=context)
    if found is None:
        raise InputError(f"{NO_MESSAGE} under this language model", stego)
    return found
