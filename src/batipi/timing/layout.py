"""Where a segment's calls and background lie, in samples. A time means its nearest sample."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from batipi.calls.sequence import Calls

Indices = NDArray[np.int64]
Samples = NDArray[np.float32]

MIN_STRETCH = 0.003  # seconds; shorter background is never copied


class UnusableError(Exception):
    """A condition cannot be applied to a segment. The message is the reason."""


def to_samples(seconds: ArrayLike, rate: int) -> Indices:
    return np.rint(np.multiply(seconds, rate)).astype(np.int64)


@dataclass(frozen=True)
class Layout:
    """A call's clip is the audio that moves with its onset.

    It is the protected interval, unless that overlaps a neighbour's: clips share no sample, and
    together they cover exactly what the intervals cover.
    """

    frames: int
    onsets: Indices
    starts: Indices  # of the protected intervals, within the segment
    stops: Indices
    clip_starts: Indices
    clip_stops: Indices
    stretches: Indices  # a row (start, stop) for each run of background that may be copied
    min_stretch: int

    def background_after(self, call: int) -> tuple[int, int]:
        """The background that follows a call, which may be empty. Call -1 gives the opening."""
        start = self.clip_stops[call] if call >= 0 else 0
        stop = self.clip_starts[call + 1] if call + 1 < len(self.onsets) else self.frames
        return int(start), int(stop)


def lay_out(calls: Calls, frames: int, rate: int) -> Layout:
    if not len(calls):
        raise UnusableError("it has no calls")
    if np.isnan([calls["protected_start"], calls["protected_end"]]).any():
        raise UnusableError("a call has no protected interval")
    onsets = to_samples(calls["onset"], rate)
    if onsets[0] < 0 or onsets[-1] > frames:
        raise UnusableError("a call starts outside the audio")
    onsets = np.minimum(onsets, frames - 1)
    if (twins := np.flatnonzero(np.diff(onsets) <= 0)).size:
        raise UnusableError(f"two calls start at {calls['onset'][twins[0]]:.6f} s")

    starts = np.clip(to_samples(calls["protected_start"], rate), 0, onsets)
    stops = np.clip(to_samples(calls["protected_end"], rate), onsets + 1, frames)
    # Each interval holds its onset, so between two onsets there is at most one run of background.
    clip_starts = np.minimum.accumulate(starts[::-1])[::-1].copy()
    clip_stops = np.maximum.accumulate(stops)
    runs = np.column_stack([np.append(0, clip_stops), np.append(clip_starts, frames)])
    min_stretch = round(MIN_STRETCH * rate)
    stretches = runs[runs[:, 1] - runs[:, 0] >= min_stretch]
    if not len(stretches):
        raise UnusableError(
            f"it has no background: the calls leave no {MIN_STRETCH * 1e3:g} ms free"
        )

    # Where intervals overlap, the later call keeps the start of its own, at the cost of the
    # earlier call's echoes but never of the earlier call itself.
    ends = to_samples(np.fmax(calls["end"], calls["onset"]), rate)
    borders = np.where(starts[1:] > onsets[:-1], np.maximum(starts[1:], ends[:-1]), onsets[1:])
    borders = np.minimum(borders, onsets[1:])
    overlaps = clip_stops[:-1] > clip_starts[1:]
    clip_stops[:-1][overlaps] = clip_starts[1:][overlaps] = borders[overlaps]
    return Layout(frames, onsets, starts, stops, clip_starts, clip_stops, stretches, min_stretch)
