"""Where the network looks in a long track.

It is several times slower than the parser and the other checks together, which see every frame. So
past a minute it takes evenly spaced units, and then goes back to all units around the most
suspicious of those, and around any broken codebook rules.
"""

import numpy as np

from keras_steg.aac.syntax import FRAME
from keras_steg.detect.audio_encoders import Breaks
from keras_steg.detect.audio_windows import Sample, Scorer
from keras_steg.features.units import UNIT_FRAMES

WHOLE_SECONDS = 62  # a minute, and what encoders add to it
SPACING_SECONDS = 7.0  # so any ten seconds hold a whole unit, at any sample rate
SUSPICIOUS = 2.0  # a unit's log-odds
_MOST_FOLLOWED = 2


def stride_at(sample_rate: int) -> int:
    return max(int(SPACING_SECONDS * sample_rate / (UNIT_FRAMES * FRAME)), 1)


def closer_looks(
    scorer: Scorer, evidence: np.ndarray, sample: Sample, starts: np.ndarray, breaks: Breaks
) -> list[range]:
    """Runs of places that the network should see too, in order."""
    regular, reach = np.flatnonzero(sample.regular), max(scorer.windows) // 2
    scores, wanted = scorer.scores(evidence[regular]), np.zeros(len(evidence), bool)
    centres = []
    if len(breaks):
        frames = breaks.thickest(2 * reach * UNIT_FRAMES)
        centres.append(int(np.searchsorted(starts, (frames.start + frames.stop) // 2)))
    # An hour has more innocent units that look suspicious than a song has.
    for _ in range(_MOST_FOLLOWED + len(regular) // 100):
        if scores.max() > SUSPICIOUS:
            centres.append(centre := regular[scores.argmax()])
            scores[abs(regular - centre) <= reach] = -np.inf
    for centre in centres:
        wanted[max(centre - reach, 0) : centre + reach] = True
    edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
    return [range(first, stop) for first, stop in edges.reshape(-1, 2)]
