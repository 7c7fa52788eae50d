"""From ridges to calls: times, frequencies, and the interval that holds each call's energy."""

import numpy as np

from batipi.calls.detector.ridge import Ridge
from batipi.calls.detector.spectrogram import BLOCK, Spectrogram
from batipi.calls.sequence import FIELDS, Calls

MARGIN = 0.001  # seconds protected either side of whatever was heard
ECHO_BLOCKS = 25  # echoes are followed for 50 ms after a call, or to 8.5 m
ECHO_FLOOR = 1e-4  # and down to 40 dB below it
ECHO_AUDIBLE = 3.0  # over the noise, in a patch of 2 ms by 4.5 kHz


def describe(spectrogram: Spectrogram, ridges: list[Ridge], confidences: list[float]) -> Calls:
    """One call for each ridge. The ridges are in order of time."""
    duration = len(spectrogram.samples) / spectrogram.rate
    stops = [ridge.frames[0] for ridge in ridges[1:]] + [len(spectrogram.power)]
    rows = []
    for ridge, stop, confidence in zip(ridges, stops, confidences, strict=False):
        onset = max(ridge.frames[0] - 0.5, 0) * spectrogram.step
        end = min((ridge.frames[-1] + 0.5) * spectrogram.step, duration)
        quiet = max(end, _last_echo(spectrogram, ridge, stop) * spectrogram.step)
        protected = max(onset - MARGIN, 0), min(quiet + MARGIN, duration)
        band = spectrogram.hz(min(ridge.columns) - 0.5), spectrogram.hz(max(ridge.columns) + 0.5)
        rows.append((onset, end, *protected, *band, _peak_hz(spectrogram, ridge), confidence))
    return np.array(rows, dtype=[(name, "f8") for name in FIELDS])


def _peak_hz(spectrogram: Spectrogram, ridge: Ridge) -> float:
    """The loudest frequency as recorded, placed between bins by a parabola."""
    noise = spectrogram.noise
    point = int((noise[ridge.columns] * ridge.levels).argmax())
    frame, column = ridge.frames[point], ridge.columns[point]
    if not 0 < column < len(noise) - 1:
        return spectrogram.hz(column)
    near = slice(column - 1, column + 2)
    below, at, above = np.log(spectrogram.power[frame, near] * noise[near] + 1e-30).tolist()
    offset = (above - below) / max(4 * at - 2 * (above + below), 1e-6)
    return spectrogram.hz(column + min(max(offset, -0.5), 0.5))


def _last_echo(spectrogram: Spectrogram, ridge: Ridge, stop: int) -> int:
    """The frame, before `stop`, after which none of the call's own frequencies is heard."""
    first, last = ridge.frames[0] // BLOCK, ridge.frames[-1] // BLOCK + 1
    own = spectrogram.blocks[first:last].max(axis=0)
    after = spectrogram.blocks[last : min(last + ECHO_BLOCKS, stop // BLOCK - 1)]
    patches = after[:, :-2] + after[:, 1:-1] + after[:, 2:]
    floor = max(ECHO_AUDIBLE, own.max() * ECHO_FLOOR)
    sounded = own[1:-1] > 2 * np.maximum(floor, spectrogram.before[first, 1:-1])
    heard = np.flatnonzero((patches[:, sounded] > 3 * floor).any(axis=1))
    return (last + int(heard[-1]) + 1) * BLOCK if len(heard) else 0
