"""The `keras-steg` command group."""

import atexit
import gc
import os
import sys
from typing import Any

import click

from keras_steg import __version__
from keras_steg.cli.benchmark import benchmark
from keras_steg.cli.calibrate import calibrate
from keras_steg.cli.dataset import dataset
from keras_steg.cli.download import download
from keras_steg.cli.embed import embed, extract
from keras_steg.cli.export import export
from keras_steg.cli.reproduce import reproduce
from keras_steg.cli.scan import scan
from keras_steg.cli.train import evaluate, train
from keras_steg.cli.train_text import train_lm
from keras_steg.errors import InputError

COMMANDS = [
    scan,
    download,
    calibrate,
    embed,
    extract,
    dataset,
    train,
    evaluate,
    train_lm,
    export,
    reproduce,
    benchmark,
]


class Reporting(click.Command):
    """Shows bad input as a message."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            raise SystemExit(130) from None
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(message) from error


class Commands(Reporting, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="keras-steg")
def main() -> None:
    """Find messages hidden in AAC audio and in generated text."""
    # Collecting among the objects that imports make costs a fifth of a short scan.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if "tensorflow" not in sys.modules:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
