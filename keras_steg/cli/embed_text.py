"""What `embed` and `extract` do for the text schemes, where a language model is the cover."""

from pathlib import Path

import click

from keras_steg.causal.store import HUB_PREFIX
from keras_steg.errors import InputError
from keras_steg.files import atomic_file

SCHEMES = ("block", "vlc", "flc", "ac", "adg")
DEFAULT_RATE = 3
DEFAULT_SENTENCES = 20

context_option = click.option(
    "--context", help="Text, with an hf: model: what the text continues. Both sides must know it."
)


def embed(
    language_model: str | Path,
    out: Path,
    scheme: str,
    key: str,
    message: bytes | None,
    rate: float | None,
    sentences: int | None,
    seed: int,
    context: str | None = None,
) -> None:
    """Write as many sentences as `message` needs, or `sentences` of random bits."""
    from keras_steg.stego.text import hide

    if message is not None and sentences is not None:
        raise click.UsageError("a message sets the number of sentences; leave out --sentences")
    folder = Path(str(language_model).removeprefix(HUB_PREFIX))
    if out.exists() and out.resolve().parent == folder.resolve():
        raise InputError("is a file of the language model's folder; name another output", out)
    written = hide(
        language_model,
        scheme,
        key,
        message,
        rate=DEFAULT_RATE if rate is None else rate,
        sentences=sentences or DEFAULT_SENTENCES,
        seed=seed,
        context=context,
    )
    with atomic_file(out) as scratch:
        scratch.write_bytes(written.text.encode())
    sizes = f"{written.sentences:,} sentences, {len(written.text.split()):,} words"
    click.echo(f"wrote {out}: {sizes}, {written.bits:,} bits", err=True)


def extract(
    stego: Path,
    language_model: str | Path,
    scheme: str,
    key: str,
    rate: float | None,
    context: str | None = None,
) -> bytes:
    """Return the message. Without a `rate`, the one at which the key opens a message is taken."""
    from keras_steg.stego.payload import NO_MESSAGE
    from keras_steg.stego.text import reveal
    from keras_steg.text.files import read_text

    message = reveal(read_text(stego), language_model, scheme, key, rate=rate, context=context)
    if message is None:
        raise InputError(f"{NO_MESSAGE} under this language model", stego)
    return message
