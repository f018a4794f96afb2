"""The package's Keras layers. Importing this registers them with `keras.saving`."""

from keras_steg.layers.bilstm import BiLSTM
from keras_steg.layers.carrier_evidence import CarrierEvidence
from keras_steg.layers.carrier_features import CarrierFeatures
from keras_steg.layers.codeword_tokens import CodewordTokens
from keras_steg.layers.encoder_block import EncoderBlock
from keras_steg.layers.evidence_summary import EvidenceSummary
from keras_steg.layers.fixed_hpf import FixedHPF
from keras_steg.layers.fused_embedding import FusedEmbedding
from keras_steg.layers.fused_norm import FusedBatchNorm
from keras_steg.layers.gated_block import GatedBlock
from keras_steg.layers.grouped_conv import GroupedConv2D
from keras_steg.layers.last_step import LastStep
from keras_steg.layers.masked_conv import MaskedConv1D
from keras_steg.layers.masked_max import MaskedMax
from keras_steg.layers.masked_mean import MaskedMean
from keras_steg.layers.merged_axes import MergedAxes
from keras_steg.layers.resnext_block1 import ResNeXtBlock1
from keras_steg.layers.resnext_block2 import ResNeXtBlock2
from keras_steg.layers.scaled_dot_attention import ScaledDotAttention
from keras_steg.layers.shortcut_dense_cnn import ShortcutDenseCNN
from keras_steg.layers.tied_embedding import TiedEmbedding
from keras_steg.layers.token_and_position import TokenAndPosition

__all__ = [
    "BiLSTM",
    "CarrierEvidence",
    "CarrierFeatures",
    "CodewordTokens",
    "EncoderBlock",
    "EvidenceSummary",
    "FixedHPF",
    "FusedEmbedding",
    "FusedBatchNorm",
    "GatedBlock",
    "GroupedConv2D",
    "LastStep",
    "MaskedConv1D",
    "MaskedMax",
    "MaskedMean",
    "MergedAxes",
    "ResNeXtBlock1",
    "ResNeXtBlock2",
    "ScaledDotAttention",
    "ShortcutDenseCNN",
    "TiedEmbedding",
    "TokenAndPosition",
]
