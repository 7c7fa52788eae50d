"""From a plan to audio: joining the pieces, fading across the joins, masking a band."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from batipi.timing.layout import Layout, Samples
from batipi.timing.plan import Piece

MASK_DB = 100.0
MASK_SLOPE_HZ = 1000.0  # the width of each of the filter's edges, which lie outside the band


def render(source: Samples, layout: Layout, pieces: list[Piece], fade: int) -> Samples:
    """A fade takes up to `fade` samples on one side of a splice, and only ever of background."""
    samples = np.concatenate([source[start:stop] for start, stop in pieces])
    if not fade:
        return samples
    free = np.ones(len(source), dtype=bool)
    for start, stop in zip(layout.clip_starts, layout.clip_stops, strict=True):
        free[start:stop] = False

    def outwards(position: int, step: int, limit: int = fade) -> Samples:
        """The background of the source next to `position`, read away from it."""
        return _away(source, position, step)[: _run(_away(free, position, step)[:limit])]

    position = 0
    for left, right in pairwise(pieces):
        position += left.size
        options = [
            (min(len(outwards(edge, step, min(fade, size // 2))), len(other)), step, other)
            for step, edge, size, across in (
                (-1, left.stop, left.size, right.start),
                (1, right.start, right.size, left.stop),
            )
            # The piece across the splice carries on as it did in the source, or as its mirror.
            for other in (outwards(across, step), outwards(across, -step))
        ]
        count, step, other = max(options, key=lambda option: option[0])
        faded = _away(samples, position, step)[:count]
        angle = np.pi / 2 * (np.arange(count) + 0.5) / max(count, 1)
        faded[:] = faded * np.sin(angle) + other[:count] * np.cos(angle)
    return samples


def _away(values: NDArray, position: int, step: int) -> NDArray:
    return values[position:] if step > 0 else values[:position][::-1]


def _run(flags: NDArray[np.bool_]) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def mask_band(samples: Samples, rate: int, band: tuple[float, float]) -> Samples:
    """Remove a band with a linear-phase filter, which moves no onset."""
    from scipy.signal import kaiserord, oaconvolve

    if band[0] >= rate / 2:
        return samples
    taps, beta = kaiserord(MASK_DB, MASK_SLOPE_HZ / (rate / 2))
    lags = np.arange(-(taps // 2), taps // 2 + 1)
    low, high = np.clip([band[0] - MASK_SLOPE_HZ / 2, band[1] + MASK_SLOPE_HZ / 2], 0, rate / 2)
    below_low, below_high = (2 * hz / rate * np.sinc(2 * hz / rate * lags) for hz in (low, high))
    kernel = (lags == 0) - (below_high - below_low) * np.kaiser(len(lags), beta)
    return oaconvolve(samples, kernel.astype(np.float32), mode="same")
