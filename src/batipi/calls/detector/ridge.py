"""Finding where new sounds start, and following one through the spectrogram.

Levels are ratios of power, times are frames of 0.33 ms, and frequencies are columns of 1.5 kHz.
"""

from dataclasses import dataclass

import numpy as np

from batipi.calls.detector.spectrogram import BLOCK, Spectrogram

SEED = 12.0  # how far a cell must rise above what was already sounding
AUDIBLE = 5.0  # noise alone gets here in one cell of 150
BODY = 10**-1.5  # a call's body is within 15 dB of its peak, and reverberation mostly is not
EDGE = 10**-3.5  # its first and last sweeps are followed down to 35 dB below the peak
FALL, RISE = 9, 2  # columns per frame: calls sweep down by 40 kHz/ms, but up only slowly
LONGEST = 450  # frames: no bat's call lasts 150 ms

Cell = tuple[int, int]  # frame, column


@dataclass(frozen=True)
class Ridge:
    """The strongest cells of one harmonic, in order of time. Frames in a fade are left out."""

    frames: list[int]
    columns: list[int]
    levels: list[float]

    @property
    def peak(self) -> int:
        return self.levels.index(max(self.levels))


def find_seeds(spectrogram: Spectrogram) -> list[Cell]:
    """Cells that stand out from the 10 ms before them and from their neighbours, loudest first."""
    power, blocks = spectrogram.power, spectrogram.blocks
    width = power.shape[1]
    by_block = power.reshape(-1, BLOCK, width)
    top = by_block.max(axis=1)
    block, column = np.divmod(np.flatnonzero(top > SEED * spectrogram.before), width)
    level = top[block, column]
    keep = blocks[block, column] > SEED / 4
    for offset in (-2, -1, 1, 2):
        keep &= level >= top[block, np.clip(column + offset, 0, width - 1)]
    block, column, level = block[keep], column[keep], level[keep]
    frame = block * BLOCK + by_block[block, :, column].argmax(axis=1)
    order = np.argsort(-level, kind="stable")
    return list(zip(frame[order].tolist(), column[order].tolist(), strict=True))


def follow(spectrogram: Spectrogram, seed: Cell, frames: range) -> Ridge:
    """The ridge through a cell, kept within `frames`."""
    level = spectrogram.power.item(seed)
    later = _body(spectrogram, seed, level, range(seed[0] + 1, frames.stop))
    peak = max([level, *(point[2] for point in later)])
    earlier = _body(spectrogram, seed, peak, range(seed[0] - 1, frames.start - 1, -1))
    body = [*reversed(earlier), (*seed, level), *later]
    peak = max(point[2] for point in body)
    head = _head(spectrogram, body[0][:2], peak, frames.start)
    tail = _tail(spectrogram, body[-1][:2], peak, frames.stop)
    return Ridge(*map(list, zip(*reversed(head), *body, *tail, strict=True)))


def _body(
    spectrogram: Spectrogram, seed: Cell, peak: float, frames: range
) -> list[tuple[int, int, float]]:
    """Walk from the seed while the sound stays near its peak level."""
    power = spectrogram.power
    down, up = (FALL, RISE) if frames.step > 0 else (RISE, FALL)
    last, column = seed
    points: list[tuple[int, int, float]] = []
    for frame in frames[:LONGEST]:
        # A reflection that overlaps a call makes it fade, and for longer in a longer call.
        if abs(frame - last) > 2 + len(points) // 8:
            break
        low = max(column - down, 0)
        best = low + int(power[frame, low : column + up + 1].argmax())
        level = power.item(frame, best)
        if level > peak * BODY and level > AUDIBLE + abs(best - column):
            points.append((frame, best, level))
            last, column, peak = frame, best, max(peak, level)
    return points


def _head(
    spectrogram: Spectrogram, start: Cell, peak: float, first: int
) -> list[tuple[int, int, float]]:
    """Walk back from the body while the sound stands out from what preceded the call."""
    last, column = start
    before = spectrogram.before[last // BLOCK]
    points = []
    for frame in range(last - 1, max(first, last - LONGEST) - 1, -1):
        if last - frame > 2:
            break
        near = slice(max(column - RISE - 1, 0), column + FALL + 1)
        best = near.start + int((spectrogram.power[frame, near] / before[near]).argmax())
        level = spectrogram.power.item(frame, best)
        if level > max(peak * EDGE, (AUDIBLE + 2 * (last - frame)) * before.item(best)):
            points.append((frame, best, level))
            last, column = frame, best
    return points


def _tail(
    spectrogram: Spectrogram, start: Cell, peak: float, stop: int
) -> list[tuple[int, int, float]]:
    """Walk on from the body while the pitch falls, which reverberation's does not."""
    column = start[1]
    points = []
    for frame in range(start[0] + 1, stop):
        low = max(column - FALL, 0)
        best = low + int(spectrogram.power[frame, low : column + 1].argmax())
        level = spectrogram.power.item(frame, best)
        if best == column or level < max(peak * EDGE, 2 * AUDIBLE):
            break
        points.append((frame, best, level))
        column = best
    return points
