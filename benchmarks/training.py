"""`python -m benchmarks.training ours|reference JOB`: one side of a training case.

One fit is timed from the first tensor that enters a module, and ours has its features cached, as
in every epoch of a study. A grid is timed with all that it needs: features, networks and files.
"""

import os
import sys
from functools import cached_property
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from batipi.core.params import ParamsFile, Section
from batipi.core.plugins import plugin
from batipi.models.common.params import ModelParams, TrainingParams
from batipi.params import load_params
from batipi.presets import preset_text
from benchmarks.turns import pause, start_clock

if TYPE_CHECKING:
    from batipi.models.common.cache import FeatureCache
    from batipi.training.fit import Fit
    from benchmarks.references.recipe import Recipe

Clip = tuple[Path, int]  # a WAV file and its class


class Job(Section):
    model: str
    train: list[Clip]
    validation: list[Clip]
    training: TrainingParams
    seed: int

    @property
    def classes(self) -> int:
        return len(load_params().simulator.species)

    @property
    def points(self) -> list[tuple[float, float]]:
        return list(product(self.training.learning_rate, self.training.weight_decay))

    @cached_property
    def params(self) -> ModelParams:
        paper = ParamsFile(text=preset_text("paper"))
        return paper.section(f"models.{self.model}", plugin("models", self.model).Params)


def recipes(job: Job) -> "list[Recipe]":
    from benchmarks.references.recipe import Recipe

    sizes = job.training.model_dump(include={"batch_size", "accumulation", "epochs"})
    return [Recipe(job.model, job.classes, *point, **sizes, seed=job.seed) for point in job.points]


def fits(job: Job) -> "list[Fit]":
    from batipi.training.fit import Fit
    from batipi.training.grid import coinciding_points

    return [
        Fit(
            model=job.model,
            network=job.params.network.model_copy(update={"pretrained": job.model != "passt"}),
            training=job.training.model_copy(
                update={"learning_rate": [rate], "weight_decay": [decay]}
            ),
            classes=job.classes,
            train={path.stem: label for path, label in job.train},
            validation={path.stem: label for path, label in job.validation},
            keep="best_f1" if job.validation else "last",
            seed=job.seed,
        )
        for rate, decay in coinciding_points(job.training)
    ]


def cache_features(job: Job, clips: list[Clip], folder: Path) -> "FeatureCache":
    from batipi.calls.sequence import make_calls
    from batipi.core.workers import map_on_all_cores
    from batipi.models.common.cache import FeatureCache
    from batipi.models.common.registry import extract_features
    from batipi.recordings.audio import read_wav

    cache, params = FeatureCache(folder), job.params.features

    def cache_one(path: Path) -> None:
        cache[path.stem] = extract_features(job.model, *read_wav(path), make_calls([]), params)

    list(map_on_all_cores(cache_one, [path for path, _ in clips]))
    return cache


def ours(job: Job) -> None:
    import timm  # noqa: F401  (off the clock, as it is for the reference)

    from batipi.core.store import Store
    from batipi.models.common.device import best_device
    from batipi.training.execution import run_fits
    from batipi.training.fit import FitInputs, Fitted, run_fit, starting_weights

    grid = fits(job)
    start_clock()
    with TemporaryDirectory() as scratch:
        features = cache_features(job, job.train + job.validation, Path(scratch, "features"))
        if len(job.points) > 1:
            fitted = run_fits(grid, features, Store(Path(scratch, "fits")))
        else:
            [fit] = grid
            supplies = FitInputs(features, starting_weights(fit))
            _restart_clock_at_first_module()
            file = Store(Path(scratch)).put("fit", run_fit(fit, supplies, best_device()))
            fitted = [Fitted.read(fit, file)]
    losses = {epoch["train_loss"] for one in fitted for epoch in one.record.curves}
    if len(losses) < len(fitted) + job.training.epochs - 1:
        sys.exit("Epochs are missing, or the fits learned nothing: their losses are the same.")


def reference(job: Job) -> None:
    grid = recipes(job)
    start_clock()
    if len(grid) == 1:
        _restart_clock_at_first_module()
    for number, recipe in enumerate(grid):
        if number and number == len(grid) // 2:
            pause()
        recipe.fit(job.train, job.validation)


def _restart_clock_at_first_module() -> None:
    from torch.nn.modules.module import register_module_forward_pre_hook

    def restart(*_: object) -> None:
        hook.remove()
        start_clock()

    hook = register_module_forward_pre_hook(restart)


if __name__ == "__main__":
    side, file = sys.argv[1:]
    {"ours": ours, "reference": reference}[side](Job.model_validate_json(Path(file).read_bytes()))
    os._exit(0)  # unloading the libraries is no more part of training than loading them
