"""Telling a whistle from a noise.

At each instant a bat's call has one frequency for each harmonic, however fast that changes. Undoing
the right sweep therefore gathers its energy into one bin. No sweep does that for a click, a rustle
or a bush-cricket's rasp.
"""

import math
from functools import cache

import numpy as np
import scipy.fft

from batipi.calls.detector.spectrogram import FRAME_RATE, Floats, Spectrogram

# A probe is four frames of audio, 1.3 ms, shifted down to a band of 96 kHz around a ridge.
SIZE = 128
SLOPES = np.array([6, 3, 0, -2, -4, -6.5, -9, -12, -15, -18, -22, -26, -30, -35, -41, -48]) * 1e6
_TIME = (np.arange(SIZE) / SIZE - 0.5) * 4 / FRAME_RATE
_UNSWEEP = np.exp(-1j * np.pi * SLOPES[:, None] * _TIME**2).astype(np.complex64)
_REACH = 6  # bins of 750 Hz in which the peak may lie, either side of the ridge
_FLANK = np.arange(3, 12)  # where the peak's surroundings are measured
_FLANKS = np.stack([-_FLANK, _FLANK])


def probe(spectrogram: Spectrogram, frame: int, column: int) -> tuple[float, float]:
    """How many dB the sound at a cell stands above its surroundings, and its slope in Hz/s."""
    hop = spectrogram.hop
    start = min(max((frame - 2) * hop, 0), len(spectrogram.samples) - 4 * hop)
    spectrum = scipy.fft.rfft(spectrogram.samples[start : start + 4 * hop] * _window(4 * hop))
    centre = 2 * (spectrogram.first_bin + column)
    low, high = max(centre - SIZE // 2, 0), min(centre + SIZE // 2, len(spectrum))
    band = np.zeros(SIZE, np.complex64)
    band[low - centre + SIZE // 2 : high - centre + SIZE // 2] = spectrum[low:high]
    power = np.abs(scipy.fft.fft(scipy.fft.ifft(band) * _UNSWEEP)) ** 2
    first = SIZE // 2 - _REACH
    slope, offset = divmod(int(power[:, first : SIZE - first + 1].argmax()), 2 * _REACH + 1)
    row, peak = power[slope], first + offset
    around = float(row[peak + _FLANKS].sum()) / _FLANKS.size
    noise = 2 * spectrogram.noise.item(column)  # twice the window gathers twice the noise
    return 10 * math.log10(row.item(peak) / max(around, noise) + 1e-9), SLOPES.item(slope)


@cache
def _window(length: int) -> Floats:
    return np.hanning(length + 1)[:-1].astype(np.float32)
