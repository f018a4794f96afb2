"""`train`: from data to a model folder, for any architecture."""

import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from inspect import signature
from pathlib import Path
from typing import Any

from keras_steg.architectures.record import ARCHITECTURES, AnyArchitecture, AudioArchitecture
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.errors import InputError
from keras_steg.files import AnyPath, atomic_folder, require_vacant, write_json
from keras_steg.models.teacher import load_teacher
from keras_steg.models.weights import load_model
from keras_steg.progress import console
from keras_steg.training.audio import AudioTask
from keras_steg.training.covers import Cover
from keras_steg.training.detector import Detector
from keras_steg.training.devices import all_devices
from keras_steg.training.distil import TEACHER_EPOCHS, DistillingTrainer, Lessons
from keras_steg.training.fit import STATE
from keras_steg.training.plots import write_plots
from keras_steg.training.predict import as_scan_does
from keras_steg.training.schedule import Phase, Schedule
from keras_steg.training.task import Source
from keras_steg.training.tasks import open_task
from keras_steg.training.text import TextTask
from keras_steg.training.trainer import trainer_class
from keras_steg.training.validate import conclude, merit


@dataclass(frozen=True)
class Job:
    """A training run, apart from its data.

    Attributes:
        arguments: For the builder, beside those that follow from the data.
        start: The model to fine-tune.
        teacher: The keras-hub preset that a new model first learns from.
        weights: The precision of the folder's Keras weights.
    """

    architecture: AnyArchitecture
    schedule: Schedule
    arguments: Mapping[str, Any] = field(default_factory=dict)
    start: ModelFolder | None = None
    teacher: str | None = None
    version: str = "1"
    weights: str = "float32"


def train(
    architecture: str,
    out: AnyPath,
    *,
    epochs: int = 20,
    steps: int | None = None,
    learning_rate: float | None = None,
    minutes: float | None = None,
    batch_size: int | None = None,
    arguments: Mapping[str, Any] | None = None,
    start_from: AnyPath | None = None,
    teacher: str | None = None,
    seed: int = 0,
    **source: Any,
) -> Path:
    """Train a detector, set its thresholds, and write the model folder `out`. Returns its path.

    The same call resumes a run that was interrupted.

    Args:
        architecture: Such as `larxnet` or `bilstm_sdc`.
        out: A new or empty folder.
        epochs: Validation follows each, and the best is kept.
        steps: Batches an epoch. By default an epoch is one pass over the data.
        learning_rate: By default the architecture's, which is lower for fine-tuning.
        minutes: Start no epoch after this long.
        batch_size: By default the paper's.
        arguments: The builder's keywords.
        start_from: A pretrained name or a model folder to fine-tune.
        teacher: For a new `ms_tl`: a keras-hub preset, or `none`.
        seed: The same call and seed give the same weights on one machine.
        source: `data`, a set; or `cover` and `stego`, your own files or folders. Also `scheme`
            and `rate` for part of an audio set, `column` for tables, and `vectors` for text.
    """
    require_vacant(out := Path(out))
    record, given = ARCHITECTURES.named(architecture), Source.of(**source)
    known = signature(record.builder()).parameters
    if unknown := set(arguments or ()) - set(known):
        raise InputError(
            f"{architecture} takes {', '.join(known)}, not {', '.join(sorted(unknown))}"
        )
    start = None if start_from is None else ModelFolder.open(start_from)
    if start and (start.architecture is not record or arguments):
        cause = f"can only be fine-tuned as the {start.architecture.name} it is"
        raise InputError(cause, start.path)
    usual_teacher = None if start or isinstance(record, AudioArchitecture) else record.teacher
    if teacher and not usual_teacher:
        raise InputError("only a new ms_tl has a teacher")
    teacher = None if teacher == "none" else teacher or usual_teacher

    if learning_rate is None:
        trainer = trainer_class(record)
        learning_rate = trainer.fine_tuning_rate if start or teacher else trainer.learning_rate
    seconds = None if minutes is None else 60 * minutes
    schedule = Schedule([Phase(epochs, steps, learning_rate)], seconds=seconds)
    preprocessor = None
    if start and not isinstance(record, AudioArchitecture):
        preprocessor = TextPreprocessor.of(start)
    task = open_task(record, given, seed, batch_size, preprocessor=preprocessor)
    run_job(Job(record, schedule, arguments or {}, start, teacher), task, out, asdict(given))
    return out


