"""Resampling for the paper's models."""

from fractions import Fraction

import numpy as np
import torch
from numpy.typing import NDArray
from torchaudio.functional import resample


def resampled(samples: NDArray[np.float32], rate: int, new_rate: int) -> torch.Tensor:
    # torchaudio's filter bank grows with the terms of the ratio, to gigabytes at 384,002 Hz. Usual
    # rates keep their exact ratio, and the length is put right for the others.
    ratio = Fraction(new_rate, rate).limit_denominator(2000)
    wave: torch.Tensor = resample(torch.from_numpy(samples), ratio.denominator, ratio.numerator)
    return torch.nn.functional.pad(wave, (0, round(len(samples) * new_rate / rate) - len(wave)))
