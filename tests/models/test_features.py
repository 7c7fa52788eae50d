import numpy as np
import pytest
import torch
import torchaudio
from hear21passt.models.preprocess import AugmentMelSTFT
from torchvision.transforms import Resize

from batipi.calls.sequence import make_calls
from batipi.models.common.registry import extract_features


def features(params, model, samples, rate, **changes):
    section = params.models[model].features.model_copy(update=changes)
    [array] = extract_features(model, samples, rate, make_calls([]), section).values()
    return torch.from_numpy(array)


def noisy_tone(rate):
    time = np.arange(2 * rate) / rate
    noise = np.random.default_rng(0).normal(0, 0.01, len(time))
    return (0.3 * np.sin(2 * np.pi * 50_000 * time) * (time % 0.1 < 0.02) + noise).astype("f4")


@pytest.mark.parametrize("rate", [250_000, 384_000])
def test_efficientnet_sees_torchaudios_spectrogram(params, rate):
    samples = noisy_tone(rate)
    wave = torchaudio.transforms.Resample(rate, 250_000)(torch.from_numpy(samples))
    plain = torchaudio.transforms.Spectrogram(2048, 2048, 256, power=0.2)(wave)
    image = Resize((128, 1024), antialias=True)(
        ((plain - plain.mean()) / (plain.std() + 1e-6))[None]
    )
    torch.testing.assert_close(
        features(params, "efficientnet", samples, rate), image[0], atol=1e-3, rtol=0
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", ["passt", "passt_tiny"])
def test_passt_sees_hear21passts_mel(params, model):
    samples = noisy_tone(384_000)
    wave = torchaudio.transforms.Resample(38_400, 32_000)(torch.from_numpy(samples))
    # As hear21passt.base20sec sets it up.
    published = AugmentMelSTFT(fmin_aug_range=10, fmax_aug_range=2000).eval()
    mel = features(params, model, samples, 384_000)
    assert mel.shape == (128, 2000)
    torch.testing.assert_close(mel, published(wave[None])[0], atol=1e-3, rtol=0)


@pytest.mark.parametrize("rate", [192_000, 333_333, 384_002, 960_000])
def test_a_tone_lands_in_the_same_row_at_any_rate(params, rate):
    image = features(params, "efficientnet", noisy_tone(rate), rate)
    assert image.shape == (128, 1024)
    assert image.mean(dim=1).argmax() == int(128 * 50 / 125)


def test_a_z_score_per_bin_levels_the_rows(params):
    image = features(params, "efficientnet", noisy_tone(250_000), 250_000, z_score="per_bin")
    assert image.mean(dim=1).abs().max() < 0.01
