"""`python benchmarks/equivalence.py`: do our loop and the paper's recipe learn equally well?

For each seed, both train EfficientNet from the same weights on the same draws of simulated
recordings. The measure is the log-loss on other recordings, ours minus the recipe's.
"""

import sys
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import click
from scipy import stats

if TYPE_CHECKING:
    from benchmarks.training import Clip, Job

TRAIN, TEST = 16, 12
# The paper's 32 clips a step and small rates would need hours to learn from so few recordings.
TRAINING = {"learning_rate": 2e-4, "accumulation": 1, "epochs": 2}
MARGIN = 0.05  # nats: a change of 5% in the probability of the true species
ALPHA = 0.05  # of each of the two one-sided tests
LEAST_PROGRESS = 5 * MARGIN  # two networks that had learned nothing would agree too


class Losses(NamedTuple):
    start: float
    ours: float
    recipe: float


def judge(seeds: list[Losses]) -> str:
    """Raise unless both sides learned, and the interval of the difference is within the margin."""
    differences = [one.ours - one.recipe for one in seeds]
    mean, error = fmean(differences), stdev(differences) / len(seeds) ** 0.5
    reach = stats.t.isf(ALPHA, len(seeds) - 1) * error
    result = (
        f"Difference {mean:+.4f} nats ({1 - 2 * ALPHA:.0%} interval {mean - reach:+.4f} to"
        f" {mean + reach:+.4f}), margin {MARGIN}."
    )
    if abs(mean) + reach > MARGIN:
        raise click.ClickException(f"{result} Equivalence is not shown.")
    if fmean(one.start - max(one.ours, one.recipe) for one in seeds) < LEAST_PROGRESS:
        raise click.ClickException(f"{result} Too little was learned for agreement to count.")
    return f"{result} The two are equivalent."


def train_both(job: "Job", test: "list[Clip]", folder: Path, rate_factor: float) -> Losses:
    from dataclasses import replace

    import torch
    from safetensors.torch import load, save
    from torch.nn.functional import cross_entropy
    from torch.utils.data import DataLoader

    from batipi.models.common.device import best_device
    from batipi.models.common.inference import compute_logits
    from batipi.models.common.registry import build_network
    from batipi.training.fit import FitInputs, run_fit
    from benchmarks.references.recipe import DEVICE, Clips
    from benchmarks.training import cache_features, fits, recipes

    features = cache_features(job, job.train + test, folder)
    truth = torch.tensor([label for _, label in test])
    rate = {"learning_rate": [rate_factor * job.training.learning_rate[0]]}
    [fit] = fits(job.model_copy(update={"training": job.training.model_copy(update=rate)}))
    [recipe] = recipes(job)

    def our_loss(weights: bytes) -> float:
        network = build_network(fit.model, fit.classes, fit.network, initialize=False)
        network.load_state_dict(load(weights))
        logits = compute_logits(network, (features[path.stem] for path, _ in test))
        return cross_entropy(logits, truth).item()

    untrained = replace(recipe, epochs=0).fit(job.train, []).state_dict()
    start = save({f"body.{name}": tensor.contiguous() for name, tensor in untrained.items()})
    ours = run_fit(fit, FitInputs(features, start), best_device())
    reference = recipe.fit(job.train, []).eval()
    with torch.inference_mode():
        batches = DataLoader(Clips(test, job.model), recipe.batch_size)
        logits = torch.cat([reference(inputs.to(DEVICE)).cpu() for inputs, _ in batches])
    return Losses(our_loss(start), our_loss(ours), cross_entropy(logits, truth).item())


@click.command()
@click.option("--seeds", type=click.IntRange(min=2), default=3, show_default=True)
@click.option(
    "--rate-factor",
    default=1.0,
    help="Multiply our learning rate alone by this, to see that the check can fail.",
)
@click.option("--bfloat16", is_flag=True, help="Let our side use it, on a CPU that has it.")
def main(seeds: int, rate_factor: float, bfloat16: bool) -> None:
    """Fail unless the two sides' log-loss is the same within a fixed margin."""
    from batipi.models.common import device
    from benchmarks.against_recipe import make_job, simulated_clips

    if device.best_device().type == "cpu" and not bfloat16:  # there, the recipe has float32
        device.MIXED_FROM = sys.maxsize
    losses = []
    with TemporaryDirectory(prefix="batipi-bench-") as scratch:
        clips = simulated_clips(Path(scratch, "audio"), TRAIN + TEST)
        for seed in range(seeds):
            job = make_job("efficientnet", clips[:TRAIN], [], **TRAINING)
            job = job.model_copy(update={"seed": seed})
            one = train_both(job, clips[TRAIN:], Path(scratch, f"features{seed}"), rate_factor)
            click.echo(
                f"seed {seed}: start {one.start:.4f}, ours {one.ours:.4f}, recipe {one.recipe:.4f}"
            )
            losses.append(one)
    click.echo(judge(losses))


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    main()
