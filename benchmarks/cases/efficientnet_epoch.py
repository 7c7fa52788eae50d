"""An epoch of EfficientNet on cached features, against the paper's recipe."""

from benchmarks.against_recipe import make_job, simulated_clips, training_case
from benchmarks.inputs import Inputs
from benchmarks.measure import Case

CLIPS = 64


def prepare(inputs: Inputs) -> Case:
    clips = simulated_clips(inputs.scratch / "epoch", CLIPS)
    return training_case(inputs, make_job("efficientnet", clips, []), runs=3)
