"""BiLSTM-SDC, Figure 3: with and without attention. The paper prints no values to compare with."""

from .runner.experiment import Experiment
from .runner.grid import text_data

EXPERIMENT = Experiment(
    "bilstm-sdc-figure3",
    "BiLSTM-SDC, Figure 3: attention",
    models=("bilstm-sdc", "bilstm-sdc-no-attention"),
    data=text_data("block"),
)
