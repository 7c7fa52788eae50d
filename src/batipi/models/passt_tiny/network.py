"""A ViT-Tiny in PaSST's form, started from ImageNet weights."""

from functools import partial
from typing import Any

import torch
from hear21passt.models.passt import adapt_image_pos_embed_to_passt

from batipi.models.common.frozen import FrozenNetwork
from batipi.models.common.imagenet import imagenet_weights
from batipi.models.common.transformer import (
    MEL_SHAPE,
    PATCH,
    SUMMARY_TOKENS,
    FastPaSST,
    apply_block,
)
from batipi.models.passt_tiny import ARCHITECTURE, TinyPasstNetwork

WIDTH = 192


class FirstBlocks(FastPaSST):
    def __init__(self, params: TinyPasstNetwork) -> None:
        super().__init__(1, params, width=WIDTH, stride=params.stride, depth=params.frozen)

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        tokens = self.tokens(mel)
        for block in self.blocks:
            tokens = apply_block(block, tokens, queries=tokens.shape[1])
        rows = self.patch_embed.grid_size[0]
        return tokens[:, SUMMARY_TOKENS:].unflatten(1, (rows, -1)).transpose(1, 2)


def build(classes: int, params: TinyPasstNetwork) -> torch.nn.Module:
    if not params.frozen:
        return FastPaSST(
            classes, params, width=WIDTH, stride=params.stride, patchout=params.patchout
        )
    rows = 1 + (MEL_SHAPE[0] - PATCH) // params.stride[0]
    return FrozenNetwork(classes, partial(FirstBlocks, params), rows, WIDTH)


def initialize(network: Any, params: TinyPasstNetwork) -> None:
    if not params.pretrained:
        return
    body = network.layers if params.frozen else network
    weights = dict(imagenet_weights(ARCHITECTURE, channels=1))
    class_position, by_frequency, by_time = adapt_image_pos_embed_to_passt(
        weights.pop("pos_embed"), num_tokens=1, gs_new=body.patch_embed.grid_size
    )
    if params.frozen:  # a call must look the same to the head wherever it falls
        by_time = by_time.mean(dim=3, keepdim=True).expand_as(by_time)
    weights |= {
        # The image model has no distillation token, so that starts as a second class token.
        "dist_token": weights["cls_token"],
        "new_pos_embed": torch.cat([class_position, class_position], dim=1),
        "freq_new_pos_embed": by_frequency,
        "time_new_pos_embed": by_time,
    }
    body.load_state_dict(body.state_dict() | weights, strict=not params.frozen)
