"""Telling a whistle from a noise.

At each instant a bat's call has one frequency for each harmonic, however fast that changes. Undoing
the right sweep therefore gathers its energy into one bin. No sweep does that for a click, a rustle
or a bush-cricket's rasp.
"""

import math

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from batipi.calls.detector.ridge import Ridge
from batipi.calls.detector.spectrogram import FRAME_RATE, Floats, Spectrogram, hann

Indices = NDArray[np.intp]

# A probe is four frames of audio, 1.3 ms, cut down to 128 bins of 750 Hz around a ridge.
SIZE = 128
SLOPES = np.array([5, 0, -2.5, -5, -8, -11, -14, -18, -22, -27, -33, -40, -48, -58])  # kHz/ms
REACH = 6  # bins either side of the ridge in which the peak may lie
FLANK = np.arange(3, 12)  # bins from the peak at which its surroundings are measured
BATCH = 64

_TIME = (np.arange(SIZE) / SIZE - 0.5) * 4 / FRAME_RATE
_UNSWEEP = np.exp(-1j * np.pi * 1e6 * SLOPES[:, None] * _TIME**2).astype(np.complex64)
# A steeper call crosses the probe sooner, so that even its gathered peak is wider.
_FLANKS = np.rint(FLANK * np.maximum(1, -SLOPES[:, None] / 18)).astype(int)


def probe(spectrogram: Spectrogram, frames: Indices, columns: Indices) -> Floats:
    """How many dB the sound at each cell stands above its surroundings, and its slope."""
    parts = [
        _probe(spectrogram, frames[start : start + BATCH], columns[start : start + BATCH])
        for start in range(0, len(frames), BATCH)
    ]
    return np.concatenate(parts, axis=1)


def tone_contrast(spectrogram: Spectrogram, ridge: Ridge) -> float:
    """The same figure for a long, level sound, which averaging makes clear however faint it is."""
    spectrum = spectrogram.power[ridge.frames[0] : ridge.stop].mean(axis=0).tolist()
    column = ridge.column
    around = max(1, spectrum[max(column - 3, 0)], spectrum[min(column + 3, len(spectrum) - 1)])
    sharpness = spectrum[column] / around - 1
    return 10 * math.log10(max(sharpness, 1e-9) * math.sqrt(2 * len(ridge.frames)))


def _probe(spectrogram: Spectrogram, frames: Indices, columns: Indices) -> list[Floats]:
    hop, each = spectrogram.hop, np.arange(len(frames))
    snippets = sliding_window_view(spectrogram.samples, 4 * hop)
    snippets = snippets[np.clip((frames - 2) * hop, 0, len(snippets) - 1)]
    spectra = np.zeros((len(frames), 2 * hop + 1 + SIZE), np.complex64)
    spectra[:, SIZE // 2 : -SIZE // 2] = scipy.fft.rfft(snippets * hann(4 * hop))
    spectra[:, : SIZE // 2 + spectrogram.first_bin] = 0  # rumble, which a sweep would smear about
    bands = sliding_window_view(spectra, SIZE, axis=1)[each, 2 * (spectrogram.first_bin + columns)]
    unswept = scipy.fft.fft(scipy.fft.ifft(bands)[:, None] * _UNSWEEP, overwrite_x=True)

    first = SIZE // 2 - REACH
    near = np.abs(unswept[:, :, first : SIZE - first + 1]).reshape(len(frames), -1)
    slope, offset = np.divmod(near.argmax(axis=1), 2 * REACH + 1)
    power = np.abs(unswept[each, slope]) ** 2
    peak = first + offset
    below, above = (
        power[each[:, None], peak[:, None] + side * _FLANKS[slope]].mean(axis=1) for side in (-1, 1)
    )
    # The louder flank counts for more, or the edge of a band of noise would pass for a peak.
    around = (below + above + np.abs(below - above) / 2) / 2
    noise = 2 * spectrogram.noise[columns]  # twice the window gathers twice the noise
    contrast = 10 * np.log10(power[each, peak] / np.maximum(around, noise) + 1e-9)
    return [contrast, SLOPES[slope]]
