"""`keras-steg embed` and `extract`."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from keras_steg.cli import embed_text, options
from keras_steg.files import require_output

if TYPE_CHECKING:
    from keras_steg.stego.audio import Scheme

scheme_option = click.option(
    "--scheme",
    type=click.Choice([*options.AUDIO_SCHEMES, *embed_text.SCHEMES], case_sensitive=False),
    required=True,
)
key_option = click.option("--key", required=True, help="The secret that both sides share.")
alpha_option = click.option(
    "--alpha", type=click.IntRange(1, 8191), help="sign: the largest magnitude used.  [default: 15]"
)


def _audio_scheme(name: str, alpha: int | None) -> "Scheme":
    from keras_steg.stego.audio import scheme_named
    from keras_steg.stego.sign import Sign

    if alpha and name != "sign":
        raise click.UsageError("--alpha belongs to --scheme sign")
    return Sign(alpha) if alpha else scheme_named(name)


@click.command()
@click.argument("cover")
@click.argument("out", type=options.OUTPUT)
@scheme_option
@key_option
@click.option("--message", type=click.File("rb"), help="The file to hide; - is standard input.")
@click.option(
    "--rate",
    type=float,
    help="Audio: the share of carriers to fill with random bits. Text: the setting, 1 to 4.",
)
@alpha_option
@click.option("--sentences", type=click.IntRange(1), help="Text: how many, of random bits.")
@embed_text.context_option
@options.seed
@options.force
def embed(
    cover: str,
    out: Path,
    scheme: str,
    key: str,
    message: BinaryIO | None,
    rate: float | None,
    alpha: int | None,
    sentences: int | None,
    context: str | None,
    seed: int,
    force: bool,
) -> None:
    """Hide a message in the AAC file COVER, or in text from the language model COVER.

    For audio, OUT's extension picks the container.
    """
    if scheme not in embed_text.SCHEMES:
        if (message is None) == (rate is None):
            raise click.UsageError("give either --message or --rate")
        if rate is not None and not 0 < rate <= 1:
            raise click.UsageError("for audio, --rate must be above 0 and at most 1")
        Path(cover).stat()  # a missing cover is the first thing to report
    message_file = Path(str(message.name)) if message and hasattr(message, "name") else None
    require_output(out, Path(cover), message_file, force=force)
    secret = message.read() if message else None
    if scheme in embed_text.SCHEMES:
        embed_text.embed(cover, out, scheme, key, secret, rate, sentences, seed, context)
        return
    from keras_steg.stego.audio import embed_file

    chosen = _audio_scheme(scheme, alpha)
    used = embed_file(cover, out, chosen, key, message=secret, rate=rate, force=force)
    click.echo(f"wrote {out} at rate {used:.3g}", err=True)


@click.command()
@click.argument("stego", type=click.Path(path_type=Path))
@scheme_option
@key_option
@alpha_option
@click.option("--model", help="Text: the language model that wrote it.")
@click.option("--rate", type=float, help="Text: the setting that it was written with.")
@embed_text.context_option
def extract(
    stego: Path,
    scheme: str,
    key: str,
    alpha: int | None,
    model: str | None,
    rate: float | None,
    context: str | None,
) -> None:
    """Write the message in STEGO to standard output."""
    if scheme not in embed_text.SCHEMES:
        from keras_steg.stego.audio import extract_file

        message = extract_file(stego, _audio_scheme(scheme, alpha), key)
    elif model is None:
        raise click.UsageError("a text scheme needs --model")
    else:
        message = embed_text.extract(stego, model, scheme, key, rate, context)
    click.echo(message, nl=False)
