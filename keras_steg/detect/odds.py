"""From a two-class network's probabilities to scores that add up."""

import numpy as np


def clipped_log_odds(outputs: np.ndarray, limit: float) -> np.ndarray:
    """ln(P(stego) / P(cover)) for each row, within ±`limit`."""
    logs = np.log(np.maximum(outputs, 1e-12, dtype=float))
    return np.clip(logs[:, 1] - logs[:, 0], -limit, limit)
