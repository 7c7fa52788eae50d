"""A depthwise convolution whose gradients take the CPU's fast routes.

oneDNN is up to 25 times slower on the weights of a kernel that is over three columns wide or higher
than its input, and on the input of a strided convolution in bfloat16.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv2d, pad

FAST_COLUMNS = 3
INPUT, WEIGHT = 0, 1


class Depthwise(torch.autograd.Function):
    """Of an input, a square kernel of odd size and the same type, and a stride."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.stride = stride
        return conv2d(x, weight, None, stride, weight.shape[3] // 2, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        x, weight = ctx.saved_tensors
        given = gradients[0], x, weight, ctx.stride
        return _input_gradient(*given), _weight_gradient(*given), None


def _input_gradient(output: Tensor, x: Tensor, weight: Tensor, stride: int) -> Tensor:
    dtype = torch.float32 if stride > 1 and x.dtype == torch.bfloat16 else x.dtype
    shape = torch.empty_like(x, dtype=dtype)  # its values are not read
    margin = weight.shape[3] // 2
    return _gradient(INPUT, output.to(dtype), shape, weight.to(dtype), stride, margin).to(x.dtype)


def _weight_gradient(output: Tensor, x: Tensor, weight: Tensor, stride: int) -> Tensor:
    margin = weight.shape[3] // 2
    if weight.shape[3] <= FAST_COLUMNS:
        return _gradient(WEIGHT, output, x, weight, stride, margin)
    pieces = []
    for index, columns in enumerate(weight.split(FAST_COLUMNS, dim=3)):
        left = margin - index * FAST_COLUMNS
        seen = pad(x, (left, columns.shape[3] - 1 - left, margin, margin))
        pieces.append(_gradient(WEIGHT, output, seen, columns, stride, 0))
    return torch.cat(pieces, dim=3)


def _gradient(of: int, output: Tensor, x: Tensor, weight: Tensor, stride: int, margin: int) -> Any:
    """`torch.nn.grad` would lose the channels-last layout."""
    wanted = [of == INPUT, of == WEIGHT, False]
    geometry = [stride] * 2, [margin] * 2, [1, 1], False, [0, 0], len(weight)
    return torch.ops.aten.convolution_backward(output, x, weight, None, *geometry, wanted)[of]
