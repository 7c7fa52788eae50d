"""PaSST on a mel spectrogram of the audio slowed tenfold, as in the paper."""

from batipi.models.common.params import MelFeatures, ModelParams, PasstNetwork

TITLE = "PaSST"
DESCRIPTION = "The paper's transformer, on a mel spectrogram of the whole segment."
LONGEST_SEGMENT = 2.0


class FullPasstNetwork(PasstNetwork):
    weights: str


class Params(ModelParams):
    features: MelFeatures
    network: FullPasstNetwork
