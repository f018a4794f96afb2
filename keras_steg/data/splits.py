"""Dividing recordings among splits."""

from collections.abc import Iterable, Mapping

import numpy as np

from keras_steg.errors import InputError

PAPER_SHARES = {"train": 0.6, "validation": 0.2, "test": 0.2}


def split_groups(
    groups: Iterable[str], seed: int, shares: Mapping[str, float] = PAPER_SHARES
) -> dict[str, str]:
    """The split of each group. Every split gets at least one, and the first takes what is left."""
    names = sorted(set(groups))
    if len(names) < len(shares):
        raise InputError(
            f"{len(shares)} different recordings are needed to fill {', '.join(shares)}; "
            f"found {len(names)}"
        )
    first, *others = shares
    splits = [split for split in others for _ in range(max(1, round(shares[split] * len(names))))]
    splits += [first] * (len(names) - len(splits))
    order = np.random.default_rng(seed).permutation(len(names))
    return {names[k]: split for k, split in zip(order, splits, strict=True)}
