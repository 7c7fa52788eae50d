"""Synthetic sounds whose onsets are known exactly. They share no code with the simulator."""

import numpy as np
from scipy import signal

RATE = 384_000
NOISE = 1e-3


def whistle(khz, ms, rate=RATE, harmonics=(1.0,)):
    """A call through the frequencies `khz` at the times `ms`, recorded without aliasing."""
    time = np.arange(round(ms[-1] * rate / 1000)) / rate
    hz = 1000 * np.exp(np.interp(time * 1000, ms, np.log(khz)))
    phase = 2 * np.pi * np.cumsum(hz) / rate
    parts = (a * np.sin(n * phase) * (n * hz < rate / 2) for n, a in enumerate(harmonics, 1))
    return sum(parts) * signal.windows.tukey(len(time), min(0.5, 1 / ms[-1]))


def pipistrelle(rate=RATE):
    return whistle([80, 50, 46], [0, 2, 6], rate, (1, 0.1))


def horseshoe(rate=RATE):
    return whistle([68, 82, 82, 66], [0, 2, 67, 70], rate)


def scene(sounds, seconds=1.0, rate=RATE, noise=NOISE, seed=0):
    """White noise with each (onset, samples) added."""
    samples = noise * np.random.default_rng(seed).standard_normal(round(seconds * rate))
    for onset, sound in sounds:
        place = samples[round(onset * rate) :][: len(sound)]
        place += sound[: len(place)]
    return samples.astype(np.float32)


def series(call, onsets, seconds=1.0, rate=RATE, amplitude=0.1, **options):
    return scene([(onset, amplitude * call) for onset in onsets], seconds, rate, **options)


def reverberant(call, rng, db=-10, ms=40):
    """A call followed by dense reflections that hold `db` of its energy and die within `ms`."""
    time = np.arange(RATE * ms // 1000) / RATE
    response = rng.standard_normal(len(time)) * 10 ** (-2000 * time / ms) * (time > 0.002)
    response *= 10 ** (db / 20) / np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(call, response)


def rasp(rng, khz=30):
    """A bush-cricket's syllable: a burst of noise in a wide band."""
    band = signal.butter(2, [750 * khz, 1250 * khz], "band", fs=RATE, output="sos")
    return signal.sosfilt(band, rng.standard_normal(5000)) * np.hanning(5000) ** 0.5


def tooth_strikes(rng):
    """A bush-cricket's syllable as a file and scraper make it: impulses through a resonance."""
    strikes = np.zeros(6000)
    strikes[np.cumsum(rng.integers(170, 230, 25))] = rng.uniform(5, 10, 25)
    return signal.lfilter(*signal.iirpeak(28_000, 5, fs=RATE), strikes)


def click(rng):
    return rng.uniform(1, 8, rng.integers(1, 4))


def raindrop(rng):
    """A splash, and the ringing of whatever it hit."""
    time = np.arange(2000) / RATE
    splash = rng.standard_normal(len(time)) * np.exp(-time / rng.uniform(1e-4, 1e-3))
    ring = np.sin(2 * np.pi * rng.uniform(8e3, 60e3) * time) * np.exp(-time / 3e-4)
    return splash + rng.uniform(0, 3) * ring
