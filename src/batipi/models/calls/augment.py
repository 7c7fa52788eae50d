"""What another bat, place or recorder would have made of a call. Crops are dB above the noise."""

import torch
from torch.nn.functional import grid_sample

from batipi.models.common.crops import HERTZ, NEPERS_PER_DB, TIMES

OCTAVES = torch.tensor(HERTZ / 40_000, dtype=torch.float32).log2()[:, None]
MILLISECONDS = torch.tensor(TIMES * 1000, dtype=torch.float32)
STEPS_MS = torch.gradient(MILLISECONDS)[0]

PITCH_SPREAD = 0.7  # in bins, so 2%: more would blur the species that differ in pitch alone
DEGRADED_SHARE = 0.5
FAINTEST_DB = 15
TEMPO_SPREAD = 0.4
HIDDEN_INTERVALS = 0.5


def augment(crops: torch.Tensor) -> torch.Tensor:
    crops = _warp(crops)
    degraded = torch.rand(len(crops), device=crops.device) < DEGRADED_SHARE
    crops[degraded] = _degrade(crops[degraded])
    return crops


def augment_intervals(intervals: torch.Tensor) -> torch.Tensor:
    """At another tempo with the same rhythm, or hidden.

    Tempo varies more with what a bat is doing than with its species, and would otherwise let the
    network tell a few training recordings apart by heart.
    """
    tempo = (TEMPO_SPREAD * torch.randn_like(intervals[:, :1])).exp()
    return intervals * tempo * (torch.rand_like(tempo) >= HIDDEN_INTERVALS)


def _uniform(crops: torch.Tensor, low: float, high: float) -> torch.Tensor:
    """One number for each crop."""
    return crops.new_empty(len(crops), 1, 1).uniform_(low, high)


def _warp(crops: torch.Tensor) -> torch.Tensor:
    """A little longer or shorter, higher or lower, and with its onset found early or late."""
    rows, columns = ((2 * torch.arange(n).to(crops) + 1) / n - 1 for n in crops.shape[1:])
    stretch = _uniform(crops, 0.85, 1.15)
    times = stretch * (columns + 1) - 1 + _uniform(crops, -0.15, 0.15)
    pitches = rows[:, None] + torch.randn_like(stretch) * PITCH_SPREAD * 2 / len(HERTZ)
    grid = torch.stack(torch.broadcast_tensors(times, pitches), dim=3)
    return grid_sample(crops[:, None], grid, align_corners=False)[:, 0]


def _degrade(crops: torch.Tensor) -> torch.Tensor:
    """Further away, under a lower Nyquist limit, with echoes, in fresh noise, and cut short."""
    octaves, times, steps = (axis.to(crops.device) for axis in (OCTAVES, MILLISECONDS, STEPS_MS))
    pitch = ((crops.amax(2, keepdim=True) / 2).softmax(1) * octaves).sum(1, keepdim=True)
    headroom = (crops.amax((1, 2), keepdim=True) - FAINTEST_DB).clamp(min=0)
    tilt = _uniform(crops, -16, 8) * (octaves - pitch)  # air and microphones, in dB an octave
    gain = (tilt - headroom * _uniform(crops, 0, 1)).clamp(max=0)
    gain = gain - 40 * (octaves > torch.maximum(_uniform(crops, 0.5, 4), pitch + 0.3))
    own_noise = 4  # nearly all of it lies under 6 dB
    power = ((crops * NEPERS_PER_DB).exp() - own_noise).clamp(min=0) * (gain * NEPERS_PER_DB).exp()

    lag = times - times[:, None]
    tail = steps[:, None] * (-lag.abs() / _uniform(crops, 1, 8)).exp()
    reflection = (-(((lag - _uniform(crops, 1, 12)) / steps) ** 2).clamp(max=30)).exp()
    echo = tail * 10 ** _uniform(crops, -3.5, -1) + reflection * 10 ** _uniform(crops, -4, -0.5)
    power = power + power @ (echo * (lag > 0))

    noise = -(torch.rand_like(power) + 1e-7).log()
    return (power + noise).clamp(min=1).log() / NEPERS_PER_DB * (times < _uniform(crops, 6, 50))
