"""What several commands share."""

from pathlib import Path

import click

from keras_steg import stego
from keras_steg.catalogue import Catalogue

EXISTING = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(path_type=Path)
RATE = click.FloatRange(0, 1, min_open=True)
AUDIO_SCHEMES = tuple(Catalogue(stego, "audio scheme"))

seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Random seed."
)
false_alarm_rate = click.option(
    "--false-alarm-rate",
    type=float,
    default=0.01,
    show_default=True,
    help="The largest share of innocent files that may be called stego.",
)
force = click.option("--force", is_flag=True, help="Replace the output if it exists.")
column = click.option("--column", help="Where the text is, in CSV and JSON Lines files.")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which sees the same files."
)


def load_keras() -> None:
    """Import Keras without the start-up lines that TensorFlow prints."""
    from keras_steg.muting import muted_stderr

    with muted_stderr():
        from keras_steg.layers.device import has_gpu

        has_gpu()
