"""What `embed` and `extract` do for the text schemes, where a language model is the cover."""

import itertools
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from keras_steg.cli import options
from keras_steg.errors import InputError
from keras_steg.files import atomic_file

if TYPE_CHECKING:
    from keras_steg.stego.word_choice import TextScheme
    from keras_steg.text.language_model import NextWords

SCHEMES = ("block", "vlc", "flc", "ac", "adg")
DEFAULT_RATE = 3
DEFAULT_SENTENCES = 20
MAX_MESSAGE_BYTES = 1 << 16
HUB_PREFIX = "hf:"


def open_language_model(name: str | Path) -> "NextWords":
    """A folder made by `train-lm`, or `hf:NAME` for a Hugging Face causal model."""
    if str(name).startswith(HUB_PREFIX):
        options.load_keras()
        from keras_steg.models.causal_language_model import CausalLanguageModel

        return CausalLanguageModel(str(name).removeprefix(HUB_PREFIX).lstrip("/"))
    from keras_steg.text.language_model import LanguageModel

    return LanguageModel.load(Path(name))


def embed(
    language_model: str | Path,
    out: Path,
    scheme: str,
    key: str,
    message: bytes | None,
    rate: float | None,
    sentences: int | None,
    seed: int,
) -> None:
    """Write one sentence a line: as many as `message` needs, or `sentences` of random bits."""
    import numpy as np

    from keras_steg.stego import generation, payload

    if message is not None and sentences is not None:
        raise click.UsageError("a message sets the number of sentences; leave out --sentences")
    if len(message or b"") > MAX_MESSAGE_BYTES:
        raise InputError(f"a message in text is at most {MAX_MESSAGE_BYTES:,} bytes")
    if out.exists() and out.resolve().parent == Path(language_model).resolve():
        raise InputError("is a file of the language model's folder; name another output", out)
    model, rng = open_language_model(language_model), np.random.default_rng(seed)
    coder = _scheme(scheme, DEFAULT_RATE if rate is None else rate, model, key)
    if message is None:
        count = sentences or DEFAULT_SENTENCES
        stream = generation.random_sentences(model, coder, rng, count)
        written = list(itertools.islice(stream, count))
    else:
        written = generation.embed_bits(model, coder, payload.seal(message, key), rng)
    with atomic_file(out) as scratch:
        scratch.write_bytes("".join(f"{sentence.text}\n" for sentence in written).encode())
    bits, words = sum(s.bits for s in written), sum(len(s.words) for s in written)
    click.echo(f"wrote {out}: {len(written):,} sentences, {words:,} words, {bits:,} bits", err=True)


def extract(
    stego: Path, language_model: str | Path, scheme: str, key: str, rate: float | None
) -> bytes:
    """Return the message. Without a `rate`, the one at which the key opens a message is taken."""
    from keras_steg.stego import generation, payload
    from keras_steg.text.files import read_text
    from keras_steg.text.normalise import words

    # Generated words hold no full stop, so here every one of them ends a sentence.
    sentences = [
        found for part in re.split(r"[.!?\r\n]", read_text(stego)) if (found := words(part))
    ]
    model = open_language_model(language_model)
    for tried in generation.RATES if rate is None else [rate]:
        try:
            bits = generation.extract_bits(model, _scheme(scheme, tried, model, key), sentences)
            return payload.unseal(bits, key)
        except InputError as error:
            if rate is not None and error.cause != payload.NO_MESSAGE:
                raise
    raise InputError(f"{payload.NO_MESSAGE} under this language model", stego)


def _scheme(name: str, rate: float, model: "NextWords", key: str) -> "TextScheme":
    from keras_steg.stego.generation import text_scheme

    return text_scheme(name, rate, len(model.vocabulary), key)
