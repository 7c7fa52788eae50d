"""EfficientNet-B0 on a linear spectrogram, as in the paper."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from batipi.core.params import Section
from batipi.models.common.params import ModelParams

ARCHITECTURE = "efficientnet_b0.ra_in1k"  # of timm
TITLE = "EfficientNet-B0"
DESCRIPTION = "The paper's convolutional network, on a spectrogram of the whole segment."


class SpectrogramFeatures(Section):
    rate: PositiveInt
    n_fft: PositiveInt
    hop: PositiveInt
    power: PositiveFloat
    z_score: Literal["whole", "per_bin"]
    height: int = Field(ge=32)
    width: int = Field(ge=64)


class EfficientnetNetwork(Section):
    pretrained: bool
    frozen: int = Field(default=0, ge=0, le=7)  # stages; 0 is the paper's network


class Params(ModelParams):
    features: SpectrogramFeatures
    network: EfficientnetNetwork
