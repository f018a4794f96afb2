"""Train and test a detector on each of the other groups' sets, to compare with their figures."""

import json
from pathlib import Path
from typing import Any

import click
import keras
import numpy as np

from keras_steg.data.corpora import SPLITS, split_of
from keras_steg.training.metrics import Scores, summarise
from keras_steg.training.text import encode, predict

from ..provenance import record
from .text_fit import MAX_TOKENS, starting_point, train_for, trainer
from .text_pool import outside_sets

CHECKPOINTS = 6


def split(sides: list[list[str]]) -> dict[str, tuple[list[str], np.ndarray]]:
    """80 : 10 : 10 by sentence, without repeats or sentences that both sides have."""
    both = set(sides[0]) & set(sides[1])
    label_of = {text: label for label in (0, 1) for text in sides[label] if text not in both}
    texts = {name: [t for t in label_of if split_of([t]) == name] for name in SPLITS}
    return {name: (part, np.array([label_of[t] for t in part])) for name, part in texts.items()}


@click.command()
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--start", required=True, help="word2vec, a folder from `text_fit fit`, or a BERT.")
@click.option("--seconds", type=float, required=True, help="Training time on each set.")
@click.option("--batch-size", default=64)
@click.option("--learning-rate", type=float, required=True)
def main(work: Path, out: Path, start: str, **settings: Any) -> None:
    """The checkpoint with the best validation accuracy is tested."""
    keras.utils.set_random_seed(0)
    model, vocabulary, run = starting_point(
        work, start, dropout=0.5 if start == "word2vec" else 0.1
    )
    model = trainer(model)
    model.optimizer.build(model.trainable_variables)
    first, results = model.get_weights(), {}
    options = "".join(f" --{name.replace('_', '-')} {value:g}" for name, value in settings.items())
    command = (
        f"python -m keras_steg.recipes.pretrain.text_outside WORK OUT --start {Path(start).name}"
    )
    for name, sides in outside_sets(work).items():
        model.set_weights(first)
        for variable in model.optimizer.variables:
            variable.assign(np.zeros(variable.shape, variable.dtype))
        train, validation, test = (
            (encode(texts, vocabulary, MAX_TOKENS), labels)
            for texts, labels in split(sides).values()
        )
        best = -1.0
        for row in train_for(model, *train, pauses=CHECKPOINTS, **settings):
            accuracy = float(np.mean(predict(model, validation[0]).argmax(1) == validation[1]))
            if accuracy > best:
                best, probabilities = accuracy, predict(model, test[0])[:, 1]
            results[name] = {"training": row, "validation_accuracy": best}
        results[name] |= summarise(Scores(test[1], probabilities, np.arange(len(test[1]))))
        click.echo(f"{name} {json.dumps(results[name])}", err=True)
        data = "SeSy and DAIRstega, each split 80 : 10 : 10 by sentence"
        record(out, run | {"sets": results}, command=command + options, data=data, seed=0)


if __name__ == "__main__":
    main()
