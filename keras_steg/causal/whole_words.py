"""A pretrained model as a writer of normalised sentences, which is what data sets hold."""

import re
from collections import defaultdict

import numpy as np

from keras_steg.causal.model import CausalModel, Memory
from keras_steg.text.language_model import word_weights
from keras_steg.text.vocabulary import PAD_TOKEN, UNKNOWN_TOKEN, Vocabulary

_WHOLE_WORD = re.compile(" ([A-Z]?[a-z]{2,}|[A-Za-z][a-z]|[AaI])")


class WholeWordModel:
    """Offers the whole-word tokens as words. See `keras_steg.text.language_model.NextWords`.

    It writes one batch of sentences at a time, of up to `most_words` words. A state is the
    numbers of the rows that are still being written.
    """

    exact = False

    def __init__(self, model: CausalModel, most_words: int) -> None:
        self._model, self._most_words, pieces = model, most_words, model.pieces()
        spellings = defaultdict(list)
        for token, piece in enumerate(pieces):
            if word := _WHOLE_WORD.fullmatch(piece):
                spellings[word[1].lower()].append(token)
        self.vocabulary = Vocabulary([PAD_TOKEN, UNKNOWN_TOKEN, *spellings])
        tokens = [[pieces.index(".")], [pieces.index(".")], *spellings.values()]
        # A word is as likely as its likelier spelling, and is fed back in its commoner one.
        self._common, self._rare = (np.array([ids[end] for ids in tokens]) for end in (0, -1))

    def start(self, rows: int) -> np.ndarray:
        self._memory, self._rows = (
            Memory(self._model.shape, rows, self._most_words),
            np.arange(rows),
        )
        return self._rows

    def __call__(
        self, state: np.ndarray, previous: np.ndarray, position: int
    ) -> tuple[np.ndarray, np.ndarray]:
        if len(state) < len(self._rows):
            self._memory.keep(np.searchsorted(self._rows, state))
            self._rows = state
        states = self._model.states(self._common[previous, None], self._memory)
        tokens = self._model.probabilities(states[:, 0])
        words = np.maximum(tokens[:, self._common], tokens[:, self._rare])
        logits = np.ascontiguousarray(np.log(np.maximum(words, 1e-30)))
        ones = np.ones(logits.shape[1], np.float32)
        return word_weights(logits, ones, 0 * ones), state
