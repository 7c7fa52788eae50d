"""A model's features and network, by its name."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from batipi.calls.sequence import Calls
from batipi.core.params import Section
from batipi.core.plugins import plugin

if TYPE_CHECKING:
    from torch import nn

Features = dict[str, NDArray[Any]]

FROZEN = (
    "Not the paper's network. Only the first layers are used, and they are not trained. A small new"
    " head reads their output, and hears timing as the lags from one loud moment to the next."
)


def extract_features(
    model: str, samples: NDArray[Any], rate: int, calls: Calls, params: Section
) -> Features:
    return plugin("models", model, "features").extract(samples, rate, calls, params)


def is_frozen(network: Section) -> bool:
    """Whether these parameters ask for a `FrozenNetwork`."""
    return bool(getattr(network, "frozen", 0))


def describe_model(model: str, network: Section) -> tuple[str, str]:
    """Its title and its description."""
    package = plugin("models", model)
    if is_frozen(network):
        return f"{package.TITLE} (frozen)", FROZEN
    return package.TITLE, package.DESCRIPTION


def build_network(model: str, classes: int, params: Section, *, initialize: bool) -> "nn.Module":
    """A network to train from its starting weights, or a bare one to load a checkpoint into."""
    code = plugin("models", model, "network")
    network: nn.Module = code.build(classes, params)
    if initialize and hasattr(code, "initialize"):
        code.initialize(network, params)
    return network
