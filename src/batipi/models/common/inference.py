"""Batching features, and running a network on them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from batipi.models.common.cache import FeatureSource
from batipi.models.common.device import gpu_bytes

BATCH_SIZE = 4
RESIDENT_BYTES = 2**28  # of features for each fit; on a GPU, a tenth of its memory


def collate(segments: Sequence[Mapping[str, Any]], device: torch.device) -> dict[str, torch.Tensor]:
    """Stack each named array. Those of unequal length are padded with zeros."""
    tensors = {name: [torch.as_tensor(one[name]) for one in segments] for name in segments[0]}
    return {name: pad_sequence(each, batch_first=True).to(device) for name, each in tensors.items()}


def resident(features: FeatureSource, segments: list[str], device: torch.device) -> FeatureSource:
    """The segments' features in the device's memory if they are small, else where they are."""
    room = gpu_bytes(device) // 10 or RESIDENT_BYTES
    moved = {}
    for segment in segments:
        arrays = features[segment]
        room -= sum(array.nbytes for array in arrays.values())
        if room < 0:
            return features
        moved[segment] = {name: torch.as_tensor(one, device=device) for name, one in arrays.items()}
    return moved


@torch.inference_mode()
def compute_logits(network: nn.Module, segments: Iterable[Mapping[str, Any]]) -> torch.Tensor:
    """A row of float32 logits for each segment, on the CPU.

    No autocast here: in 16 bits, an answer would depend on the machine and on its batch.
    """
    if network.training:  # walking the modules costs as much as a small network's pass
        network.eval()
    device = next(network.parameters()).device
    remaining, logits = iter(segments), []
    while batch := list(islice(remaining, BATCH_SIZE)):
        logits.append(network(**collate(batch, device)).float().cpu())
    return torch.cat(logits)
