"""Telling a call from the echo of an earlier one."""

import math

from batipi.calls.detector.sounds import Sound
from batipi.calls.detector.spectrogram import Spectrogram


def without_echoes(spectrogram: Spectrogram, sounds: list[Sound]) -> list[Sound]:
    calls: list[Sound] = []
    for sound in sounds:
        if not any(_is_echo(spectrogram, sound, call) for call in calls[-3:]):
            calls.append(sound)
    return calls


def _is_echo(spectrogram: Spectrogram, sound: Sound, call: Sound) -> bool:
    ridge, source = sound.ridge, call.ridge
    delay = (ridge.frames[0] - source.frames[0]) * spectrogram.step
    gap = (ridge.frames[0] - source.frames[-1]) * spectrogram.step
    if delay < 0.004:
        return True
    if gap > 0.06:
        return False
    column = ridge.columns[ridge.peak]
    there = spectrogram.power[
        source.frames[0] : source.frames[-1] + 1, max(column - 1, 0) : column + 2
    ]
    weaker = 10 * math.log10(there.max() / ridge.levels[ridge.peak] + 1e-9)
    return weaker > 6 + 200 * gap
