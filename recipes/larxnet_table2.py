"""LARXNet, Table 2: against two sets of hand-made features, on every scheme and rate."""

from .runner.experiment import Experiment
from .runner.grid import audio_data

EXPERIMENT = Experiment(
    "larxnet-table2",
    "LARXNet, Table 2: hand-made features",
    models=("larxnet", "mdi2", "jpbc"),
    data=audio_data(),
)
