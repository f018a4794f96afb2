"""The documents on which the text checks are calibrated (`validation`) and measured (`test`).

WORK is the folder of `recipes/pretrain`, with these besides:

| `gpt2_medium/SCHEME_K.jsonl.gz` | Short passages from rodrigorivera/mds20_stega |
| `subword/SPLIT/` | What `subword_stego` writes |
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from keras_steg.text.documents import read_documents

from ..pretrain import text_covers

Groups = dict[str, list[str]]


def _records(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, path.read_text(encoding="utf-8").splitlines())


def _network_splits(split: str) -> tuple[str, ...]:
    """The checks that learn nothing from the network's training text may be fitted to it."""
    return ("test",) if split == "test" else ("train", "validation")


def human(work: Path, split: str) -> Groups:
    """By genre."""
    essays = text_covers.learners(work, *_network_splits(split))
    return {"learners": essays, **dict(text_covers.genres(work, split))}


def machine(work: Path, split: str) -> Groups:
    """By model."""
    return text_covers.machine(work, *_network_splits(split))


def generated_records(
    work: Path, split: str, kinds: str, tokens: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its `WRITER/SETTING`. `kinds` is a pattern for those of `subword_stego`."""
    for path in sorted(work.glob(f"subword/{split}/{kinds}/*-{tokens}.jsonl")):
        for record in _records(path):
            yield f"{path.stem.rpartition('-')[0]}/{record['setting']}", record


def generated(work: Path, split: str, kinds: str, tokens: int) -> Groups:
    groups = defaultdict(list)
    for name, record in generated_records(work, split, kinds, tokens):
        groups[name].append(record["text"])
    return groups


def scheme_of(name: str) -> str:
    """`vlc` for `gpt2/vlc-16`."""
    return name.rpartition("/")[2].partition("-")[0]


def as_written(name: str) -> str:
    """Huffman's code over two tokens is the fixed-length one."""
    return name.replace("vlc-2", "flc-2")


def gpt2_medium(work: Path, split: str, tokens: int, length: Callable[[str], int]) -> Groups:
    """By `gpt2_medium/SCHEME-CANDIDATES`. Passages are joined until they have `tokens` tokens."""
    groups: Groups = defaultdict(list)
    for path in sorted(work.glob("gpt2_medium/*.jsonl.gz")):
        name, document = f"gpt2_medium/{path.name.split('.')[0].replace('_', '-')}", ""
        for passage in read_documents(path)[split == "test" :: 2]:
            for word in f"{passage}\n".split(" "):
                document += word if word.endswith("\n") else f"{word} "
                if length(document.strip()) >= tokens:
                    groups[name].append(document.strip())
                    document = ""
                    break
    return groups
