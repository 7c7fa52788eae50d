"""From ridges to calls: times, frequencies, and the interval that holds each call's energy."""

import numpy as np

from batipi.calls.detector.ridge import Ridge
from batipi.calls.detector.spectrogram import BLOCK, Spectrogram
from batipi.calls.sequence import FIELDS, Calls

MARGIN = 0.001  # seconds protected either side of whatever was heard
ECHO_BLOCKS = 25  # echoes are followed for 50 ms after a call, or to 8.5 m
ECHO_FLOOR = 1e-4  # and down to 40 dB below it
ECHO_AUDIBLE = 3.0  # over the background, in two neighbouring columns of a block
ECHO_PAUSE = 8  # blocks of silence after which a sound is taken to be something else


def describe(spectrogram: Spectrogram, found: list[tuple[Ridge, float]]) -> Calls:
    """One call for each ridge and its confidence, which are in order of time."""
    duration = len(spectrogram.samples) / spectrogram.rate
    stops = [ridge.start for ridge, _ in found[1:]] + [len(spectrogram.power)]
    rows = []
    for (ridge, confidence), stop in zip(found, stops, strict=False):
        onset = max(ridge.start - 1, 0) * spectrogram.step  # where the first frame's window opens
        end = min((ridge.frames[-1] + 0.5) * spectrogram.step, duration)
        quiet = max(end, _last_echo(spectrogram, ridge, stop) * spectrogram.step)
        protected = max(onset - MARGIN, 0), min(quiet + MARGIN, duration)
        band = spectrogram.hz(min(ridge.columns) - 0.5), spectrogram.hz(max(ridge.columns) + 0.5)
        rows.append((onset, end, *protected, *band, _peak_hz(spectrogram, ridge), confidence))
    return np.array(rows, dtype=[(name, "f8") for name in FIELDS])


def _peak_hz(spectrogram: Spectrogram, ridge: Ridge) -> float:
    """The loudest frequency as recorded, placed between bins by a parabola."""
    noise = spectrogram.noise
    point = int((noise.take(ridge.columns) * ridge.levels).argmax())
    frame, column = ridge.frames[point], ridge.columns[point]
    if not 0 < column < len(noise) - 1:
        return spectrogram.hz(column)
    near = slice(column - 1, column + 2)
    below, at, above = np.log(spectrogram.power[frame, near] * noise[near] + 1e-30).tolist()
    offset = (above - below) / max(4 * at - 2 * (above + below), 1e-6)
    return spectrogram.hz(column + min(max(offset, -0.5), 0.5))


def _last_echo(spectrogram: Spectrogram, ridge: Ridge, stop: int) -> int:
    """The frame, before `stop`, after which the call's own frequencies are heard no more."""
    first, last = ridge.start // BLOCK, ridge.frames[-1] // BLOCK + 1
    own = spectrogram.blocks[first:last].max(axis=0)
    floor = np.maximum(ECHO_AUDIBLE * spectrogram.before[first], own.max() * ECHO_FLOOR)
    after = spectrogram.blocks[last : max(last, min(last + ECHO_BLOCKS, stop // BLOCK - 1))]
    loud = (after > floor) & (own > floor)
    quiet = last
    for block in np.flatnonzero((loud[:, 1:] & loud[:, :-1]).any(axis=1)).tolist():
        if last + block - quiet > ECHO_PAUSE:
            break
        quiet = last + block + 1
    return quiet * BLOCK if quiet > last else 0
