"""Encode each call, then pool with attention."""

import torch
from torch import nn

from batipi.models.calls.features import DYNAMIC_RANGE_DB, HERTZ, TIMES
from batipi.params import CallsNetwork

EMBEDDING = 64


class CallNetwork(nn.Module):
    def __init__(self, classes: int, params: CallsNetwork) -> None:
        super().__init__()
        self.params = params
        layers: list[nn.Module] = []
        for before, after in [(1, 12), (12, 24), (24, 32)]:
            layers += [
                nn.Conv2d(before, after, 3, 2, 1, bias=False),
                nn.BatchNorm2d(after),
                nn.ReLU(),
            ]
        size = 32 * len(HERTZ) // 8 * len(TIMES) // 8
        self.encode = nn.Sequential(*layers, nn.Flatten(), nn.Linear(size, EMBEDDING), nn.ReLU())
        self.head = nn.Linear(EMBEDDING, classes)

    def forward(
        self, crops: torch.Tensor, noise: torch.Tensor, intervals: torch.Tensor
    ) -> torch.Tensor:
        present = crops.amax(dim=(2, 3)) > 0
        votes = self.head(self.encode(crops.flatten(0, 1)[:, None].float() / DYNAMIC_RANGE_DB))
        votes = votes.unflatten(0, present.shape) * present[..., None]
        return votes.sum(1) / present.sum(1, keepdim=True).clamp(min=1)


def build(classes: int, params: CallsNetwork) -> CallNetwork:
    return CallNetwork(classes, params)


def initialize(network: CallNetwork, params: CallsNetwork) -> None:
    """It starts from random weights."""
