"""`keras-steg embed` and `extract`."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from keras_steg.cli import options
from keras_steg.files import require_output
from keras_steg.stego import files

scheme_option = click.option(
    "--scheme",
    type=click.Choice([*options.AUDIO_SCHEMES, *files.TEXT_SCHEMES], case_sensitive=False),
    required=True,
)
key_option = click.option("--key", required=True, help="The secret that both sides share.")
alpha_option = click.option(
    "--alpha", type=click.IntRange(1, 8191), help="sign: the largest magnitude used.  [default: 15]"
)
context_option = click.option(
    "--context", help="Text, with an hf: model: what the text continues. Both sides must know it."
)


def _check_alpha(scheme: str, alpha: int | None) -> None:
    if alpha and scheme != "sign":
        raise click.UsageError("--alpha belongs to --scheme sign")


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
@context_option
@options.seed
@options.force
def embed(
    cover: str, out: Path, scheme: str, key: str, message: BinaryIO | None, **more: Any
) -> None:
    """Hide a message in the AAC file COVER, or in text from the language model COVER.

    For audio, OUT's extension picks the container.
    """
    _check_alpha(scheme, more["alpha"])
    if scheme in files.TEXT_SCHEMES:
        if message and more["sentences"]:
            raise click.UsageError("a message sets the number of sentences; leave out --sentences")
    else:
        rate = more["rate"]
        if (message is None) == (rate is None):
            raise click.UsageError("give either --message or --rate")
        if rate is not None and not 0 < rate <= 1:
            raise click.UsageError("for audio, --rate must be above 0 and at most 1")
        Path(cover).stat()  # a missing cover is the first thing to report
    message_file = Path(str(message.name)) if message and hasattr(message, "name") else None
    require_output(out, Path(cover), message_file, force=more["force"])
    made = files.embed(cover, out, scheme, key, message=message.read() if message else None, **more)
    if scheme in files.TEXT_SCHEMES:
        sizes = ", ".join(f"{count:,} {what}" for what, count in made.items())
        click.echo(f"wrote {out}: {sizes}", err=True)
    else:
        click.echo(f"wrote {out} at rate {made['rate']:.3g}", err=True)


@click.command()
@click.argument("stego", type=click.Path(path_type=Path))
@scheme_option
@key_option
@alpha_option
@click.option("--model", help="Text: the language model that wrote it.")
@click.option("--rate", type=float, help="Text: the setting that it was written with.")
@context_option
def extract(stego: Path, scheme: str, key: str, **more: Any) -> None:
    """Write the message in STEGO to standard output."""
    _check_alpha(scheme, more["alpha"])
    if scheme in files.TEXT_SCHEMES and more["model"] is None:
        raise click.UsageError("a text scheme needs --model")
    click.echo(files.extract(stego, scheme, key, **more), nl=False)
