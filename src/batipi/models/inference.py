"""Batching features, and running a network on them."""

from collections.abc import Iterable, Sequence
from itertools import islice

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from batipi.models.device import autocast
from batipi.models.registry import Features

BATCH_SIZE = 4


def collate(segments: Sequence[Features], device: torch.device) -> dict[str, torch.Tensor]:
    """Stack each named array. Those of unequal length are padded with zeros."""
    return {
        name: pad_sequence([torch.from_numpy(one[name]) for one in segments], batch_first=True).to(
            device
        )
        for name in segments[0]
    }


@torch.inference_mode()
def compute_logits(network: nn.Module, segments: Iterable[Features]) -> torch.Tensor:
    """A row of float32 logits for each segment, on the CPU."""
    network.eval()
    device = next(network.parameters()).device
    remaining, logits = iter(segments), []
    while batch := list(islice(remaining, BATCH_SIZE)):
        with autocast(device):
            logits.append(network(**collate(batch, device)).float().cpu())
    return torch.cat(logits)
