"""CarrierNet."""

from collections.abc import Sequence

import keras_steg
from keras_steg.architectures.record import AudioArchitecture, Head
from keras_steg.features.columns import CarrierColumns
from keras_steg.features.grid import FIELDS, SCHEMES, carrier_grid


def _trainer() -> type:
    from keras_steg.training.carrier import CarrierTrainer

    return CarrierTrainer


def _rate_ratios(schemes: Sequence[str]) -> dict[str, list[int]]:
    return {"hcm": [CarrierColumns(schemes).of_census(name) for name in ("hcm", "hcm_at_rate_1")]}


CARRIER_NET = AudioArchitecture(
    name="carrier_net",
    builder=lambda: keras_steg.build_carrier_net,
    view=carrier_grid,
    crop_shape=(None, None, FIELDS),
    trainer=_trainer,
    windows=(4, 18),
    head=Head(SCHEMES, _rate_ratios),
    precision="int8",
    exact_tables=("census", "codewords"),
)
