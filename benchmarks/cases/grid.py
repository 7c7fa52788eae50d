"""The paper's nine grid points on one fold of EfficientNet, features included."""

from benchmarks.against_recipe import make_job, simulated_clips, training_case
from benchmarks.inputs import Inputs
from benchmarks.measure import Case

TRAIN, VALIDATION, EPOCHS = 12, 4, 2


def prepare(inputs: Inputs) -> Case:
    clips = simulated_clips(inputs.scratch / "grid", TRAIN + VALIDATION)
    job = make_job(
        "efficientnet",
        clips[:TRAIN],
        clips[TRAIN:],
        learning_rate=[1e-5, 2e-5, 5e-5],
        weight_decay=[1e-5, 1e-4, 1e-3],
        epochs=EPOCHS,
        patience=5,
    )
    return training_case(inputs, job, runs=1)
