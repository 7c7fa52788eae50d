"""The whistles in a stretch of audio: calls, and echoes that still look like calls."""

import math
from dataclasses import dataclass

from batipi.calls.detector.ridge import Ridge, find_seeds, follow
from batipi.calls.detector.spectrogram import BLOCK, Spectrogram
from batipi.calls.detector.tonality import probe

GUARD = 3  # frames either side of a call that belong to no other call
FAINT_DB, EVEN_DB, CLEAR_DB = 13.0, 16.0, 22.0


@dataclass
class Sound:
    ridge: Ridge
    confidence: float


def find_sounds(spectrogram: Spectrogram) -> list[Sound]:
    """Whistles in order of time. The loudest takes its stretch of time, harmonics and all."""
    taken = bytearray(len(spectrogram.power))
    tried = set()
    sounds = []
    for frame, column in find_seeds(spectrogram):
        if taken[frame] or (frame // BLOCK, column // 4) in tried:
            continue
        stop = taken.find(1, frame)
        free = range(taken.rfind(1, 0, frame) + 1, stop if stop > 0 else len(taken))
        ridge = follow(spectrogram, (frame, column), free)
        contrast = _contrast(spectrogram, ridge)
        if contrast < FAINT_DB:
            tried.update((f // BLOCK, c // 4) for f, c in zip(ridge.frames, ridge.columns))
            continue
        sounds.append(Sound(ridge, 1 / (1 + math.exp((EVEN_DB - contrast) / 2))))
        start = max(ridge.frames[0] - GUARD, 0)
        stop = min(ridge.frames[-1] + GUARD + 1, len(taken))
        taken[start:stop] = b"\1" * (stop - start)
    return sorted(sounds, key=lambda sound: sound.ridge.frames[0])


def _contrast(spectrogram: Spectrogram, ridge: Ridge) -> float:
    if len(ridge.frames) < 2:
        return 0
    n = len(ridge.frames)
    found = []
    for point in dict.fromkeys([ridge.peak, n // 4, n // 2, 3 * n // 4]):
        found.append(probe(spectrogram, ridge.frames[point], ridge.columns[point])[0])
        if found[-1] > CLEAR_DB:
            break
    return max(found)
