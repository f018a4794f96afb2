"""Turn what `text_fit` wrote into a model folder, with thresholds from held-out human text."""

import json
from pathlib import Path

import click
import numpy as np

from keras_steg.detect.folder import WEIGHTS, write_config
from keras_steg.detect.thresholds import Thresholds
from keras_steg.files import atomic_folder
from keras_steg.models.registry import builder
from keras_steg.models.weights import save_weights
from keras_steg.text.prose import COMMON_WORDS
from keras_steg.text.vocabulary import Vocabulary
from keras_steg.training.text import save_for_scan

from .text_covers import LENGTHS, Scored, scored_genres
from .text_fit import RUN

VERSION = "1"
HARDEST_GENRES = 4


def calibrate(genres: dict[str, list[Scored]]) -> Thresholds:
    """At each length, use only the genres that look most like stego.

    A threshold over all genres would keep its promise on average, and break it on those.
    """
    scores = {}
    for size in LENGTHS:
        runs = [[x for document in genre for x in document.runs(size)] for genre in genres.values()]
        ranked = sorted(filter(None, runs), key=lambda found: np.quantile(found, 0.95))
        scores[size] = np.concatenate(ranked[-HARDEST_GENRES:])
    return Thresholds.calibrate(scores)


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("fitted", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(work: Path, fitted: Path, out: Path) -> None:
    """An encoder ships as its TFLite file alone, since its Keras weights are twice the size."""
    run = json.loads((fitted / RUN).read_bytes())
    architecture, arguments = run.pop("architecture"), run.pop("arguments")
    model = builder(architecture)(**arguments)
    model.load_weights(fitted / WEIGHTS)
    vocabulary = Vocabulary.load(fitted)
    common = Vocabulary.load(work / "vectors").tokens[2 : 2 + COMMON_WORDS]
    with atomic_folder(out) as directory:
        if not vocabulary.word_pieces:
            save_weights(model, directory, float16=True)
        described = save_for_scan(model, vocabulary, common, directory)
        write_config(
            directory,
            name=architecture,
            version=VERSION,
            kind="text",
            architecture=architecture,
            arguments=arguments,
            **described,
            thresholds=calibrate(scored_genres(work, "validation", directory)).to_json(),
            training=run,
        )


if __name__ == "__main__":
    main()
