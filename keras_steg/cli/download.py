"""`keras-steg download`."""

import click


@click.command()
@click.argument("name", required=False)
def download(name: str | None) -> None:
    """Fetch the language model that `scan` reads text with, so that it works offline.

    NAME is another model on Hugging Face, or a folder that holds one. The converted model's folder
    is printed: a copy of it serves as `scan --reader` on a machine without a network.
    """
    from keras_steg.causal.store import converted, open_model
    from keras_steg.detect.text_reader import DEFAULT_READER, NO_READER, chosen_reader

    name = chosen_reader(name)
    folder = converted(DEFAULT_READER if name == NO_READER else name)
    open_model(str(folder))
    click.echo(folder)
