"""BiLSTM-SDC, Table 5: the convolutions beside the BiLSTM, or after it. The scheme is Block."""

from .runner.experiment import Experiment
from .runner.grid import text_data

EXPERIMENT = Experiment(
    "bilstm-sdc-table5",
    "BiLSTM-SDC, Table 5: parallel or serial",
    models=("bilstm-sdc", "bilstm-sdc-serial"),
    data=text_data("block", (1, 3)),
)
