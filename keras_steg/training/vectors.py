"""What an app's port must reproduce, from a file or a string to the verdict."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from keras_steg.containers.encode import Encoding, chords, encode
from keras_steg.containers.qmdct import read_qmdct
from keras_steg.detect.audio_evidence import as_evidence
from keras_steg.detect.audio_windows import scorer_of
from keras_steg.detect.folder import ModelFolder
from keras_steg.detect.preprocess import AudioPreprocessor, TextPreprocessor
from keras_steg.errors import InputError
from keras_steg.muting import muted_stderr
from keras_steg.stego.files import embed

AUDIO, COEFFICIENTS = "test_audio.aac", "test_qmdct.bin"
_STRINGS = (
    "The harbour was empty by the time we'd found our tickets.",
    "Zo\u00eb\u2019s caf\u00e9 \u2014 it ISN'T far!",
    "Order 66 costs $3.50, supercalifragilistically.",
)


def run(content: bytes, xnnpack: bool = True, **inputs: np.ndarray) -> dict[str, np.ndarray]:
    """A TFLite file's outputs by name, as an app would get them."""
    kernels = OpResolverType.AUTO if xnnpack else OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    with muted_stderr():
        interpreter = Interpreter(model_content=content, experimental_op_resolver_type=kernels)
        return interpreter.get_signature_runner()(**inputs)


def unit_outputs(content: bytes, inputs: np.ndarray, xnnpack: bool = True) -> np.ndarray:
    return np.concatenate([run(content, xnnpack, inputs=one[None])["output_0"] for one in inputs])


def tolerance(with_xnnpack: np.ndarray, without: np.ndarray) -> float:
    """How far runtimes may differ: thrice as far as LiteRT's two kinds of kernel do."""
    return float(f"{max(3 * np.abs(with_xnnpack - without).max(), 1e-3):.1g}")


def oldest_runtime(content: bytes) -> str | None:
    """The first TensorFlow Lite with all of a file's ops, as the converter noted it."""
    model = schema.Model.GetRootAs(content)
    for entry in map(model.Metadata, range(model.MetadataLength())):
        if entry and entry.Name() == b"min_runtime_version":
            buffer: Any = model.Buffers(entry.Buffer())
            noted = re.match(rb"[\d.]+", buffer.DataAsNumpy().tobytes())
            return noted[0].decode() if noted else None
    return None


def for_text(folder: ModelFolder) -> list[dict[str, Any]]:
    preprocessor = TextPreprocessor.of(folder)
    return [{"text": text, "ids": preprocessor(text)[0].tolist()} for text in _STRINGS]


def for_audio(
    folder: ModelFolder, network: bytes, scorer: bytes
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The files, and what they must give. Raises if `scorer` disagrees with `scan`'s rule."""
    with TemporaryDirectory() as directory:
        cover, stego = Path(directory, "cover.aac"), Path(directory, AUDIO)
        cover.write_bytes(encode(chords(3.0), Encoding(kilobits=64)))
        embed(cover, stego, "min", "key", rate=1)
        qmdct, units = read_qmdct(stego), AudioPreprocessor(folder.audio_architecture.view)(stego)
        files = {AUDIO: stego.read_bytes(), COEFFICIENTS: qmdct.astype("<i2").tobytes()}
    outputs, plain = (unit_outputs(network, units, xnnpack) for xnnpack in (True, False))
    found = {name: values.tolist() for name, values in run(scorer, outputs=outputs).items()}
    evidence = outputs if folder.audio_architecture.head else as_evidence(outputs)
    if not np.allclose(found["score"], scorer_of(folder).search(evidence)[0], 1e-3, 1e-3):
        raise InputError("its score file differs from `scan`, so nothing was exported", folder.path)
    plain_score = run(scorer, xnnpack=False, outputs=plain)["score"]
    found["outputs_tolerance"] = tolerance(outputs, plain)
    found["score_tolerance"] = tolerance(found["score"], plain_score)
    return files, {"shape": qmdct.shape, "outputs": outputs.tolist(), **found}
