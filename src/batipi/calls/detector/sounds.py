"""The whistles in a stretch of audio: calls, and echoes that still look like calls."""

import math
from bisect import bisect
from operator import attrgetter

import numpy as np

from batipi.calls.detector.ridge import Cell, Ridge, find_seeds, follow
from batipi.calls.detector.spectrogram import BLOCK, Spectrogram
from batipi.calls.detector.tonality import CLEAR_DB, EVEN_DB, FAINT_DB, Sound, judge

GUARD = 3  # frames either side of a sound that belong to no other
ROUNDS = 3
SERIES = 0.35  # seconds within which a bat calls again

_start = attrgetter("ridge.start")


class Timeline:
    """The frames that sounds have taken. Each takes all frequencies, and so its own harmonics."""

    def __init__(self, frames: int, sounds: list[Sound]) -> None:
        self.taken = bytearray(frames)
        for sound in sounds:
            self.take(sound.ridge)

    def take(self, ridge: Ridge) -> None:
        start, stop = max(ridge.start - GUARD, 0), min(ridge.stop + GUARD, len(self.taken))
        self.taken[start:stop] = b"\1" * (stop - start)

    def free_around(self, frame: int) -> range:
        stop = self.taken.find(1, frame)
        return range(self.taken.rfind(1, 0, frame) + 1, stop if stop >= 0 else len(self.taken))


def find_sounds(spectrogram: Spectrogram, threshold: float) -> list[Sound]:
    """The whistles whose confidence reaches the threshold, in order of time. None overlap."""
    sure, doubtful = _whistles(spectrogram)
    clear = sorted((s for s in sure if s.contrast > CLEAR_DB), key=_start)
    timeline = Timeline(len(spectrogram.power), [])
    sounds = []
    for sound in sorted(sure + doubtful, key=lambda sound: -sound.contrast):
        evidence = sound.contrast - EVEN_DB
        if _in_series(spectrogram, sound, clear):
            evidence += EVEN_DB - FAINT_DB
        confidence = 1 / (1 + math.exp(-evidence / 3))
        if confidence >= threshold and not any(
            timeline.taken[sound.ridge.start : sound.ridge.stop]
        ):
            sounds.append(sound._replace(confidence=confidence))
            timeline.take(sound.ridge)
    return sorted(sounds, key=_start)


def _whistles(spectrogram: Spectrogram) -> tuple[list[Sound], list[Sound]]:
    """Follow the loudest sounds first, and sort them into the sure and the doubtful.

    Ridges are judged together, which is far quicker than singly. One that may be noise gives its
    time back, and whatever it hid is followed in the next round.
    """
    seeds = find_seeds(spectrogram)
    sure: list[Sound] = []
    doubtful: list[Sound] = []
    for _ in range(ROUNDS):
        ridges = _follow_loudest(spectrogram, seeds, Timeline(len(spectrogram.power), sure))
        if not ridges:
            break
        spent = np.zeros(spectrogram.blocks.shape, bool)
        for sound in judge(spectrogram, ridges):
            ridge = sound.ridge
            blocks = slice(ridge.start // BLOCK, (ridge.stop - 1) // BLOCK + 1)
            spent[blocks, max(ridge.low - 2, 0) : ridge.high + 3] = True
            if sound.contrast >= FAINT_DB:
                (sure if sound.contrast >= EVEN_DB else doubtful).append(sound)
        seeds = [seed for seed in seeds if not spent.item(seed[0] // BLOCK, seed[1])]
    return sure, doubtful


def _follow_loudest(spectrogram: Spectrogram, seeds: list[Cell], timeline: Timeline) -> list[Ridge]:
    ridges = []
    for seed in seeds:
        if not timeline.taken[seed[0]]:
            ridge = follow(spectrogram, seed, timeline.free_around(seed[0]))
            if len(ridge.frames) > 1:
                ridges.append(ridge)
                timeline.take(ridge)
    return ridges


def _in_series(spectrogram: Spectrogram, sound: Sound, clear: list[Sound]) -> bool:
    """Whether one of the nearest clear sounds has the same pitch and sweep."""
    place = bisect(clear, sound.ridge.start, key=_start)
    return any(
        other is not sound
        and abs(other.ridge.start - sound.ridge.start) * spectrogram.step < SERIES
        and other.ridge.low - 1 <= sound.ridge.column <= other.ridge.high + 1
        and abs(other.slope - sound.slope) <= 5 - min(other.slope, sound.slope) / 2
        for other in clear[max(place - 3, 0) : place + 3]
    )
