"""Where text models start: from word vectors, or from a pretrained encoder."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_steg.architectures.record import AnyArchitecture
from keras_steg.data import text_vectors
from keras_steg.layers.fused_embedding import FusedEmbedding
from keras_steg.layers.shortcut_dense_cnn import ShortcutDenseCNN
from keras_steg.models.text_encoder import Encoder
from keras_steg.training.text import TextTask
from keras_steg.training.trainer import Trainer


class WordTrainer(Trainer[TextTask]):
    """For a model that reads the words of its own training text."""

    @classmethod
    def prepare(cls, architecture: AnyArchitecture, task: TextTask) -> dict[str, Any]:
        return {"vocab_size": len(task.vocabulary)}

    def build(self, keywords: dict[str, Any]) -> keras.Model:
        model = super().build(keywords)
        for layer in model.layers:
            if isinstance(layer, ShortcutDenseCNN) and keras.backend.backend() == "tensorflow":
                layer.sparse_gradients = layer.compute_dtype == "float32"
        return model

    def start(self, task: TextTask, checkpoints: Path) -> None:
        """Fill the word2vec table: a `FusedEmbedding`'s, or an `Embedding` of that name."""
        for layer in self.model.layers:
            if isinstance(layer, FusedEmbedding):
                _fill(layer.word2vec, task)
            elif layer.name == "word2vec":
                _fill(layer.embeddings, task)


def _fill(variable: keras.Variable, task: TextTask) -> None:
    table, vocabulary = np.array(variable.numpy()), task.vocabulary
    _, width = table.shape
    if task.vectors:
        vectors = text_vectors.read_vectors(task.vectors, vocabulary, width)
    else:
        vectors = text_vectors.train_vectors(task.texts("train"), vocabulary, width, task.seed)
    table[[vocabulary.ids[word] for word in vectors]] = list(vectors.values())
    variable.assign(table)


class CalmTrainer(WordTrainer):
    """For BiLSTM-SDC on so much text that hardly a sentence is seen twice.

    Dropout would only slow it down. Word2vec outweighs the random table, and the first outputs
    are small.
    """

    while_training = {"dropout": 0.0}

    def optimizer(self, rate: Any) -> keras.Optimizer:
        return keras.optimizers.Adam(rate, global_clipnorm=1.0)

    def start(self, task: TextTask, checkpoints: Path) -> None:
        super().start(task, checkpoints)
        embedding, classes = self.model.get_layer("embedding"), self.model.get_layer("classes")
        vectors = embedding.word2vec.numpy() - embedding.word2vec.numpy().mean(axis=0)
        embedding.word2vec.assign(0.2 * vectors / vectors.std(axis=1, keepdims=True))
        embedding.uniform.assign(0.05 * embedding.uniform.numpy())
        embedding.kernel.assign([1.0, 1.0])
        classes.kernel.assign(0.1 * classes.kernel.numpy())


@lru_cache(maxsize=1)
def _encoder(folder: Path | None) -> Encoder:
    return Encoder.load(str(folder)) if folder else Encoder.load()


class EncoderTrainer(Trainer[TextTask]):
    """Fine-tunes a BERT: the one in the task's `vectors` folder, or else the default."""

    learning_rate, fine_tuning_rate = 1e-4, 2e-5

    @classmethod
    def prepare(cls, architecture: AnyArchitecture, task: TextTask) -> dict[str, Any]:
        encoder = _encoder(task.vectors)
        task.preprocessor = replace(task.preprocessor, vocabulary=encoder.vocabulary)
        return encoder.arguments

    def build(self, keywords: dict[str, Any]) -> keras.Model:
        model = super().build(keywords)
        # Pieces that training never meets stay where the pretrained encoder expects them.
        model.get_layer("embedding").trainable = False
        return model

    def optimizer(self, rate: Any) -> keras.Optimizer:
        return keras.optimizers.Adam(rate, global_clipnorm=1.0)

    def start(self, task: TextTask, checkpoints: Path) -> None:
        _encoder(task.vectors).fill(self.model)
