"""hear21passt's mel spectrogram, of audio slowed tenfold.

A test holds it to hear21passt's own, which takes twice as long. The network does the masking.
"""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torchaudio.compliance.kaldi import get_mel_banks

from batipi.calls.sequence import Calls
from batipi.models.common.params import MelFeatures
from batipi.models.common.registry import Features
from batipi.models.common.resample import resampled

MODEL_RATE = 32_000
SLOWED = 10
BANDS, TOP_HZ = 128, 15_000
N_FFT, HOP = 1024, 320
PRE_EMPHASIS = 0.97


def extract(samples: NDArray[np.float32], rate: int, calls: Calls, params: MelFeatures) -> Features:
    wave = resampled(samples, rate, MODEL_RATE * SLOWED)
    wave = wave[1:] - PRE_EMPHASIS * wave[:-1]
    window = torch.hann_window(params.window, periodic=False)
    spectra = torch.stft(wave, N_FFT, HOP, params.window, window, return_complex=True)
    squares = torch.view_as_real(spectra.T[:, :-1]).square_()
    mel = _banks() @ (squares[..., 0] + squares[..., 1]).T
    return {"mel": (((mel + 1e-5).log() + 4.5) / 5).numpy()}


@cache
def _banks() -> torch.Tensor:
    banks: torch.Tensor = get_mel_banks(BANDS, N_FFT, MODEL_RATE, 0, TOP_HZ, 100, -500, 1.0)[0]
    return banks
