"""The grid of learning rates and weight decays."""

from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from batipi.models.common.params import TrainingParams
from batipi.training.params import StudyParams


class Point(NamedTuple):
    learning_rate: float
    weight_decay: float

    def __str__(self) -> str:
        return f"lr{self.learning_rate:g}-wd{self.weight_decay:g}"


def coinciding_points(training: TrainingParams) -> dict[Point, list[Point]]:
    """Each point worth fitting, with all the points that give the same weights as it does.

    AdamW multiplies float32 weights by `1 - lr * wd`. Where that rounds to 1, the decay does
    nothing at all, as for eight of the paper's nine points.
    """
    alike: dict[Point, list[Point]] = {}
    for rate, decay in product(training.learning_rate, training.weight_decay):
        decays = np.float32(1 - rate * decay) != 1
        alike.setdefault(Point(rate, decay if decays else 0), []).append(Point(rate, decay))
    return {points[0]: points for points in alike.values()}


def fits_by_arm(study: StudyParams, model: str, training: TrainingParams) -> list[int]:
    """A model's fits for each condition, then for its final form. Those that coincide run once."""
    points, arms = len(coinciding_points(training)), []
    if model in study.models:
        # The paper's experiment 2 takes its grid point from experiment 1.
        cross = 1 if study.protocol == "paper" else points
        arms += [(points * study.folds + cross) * study.repeats] * len(study.conditions)
    return arms + [points * study.folds + 1] * (model in study.final)


def count_fits(study: StudyParams, models: Mapping[str, Any]) -> int:
    """The fits of the whole study."""
    trainings = {name: dict(models[name])["training"] for name in study.listed("models")}
    return sum(
        sum(fits_by_arm(study, name, TrainingParams.model_validate(training)))
        for name, training in trainings.items()
    )
