"""timm's EfficientNet-B0, given the image as three equal channels."""

import timm
import torch
from torch import nn

from batipi.models.common.imagenet import imagenet_weights
from batipi.params import EfficientnetNetwork

ARCHITECTURE = "efficientnet_b0.ra_in1k"


class EfficientNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.body = timm.create_model(ARCHITECTURE, num_classes=classes)
        self.body.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        channels = image[:, None].expand(-1, 3, -1, -1)
        logits: torch.Tensor = self.body(channels.contiguous(memory_format=torch.channels_last))
        return logits


def build(classes: int, params: EfficientnetNetwork) -> EfficientNet:
    return EfficientNet(classes)


def initialize(network: EfficientNet, params: EfficientnetNetwork) -> None:
    if params.pretrained:
        weights = imagenet_weights(ARCHITECTURE)
        network.body.load_state_dict(network.body.state_dict() | weights)
