"""LARXNet, Table 3: against two other networks. Figures 8 to 10 also draw Table 2's results."""

from .runner.experiment import Experiment, Figure
from .runner.grid import AUDIO_SCHEMES, audio_data

EXPERIMENT = Experiment(
    "larxnet-table3",
    "LARXNet, Table 3: other networks",
    models=("larxnet", "spec-resnet", "wasdn"),
    data=audio_data(),
    parameters=True,
    figures=tuple(
        Figure(
            f"larxnet-figure{number}",
            f"LARXNet, Figure {number}",
            ("larxnet", "spec-resnet", "wasdn", "mdi2", "jpbc"),
            audio_data(scheme),
        )
        for number, scheme in enumerate(AUDIO_SCHEMES, 8)
    ),
)