def run_job(
    job: Job,
    task: AudioTask | TextTask,
    out: Path,
    data: Any,
    covers: Sequence[Cover] = (),
    checkpoints: Path | None = None,
) -> ModelFolder:
    """Train, validate and calibrate. Every model folder that the package trains comes from here.

    Args:
        job: What to train, and for how long.
        task: The data.
        out: The model folder.
        data: What identifies the data, so that no other run is resumed.
        covers: Held-out ones for the thresholds, in place of the validation split's.
        checkpoints: Removed at the end. By default they lie beside `out`.
    """
    require_vacant(out)
    architecture, name = job.architecture, out.resolve().name
    checkpoints = checkpoints or out.resolve().with_name(f"{name}.checkpoints")
    start = Detector.of(load_model(job.start)) if job.start else None
    make = trainer_class(architecture)
    arguments = start.arguments if start else {**make.prepare(architecture, task), **job.arguments}
    _claim(checkpoints, _settings(job, task, arguments) | {"data": data})
    before = task.scores(as_scan_does(job.start), "validation") if job.start else None

    with all_devices() if make.on_all_devices else nullcontext():
        trainer = make(architecture, arguments, job.schedule, task.seed, fine_tuning=bool(start))
        if job.teacher and isinstance(trainer, DistillingTrainer):
            trainer.lessons = _lessons(job.teacher, job.schedule)
        history = trainer.fit(task, checkpoints, start.model.get_weights() if start else ()).history
    trained = Detector(architecture, arguments, trainer.finish(task))
    if isinstance(task, TextTask):
        trained = replace(
            trained, preprocessor=_with_words_of(task) if start else task.preprocessor
        )
    else:
        trained = replace(trained, head=_head(trained, task, start))

    training: dict[str, Any] = {"seed": task.seed, "history": history}
    with atomic_folder(out) as directory:
        folder = trained.write(directory, name, job.version, job.weights)
        scores = task.scores(as_scan_does(folder), "validation")
        if start and before and merit(before) >= merit(scores):
            console.print(
                "training did not beat the starting weights on validation, so they are kept"
            )
            folder, scores = start.write(directory, name, job.version, job.weights), before
            training["kept_start"] = True
        old = job.start.thresholds if job.start and "thresholds" in job.start.config else None
        covers = covers or task.covers("validation")
        conclude(folder, scores, covers, task.covers("train"), old, training=training)
        write_plots(directory, history, scores, "validation")
    shutil.rmtree(checkpoints)
    return ModelFolder.open(out)


def _lessons(teacher: str, schedule: Schedule) -> Lessons:
    (phase,) = schedule.phases
    epochs = min(phase.epochs, TEACHER_EPOCHS)
    return Lessons(lambda: load_teacher(teacher), epochs, phase.epochs, phase.steps)


def _with_words_of(task: TextTask) -> TextPreprocessor:
    """A fine-tuned model knows the language of its new text too."""
    new = TextPreprocessor.from_normalised(task.texts("train")).common
    return replace(task.preprocessor, common=task.preprocessor.common | new)


def _head(trained: Detector, task: AudioTask, start: Detector | None) -> dict[str, Any]:
    """Which outputs may name their scheme. The last may not, once it has learnt others too."""
    architecture = trained.architecture
    if not (isinstance(architecture, AudioArchitecture) and architecture.head):
        return {}
    outputs = trained.arguments["schemes"]
    head = dict(start.head) if start else {"rate_ratios": architecture.head.rate_ratios(outputs)}
    learnt = {*task.schemes, *head.get("schemes", ())}
    if not task.schemes or not set(task.schemes) <= set(outputs):
        learnt.discard(outputs[-1])
    return head | {"schemes": [name if name in learnt else None for name in outputs]}


def _settings(job: Job, task: AudioTask | TextTask, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """What must stay the same for a run to go on. Without decay, it may be given more epochs."""
    phases = [asdict(phase) for phase in job.schedule.phases]
    if not job.schedule.decay:
        del phases[-1]["epochs"]
    settings: dict[str, Any] = {
        "architecture": job.architecture.name,
        "arguments": arguments,
        "phases": phases,
    }
    settings |= {"start": job.start and job.start.identity, "teacher": job.teacher}
    return settings | {"seed": task.seed, "batch_size": task.batch_size}


def _claim(checkpoints: Path, settings: dict[str, Any]) -> None:
    """Make sure that resuming continues this run and no other."""
    record = checkpoints / "settings.json"
    settings = json.loads(json.dumps(settings, default=lambda path: str(path.resolve())))
    if not record.exists():
        require_vacant(checkpoints)
    elif any(checkpoints.rglob(STATE)) and json.loads(record.read_bytes()) != settings:
        cause = "holds a run with other settings; delete it or name another output"
        raise InputError(cause, checkpoints)
    write_json(record, settings)
