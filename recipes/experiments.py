"""The experiments by name."""

from . import (
    bilstm_sdc_figure3,
    bilstm_sdc_table2,
    bilstm_sdc_table3,
    bilstm_sdc_table4,
    bilstm_sdc_table5,
    larxnet_carrier_net,
    larxnet_encoder,
    larxnet_table1,
    larxnet_table2,
    larxnet_table3,
)

_SCRIPTS = [
    larxnet_table1,
    larxnet_table2,
    larxnet_table3,
    bilstm_sdc_table2,
    bilstm_sdc_table3,
    bilstm_sdc_table4,
    bilstm_sdc_table5,
    bilstm_sdc_figure3,
    larxnet_encoder,
    larxnet_carrier_net,
]
EXPERIMENTS = {script.EXPERIMENT.name: script.EXPERIMENT for script in _SCRIPTS}
