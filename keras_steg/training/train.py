"""Training any architecture into a model folder, and evaluating one."""

import json
import shutil
from contextlib import nullcontext
from dataclasses import asdict
from inspect import signature
from pathlib import Path
from typing import Any

import keras

from keras_steg.detect.folder import WEIGHTS, ModelFolder, write_config
from keras_steg.errors import InputError
from keras_steg.files import atomic_folder, require_vacant, write_json
from keras_steg.models.registry import FEATURE_MODELS, builder, kind_of
from keras_steg.models.teacher import PAPER_TEACHER, load_teacher
from keras_steg.models.weights import load_model
from keras_steg.training.devices import all_devices
from keras_steg.training.discriminants import solve_task
from keras_steg.training.fit import STATE, fit
from keras_steg.training.metrics import summarise
from keras_steg.training.plots import write_plots
from keras_steg.training.precision import dtype_policy, fastest_policy
from keras_steg.training.task import Source, task_class


def train(
    architecture: str,
    source: Source,
    out: Path,
    *,
    epochs: int,
    seed: int = 0,
    batch_size: int | None = None,
    arguments: dict[str, Any] | None = None,
    start_from: str | None = None,
    minutes: float | None = None,
    teacher: str | None = None,
) -> ModelFolder:
    """Train, calibrate and write the model folder `out`.

    Checkpoints lie in `out` + `.checkpoints` until it is written, and the same call resumes
    from them. `arguments` go to the builder. `start_from` names a model to fine-tune.
    `teacher` is the keras-hub preset that a new `ms_tl` first learns from, or `none`.
    """
    require_vacant(out)
    kind, build, arguments = kind_of(architecture), builder(architecture), arguments or {}
    if unknown := set(arguments) - set(signature(build).parameters):
        known = ", ".join(signature(build).parameters)
        raise InputError(f"{architecture} takes {known}, not {', '.join(sorted(unknown))}")
    start = None if start_from is None else ModelFolder.open(start_from)
    if start and (start.architecture != architecture or arguments):
        raise InputError(f"can only be fine-tuned as the {start.architecture} it is", start.path)
    if architecture == "ms_tl" and not start:
        teacher = None if teacher == "none" else teacher or PAPER_TEACHER
    elif teacher:
        raise InputError("only a new ms_tl has a teacher")

    keras.utils.set_random_seed(seed)
    task = task_class(kind)(architecture, source, seed, batch_size, start)
    arguments = start.config["arguments"] if start else task.arguments() | arguments
    checkpoints = out.resolve().with_name(f"{out.resolve().name}.checkpoints")
    settings = {"architecture": architecture, "arguments": arguments, "seed": seed}
    settings |= {
        "batch_size": batch_size,
        "start_from": start_from,
        "teacher": teacher,
        **asdict(source),
    }
    _claim(checkpoints, settings)

    with nullcontext() if architecture in FEATURE_MODELS else all_devices():
        with dtype_policy(fastest_policy()):
            model = load_model(start) if start else build(**arguments)
        if architecture in FEATURE_MODELS:
            history = solve_task(model, task, epochs, seed)
        else:
            fitted = task.prepare(model, fresh=start is None) or model
            if teacher:
                _teach(model, task, teacher, epochs, checkpoints)
            history = fit(
                fitted,
                lambda epoch: task.batches("train", epoch),
                task.batches("validation"),
                checkpoints,
                epochs,
                seconds=None if minutes is None else 60 * minutes,
            ).history

    with dtype_policy("float32"):
        final = build(**arguments)
    final.set_weights(model.get_weights())
    with atomic_folder(out) as directory:
        write_config(
            directory,
            name=out.resolve().name,
            version="1",
            kind=kind,
            architecture=architecture,
            arguments=arguments,
            **task.save(final, directory),
            training={"seed": seed, "history": history},
        )
        write_plots(directory, history, task.scores(final, "validation"), "validation")
    shutil.rmtree(checkpoints)
    return ModelFolder.open(out)


def _teach(model: keras.Model, task: Any, teacher: str, epochs: int, checkpoints: Path) -> None:
    from keras_steg.training.distil import TEACHER_EPOCHS, Lessons, distil

    lessons = Lessons(min(epochs, TEACHER_EPOCHS), epochs)
    distil(model, task, lambda: load_teacher(teacher), lessons, checkpoints)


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


def evaluate(
    model: str | Path, source: Source, seed: int = 0, plots: Path | None = None
) -> dict[str, Any]:
    """Metrics on a set's test split, or on all of the user's own files. `plots` is a folder."""
    folder = ModelFolder.open(model)
    task = task_class(folder.kind)(folder.architecture, source, seed, None, folder, test_only=True)
    tflite_only = folder.kind == "text" and not (folder.path / WEIGHTS).exists()
    scores = task.scores(None if tflite_only else load_model(folder), "test")
    if plots:
        write_plots(plots, folder.config.get("training", {}).get("history", []), scores, "test")
    return summarise(scores)
