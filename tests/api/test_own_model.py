"""A model that the user built and trained with stock Keras, through the rest of the package."""

import json

import keras
import numpy as np
import pytest

import keras_steg
from keras_steg import InputError
from keras_steg.architectures.record import ARCHITECTURES
from keras_steg.detect.runtime import Runtime

WORDS = "red green blue black white brown cats dogs birds sleep run swim fly eat".split()  # noqa: SIM905
NARROW = {"embedding_width": 8, "filters": 4}


def sentences(seed, count, last):
    rng = np.random.default_rng(seed)
    return [" ".join([*rng.choice(WORDS, 9), last]).capitalize() + "." for _ in range(count)]


@pytest.fixture(scope="module")
def fitted():
    """Only the stego sentences have fish."""
    texts = sentences(0, 200, "birds") + sentences(1, 200, "fish")
    keras.utils.set_random_seed(0)
    preprocessor = keras_steg.TextPreprocessor.from_sentences(texts)
    model = keras_steg.build_ls_cnn(preprocessor.vocab_size, **NARROW)
    model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
    model.fit(preprocessor(texts), np.repeat([0, 1], 200), epochs=4, verbose=0)
    return model, preprocessor


@pytest.fixture
def held_out(tmp_path):
    for seed, (name, last) in enumerate([("cover", "birds"), ("stego", "fish")], 2):
        (tmp_path / f"{name}.txt").write_text("\n".join(sentences(seed, 60, last)))
    return {name: str(tmp_path / f"{name}.txt") for name in ("cover", "stego")}


def test_it_is_evaluated_saved_scanned_and_exported(fitted, held_out, tmp_path):
    model, preprocessor = fitted
    assert keras_steg.evaluate(model, preprocessor=preprocessor, **held_out)["accuracy"] > 0.95
    folder = keras_steg.save_model(model, tmp_path / "m", preprocessor=preprocessor, **held_out)
    found = [keras_steg.scan(path, folder).verdict for path in held_out.values()]
    assert found == ["clean", "stego"]
    ids = keras_steg.load_preprocessor(folder)(some := ["Cats eat FISH!", "dogs"])
    np.testing.assert_array_equal(ids, preprocessor(some))

    keras_steg.export(model, tmp_path / "m.tflite", preprocessor=preprocessor)
    np.testing.assert_allclose(Runtime(tmp_path / "m.tflite")(ids), model(ids), atol=5e-3)
    assert json.loads((tmp_path / "m.verdict.json").read_bytes())["thresholds"] is None


def test_it_is_calibrated_on_covers_alone(fitted, held_out, tmp_path):
    (covers := tmp_path / "covers").mkdir()
    for seed in range(15):
        (covers / f"{seed}.txt").write_text("\n".join(sentences(10 + seed, 5, "birds")))
    model, preprocessor = fitted
    out = keras_steg.calibrate(model, covers, tmp_path / "m", 0.2, preprocessor=preprocessor)
    assert keras_steg.scan(held_out["stego"], out, 0.2).verdict == "stego"
    assert {keras_steg.scan(path, out, 0.2).verdict for path in covers.iterdir()} == {"clean"}


def test_what_cannot_be_known_of_a_model_is_asked_for(fitted, held_out, tmp_path):
    model, preprocessor = fitted
    with pytest.raises(InputError, match="needs the `preprocessor`"):
        keras_steg.evaluate(model, **held_out)
    with pytest.raises(InputError, match="`save_model` writes the folder"):
        keras_steg.scan(held_out["cover"], model)
    with pytest.raises(InputError, match="one that a builder made"):
        keras_steg.evaluate(keras.Sequential(), **held_out)
    model.save(tmp_path / "m.keras")
    loaded = keras.saving.load_model(tmp_path / "m.keras")
    with pytest.raises(InputError, match="as `arguments`"):
        keras_steg.evaluate(loaded, preprocessor=preprocessor, **held_out)
    found = keras_steg.evaluate(loaded, preprocessor=preprocessor, arguments=NARROW, **held_out)
    assert found["accuracy"] > 0.95


@pytest.mark.parametrize("variant", [{"shortcut": False}, {"max_pool": True}])
def test_a_variant_with_the_same_weights_is_not_taken_for_the_default(fitted, held_out, variant):
    _, preprocessor = fitted
    sizes = NARROW | {"units": 4}
    model = keras.models.clone_model(
        keras_steg.build_bilstm_sdc(preprocessor.vocab_size, **variant, **sizes)
    )
    with pytest.raises(InputError, match="as `arguments`"):
        keras_steg.evaluate(model, preprocessor=preprocessor, arguments=sizes, **held_out)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_has_a_preprocessor_that_fits_its_builder(name, cover):
    architecture = ARCHITECTURES[name]
    assert architecture.name == name
    if architecture.kind == "text":
        ids = keras_steg.load_preprocessor(name)(["Two sentences.", "As they were written.", ""])
        vocab_size = architecture.builder().__wrapped__.__defaults__[0]
        assert ids.dtype == np.int32 and len(ids) == 3 and 1 < ids.max() < vocab_size
        assert ids[0, -1] == 0 != ids[1, -1]
    else:
        units = keras_steg.load_preprocessor(name)(cover)
        model = architecture.build(**{"filters": 1, "units": 2} if name == "wasdn" else {})
        assert (model.name, units.shape) == (name, (6, *model.input_shape[1:]))


def test_a_preprocessor_gives_the_input_that_scan_judges(examples):
    text = "We had to wait for the bus, but it was worth it in the end."
    more = " I hope that we can go there again next year. The children would like that very much."
    score = keras_steg.scan_text(text + more, "bilstm_sdc").segments[0]["score"]
    ids = keras_steg.load_preprocessor("bilstm_sdc")([text, "Short."])
    cover, stego = keras_steg.load_pretrained("bilstm_sdc")(ids).numpy()[0]
    assert np.log(stego / cover) == pytest.approx(score, abs=0.02)
