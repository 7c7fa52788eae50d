"""Small recordings, and the metadata that devices put in them."""

import struct

import numpy as np
import soundfile as sf

RATE = 250_000
ONSETS = (0.05, 0.14, 0.24, 0.33)


def noise(frames=2_000, seed=0, level=0.003):
    """On the 16-bit grid, so that every format holds it exactly."""
    return np.round(np.random.default_rng(seed).normal(0, level, frames) * 32768) / 32768


def bat_pass(level=0.1, seed=0, divided_by=1):
    """Four sweeps from 70 to 40 kHz in 0.4 s of noise, or a division detector's square waves."""
    samples = noise(round(0.4 * RATE), seed, level=0.001)
    time = np.arange(round(0.005 * RATE)) / RATE
    wave = np.sin(2 * np.pi * (70_000 * time - 3e6 * time**2) / divided_by)
    call = (wave if divided_by == 1 else np.sign(wave)) * np.hanning(len(time)) ** 0.3
    for onset in ONSETS:
        samples[round(onset * RATE) :][: len(call)] += level * call
    return np.round(samples * 32768) / 32768


def chunk(name, content, padded=True):
    return name + struct.pack("<I", len(content)) + content + b"\0" * (padded * len(content) % 2)


def guano(*fields, padded=True):
    return chunk(b"guan", "\n".join(["GUANO|Version: 1.0", *fields]).encode(), padded)


def wamd(factor):
    return chunk(b"wamd", struct.pack("<HIH", 0, 2, 1) + struct.pack("<HIH", 0x0F, 2, factor))


def save(path, samples=None, rate=RATE, metadata=b"", **options):
    """Write a recording. Without samples, it is noise that differs from any other path's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if samples is None:
        samples = noise(seed=list(path.as_posix().encode()))
    sf.write(path, samples, rate, **options)
    if metadata:
        content = path.read_bytes() + metadata
        path.write_bytes(content[:4] + struct.pack("<I", len(content) - 8) + content[8:])
    return path
