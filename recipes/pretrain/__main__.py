"""Make a shipped model. Run the same command again to resume.

    python -m keras_steg.recipes.pretrain NAME WORK OUT

WORK holds the sources that docs/shipped-models.md lists. It also takes what is made from them, and
the checkpoints.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import click

from keras_steg.architectures import BILSTM_SDC, CARRIER_NET, LARXNET, TEXT_ENCODER
from keras_steg.cli.main import Reporting
from keras_steg.detect.folder import write_config
from keras_steg.files import require_vacant
from keras_steg.training.audio import AudioTask
from keras_steg.training.carrier import CarrierTrainer
from keras_steg.training.covers import Cover
from keras_steg.training.saturating import SaturatingTrainer
from keras_steg.training.schedule import Phase, Schedule
from keras_steg.training.text import TextTask
from keras_steg.training.text_trainers import CalmTrainer
from keras_steg.training.train import Job, run_job

from ..provenance import provenance
from . import audio_data, text_data
from .audio_mix import EVERY_SCHEME, FALLING_RATES


@dataclass(frozen=True)
class Recipe:
    """`data` takes WORK, a seed, and whether it is a trial. It gives a task and covers."""

    job: Job
    data: Callable[[Path, int, bool], tuple[AudioTask | TextTask, list[Cover]]]
    description: str


class _LongHeadTuning(CarrierTrainer):
    head_pairs, head_steps_a_pair = 12_000, 0.8


def _audio_schedule(steps: int, crop: int) -> Schedule:
    """Crops give more steps. Whole units come last, for the statistics and the head."""
    return Schedule([Phase(36, steps, 3e-3, crop), Phase(4, steps // 2, 3e-3)], decay=True)


RECIPES = {
    "carrier_net": Recipe(
        Job(
            replace(CARRIER_NET, trainer=lambda: _LongHeadTuning),
            _audio_schedule(3000, crop=12),
            {"width": 48, "gates": 32},  # as large as scanning at 200 times real time allows
            version="3",
        ),
        audio_data.Loader(CARRIER_NET.view, EVERY_SCHEME, batch_size=24),
        audio_data.DESCRIPTION,
    ),
    "larxnet": Recipe(
        Job(
            replace(LARXNET, trainer=lambda: SaturatingTrainer),
            _audio_schedule(600, crop=5),
            version="3",
        ),
        audio_data.Loader(LARXNET.view, FALLING_RATES, batch_size=24),
        audio_data.DESCRIPTION,
    ),
    "bilstm_sdc": Recipe(
        Job(
            replace(BILSTM_SDC, trainer=lambda: CalmTrainer),
            Schedule([Phase(20, 500, 7e-4)], decay=True),
            version="2",
            weights="float16",
        ),
        text_data.Loader(batch_size=128),
        text_data.DESCRIPTION,
    ),
    "text_encoder": Recipe(
        Job(
            TEXT_ENCODER,
            Schedule([Phase(11, 1200, 2e-4)], decay=True),
            version="2",
            weights="float16",
        ),
        text_data.Loader(batch_size=64),
        text_data.DESCRIPTION,
    ),
}


@click.command(cls=Reporting, help=__doc__)
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.argument("work", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--trial", is_flag=True, help="A few steps on little data, to try the recipe out.")
def pretrain(name: str, work: Path, out: Path, seed: int, trial: bool) -> None:
    require_vacant(out)
    recipe = RECIPES[name]
    job, (task, covers) = recipe.job, recipe.data(work, seed, trial)
    if trial:
        phases = [replace(phase, epochs=1, steps=2) for phase in job.schedule.phases]
        job = replace(job, schedule=replace(job.schedule, phases=phases))
    checkpoints = work / "checkpoints" / f"{name}-{seed}"
    folder = run_job(job, task, out, recipe.description, covers, checkpoints)
    command = f"python -m {__package__} {name} WORK OUT --seed {seed}" + (
        " --trial" if trial else ""
    )
    training = folder.config["training"] | provenance(command, recipe.description, seed)
    write_config(out, **folder.config | {"name": name, "training": training})


if __name__ == "__main__":
    pretrain()
