"""timm's EfficientNet blocks, rearranged for a CPU. They differ from timm's only in rounding.

A block widens its input sixfold, and a CPU spends more time passing over those wide activations
than multiplying them. So whatever can be is moved into the weights, which are small.
"""

from typing import Any

import torch
from timm.models._efficientnet_blocks import InvertedResidual
from torch import Tensor
from torch.nn.functional import conv2d, linear, pad, silu

from batipi.models.efficientnet.depthwise import Depthwise

# With fewer positions per input channel than this, a covariance costs more than it saves.
POSITIONS_PER_CHANNEL = 100


def apply_stem(conv: Any, norm: Any, image: Tensor) -> Tensor:
    """Three equal channels under three kernels are one channel under their sum."""
    (size, _), (stride, _) = conv.kernel_size, conv.stride
    patches = pad(image, [size // 2] * 4).unfold(1, size, stride).unfold(2, size, stride)
    return _widen(patches.flatten(3), conv.weight.sum(1).flatten(1), norm)


def apply_block(block: Any, x: Tensor) -> Tensor:
    if isinstance(block, InvertedResidual):
        wide = _widen(x.movedim(1, 3), block.conv_pw.weight.flatten(1), block.bn1)
        depthwise_norm, projection, projection_norm = block.bn2, block.conv_pwl, block.bn3
    else:
        wide = x
        depthwise_norm, projection, projection_norm = block.bn1, block.conv_pw, block.bn2
    wide = _depthwise(wide, block.conv_dw, depthwise_norm)
    narrow: Tensor = projection_norm(_excite_and_project(wide, block.se, projection))
    return narrow + x if block.has_skip else narrow


def _widen(cells: Tensor, weight: Tensor, norm: Any) -> Tensor:
    """A 1 x 1 convolution, batch norm and SiLU, of an input with its channels on the last axis."""
    rows = cells.flatten(0, 2)
    if not norm.training:
        weight, bias = _fold(weight, norm, norm.running_mean, norm.running_var)
    elif len(rows) >= POSITIONS_PER_CHANNEL * rows.shape[1]:
        # Batch norm takes the mean away in any case, and a centred input gives the covariance.
        centre = rows.mean(0, dtype=weight.dtype)
        rows = rows - centre
        variance = _track_statistics(rows, centre, weight, norm)
        weight, bias = _fold(weight, norm, 0, variance)
    else:
        activated: Tensor = norm(_mix(cells, weight))
        return activated
    wide = _mix(rows.view(cells.shape), weight, bias)
    return silu(wide, inplace=not wide.requires_grad)


def _mix(cells: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """A dilation does nothing to a 1 x 1 kernel, but without it one thread does not use oneDNN."""
    return conv2d(cells.movedim(3, 1), weight[..., None, None], bias, dilation=2)


def _track_statistics(centred: Tensor, centre: Tensor, weight: Tensor, norm: Any) -> Tensor:
    """The variance of each wide channel, from the narrow input. Updates the running statistics."""
    count = len(centred)
    with torch.autocast("cpu", enabled=False):
        variance = (weight @ (centred.T @ centred / count) * weight).sum(1).clamp(min=0)
        with torch.no_grad():
            norm.running_mean.lerp_(weight @ centre, norm.momentum)
            norm.running_var.lerp_(variance * count / (count - 1), norm.momentum)
            norm.num_batches_tracked += 1
    return variance


def _fold(
    weight: Tensor, norm: Any, mean: Tensor | float, variance: Tensor
) -> tuple[Tensor, Tensor]:
    """The weight and bias of one layer that does the work of `weight` and then of `norm`."""
    scale = norm.weight * (variance + norm.eps).rsqrt()
    return (weight.movedim(0, -1) * scale).movedim(-1, 0), norm.bias - mean * scale


def _depthwise(x: Tensor, conv: Any, norm: Any) -> Tensor:
    if norm.training:
        activated: Tensor = norm(Depthwise.apply(x, conv.weight.to(x.dtype), conv.stride[0]))
        return activated
    weight, bias = _fold(conv.weight, norm, norm.running_mean, norm.running_var)
    return silu(conv2d(x, weight, bias, conv.stride, conv.padding, groups=conv.groups))


def _excite_and_project(x: Tensor, se: Any, projection: Any) -> Tensor:
    """Squeeze-and-excite and a 1 x 1 convolution. The gate scales the smaller of the factors."""
    rows = x.movedim(1, 3).flatten(1, 2)
    # The gradient of a mean would be written out in full; that of a sum is only a view.
    squeezed = rows.sum(1) / rows.shape[1]
    hidden = silu(linear(squeezed, se.conv_reduce.weight.flatten(1), se.conv_reduce.bias))
    gate = linear(hidden, se.conv_expand.weight.flatten(1), se.conv_expand.bias).sigmoid()
    if rows.shape[1] < projection.out_channels:
        return _mix((x * gate[..., None, None]).movedim(1, 3), projection.weight.flatten(1))
    weights = gate[:, None] * projection.weight.flatten(1)
    return (rows @ weights.mT).unflatten(1, x.shape[2:]).movedim(3, 1)
