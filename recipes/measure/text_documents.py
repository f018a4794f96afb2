"""The documents on which the text checks are calibrated (`validation`) and measured (`test`).

WORK is the folder of `recipes/pretrain`, with these besides:

| `machine/MODEL.jsonl.gz` | Fast-DetectGPT's samples, which hide nothing |
| `learners/*.json` | Write & Improve essays, as JSON Lines with `text` and `userid` |
| `gpt2_medium/SCHEME_K.jsonl.gz` | Short passages from rodrigorivera/mds20_stega |
| `subword/SPLIT/` | What `subword_stego` writes |
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from keras_steg.data.corpora import lot
from keras_steg.text.documents import read_documents

from ..pretrain.text_covers import genres

Groups = dict[str, list[str]]
# All of a prompt's continuations begin with these many characters of it.
_PROMPT = 40


def _is_in(split: str, key: str) -> bool:
    return lot([key], 2) == (split == "test")


def _shuffled(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=lambda text: lot(["order", text], 1 << 32))


def _records(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, path.read_text(encoding="utf-8").splitlines())


def human(work: Path, split: str) -> Groups:
    """By genre. A learner's essays lie in one split."""
    essays = [record for path in sorted(work.glob("learners/*.json")) for record in _records(path)]
    learners = [e["text"] for e in essays if _is_in(split, e.get("userid") or e["text"])]
    return {"learners": _shuffled(learners), **dict(genres(work, split))}


def machine(work: Path, split: str) -> Groups:
    """By model. A prompt's continuations lie in one split."""
    return {
        path.name.removesuffix(".jsonl.gz"): _shuffled(
            text for text in read_documents(path) if _is_in(split, text[:_PROMPT])
        )
        for path in sorted(work.glob("machine/*.jsonl.gz"))
    }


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
