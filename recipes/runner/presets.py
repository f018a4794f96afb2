"""How much data and training each preset gives a cell. Budgets count steps, never seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from keras_steg.training.schedule import Phase

from .grid import CORPORA


@dataclass(frozen=True)
class Covers:
    """Clips of `seconds` at 128 kbit/s, at most `clips` a recording, and the validation pairs."""

    encoder: str
    seconds: float
    clips: int | None
    validation_pairs: int


@dataclass(frozen=True)
class AudioBudget:
    """With `curriculum`, a rate starts from the same model's weights at the next higher one.

    A network that cannot take crops gets whole units for fewer steps, and as many coefficients.
    """

    phases: tuple[Phase, ...]
    pairs_a_batch: int = 16
    curriculum: bool = False
    norm_momentum: float = 0.99


@dataclass(frozen=True)
class DiscriminantBudget:
    pairs: int
    learners: int
    subspaces: tuple[int, ...]


@dataclass(frozen=True)
class Generator:
    """A language model's size and training, on the corpus's first `documents` or on all."""

    units: int
    depth: int
    epochs: int
    batch_size: int = 64
    documents: int | None = None


@dataclass(frozen=True)
class TextSets:
    """Pairs of sentences a split, and the generator of each corpus."""

    sizes: Mapping[str, int]
    generators: Mapping[str, Generator]


@dataclass(frozen=True)
class TextBudget:
    """A result is the mean of the `keep` best checkpoints. `vectors` names a word2vec file."""

    phases: tuple[Phase, ...]
    keep: int = 3
    batch_size: int = 64
    vectors: str | None = None


@dataclass(frozen=True)
class TeacherBudget:
    """MS-TL's teacher. Without a `preset` it is a tiny BERT with no pretraining."""

    preset: str | None
    epochs: int
    learning_rate: float


@dataclass(frozen=True)
class Preset:
    """A `toy` preset makes up its data, runs `toy` data sets alone, and compiles no graph.

    `arguments` are further builder keywords, by architecture.
    """

    name: str
    runs: Mapping[str, int]
    covers: Covers
    audio: AudioBudget
    discriminants: DiscriminantBudget
    text_sets: TextSets
    text: TextBudget
    teacher: TeacherBudget
    toy: tuple[str, ...] = ()
    arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


_PAPER_SIZES = {"train": 10_000, "validation": 1_000, "test": 1_000}
_NARROW = {"embedding_width": 16, "units": 8}

PAPER = Preset(
    "paper",
    runs={"audio": 10, "text": 1},
    covers=Covers("faac", 10.0, None, 3000),
    audio=AudioBudget((Phase(100, 563),)),
    discriminants=DiscriminantBudget(9000, 101, (256, 512, 1024)),
    text_sets=TextSets(_PAPER_SIZES, dict.fromkeys(CORPORA, Generator(800, 3, 10))),
    text=TextBudget((Phase(20, 313),)),
    teacher=TeacherBudget("hf://google-bert/bert-base-uncased", 3, 2e-5),
)
CPU = Preset(
    "cpu",
    runs={"audio": 1, "text": 1},
    covers=Covers("faac", 10.0, 4, 256),
    audio=AudioBudget(
        (Phase(6, 400, 2e-3, 5), Phase(2, 400, 1e-3, 5), Phase(2, 64, 5e-4), Phase(2, 64, 1e-4)),
        curriculum=True,
        norm_momentum=0.9,
    ),
    discriminants=DiscriminantBudget(4096, 15, (1024,)),
    text_sets=TextSets(
        _PAPER_SIZES,
        {
            "coco": Generator(256, 2, 4),
            "twitter": Generator(256, 2, 4),
            "imdb": Generator(256, 1, 1),
            "news": Generator(256, 1, 1, documents=130_000),
        },
    ),
    text=TextBudget((Phase(5, 125), Phase(3, 125, 2e-4))),
    teacher=TeacherBudget("hf://sentence-transformers/all-MiniLM-L6-v2", 3, 1e-4),
)
SMOKE = Preset(
    "smoke",
    runs={"audio": 1, "text": 1},
    covers=Covers("ffmpeg", 1.1, 1, 1),
    audio=AudioBudget((Phase(1, 1, crop=5),), pairs_a_batch=1),
    discriminants=DiscriminantBudget(32, 3, (8,)),
    text_sets=TextSets(
        {"train": 16, "validation": 2, "test": 2},
        {"news": Generator(8, 1, 1, batch_size=512)},
    ),
    text=TextBudget((Phase(2, 1),), keep=1, batch_size=8),
    teacher=TeacherBudget(None, 1, 1e-3),
    toy=("hcm-0.3", "fdkaac-min-1", "news-block-1", "news-vlc-4"),
    arguments={
        "carrier_net": {"width": 8, "gates": 4, "blocks": 1},
        "spec_resnet": {"depth": 1},
        "wasdn": {"filters": 1, "units": 16},
        **dict.fromkeys(("bilstm_sdc", "r_bilstm_c", "ms_tl"), _NARROW | {"filters": 4}),
        **dict.fromkeys(("ts_birnn", "bilstm_dense"), _NARROW),
    },
)
PRESETS = {preset.name: preset for preset in (SMOKE, CPU, PAPER)}
