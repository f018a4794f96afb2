"""BiLSTM-SDC, Table 2: against five rivals and two baselines, on the Block scheme."""

from .runner.experiment import Experiment
from .runner.grid import BASELINES, TEXT_RIVALS, text_data

EXPERIMENT = Experiment(
    "bilstm-sdc-table2",
    "BiLSTM-SDC, Table 2: the Block scheme",
    models=("bilstm-sdc", *BASELINES, *TEXT_RIVALS),
    data=text_data("block"),
    precision=True,
)
