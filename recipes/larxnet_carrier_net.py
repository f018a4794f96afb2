"""Beyond the paper: CarrierNet on Table 2's cells, with LARXNet's covers and steps."""

from .runner.experiment import Experiment
from .runner.grid import audio_data

EXPERIMENT = Experiment(
    "larxnet-carrier-net",
    "Beyond the paper: CarrierNet on the same data",
    models=("larxnet", "carrier-net"),
    data=audio_data(),
    parameters=True,
)
