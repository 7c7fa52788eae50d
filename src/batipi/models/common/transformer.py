"""hear21passt's network with a faster forward pass that gives the same result."""

import torch
from hear21passt.models.passt import Block, PaSST
from torch.nn.functional import linear, scaled_dot_product_attention
from torchaudio.functional import mask_along_axis_iid

from batipi.models.common.params import PasstNetwork

MEL_SHAPE = (128, 2000)
PATCH = 16
MASK_FILL = 0.9  # what hear21passt's fill of 0 becomes when it rescales the log mel
SUMMARY_TOKENS = 2  # the class token and the distillation token


class FastPaSST(PaSST):
    def __init__(
        self,
        classes: int,
        params: PasstNetwork,
        *,
        width: int,
        stride: tuple[int, int],
        patchout: float = 0,
        depth: int = 12,
    ) -> None:
        # hear21passt makes size // stride positions, one too few where the stride exceeds a patch.
        size = [max(n, n - PATCH + step) for n, step in zip(MEL_SHAPE, stride, strict=True)]
        super().__init__(
            img_size=size,
            stride=stride,
            num_classes=classes,
            embed_dim=width,
            depth=depth,
            num_heads=width // 64,
            distilled=True,
        )
        self.masks = (params.frequency_mask, params.time_mask)
        self.patchout = patchout

    def forward(self, mel: torch.Tensor) -> torch.Tensor:
        tokens = self.tokens(mel)
        for block in self.blocks[:-1]:
            tokens = apply_block(block, tokens, queries=tokens.shape[1])
        # Only the summary tokens reach the head, so the last block need not update the others.
        summary = apply_block(self.blocks[-1], tokens, queries=SUMMARY_TOKENS)
        logits: torch.Tensor = self.head(self.norm(summary).mean(dim=1))
        return logits

    def tokens(self, mel: torch.Tensor) -> torch.Tensor:
        patches = self.embed(self.masked(mel[:, None])[:, 0])
        summary = torch.cat([self.cls_token, self.dist_token], dim=1) + self.new_pos_embed
        return torch.cat([summary.expand(len(mel), -1, -1), patches], dim=1)

    def embed(self, mel: torch.Tensor) -> torch.Tensor:
        """A token for each patch. Those that patchout drops are never projected."""
        proj = self.patch_embed.proj
        patches = mel.unfold(1, PATCH, proj.stride[0]).unfold(2, PATCH, proj.stride[1])
        kept = torch.arange(patches.shape[2])
        if self.training and self.patchout:
            count = len(kept) - int(len(kept) * self.patchout)
            kept = torch.randperm(len(kept))[:count].sort().values
        positions = self.time_new_pos_embed[..., kept] + self.freq_new_pos_embed
        tokens = linear(patches[:, :, kept].flatten(3), proj.weight.flatten(1), proj.bias)
        return (tokens + positions.movedim(1, 3)).flatten(1, 2)

    def masked(self, mel: torch.Tensor) -> torch.Tensor:
        """In training, hide one band of frequencies and one stretch of time in each clip."""
        if self.training:
            for axis, longest in enumerate(self.masks, start=2):
                mel = mask_along_axis_iid(mel, longest, MASK_FILL, axis)
        return mel


def apply_block(block: Block, tokens: torch.Tensor, queries: int) -> torch.Tensor:
    """One transformer block's output for the first `queries` tokens."""
    projected = block.attn.qkv(block.norm1(tokens)).unflatten(-1, (3, block.attn.num_heads, -1))
    query, key, value = projected.permute(2, 0, 3, 1, 4)
    attended = scaled_dot_product_attention(query[:, :, :queries], key, value)
    tokens = tokens[:, :queries] + block.attn.proj(attended.transpose(1, 2).flatten(2))
    return tokens + block.mlp(block.norm2(tokens))
