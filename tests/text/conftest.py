from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

from keras_steg.text.documents import read_sentences
from keras_steg.text.language_model import LanguageModel
from keras_steg.text.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def news():
    """300 news stories, one a line, that gensim ships."""
    return Path(datapath("lee_background.cor"))


@pytest.fixture(scope="session")
def documents(news):
    return read_sentences(news)


@pytest.fixture(scope="session")
def language_model(documents):
    """Random weights over Zipf's law: it depends on the context, and needs no training."""
    rng, units = np.random.default_rng(0), 32
    vocabulary = Vocabulary.from_sentences((s for d in documents for s in d), 4000)
    bias = -np.log(np.arange(len(vocabulary)) + 2.0)
    shapes = (units, 4 * units), (units, 4 * units), (4 * units,)
    lstms = [[rng.normal(0, 0.4, shape) for shape in shapes] for _ in range(2)]
    embedding = rng.normal(0, 0.6, (len(vocabulary), units))
    embedding[0] *= 0.1
    return LanguageModel.from_weights(vocabulary, embedding, bias, lstms)


@pytest.fixture(scope="session")
def model_folder(language_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("language_model")
    language_model.save(folder, {})
    return folder
