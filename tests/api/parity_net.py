"""A detector with its own input and head, in one file. docs/architecture.md points here."""

import numpy as np

from keras_steg.architectures.record import AudioArchitecture, Head
from keras_steg.features.columns import UNITS, HeadColumns


def zero_shares(unit):
    """For each place in a quadruple of books 1 and 2, how much more often it is zero."""
    quadruples = unit.values.reshape(-1, 4)[np.isin(unit.books, (1, 2)).ravel()]
    shares = (quadruples == 0).sum(axis=0) / (len(quadruples) + 1)
    return 20 * (shares - shares.mean()).astype("float32")


def build_parity_net(*, schemes=("min", "other"), width=8):
    import keras

    from keras_steg.models.heads import verdict_of

    inputs = keras.Input((4,))
    counted = [keras.ops.ones_like(inputs[:, :1]), keras.layers.Dense(width, "tanh")(inputs)]
    evidence = keras.layers.Concatenate(name="evidence")(counted)
    sums = keras.Input((1 + width,))
    judged = keras.layers.Dense(HeadColumns(len(schemes)).width)(sums / sums[:, UNITS, None])
    head = keras.Model(sums, judged, name="head")
    return keras.Model(inputs, verdict_of(head(evidence)), name="parity_net")


PARITY_NET = AudioArchitecture(
    name="parity_net",
    builder=lambda: build_parity_net,
    view=zero_shares,
    windows=(4, 18),
    head=Head(schemes=("min", "other")),
)
