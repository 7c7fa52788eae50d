"""A spectrogram in units of the recording's own noise, with about one grid at every sample rate."""

from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Self, TypeVar, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Columns = TypeVar("Columns", float, NDArray[np.float64])

FRAME_RATE = 3000  # frames overlap by half, so a window is 0.67 ms and a bin 1.5 kHz
FAST_LENGTHS = [factor << shift for shift in range(7) for factor in (8, 9, 10, 12, 15)]
MAX_HZ = 165_000  # the very few bats that call higher have a lower harmonic
BLOCK = 6  # frames that are averaged wherever 2 ms is fine enough
BATCH = 768  # frames per transform, few enough to stay in the processor's cache


@cache
def hop_length(rate: int) -> int:
    """The samples from one frame to the next: the nearest number that transforms quickly."""
    return min(FAST_LENGTHS, key=lambda length: abs(length - rate / FRAME_RATE))


@cache
def hann(length: int) -> Floats:
    return np.hanning(length + 1)[:-1].astype(np.float32)


@dataclass(frozen=True)
class Spectrogram:
    """Arrays are time by frequency. Frame `t` is centred on sample `t * hop`."""

    samples: Floats
    rate: int
    hop: int
    first_bin: int
    noise: Floats  # the steady background's power in each bin
    power: Floats  # over the noise
    blocks: Floats  # `power`, averaged over BLOCK frames
    before: Floats  # for each block, what was already sounding: never less than the noise
    # Python reads single values from a memoryview far quicker than from an array.
    cells: "memoryview[float]"  # `power` again
    loudest: "memoryview[int]"  # each frame's highest column

    @classmethod
    def of(cls, samples: Floats, rate: int, min_hz: float) -> Self:
        hop = hop_length(rate)
        bin_hz = rate / (2 * hop)
        last_bin = min(int(MAX_HZ / bin_hz), hop)
        first_bin = min(round(min_hz / bin_hz), last_bin - 1)
        power = _power(samples, hop, slice(first_bin, last_bin))
        by_block = power.reshape(-1, BLOCK, power.shape[1])
        blocks = np.einsum("bfc->bc", by_block) / BLOCK
        noise = _noise(blocks)
        by_block *= np.tile(1 / noise, (BLOCK, 1))
        blocks *= 1 / noise
        cells, loudest = cast("memoryview[float]", power.data), power.argmax(axis=1).data
        before = _before(blocks)
        return cls(samples, rate, hop, first_bin, noise, power, blocks, before, cells, loudest)

    @property
    def step(self) -> float:
        """Seconds from one frame to the next."""
        return self.hop / self.rate

    def hz(self, column: Columns) -> Columns:
        return (self.first_bin + column) * self.rate / (2 * self.hop)

    def column(self, hz: float) -> int:
        nearest = round(hz * 2 * self.hop / self.rate) - self.first_bin
        return min(max(nearest, 0), len(self.noise) - 1)


@cache
def _windows(length: int) -> Floats:
    return np.tile(hann(length), (BATCH, 1))


def _power(samples: Floats, hop: int, bins: slice) -> Floats:
    """Whole blocks of frames. Those that would reach past either end of the audio are silent."""
    count = -(-(len(samples) + 1) // (hop * BLOCK)) * BLOCK
    power = np.empty((count, bins.stop - bins.start), np.float32)
    power[0] = power[len(samples) // hop :] = 0
    if len(samples) < 2 * hop:
        return power
    frames = sliding_window_view(samples, 2 * hop)[::hop]
    # NumPy is quickest on whole arrays of one shape, so nothing here is broadcast or sliced early.
    for start in range(0, len(frames), BATCH):
        batch = frames[start : start + BATCH].copy()
        batch *= _windows(2 * hop)[: len(batch)]
        # Without a `norm`, numpy transforms in double precision, which takes twice as long.
        spectra = np.fft.rfft(batch, norm="forward")
        parts = spectra.view(np.float32)
        parts *= parts
        spectra *= 1 - 1j  # adds the imaginary square to the real one, far quicker than `abs`
        power[start + 1 : start + 1 + len(batch)] = spectra.real[:, bins]
    return power


def _noise(blocks: Floats) -> Floats:
    """The mean power of each bin's background, from the quietest tenth of the time.

    A median would be the calls themselves for a horseshoe bat, which is rarely silent.
    """
    some = blocks[:: 1 + len(blocks) // 300]
    sounding = some[:, 0] > 0
    # A dropout or padding says nothing about the noise. Silence between all sounds is the noise.
    if sounding.mean() > 0.25 and np.count_nonzero(np.diff(sounding)) <= 4:
        some = some[sounding]
    ranked = some.T.copy()
    ranked.partition(len(some) // 10)
    noise = ranked[:, len(some) // 10] / 0.51  # that quantile of Gaussian noise, over its mean
    # In a band that a filter has emptied, mere leakage from a loud call would look loud.
    least = max(median(noise[:48].tolist()) / 4, blocks.max() * 1e-8, 1e-24)
    return np.maximum(noise, np.float32(least))


def _before(blocks: Floats) -> Floats:
    """The median of the five blocks before each, which one earlier call in a buzz cannot raise."""
    padded = np.concatenate([np.ones((5, blocks.shape[1]), np.float32), blocks[:-1]])
    low, high = np.minimum(padded[:-1], padded[1:]), np.maximum(padded[:-1], padded[1:])
    # Of the first four, only the middle two can be the median.
    a, b = np.maximum(low[:-3], low[2:-1]), np.minimum(high[:-3], high[2:-1])
    low, high = np.minimum(a, b, out=low[3:]), np.maximum(a, b, out=high[3:])
    middle = np.maximum(low, np.minimum(high, padded[4:], out=high), out=low)
    return middle.clip(1, np.inf, out=middle)
