from copy import deepcopy

import pytest
import torch
from torch.testing import assert_close

from batipi.models.efficientnet.depthwise import Depthwise
from batipi.models.efficientnet.network import EfficientNet


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = EfficientNet(classes=5)
    for norm in network.modules():  # at their starting values, these would hide a mistake
        if isinstance(norm, torch.nn.BatchNorm2d):
            for tensor in (norm.weight, norm.running_var):
                tensor.data.uniform_(0.8, 1.2)
            for tensor in (norm.bias, norm.running_mean):
                tensor.data.normal_(0, 0.2)
    return network


def three_channels(image):
    return image[:, None].repeat(1, 3, 1, 1)


@pytest.mark.parametrize("shape", [(3, 64, 256), (2, 37, 75)])
def test_training_equals_timm_in_outputs_gradients_and_running_statistics(network, shape):
    stock = deepcopy(network.body).double()
    image = torch.randn(shape) + 0.5

    ours, theirs = network(image), stock(three_channels(image).double())
    ours.square().sum().backward()
    theirs.square().sum().backward()

    assert_close(ours, theirs.float(), atol=1e-3, rtol=1e-3)
    assert_close(
        network.body.state_dict(), stock.state_dict(), atol=1e-4, rtol=1e-4, check_dtype=False
    )
    for (name, own), other in zip(network.body.named_parameters(), stock.parameters(), strict=True):
        assert (own.grad - other.grad).norm() < 1e-3 * other.grad.norm() + 1e-3, name


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("size", "stride"), [(3, 1), (3, 2), (5, 1), (5, 2)])
@pytest.mark.parametrize("shape", [(8, 12), (7, 9), (2, 3)])
def test_the_depthwise_gradients_are_those_of_a_plain_convolution(dtype, size, stride, shape):
    # Small whole numbers, whose sums are exact in either type.
    x = torch.randint(-1, 2, (2, 16, *shape)).to(dtype, memory_format=torch.channels_last)
    weight = torch.randint(-1, 2, (16, 1, size, size)).to(dtype)
    inputs = x.requires_grad_(), weight.requires_grad_()
    plain = torch.conv2d(x.float(), weight.float(), None, stride, size // 2, groups=16)
    above = torch.randint_like(plain, -1, 2)

    ours = torch.autograd.grad(Depthwise.apply(x, weight, stride), inputs, above.to(dtype))
    assert_close(ours, torch.autograd.grad(plain, inputs, above), atol=0, rtol=0)


def test_inference_equals_timm(network):
    image = torch.randn(2, 64, 128)
    with torch.no_grad():
        for _ in range(30):  # until the running statistics let the image through to the logits
            network(torch.randn(2, 32, 64))
        network.eval()
        ours = network(image)
        assert_close(ours, network.body(three_channels(image)), atol=1e-4, rtol=1e-3)
    assert (ours[0] - ours[1]).abs().max() > 1e-2


def test_trains_in_bfloat16_with_float32_statistics(network):
    stock = deepcopy(network.body)
    image = torch.randn(2, 64, 128)
    with torch.autocast("cpu", torch.bfloat16):
        logits = network(image)
    logits.float().square().sum().backward()
    stock(three_channels(image))

    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())
    assert_close(
        network.body.blocks[1].state_dict(), stock.blocks[1].state_dict(), atol=0.02, rtol=0.02
    )
