"""Beyond the paper: Table 2's MIN rows on FDK's covers in place of FAAC's.

MIN hides in codebooks 1 and 2, and encoders differ in how much they use those.
"""

from .runner.experiment import Experiment
from .runner.grid import AUDIO_RATES, Data

EXPERIMENT = Experiment(
    "larxnet-encoder",
    "Beyond the paper: MIN on a second encoder",
    models=("larxnet", "mdi2", "jpbc"),
    data=tuple(Data("min", rate, encoder="fdkaac") for rate in AUDIO_RATES),
)
