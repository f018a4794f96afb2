"""The text experiments' language models and data sets, each made when it is first needed."""

import hashlib
import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from keras_steg.data.text_sets import HEADER, make_text_set, read_text_set
from keras_steg.progress import console
from keras_steg.text.documents import read_documents, read_sentences
from keras_steg.text.language_model import HEADER_FILE, LanguageModel
from keras_steg.training.text import TextTask
from keras_steg.training.text_language_model import train_language_model

from . import toy_data
from .cell import Cell, digest
from .presets import Generator
from .sources import Origin, claim

_documents = lru_cache(maxsize=1)(read_sentences)


def _train_generator(corpus: Path, generator: Generator, out: Path) -> None:
    console.print(f"training a language model on {corpus.name}")
    settings = asdict(generator)
    with TemporaryDirectory() as scratch:
        if count := settings.pop("documents"):
            first = list(read_documents(corpus))[:count]
            corpus = Path(scratch, f"first-{count}.jsonl")
            corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in first))
        train_language_model(corpus, out, **settings)


def open_task(cell: Cell, origin: Origin) -> tuple[TextTask, dict[str, Any]]:
    """The cell's data, and what a result says of it."""
    preset, data = cell.preset, cell.data
    sets = origin.folder / f"sets-{digest(cell.text_settings)}"
    folder, writer = sets / data.name, sets / "language_model"
    with claim(folder):
        if not folder.exists():
            corpus = toy_data.corpus() if preset.toy else origin.require_path()
            with claim(writer):
                if not writer.exists():
                    _train_generator(corpus, preset.text_sets.generators[data.source], writer)
            model, sizes = LanguageModel.load(writer), preset.text_sets.sizes
            make_text_set(_documents(corpus), model, folder, data.scheme, int(data.rate), sizes)
    vectors = Path(preset.text.vectors) if preset.text.vectors else None
    task = TextTask(read_text_set(folder), cell.seed, preset.text.batch_size, vectors=vectors)
    header = json.loads((folder / HEADER).read_bytes())
    facts = {name: header[name] for name in ("sizes", "bits_per_word", "mean_words")}
    facts["language_model"] = json.loads((writer / HEADER_FILE).read_bytes())
    facts["test_sha256"] = hashlib.sha256("\n".join(task.texts("test")).encode()).hexdigest()
    return task, facts
