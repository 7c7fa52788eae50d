"""The whistles in a stretch of audio: calls, and echoes that still look like calls."""

import math
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from batipi.calls.detector.ridge import LONGEST, TONE, Cell, Ridge, find_seeds, follow
from batipi.calls.detector.spectrogram import BLOCK, Spectrogram
from batipi.calls.detector.tonality import probe, tone_contrast

GUARD = 3  # frames either side of a call that belong to no other call
ROUNDS = 3
FAINT_DB = 12.5
LOW_HZ = 30_000
RINGING_CYCLES = 80  # a level sound shorter than this is a struck object, such as a raindrop


@dataclass
class Sound:
    ridge: Ridge
    contrast: float
    slope: float


def find_sounds(spectrogram: Spectrogram) -> list[Sound]:
    """Whistles in order of time. The loudest takes its stretch of time, harmonics and all.

    Ridges are judged together, which is far quicker than singly. One that proves to be noise gives
    its time back, and whatever it hid is followed in the next round.
    """
    seeds = find_seeds(spectrogram)
    sounds: list[Sound] = []
    for _ in range(ROUNDS):
        ridges = _follow_loudest(spectrogram, seeds, [sound.ridge for sound in sounds])
        if not ridges:
            break
        tried = set()
        for sound in _judge(spectrogram, ridges):
            if sound.contrast >= FAINT_DB:
                sounds.append(sound)
            else:
                cells = zip(sound.ridge.frames, sound.ridge.columns, strict=True)
                tried.update((frame // BLOCK, column // 4) for frame, column in cells)
        seeds = [seed for seed in seeds if (seed[0] // BLOCK, seed[1] // 4) not in tried]
    return sorted(sounds, key=lambda sound: sound.ridge.start)


def _follow_loudest(spectrogram: Spectrogram, seeds: list[Cell], known: list[Ridge]) -> list[Ridge]:
    """New ridges, each in a stretch of time that no known or louder one has taken."""
    taken = bytearray(len(spectrogram.power))

    def take(ridge: Ridge) -> None:
        start, stop = max(ridge.start - GUARD, 0), min(ridge.stop + GUARD, len(taken))
        taken[start:stop] = b"\1" * (stop - start)

    for ridge in known:
        take(ridge)
    ridges = []
    for frame, column in seeds:
        if not taken[frame]:
            stop = taken.find(1, frame)
            free = range(taken.rfind(1, 0, frame) + 1, stop if stop > 0 else len(taken))
            ridge = follow(spectrogram, (frame, column), free)
            if len(ridge.frames) > 1:
                ridges.append(ridge)
                take(ridge)
    return ridges


def _judge(spectrogram: Spectrogram, ridges: list[Ridge]) -> list[Sound]:
    places = [_places(ridge) for ridge in ridges]
    results = zip(*probe(spectrogram, *np.array(list(chain(*places))).T).tolist(), strict=True)
    return [
        _weigh(spectrogram, ridge, list(islice(results, len(cells))))
        for ridge, cells in zip(ridges, places, strict=True)
    ]


def _places(ridge: Ridge) -> list[Cell]:
    """Where to probe a ridge: at its peak, and at up to two other loud places."""
    count = len(ridge.frames)
    stride = max(2, count // 6)
    others = [p for n in (-1, 1, -2, 2) if 0 <= (p := ridge.peak + n * stride) < count]
    others.sort(key=ridge.levels.__getitem__, reverse=True)
    return [(ridge.frames[p], ridge.columns[p]) for p in (ridge.peak, *others[:2])]


def _weigh(spectrogram: Spectrogram, ridge: Ridge, probes: list[tuple[float, float]]) -> Sound:
    """One figure for how much a ridge is like a bat's whistle."""
    best, slope = max(probes)
    # Noise is lucky in one probe now and then, but seldom in three.
    contrast = (best + sum(found for found, _ in probes) / len(probes)) / 2 + (len(probes) > 2)
    length, hz = ridge.stop - ridge.frames[0], spectrogram.hz(ridge.column)
    if length >= TONE:
        contrast = max(contrast, tone_contrast(spectrogram, ridge))
    # A resonance of a given sharpness is narrower at a lower pitch, where most other sounds are.
    contrast -= max(0, 20 * math.log10(LOW_HZ / hz))
    if slope > -5 and length * spectrogram.step < max(0.002, RINGING_CYCLES / hz):
        contrast = min(contrast, FAINT_DB + 1)
    if ridge.column == 0 or length >= LONGEST:  # the skirt of a lower sound, or a machine
        contrast = 0
    return Sound(ridge, contrast, slope)
