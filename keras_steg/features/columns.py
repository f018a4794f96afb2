"""The columns of evidence, and of a head's outputs.

*Evidence* is a vector for each unit. Vectors add up over any stretch of a file.
"""

from collections.abc import Sequence
from dataclasses import dataclass

UNITS = 0  # 1 for each unit that is not silence
LOG_ODDS = 1  # of stego, for a network without a head
CELLS = 1  # that are coded, for CarrierNet

CHANGE_RATES = (0.01, 0.1, 0.4)
# Four estimates of a rate, then what the HCM ones are measured against; see `features.census`.
CENSUS = (
    *("min", "hcm", "hcm_near", "hcm_far"),
    *("hcm_at_rate_1", "hcm_variance", "hcm_near_variance", "hcm_far_variance"),
)


def _after(before: slice, size: int) -> slice:
    return slice(before.stop, before.stop + size)


@dataclass(frozen=True)
class CarrierColumns:
    """CarrierNet's evidence: `UNITS`, `CELLS`, and then these in order."""

    schemes: Sequence[str]

    @property
    def carriers(self) -> slice:
        """How many each scheme has."""
        return _after(slice(CELLS + 1), len(self.schemes))

    @property
    def slopes(self) -> slice:
        """Of each scheme's log-likelihood, at each of `CHANGE_RATES` in turn."""
        return _after(self.carriers, len(CHANGE_RATES) * len(self.schemes))

    @property
    def census(self) -> slice:
        return _after(self.slopes, len(CENSUS))

    @property
    def traits(self) -> slice:
        """Learnt features, to the end."""
        return slice(self.census.stop, None)

    @property
    def codewords(self) -> int:
        """Every codeword is a possible HCM carrier. Without HCM, the cells stand in."""
        return self.carriers.start + self.schemes.index("hcm") if "hcm" in self.schemes else CELLS

    def of_census(self, name: str) -> int:
        return self.census.start + CENSUS.index(name)


@dataclass(frozen=True)
class HeadColumns:
    """A head's outputs: the logit of cover, a logit for each scheme, and a rate for each."""

    schemes: int

    @classmethod
    def of_width(cls, width: int) -> "HeadColumns":
        return cls((width - 1) // 2)

    @property
    def cover(self) -> slice:
        return slice(0, 1)

    @property
    def stego(self) -> slice:
        return _after(self.cover, self.schemes)

    @property
    def logits(self) -> slice:
        return slice(0, self.stego.stop)

    @property
    def rates(self) -> slice:
        return _after(self.stego, self.schemes)

    @property
    def width(self) -> int:
        return self.rates.stop
