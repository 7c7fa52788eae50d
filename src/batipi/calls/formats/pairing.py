"""Pairing onsets with intervals. Whatever was marked ends up inside some call's interval."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from batipi.calls.formats.marks import Mark
from batipi.calls.sequence import Calls, make_calls

EARLY = 0.003  # real seconds by which an onset may have been clicked ahead of its interval
SAME = 0.001  # onsets closer than this are one, marked twice


def calls_from_marks(marks: Sequence[Mark]) -> Calls:
    """The calls that marks in real time describe."""
    spans = sorted({m for m in marks if m.kind in ("call", "echo") and m.end > m.start})
    points = [m for m in marks if m.kind == "onset" or (m.kind == "call" and m.end == m.start)]
    onsets = _distinct([mark.start for mark in points])

    own: dict[float, Mark] = {}  # each onset's interval
    extra = [span for span in spans if span.kind == "echo"]
    for span in (span for span in spans if span.kind == "call"):
        first, last = bisect_left(onsets, span.start - SAME), bisect_right(onsets, span.end)
        # An interval can reach over the next onset, so each takes the first that is still free.
        free = next((onsets[i] for i in range(first, last) if onsets[i] not in own), None)
        early = onsets[first - 1] if first and span.start - onsets[first - 1] <= EARLY else None
        if early is not None and early not in own and (free is None or free > span.start + EARLY):
            free = early
        if free is not None:
            own[free] = span
        elif first == last and max(span.start, 0) not in own:
            own[max(span.start, 0)] = span
        else:
            extra.append(span)

    calls = make_calls(_distinct([*onsets, *own]))
    times = calls["onset"].tolist()
    for onset, span in own.items():
        index = bisect_right(times, onset) - 1
        _protect(calls, index, span)
        calls["low_hz"][index] = np.fmin(calls["low_hz"][index], span.low_hz)
        calls["high_hz"][index] = np.fmax(calls["high_hz"][index], span.high_hz)
    for span in extra if times else []:
        if span.kind == "echo":  # of the call before it
            index = max(bisect_right(times, span.start + SAME) - 1, 0)
        else:  # a second interval around an onset
            index = min(bisect_left(times, span.start - SAME), len(times) - 1)
        _protect(calls, index, span)
    return calls


def _protect(calls: Calls, index: int, span: Mark) -> None:
    onset, starts, ends = calls["onset"][index], calls["protected_start"], calls["protected_end"]
    starts[index] = max(0, np.fmin(starts[index], min(span.start, onset)))
    if span.end > onset:  # else the call's own end is still to be measured
        ends[index] = np.fmax(ends[index], span.end)


def _distinct(times: list[float]) -> list[float]:
    kept: list[float] = []
    for time in sorted(times):
        if not kept or time - kept[-1] > SAME:
            kept.append(time)
    return kept
