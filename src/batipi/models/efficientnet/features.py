"""A compressed linear spectrogram, standardized and resized to an image."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import interpolate
from torchaudio.transforms import Spectrogram

from batipi.calls.sequence import Calls
from batipi.models.common.registry import Features
from batipi.models.common.resample import resampled
from batipi.models.efficientnet import SpectrogramFeatures


def extract(
    samples: NDArray[np.float32], rate: int, calls: Calls, params: SpectrogramFeatures
) -> Features:
    transform = Spectrogram(params.n_fft, hop_length=params.hop, power=None)
    # Time by frequency is its order in memory. In that order, and without `abs` and `pow`, the
    # same picture takes half as long.
    spectra = transform(resampled(samples, rate, params.rate)).T
    squares = torch.view_as_real(spectra).square_()
    levels = (squares[..., 0] + squares[..., 1]).log_().mul_(params.power / 2).exp_()
    over = (0, 1) if params.z_score == "whole" else (0,)
    levels -= levels.mean(over, keepdim=True)
    levels /= levels.std(over, keepdim=True) + 1e-6
    image = interpolate(
        levels[None, None], (params.width, params.height), mode="bilinear", antialias=True
    )
    return {"image": image[0, 0].T.contiguous().numpy()}
