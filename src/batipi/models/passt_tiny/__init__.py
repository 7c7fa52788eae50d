"""PaSST's design at ViT-Tiny size, for a CPU."""

from typing import Annotated

from pydantic import Field

from batipi.models.common.params import MelFeatures, ModelParams, PasstNetwork

ARCHITECTURE = "vit_tiny_patch16_224.augreg_in21k_ft_in1k"  # of timm
TITLE = "Tiny transformer"
DESCRIPTION = (
    "A small stand-in for computers with no GPU, built from PaSST's code. It is not the paper's"
    " PaSST, and its scores say nothing of that model."
)
LONGEST_SEGMENT = 2.0


class TinyPasstNetwork(PasstNetwork):
    stride: tuple[Annotated[int, Field(ge=10, le=64)], Annotated[int, Field(ge=10, le=64)]]
    patchout: float = Field(ge=0, lt=1)  # the share of time steps left out in training
    frozen: int = Field(default=0, ge=0, le=12)  # blocks; 0 trains all twelve


class Params(ModelParams):
    features: MelFeatures
    network: TinyPasstNetwork
