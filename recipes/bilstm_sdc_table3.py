"""BiLSTM-SDC, Table 3: against five rivals and two baselines, on the VLC scheme."""

from .runner.experiment import Experiment
from .runner.grid import BASELINES, TEXT_RIVALS, text_data

EXPERIMENT = Experiment(
    "bilstm-sdc-table3",
    "BiLSTM-SDC, Table 3: the VLC scheme",
    models=("bilstm-sdc", *BASELINES, *TEXT_RIVALS),
    data=text_data("vlc"),
    precision=True,
)
