"""What `scan` says of one file."""

from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["stego", "clean", "inconclusive", "error", "skipped"]


@dataclass(frozen=True, kw_only=True)
class ScanResult:
    """One verdict and its evidence; docs/scan.md describes the fields.

    A medium's `judge` leaves `path`, `kind`, `sha256` and `model` for `scan` to fill in.
    `parts` has the results of all that lies inside the file, at any depth, in order.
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
    unchecked: tuple[dict[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    sha256: str | None = None
    model: dict[str, str] | None = None
    parts: tuple["ScanResult", ...] = field(default=(), repr=False)

    @property
    def suspicion(self) -> tuple[int, float]:
        """Sorts `stego` above what else has a score, and that above the rest; then by margin."""
        if self.score is None or self.threshold is None:
            return {"stego": 2, "error": -1, "skipped": -2}.get(self.verdict, 0), 0.0
        return 2 if self.verdict == "stego" else 1, self.score - self.threshold
