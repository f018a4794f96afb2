"""Running a converted causal model."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from queue import LifoQueue

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from tokenizers import Tokenizer

from keras_steg.causal import layout
from keras_steg.causal.attention import attend, rotated
from keras_steg.causal.checkpoints import Shape
from keras_steg.errors import InputError
from keras_steg.files import read_versioned
from keras_steg.muting import muted_stderr
from keras_steg.parallel import CORES

# Each interpreter keeps a copy of the weights, so only this many run at once.
_MOST_INTERPRETERS = 3
# Some tokenisers treat the start of a text specially, so this one token is put before it.
_ANCHOR = "."
Functions = Mapping[str, Callable[..., dict[str, np.ndarray]]]


class Memory:
    """The keys and values of the `length` tokens that each row has read, with room for `size`."""

    def __init__(self, shape: Shape, rows: int, size: int) -> None:
        dimensions = (shape.layers, rows, shape.key_heads, size, shape.head_width)
        self.keys, self.values = np.empty(dimensions, np.float32), np.empty(dimensions, np.float32)
        self.length, self.size = 0, size

    def keep(self, rows: np.ndarray) -> None:
        self.keys, self.values = self.keys.take(rows, axis=1), self.values.take(rows, axis=1)


class CausalModel:
    """Next-token probabilities from int8 weights. Safe to share among threads."""

    def __init__(self, folder: Path) -> None:
        header = read_versioned(folder / layout.HEADER, "a causal model", layout.FORMAT_VERSION)
        self._idle: LifoQueue[Functions | None] = LifoQueue()
        for _ in range(min(CORES, _MOST_INTERPRETERS) - 1):
            self._idle.put(None)  # loaded when it is first needed
        try:
            self.shape = Shape(**header["shape"])
            self._embeddings = np.load(folder / layout.EMBEDDINGS, mmap_mode="r")
            learned = self.shape.rope_theta is None
            self._positions = np.load(folder / layout.POSITIONS) if learned else None
            self._tokenizer = Tokenizer.from_file(folder / layout.TOKENIZER).compile()
            self._network = (folder / layout.NETWORK).read_bytes()
            self._idle.put(self._load())
        except Exception as error:  # `tokenizers` raises the base class
            raise InputError(f"is damaged ({error!s:.200}); delete it", folder) from error

    def encode(self, text: str) -> list[int]:
        """The tokens of `text` after a space, as in the middle of a document."""
        return self._encode(_ANCHOR + text if text.startswith(" ") else f"{_ANCHOR} {text}")[1:]

    def pieces(self) -> list[str]:
        """The text of each token by id. That of a special or unused one is empty."""
        anchor, known = self._encode(_ANCHOR), self._tokenizer.get_vocab_size()
        return [
            self._tokenizer.decode([*anchor, token]).removeprefix(_ANCHOR) if token < known else ""
            for token in range(len(self._embeddings))
        ]

    def _encode(self, text: str) -> list[int]:
        """`<|endoftext|>` in the text is text too."""
        return self._tokenizer.encode(
            text,
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        ).ids

    def states(self, tokens: np.ndarray, memory: Memory) -> np.ndarray:
        """Read (rows, count) tokens after those in `memory`. Return a state for each."""
        (rows, count), start = tokens.shape, memory.length
        if start + count > min(memory.size, self.shape.context):
            raise ValueError("the tokens do not fit into the memory or the model's context")
        stream = self._embeddings[tokens].astype(np.float32)
        if self._positions is not None:
            stream += self._positions[start : start + count]
        stream = stream.reshape(rows * count, -1)
        with self._functions() as run:
            for layer in range(self.shape.layers):
                projected = run[layout.before_attention(layer)](stream=stream)["output"]
                heads = projected.reshape(rows, count, -1, self.shape.head_width)
                attended = self._attention(heads, memory, layer).reshape(rows * count, -1)
                after = run[layout.after_attention(layer)]
                stream = after(stream=stream, attended=attended)["output"]
        memory.length += count
        return stream.reshape(rows, count, -1)

    def probabilities(self, states: np.ndarray) -> np.ndarray:
        """For each of (count, width) states, the probability of every token to come next."""
        with self._functions() as run:
            return run[layout.HEAD](stream=np.ascontiguousarray(states))["output"]

    def _attention(self, heads: np.ndarray, memory: Memory, layer: int) -> np.ndarray:
        shape, start = self.shape, memory.length
        queries, keys, values = np.split(heads, [shape.heads, shape.heads + shape.key_heads], 2)
        if shape.rope_theta is not None:
            queries, keys = (rotated(part, start, shape.rope_theta) for part in (queries, keys))
        places = slice(start, start + heads.shape[1])
        memory.keys[layer, :, :, places] = keys.swapaxes(1, 2)
        memory.values[layer, :, :, places] = values.swapaxes(1, 2)
        return attend(queries, memory.keys[layer], memory.values[layer], start)

    def _load(self) -> Functions:
        with muted_stderr():
            interpreter = Interpreter(model_content=self._network, num_threads=1)
            interpreter.allocate_tensors()
        names = interpreter.get_signature_list()
        return {name: interpreter.get_signature_runner(name) for name in names}

    @contextmanager
    def _functions(self) -> Iterator[Functions]:
        functions = self._idle.get()
        try:
            functions = functions or self._load()
            yield functions
        finally:
            self._idle.put(functions)
