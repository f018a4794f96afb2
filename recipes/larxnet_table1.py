"""LARXNet, Table 1: the network and five changes to it, on HCM at rate 0.3."""

from .runner.experiment import Experiment
from .runner.grid import Data

EXPERIMENT = Experiment(
    "larxnet-table1",
    "LARXNet, Table 1: network structures",
    models=(
        "larxnet",
        "larxnet-no-high-pass",
        "larxnet-4-stages",
        "larxnet-16-groups",
        "larxnet-4-groups",
        "larxnet-3x3-shortcut",
    ),
    data=(Data("hcm", 0.3),),
    parameters=True,
)
