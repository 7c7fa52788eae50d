"""A small network that looks at each call closely, then pools the calls with attention."""

from pydantic import PositiveInt

from batipi.core.params import Section
from batipi.models.common.params import ModelParams

TITLE = "Call model"
DESCRIPTION = (
    "A small network that is given the calls themselves, not the whole spectrogram. It hears "
    "nothing between the calls, so it cannot reveal an effect of splices or background."
)
NEEDS_PADDING = False  # it sees only the calls


class CallFeatures(Section):
    max_calls: PositiveInt


class CallsNetwork(Section):
    use_intervals: bool
    members: PositiveInt  # of the ensemble
    interaction: bool = False  # whether the intervals can change what a call's shape means
    vary_tempo: bool = False  # in training; it teaches the model to pay little heed to timing


class Params(ModelParams):
    features: CallFeatures
    network: CallsNetwork


def for_field(params: Params) -> Params:
    """A study's models must be free to learn timing. In the field, tempo misleads."""
    network = params.network.model_copy(update={"interaction": False, "vary_tempo": True})
    return params.model_copy(update={"network": network})
