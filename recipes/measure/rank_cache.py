"""A reader that keeps what it has read, since reading is nearly all that the rank check costs."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from keras_steg.causal.ranks import Ranks
from keras_steg.detect.text_reader import DEFAULT_READER, STEP_TOKENS, Reader
from keras_steg.files import atomic_file


class CachedReader(Reader):
    """The default reader. Its files lie in WORK/ranks, and outlast a network's retraining."""

    def __init__(self, work: Path) -> None:
        super().__init__(DEFAULT_READER)
        self._folder = work / "ranks"

    def path_of(self, tokens: Sequence[int]) -> Path:
        digest = hashlib.sha256(np.array(tokens, "<i4").tobytes()).hexdigest()
        return self._folder / f"{digest[:24]}.npy"

    def ranks(self, tokens: Sequence[int]) -> Iterator[Ranks]:
        """A file has a row for each token that has been read: its band, then the log masses."""
        path, steps = self.path_of(tokens), []
        if path.exists():
            table = np.load(path)
            steps = [table[at : at + STEP_TOKENS] for at in range(0, len(table), STEP_TOKENS)]
        for step in steps:
            yield Ranks(step[:, 0].astype(int), step[:, 1:])
        if sum(map(len, steps)) < len(tokens):
            for ranks in islice(super().ranks(tokens), len(steps), None):
                steps.append(np.column_stack(ranks).astype(np.float32))
                with atomic_file(path) as scratch:
                    np.save(scratch, np.concatenate(steps))
                yield ranks
