"""An optimizer step of the full PaSST, from random weights, against the paper's recipe."""

from benchmarks.against_recipe import make_job, simulated_clips, training_case
from benchmarks.inputs import Inputs
from benchmarks.measure import Case

CLIPS = 2  # the paper's step has 32, which take a CPU 16 times as long and no more memory


def prepare(inputs: Inputs) -> Case:
    clips = simulated_clips(inputs.scratch / "step", CLIPS)
    job = make_job("passt", clips, [], batch_size=1, accumulation=CLIPS)
    return training_case(inputs, job, runs=2)
