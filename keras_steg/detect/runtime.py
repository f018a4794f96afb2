"""Running TFLite files on LiteRT."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from keras_steg.errors import InputError
from keras_steg.muting import muted_stderr
from keras_steg.parallel import CORES, ordered_map


class Runtime:
    """A TFLite model with one single-threaded interpreter a core. Safe to share among threads."""

    def __init__(self, path: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._path, content = path, path.read_bytes()
        for _ in range(min(CORES, 8)):
            try:
                with muted_stderr():
                    interpreter = Interpreter(model_content=content, num_threads=1)
                    interpreter.allocate_tensors()
            except (ValueError, RuntimeError) as error:
                raise InputError(f"is not a usable TFLite model: {error}", path) from error
            self._idle.put(interpreter)
        self._inputs = interpreter.get_input_details()
        self._outputs = interpreter.get_output_details()

    @property
    def input_shape(self) -> tuple[int, ...]:
        return tuple(self._inputs[0]["shape"])

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        """Run a model of one input and one output, resizing the input if it is dynamic."""
        interpreter = self._idle.get()
        try:
            index = self._inputs[0]["index"]
            if tuple(interpreter.get_input_details()[0]["shape"]) != batch.shape:
                interpreter.resize_tensor_input(index, batch.shape, strict=True)
                interpreter.allocate_tensors()
            interpreter.tensor(index)()[...] = batch
            interpreter.invoke()
            return interpreter.get_tensor(self._outputs[0]["index"])
        except (ValueError, RuntimeError) as error:
            raise InputError(f"does not fit the model's input: {error}", self._path) from error
        finally:
            self._idle.put(interpreter)

    def map(self, batches: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The outputs for `batches` in order, computed on every core."""
        return ordered_map(self, batches)
