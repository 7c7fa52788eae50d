import numpy as np
import pytest
import torch

from batipi.core.params import ParamsFile
from batipi.core.plugins import plugin
from batipi.models.common.extraction import through_frozen_layers
from batipi.models.common.inference import compute_logits
from batipi.models.common.registry import build_network, describe_model
from batipi.presets import preset_text
from tests.models.fitting import accuracy, default_params

INPUTS = {"efficientnet": "image", "passt_tiny": "mel"}
COLUMNS = 512  # two seconds


def network_of(model):
    return build_network(model, 2, default_params(model).network, initialize=False)


def picture(rng, onsets=(40, 140, 240), row=50):
    values = rng.normal(0, 0.1, (128, COLUMNS)).astype(np.float32)
    for onset in np.add(onsets, rng.integers(30)):
        values[row : row + 12, onset : onset + 6] += 3
    return values


@pytest.mark.parametrize("model", INPUTS)
@pytest.mark.parametrize(
    "species",
    [
        ({"row": 34}, {"row": 66}),  # which a mean over frequency could not tell apart
        ({"onsets": (10, 310)}, {"onsets": (10, 450)}),  # 1.2 s against 1.7 s
    ],
    ids=["pitch", "long interval"],
)
def test_the_head_learns(model, species):
    rng, network = np.random.default_rng(0), network_of(model)
    pictures = [{INPUTS[model]: picture(rng, **species[n % 2])} for n in range(80)]
    examples = [(through_frozen_layers(network, one), n % 2) for n, one in enumerate(pictures)]
    assert accuracy(model, examples) > 0.9


@pytest.mark.parametrize("model", INPUTS)
def test_any_fit_makes_of_a_picture_what_the_cache_holds(model):
    raw = [{INPUTS[model]: picture(np.random.default_rng(0))}]
    raw.append({INPUTS[model]: np.zeros((128, COLUMNS), np.float32)})
    torch.manual_seed(1)
    cached = [through_frozen_layers(network_of(model), one) for one in raw]
    network = network_of(model).train()
    torch.nn.init.normal_(network.timing.weight)
    network(**{INPUTS[model]: torch.randn(1, 128, 64)}).sum().backward()

    assert all(one.grad is None for one in network.layers.parameters())
    expected = compute_logits(network, cached)
    assert expected.isfinite().all()
    torch.testing.assert_close(compute_logits(network, raw), expected, atol=1e-2, rtol=0)


@pytest.mark.parametrize("frozen", range(1, 8))
def test_any_number_of_stages_takes_an_image_of_any_height(frozen):
    params = default_params("efficientnet").network.model_copy(update={"frozen": frozen})
    network = build_network("efficientnet", 3, params, initialize=False)
    assert compute_logits(network, [{"image": torch.randn(70, 64)}]).shape == (1, 3)


@pytest.mark.parametrize(("preset", "frozen"), [("laptop", True), ("paper", False)])
def test_only_the_paper_has_the_papers_network_and_the_title_says_so(preset, frozen):
    kind = plugin("models", "efficientnet").Params
    params = ParamsFile(text=preset_text(preset)).section("models.efficientnet", kind).network
    network = build_network("efficientnet", 2, params, initialize=False)
    assert all(one.requires_grad for one in network.parameters()) != frozen
    assert ("frozen" in describe_model("efficientnet", params)[0]) == frozen
