"""The `keras-steg` command group."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from keras_steg import __version__
from keras_steg.errors import InputError

COMMANDS = {
    "scan": "scan:scan",
    "calibrate": "calibrate:calibrate",
    "embed": "embed:embed",
    "extract": "embed:extract",
    "dataset": "dataset:dataset",
    "train": "train:train",
    "evaluate": "train:evaluate",
    "train-lm": "train_text:train_lm",
    "export": "export:export",
    "reproduce": "reproduce:reproduce",
    "benchmark": "benchmark:benchmark",
}


class Commands(click.Group):
    """Loads a command when it is asked for, and shows bad input as a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        return getattr(import_module(f"keras_steg.cli.{module}"), name)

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


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="keras-steg")
def main() -> None:
    """Find messages hidden in AAC audio and in generated text."""
    # Collecting among the objects that imports make costs a fifth of a short scan.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if "tensorflow" not in sys.modules:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
