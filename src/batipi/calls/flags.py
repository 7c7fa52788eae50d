"""Reasons to look at a segment before trusting it. A flag never excludes anything."""

import numpy as np
from numpy.typing import NDArray

from batipi.calls.sequence import Calls

Mask = NDArray[np.bool_]

LOW_CONFIDENCE = 0.75  # mean over the segment's calls
FULL_SCALE = 0.98  # the largest 8-bit sample is 0.992
CLIPPED_SAMPLES = 3


def clipped_calls(samples: NDArray[np.float32], rate: int, calls: Calls) -> Mask:
    """Which calls overloaded the recorder."""
    top = max(samples.max(initial=0), -samples.min(initial=0))
    if top < FULL_SCALE:
        return np.zeros(len(calls), bool)
    at_limit = np.flatnonzero(np.abs(samples) >= top * 0.9999) / rate
    before, through = np.searchsorted(at_limit, [calls["protected_start"], calls["protected_end"]])
    return through - before >= CLIPPED_SAMPLES


def second_bat_calls(calls: Calls) -> Mask:
    """Which calls start before the one before has ended, as no single bat's can."""
    return calls["onset"] < np.append(-np.inf, calls["end"][:-1])


def social_calls(calls: Calls) -> Mask:
    return calls["peak_hz"] < 0.6 * np.median(calls["peak_hz"])


def segment_flags(samples: NDArray[np.float32], rate: int, calls: Calls) -> list[str]:
    raised = {
        "two_bats": second_bat_calls(calls).sum() >= 2,
        "social": social_calls(calls).any(),
        "clipping": clipped_calls(samples, rate, calls).any(),
        "low_confidence": calls["confidence"].mean() < LOW_CONFIDENCE,
    }
    return [flag for flag, found in raised.items() if found]
