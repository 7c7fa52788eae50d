"""Judging each sound by its neighbours: is it an echo, a piece of a call, or one of a series?"""

import math
from itertools import chain, pairwise

from batipi.calls.detector.ridge import LONGEST, TONE, Ridge, make_ridge
from batipi.calls.detector.sounds import Sound
from batipi.calls.detector.spectrogram import Spectrogram

SHORTEST_INTERVAL = 0.004  # the fastest buzz has 220 calls a second
LATEST_ECHO = 0.06  # from 10 m away
LONGEST_FADE = 0.01
EVEN_DB = 15.5  # the contrast at which a sound is as likely to be a call as not
CLEAR_DB = 20.0
SERIES = 0.35  # seconds within which a bat calls again
SERIES_DB = 3.0  # what a clear call of the same kind nearby is worth


def without_echoes(spectrogram: Spectrogram, sounds: list[Sound]) -> list[Sound]:
    calls: list[Sound] = []
    buzzing = _in_buzz(spectrogram, sounds)
    for index, sound in enumerate(sounds):
        if calls and _continues(spectrogram, calls[-1].ridge, sound.ridge):
            calls[-1] = _joined(calls[-1], sound)
        elif calls and _delay(spectrogram, calls[-1], sound) < SHORTEST_INTERVAL:
            if sound.ridge.level > 4 * calls[-1].ridge.level:
                calls[-1] = sound
        elif index in buzzing or not any(_echoes(spectrogram, c, sound) for c in calls[-3:]):
            calls.append(sound)
    return calls


def confidences(spectrogram: Spectrogram, calls: list[Sound]) -> list[float]:
    """From 0 to 1, rising with a call's contrast and with a clear call like it nearby."""
    found = []
    for index, call in enumerate(calls):
        neighbours = calls[max(index - 4, 0) : index] + calls[index + 1 : index + 5]
        supported = any(_supports(spectrogram, other, call) for other in neighbours)
        found.append(1 / (1 + math.exp((EVEN_DB - call.contrast - SERIES_DB * supported) / 3)))
    return found


def _delay(spectrogram: Spectrogram, first: Sound, second: Sound) -> float:
    return (second.ridge.start - first.ridge.start) * spectrogram.step


def _echoes(spectrogram: Spectrogram, call: Sound, sound: Sound) -> bool:
    """An echo has its call's frequencies, and is the weaker the further it has travelled."""
    source, ridge = call.ridge, sound.ridge
    gap = (ridge.start - source.stop) * spectrogram.step
    if gap > LATEST_ECHO:
        return False
    band = slice(max(ridge.column - 1, 0), ridge.column + 2)
    loss = float(spectrogram.power[source.start : source.stop, band].max()) / ridge.level
    least_db = 6 + 200 * gap
    if sound.contrast < min(CLEAR_DB, call.contrast - 6):  # scattered, as by foliage
        least_db /= 2
    return loss > 10 ** (least_db / 10)


def _in_buzz(spectrogram: Spectrogram, sounds: list[Sound]) -> set[int]:
    """The sounds in an even run of four. A buzz is much quieter than the calls that lead to it."""
    found: set[int] = set()
    for first in range(len(sounds) - 3):
        run = sounds[first : first + 4]
        if _delay(spectrogram, run[0], run[-1]) < LATEST_ECHO:
            intervals = [_delay(spectrogram, *pair) for pair in pairwise(run)]
            levels = [sound.ridge.level for sound in run]
            even = max(intervals) < 1.3 * min(intervals) and max(levels) < 8 * min(levels)
            if even and min(sound.contrast for sound in run) > EVEN_DB:
                found.update(range(first, first + 4))
    return found


def _continues(spectrogram: Spectrogram, first: Ridge, second: Ridge) -> bool:
    """Whether a constant-frequency call has merely faded for a moment."""
    return (
        (second.start - first.stop) * spectrogram.step < LONGEST_FADE
        and max(len(first.frames), len(second.frames)) >= TONE
        and second.stop - first.start < LONGEST
        and second.level > first.level / 10
        and all(
            abs(column - first.column) <= 1
            for column in (first.columns[-1], second.columns[0], second.column)
        )
    )


def _joined(first: Sound, second: Sound) -> Sound:
    points = chain(*(zip(*sound.ridge[:3], strict=True) for sound in (first, second)))
    return Sound(make_ridge(points, first.ridge.start), max(first.contrast, second.contrast), 0)


def _supports(spectrogram: Spectrogram, other: Sound, call: Sound) -> bool:
    columns = other.ridge.columns
    return (
        other.contrast > CLEAR_DB
        and abs(_delay(spectrogram, other, call)) < SERIES
        and min(columns) - 1 <= call.ridge.column <= max(columns) + 1
        and abs(other.slope - call.slope) <= 5 + abs(other.slope) / 2
    )
