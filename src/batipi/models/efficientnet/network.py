"""timm's EfficientNet-B0, given the image as three equal channels."""

from functools import partial
from typing import Any

import timm
import torch
from torch import nn

from batipi.models.common.frozen import FrozenNetwork
from batipi.models.common.imagenet import imagenet_weights
from batipi.models.efficientnet import ARCHITECTURE, EfficientnetNetwork
from batipi.models.efficientnet.blocks import apply_block, apply_stem

# The rows and channels after each stage, for an image of 128 rows.
STAGE_SHAPES = [(64, 16), (32, 24), (16, 40), (8, 80), (8, 112), (4, 192), (4, 320)]


class EfficientNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.body = timm.create_model(ARCHITECTURE, num_classes=classes)
        self.body.to(memory_format=torch.channels_last)
        for module in self.body.modules():
            if isinstance(module, nn.SiLU):
                module.inplace = False  # in place, autograd must first copy the input

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        body: Any = self.body
        return body.forward_head(body.bn2(body.conv_head(self.maps(image))))

    def maps(self, image: torch.Tensor) -> torch.Tensor:
        body: Any = self.body
        if image.device.type != "cpu":  # the rearranged blocks are measured on CPUs only
            channels = image[:, None].expand(-1, 3, -1, -1)
            stem = body.conv_stem(channels.contiguous(memory_format=torch.channels_last))
            return body.blocks(body.bn1(stem))
        x = apply_stem(body.conv_stem, body.bn1, image)
        for stage in body.blocks:
            for block in stage:
                x = apply_block(block, x)
        return x


class FirstStages(EfficientNet):
    def __init__(self, count: int) -> None:
        super().__init__(classes=0)
        body: Any = self.body
        del body.blocks[count:], body.conv_head, body.bn2

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.maps(image).permute(0, 3, 2, 1)


def build(classes: int, params: EfficientnetNetwork) -> nn.Module:
    if not params.frozen:
        return EfficientNet(classes)
    layers = partial(FirstStages, params.frozen)
    return FrozenNetwork(classes, layers, *STAGE_SHAPES[params.frozen - 1])


def initialize(network: Any, params: EfficientnetNetwork) -> None:
    if params.pretrained:
        body = (network.layers if params.frozen else network).body
        weights = body.state_dict() | imagenet_weights(ARCHITECTURE)
        body.load_state_dict(weights, strict=not params.frozen)
