"""The models and data sets that the experiments combine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from keras_steg.architectures.record import ARCHITECTURES, TextArchitecture

Method = Literal["audio_network", "discriminants", "text_network", "baseline"]

AUDIO_SCHEMES = ("min", "sign", "hcm")
AUDIO_RATES = (0.1, 0.2, 0.3, 0.5, 1.0)
CORPORA = {"coco": "COCO", "twitter": "Twitter", "imdb": "IMDB", "news": "News"}
TEXT_RATES = (1, 2, 3, 4)


@dataclass(frozen=True)
class Variant:
    """An architecture with builder keywords. `method` says how a cell trains it."""

    title: str
    method: Method
    architecture: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def has_teacher(self) -> bool:
        record = ARCHITECTURES.get(self.architecture)
        return isinstance(record, TextArchitecture) and record.teacher is not None


def _larxnet(title: str, **arguments: Any) -> Variant:
    return Variant(title, "audio_network", "larxnet", arguments)


def _bilstm_sdc(title: str, **arguments: Any) -> Variant:
    return Variant(title, "text_network", "bilstm_sdc", arguments)


MODELS = {
    "larxnet": _larxnet("LARXNet"),
    "larxnet-no-high-pass": _larxnet("#2 no high-pass", high_pass=False),
    "larxnet-4-stages": _larxnet("#3 a fourth stage", stages=4),
    "larxnet-16-groups": _larxnet("#4 cardinality 16", cardinality=16),
    "larxnet-4-groups": _larxnet("#5 cardinality 4", cardinality=4),
    "larxnet-3x3-shortcut": _larxnet("#6 3×3 shortcut", shortcut_size=3),
    "carrier-net": Variant(
        "CarrierNet", "audio_network", "carrier_net", {"width": 48, "gates": 32}
    ),
    "spec-resnet": Variant("Spec-ResNet", "audio_network", "spec_resnet"),
    "wasdn": Variant("WASDN", "audio_network", "wasdn"),
    "mdi2": Variant("MDI2", "discriminants", "mdi2"),
    "jpbc": Variant("JPBC", "discriminants", "jpbc"),
    "bilstm-sdc": _bilstm_sdc("BiLSTM-SDC"),
    "bilstm-sdc-no-shortcut": _bilstm_sdc("w/o sc", shortcut=False),
    "bilstm-sdc-no-dense": _bilstm_sdc("w/o dense", dense=False),
    "bilstm-sdc-no-both": _bilstm_sdc("w/o both", shortcut=False, dense=False),
    "bilstm-sdc-serial": _bilstm_sdc("Serial", serial=True),
    "bilstm-sdc-no-attention": _bilstm_sdc("No attention", attention=False),
    "bilstm-sdc-max": _bilstm_sdc("Max pooling", max_pool=True),
    "bilstm-sdc-max-no-attention": _bilstm_sdc("Max, no attention", max_pool=True, attention=False),
    "ls-cnn": Variant("LS-CNN", "text_network", "ls_cnn"),
    "ts-birnn": Variant("TS-BiRNN", "text_network", "ts_birnn"),
    "r-bilstm-c": Variant("R-BiLSTM-C", "text_network", "r_bilstm_c"),
    "bilstm-dense": Variant("BiLSTM-Dense", "text_network", "bilstm_dense"),
    "ms-tl": Variant("MS-TL", "text_network", "ms_tl"),
    "length": Variant("Length only", "baseline", "length"),
    "ngrams": Variant("Word 1-2-grams", "baseline", "ngrams"),
}
TEXT_RIVALS = ("ls-cnn", "ts-birnn", "r-bilstm-c", "bilstm-dense", "ms-tl")
BASELINES = ("length", "ngrams")


@dataclass(frozen=True)
class Data:
    """One scheme at one rate: in the recordings, or in the text of `corpus`.

    `encoder` replaces the preset's.
    """

    scheme: str
    rate: float
    corpus: str | None = None
    encoder: str | None = None

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.corpus, self.encoder, self.scheme, f"{self.rate:g}")))

    @property
    def source(self) -> str:
        return self.corpus or "recordings"

    @property
    def scheme_title(self) -> str:
        return "Block" if self.scheme == "block" else self.scheme.upper()

    @property
    def family(self) -> str:
        """The title of the data sets that differ from this one only in their rate."""
        scheme = self.scheme_title
        if self.encoder:
            return f"{scheme} ({self.encoder})"
        return f"{CORPORA[self.corpus]} {scheme}" if self.corpus else scheme

    @property
    def title(self) -> str:
        return f"{self.family} {self.rate:g}" if self.corpus else f"{self.family} {self.rate:.1f}"


def audio_data(*schemes: str) -> tuple[Data, ...]:
    return tuple(Data(scheme, rate) for scheme in schemes or AUDIO_SCHEMES for rate in AUDIO_RATES)


def text_data(scheme: str, rates: tuple[int, ...] = TEXT_RATES) -> tuple[Data, ...]:
    return tuple(Data(scheme, rate, corpus) for corpus in CORPORA for rate in rates)
