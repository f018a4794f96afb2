"""From what a caller names as data to the task of an architecture's medium."""

from keras_steg.architectures.record import AnyArchitecture, AudioArchitecture
from keras_steg.detect.preprocess import TextPreprocessor
from keras_steg.errors import InputError
from keras_steg.training import audio, text
from keras_steg.training.task import Source


def open_task(
    architecture: AnyArchitecture,
    source: Source,
    seed: int,
    batch_size: int | None = None,
    *,
    preprocessor: TextPreprocessor | None = None,
    test_only: bool = False,
) -> audio.AudioTask | text.TextTask:
    """With `test_only`, all of a user's own files are the test split."""
    if batch_size is not None and batch_size < 2:
        raise InputError("a batch takes at least 2 samples")
    if isinstance(architecture, AudioArchitecture):
        pairs = audio.read_pairs(source, seed, test_only)
        return audio.AudioTask(architecture.view, pairs, seed, batch_size or audio.PAPER_BATCH)
    splits = text.read_splits(source, seed, test_only)
    return text.TextTask(splits, seed, batch_size or text.BATCH_SIZE, preprocessor, source.vectors)
