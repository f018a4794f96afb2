"""What `scan` says of one file."""

from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["stego", "clean", "inconclusive", "error"]


@dataclass(frozen=True, kw_only=True)
class ScanResult:
    """One verdict and its evidence; docs/scan.md describes the fields.

    A medium's `judge` leaves `path`, `kind`, `sha256` and `model` for `scan` to fill in.
    """

    path: str = ""
    kind: str | None = None
    verdict: Verdict
    score: float | None = None
    scheme: str | None = None
    rate: float | None = None
    hidden_bytes: int | None = None
    reason: str | None = None
    segments: tuple[dict[str, Any], ...] = field(default=(), repr=False)
    threshold: float | None = None
    analysed: float | None = None
    findings: tuple[dict[str, str], ...] = ()
    checks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    sha256: str | None = None
    model: dict[str, str] | None = None

    @property
    def suspicion(self) -> tuple[int, float]:
        """Sorts `stego` above `clean` and both above the rest, then by the score's margin."""
        if self.score is None or self.threshold is None:
            return -1 if self.verdict == "error" else 0, 0.0
        return 1 + (self.verdict == "stego"), self.score - self.threshold
