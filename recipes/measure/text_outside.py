"""Train and test a detector on each of the other groups' sets, to compare with their figures."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.data.corpora import SPLITS, Sentences, split_of
from keras_steg.data.text_sets import Pair
from keras_steg.training.metrics import summarise
from keras_steg.training.predict import in_keras
from keras_steg.training.schedule import Phase, Schedule
from keras_steg.training.text import TextTask
from keras_steg.training.trainer import trainer_class

from ..pretrain.text_pool import outside_sets
from ..provenance import record

CHECKPOINTS = 6


def split(sides: list[list[str]]) -> dict[str, Pair]:
    """80 : 10 : 10 by sentence, without repeats or sentences that both sides have."""
    splits, both = (
        {name: (Sentences(), Sentences()) for name in SPLITS},
        set.intersection(*map(set, sides)),
    )
    for label, side in enumerate(sides):
        for number, text in enumerate(dict.fromkeys(side)):
            if text not in both:
                splits[split_of([text])][label].add(text, number)
    return splits


@click.command()
@click.argument("name", metavar="ARCHITECTURE")
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--vectors", type=click.Path(path_type=Path), help="Word vectors, or a BERT.")
@click.option("--steps", type=int, required=True, help="Batches of 64 sentences, on each set.")
@click.option("--learning-rate", type=float, required=True)
def main(
    name: str, work: Path, out: Path, vectors: Path | None, steps: int, learning_rate: float
) -> None:
    """The checkpoint with the best validation accuracy is tested."""
    architecture, results = ARCHITECTURES.named(name), {}
    schedule = Schedule([Phase(CHECKPOINTS, steps // CHECKPOINTS, learning_rate)], decay=True)
    command = f"python -m {__spec__.name} {name} WORK OUT --steps {steps}"
    command += f" --learning-rate {learning_rate:g}"
    command += f" --vectors {vectors.name}" if vectors else ""
    for title, sides in outside_sets(work).items():
        task, make = TextTask(split(sides), 0, vectors=vectors), trainer_class(architecture)
        trainer = make(architecture, make.prepare(architecture, task), schedule, task.seed)
        with TemporaryDirectory() as checkpoints:
            history = trainer.fit(task, Path(checkpoints)).history
        results[title] = summarise(task.scores(in_keras(trainer.model), "test")) | {
            "history": history
        }
        data = "SeSy and DAIRstega, each split 80 : 10 : 10 by sentence"
        record(out, {"architecture": name, "sets": results}, command=command, data=data, seed=0)


if __name__ == "__main__":
    main()
