"""CarrierNet: a detector that learns from which carriers changed, not from one label a unit."""

from collections.abc import Sequence

import keras
from keras import layers

from keras_steg.aac.syntax import QUADS
from keras_steg.features import grid as g
from keras_steg.features.columns import CENSUS, HeadColumns
from keras_steg.features.units import UNIT_FRAMES
from keras_steg.layers.carrier_evidence import CarrierEvidence
from keras_steg.layers.carrier_features import CarrierFeatures
from keras_steg.layers.codeword_tokens import VOCABULARY, CodewordTokens
from keras_steg.layers.evidence_summary import EvidenceSummary
from keras_steg.layers.gated_block import GatedBlock
from keras_steg.layers.merged_axes import MergedAxes
from keras_steg.models.heads import verdict_of
from keras_steg.models.origin import noting_arguments

KERNELS = ((1, 3), (3, 1))


@noting_arguments
def build_carrier_net(
    *,
    width: int = 64,
    gates: int = 56,
    blocks: int = 5,
    traits: int = 32,
    schemes: Sequence[str] = g.SCHEMES,
    input_shape: tuple[int | None, ...] = (UNIT_FRAMES, QUADS, g.FIELDS),
) -> keras.Model:
    """Carrier grids (batch, 25, 256, 16) to the probabilities of cover and stego (batch, 2).

    Named layers give more. `changes` has each carrier's log-odds of having changed, `evidence`
    their sums, and the sub-model `head` turns any sum of evidence into the logits of cover and
    each of `schemes`, followed by a rate for each scheme. `census` holds fixed
    weights for the codewords, which are zero until `training.carrier.fit_census` sets them.

    Args:
        width: Channels for each quadruple of both audio channels.
        gates: Channels inside a block.
        blocks: Gated blocks, along frequency and time in turn; the last is pointwise.
        traits: Learnt features that are pooled beside the carriers' odds.
        schemes: The names of the outputs. One that is not ours may change any coded value.
        input_shape: The weights fit any number of frames and quadruples.
    """
    grid = keras.Input(input_shape, name="grid")
    normal = keras.initializers.RandomNormal(stddev=0.3)
    codewords = layers.Embedding(VOCABULARY, 16, normal, name="codewords", dtype="float32")
    census = layers.Embedding(
        VOCABULARY, len(CENSUS), "zeros", name="census", dtype="float32", trainable=False
    )
    tokens = CodewordTokens(name="tokens")(grid)
    x, counted = (MergedAxes(dtype="float32")(table(tokens)) for table in (codewords, census))
    x = layers.Conv2D(width, 1, name="stem")(layers.Concatenate()([x, CarrierFeatures()(grid)]))
    styles = layers.Embedding(g.STYLES, width // 2, name="styles")(grid[:, :, 0, g.STYLE :])
    x = layers.Add()([x, layers.Reshape((-1, 1, width))(styles)])
    for k in range(blocks):
        kernel = KERNELS[k % 2] if k < blocks - 1 else (1, 1)
        x = GatedBlock(gates, kernel, context=k >= 2, name=f"block{k + 1}")(x)
    changes = layers.Conv2D(8 * len(schemes), 1, kernel_initializer="zeros", name="changes")(x)
    pooled = layers.Conv2D(traits, 1, activation="tanh", name="traits")(x)
    evidence = CarrierEvidence(schemes, name="evidence")([grid, changes, counted, pooled])
    verdict = verdict_of(_head(evidence.shape[-1], schemes)(evidence))
    return keras.Model(grid, verdict, name="carrier_net")


def _head(size: int, schemes: Sequence[str]) -> keras.Model:
    evidence = keras.Input((size,), name="summed_evidence")
    x = EvidenceSummary(schemes=schemes)(evidence)
    for _ in range(2):
        x = layers.Dense(96, activation="silu", dtype="float32")(x)
    outputs = layers.Dense(HeadColumns(len(schemes)).width, dtype="float32")(x)
    return keras.Model(evidence, outputs, name="head")
