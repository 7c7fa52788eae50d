"""Measuring the calls that a person has marked, where the labels leave something unsaid."""

import numpy as np

from batipi.calls.detector.measure import MARGIN, describe
from batipi.calls.detector.ridge import LONGEST, Ridge, follow
from batipi.calls.detector.spectrogram import BLOCK, Floats, Spectrogram
from batipi.calls.sequence import FIELDS, Calls

MIN_HZ = 8_000  # a person may mark the lowest of bats, whatever the detector is told to ignore
SEARCH = 15  # frames: a call is sought within 5 ms of its mark


def measure_calls(samples: Floats, rate: int, calls: Calls) -> Calls:
    """The same calls with every NaN filled from the audio. What the person gave is kept."""
    if not len(calls):
        return calls.copy()
    spectrogram = Spectrogram.of(np.asarray(samples, np.float32), rate, MIN_HZ)
    total = len(spectrogram.power)
    marks = np.clip(np.round(calls["onset"] / spectrogram.step), 0, total - 1).astype(int).tolist()
    ridges = [
        _ridge(spectrogram, call, range(mark, max(min(stop, mark + LONGEST), mark + 1)))
        for call, mark, stop in zip(calls, marks, [*marks[1:], total], strict=True)
    ]
    measured = describe(spectrogram, [(ridge, 1.0) for ridge in ridges])

    # Whatever was heard, the measurements must agree with what the person marked.
    measured["protected_start"] = np.maximum(calls["onset"] - MARGIN, 0)
    measured["end"] = np.maximum(np.fmin(measured["end"], calls["protected_end"]), calls["onset"])
    measured["protected_end"] = np.fmax(measured["protected_end"], calls["end"])
    measured["peak_hz"] = np.fmin(np.fmax(measured["peak_hz"], calls["low_hz"]), calls["high_hz"])
    filled = calls.copy()
    for name in FIELDS:
        filled[name] = np.where(np.isnan(calls[name]), measured[name], calls[name])
    return filled


def _ridge(spectrogram: Spectrogram, call: np.void, frames: range) -> Ridge:
    """The ridge of the strongest new sound just after the mark, in the marked band if any."""
    low, high = (
        spectrogram.column(hz)
        for hz in (np.fmax(call["low_hz"], 0), np.fmin(call["high_hz"], spectrogram.rate))
    )
    band = slice(low, max(low, high) + 1)
    search = frames[:SEARCH]
    new = spectrogram.power[search.start : search.stop, band]
    new = new / spectrogram.before[search.start // BLOCK, band]
    frame, column = divmod(int(new.argmax()), new.shape[1])
    return follow(spectrogram, (search.start + frame, low + column), frames)
