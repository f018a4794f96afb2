"""`keras-steg dataset`."""

from collections import Counter
from pathlib import Path

import click

from keras_steg.cli import options
from keras_steg.cli.dataset_text import text


@click.group()
def dataset() -> None:
    """Turn recordings or a corpus into split cover and stego sets."""


@dataset.command(context_settings={"show_default": True})
@click.argument("recordings", type=options.EXISTING)
@click.argument("out", type=options.OUTPUT)
@click.option(
    "--scheme",
    "schemes",
    type=click.Choice(options.AUDIO_SCHEMES, case_sensitive=False),
    multiple=True,
    default=("min", "sign", "hcm"),
    help="May be repeated.",
)
@click.option(
    "--rate", "rates", type=options.RATE, multiple=True, default=(0.3, 1.0), help="May be repeated."
)
@click.option("--encoder", type=click.Choice(["ffmpeg", "faac", "fdkaac"]), default="ffmpeg")
@click.option("--bit-rate", type=click.IntRange(8, 512), default=128, help="In kbit/s.")
@click.option("--sample-rate", type=click.IntRange(8000, 96000), default=44100)
@click.option("--channels", type=click.IntRange(1, 2), default=2)
@click.option("--seconds", type=click.FloatRange(1.5, 600), default=10.0, help="Of each clip.")
@click.option("--clips", type=click.IntRange(1), help="At most this many from a recording.")
@options.seed
def audio(
    recordings: Path,
    out: Path,
    schemes: tuple[str, ...],
    rates: tuple[float, ...],
    encoder: str,
    bit_rate: int,
    sample_rate: int,
    channels: int,
    seconds: float,
    clips: int | None,
    seed: int,
) -> None:
    """Cut a folder of WAV, FLAC, Ogg, MP3 or AAC RECORDINGS into covers, and embed in each.

    The recordings are split 60 / 20 / 20 among training, validation and test.
    """
    from keras_steg.data.audio_set import make_audio_set

    header = make_audio_set(
        recordings,
        out,
        schemes=schemes,
        rates=rates,
        encoder=encoder,
        kilobits=bit_rate,
        sample_rate=sample_rate,
        channels=channels,
        seconds=seconds,
        clips=clips,
        seed=seed,
    )
    counts = Counter(clip["split"] for clip in header["clips"])
    sizes = ", ".join(f"{count} {split}" for split, count in counts.most_common())
    click.echo(f"wrote {out}: {sizes} covers, each in {len(header['cells'])} stego forms", err=True)


dataset.add_command(text)
