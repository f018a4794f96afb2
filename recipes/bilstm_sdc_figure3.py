"""BiLSTM-SDC, Figure 3: with and without attention. The paper prints no values to compare with.

With equation 9, attention only scales the one vector that is kept. So both are also run with the
max pooling that the paper's conclusion describes.
"""

from .runner.experiment import Experiment
from .runner.grid import text_data

EXPERIMENT = Experiment(
    "bilstm-sdc-figure3",
    "BiLSTM-SDC, Figure 3: attention",
    models=(
        "bilstm-sdc",
        "bilstm-sdc-no-attention",
        "bilstm-sdc-max",
        "bilstm-sdc-max-no-attention",
    ),
    data=text_data("block"),
)
