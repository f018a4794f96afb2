"""BiLSTM-SDC, Table 4: without its short-cut, its dense connections or both.

The paper names no scheme. Its figures for the full model are those of Table 2, so it is Block.
"""

from .runner.experiment import Experiment
from .runner.grid import text_data

EXPERIMENT = Experiment(
    "bilstm-sdc-table4",
    "BiLSTM-SDC, Table 4: short-cut and dense connections",
    models=(
        "bilstm-sdc",
        "bilstm-sdc-no-shortcut",
        "bilstm-sdc-no-dense",
        "bilstm-sdc-no-both",
        "ts-birnn",
        "r-bilstm-c",
        "bilstm-dense",
    ),
    data=text_data("block", (1, 3)),
)
