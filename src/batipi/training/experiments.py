"""Which fits an experiment needs, and which of them it keeps, under either protocol."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from batipi.core.seeds import random_stream
from batipi.models.common.params import ModelParams
from batipi.recordings.zero_crossing import FULL_SPECTRUM
from batipi.training.fit import Fit, Fitted
from batipi.training.grid import Point, coinciding_points
from batipi.training.params import StudyParams
from batipi.training.splits import hold_out

log = logging.getLogger(__name__)

NO_FOLD = -1


@dataclass(frozen=True)
class Search:
    """The grid points that were fitted for one fold, and the one that was chosen."""

    repeat: int
    fold: int
    candidates: list[Fitted]
    chosen: Fitted


@dataclass(frozen=True)
class Trainer:
    """Trains one model on one condition's features."""

    model: str
    params: ModelParams
    classes: list[str]
    seed: int
    run: Callable[[Sequence[Fit]], list[Fitted]]
    kinds: Sequence[str] = (FULL_SPECTRUM,)  # of the recordings

    def cross_validate(
        self, splits: pd.DataFrame, study: StudyParams, next_set: pd.DataFrame | None = None
    ) -> list[Search]:
        """Experiment 1."""
        if study.protocol == "paper":
            return self.paper_cross_validation(splits, study.repeats)
        folds = sorted(set(splits["fold"]))
        training_sets = {fold: splits[splits["fold"] != fold] for fold in folds}
        return self.strict(training_sets, study.repeats, next_set)

    def strict(
        self,
        training_sets: dict[int, pd.DataFrame],
        repeats: int,
        next_set: pd.DataFrame | None = None,
    ) -> list[Search]:
        """Choose within each fold's training set. No test segment is so much as passed in.

        `next_set` is a training set that a later step will ask for. If there is nothing to choose,
        it is fitted now, on a core that might be idle, and that step finds it in the store.
        """
        training = self.params.training
        is_fixed = len(coinciding_points(training)) == 1 and training.patience is None
        early = {NO_FOLD: next_set} if is_fixed and next_set is not None else {}
        splits = {}
        for fold, segments in (training_sets | early).items():
            held = np.zeros(len(segments), bool) if is_fixed else hold_out(segments, self.seed)
            splits[fold] = segments[~held], segments[held]
        return [
            Search(repeat, fold, fits, max(fits, key=lambda one: one.record.validation_f1))
            for (repeat, fold), fits in self._search(splits, repeats).items()
            if fold != NO_FOLD
        ]

    def paper_cross_validation(self, segments: pd.DataFrame, repeats: int) -> list[Search]:
        """Choose epochs and one grid point on the very folds that are reported."""
        splits = {
            fold: (segments[segments["fold"] != fold], segments[segments["fold"] == fold])
            for fold in sorted(set(segments["fold"]))
        }
        fitted = self._search(splits, repeats)
        searches = []
        for repeat in range(repeats):
            f1 = [[one.record.validation_f1 for one in fitted[repeat, fold]] for fold in splits]
            best = int(np.mean(f1, axis=0).argmax())
            searches += [
                Search(repeat, fold, fitted[repeat, fold], fitted[repeat, fold][best])
                for fold in splits
            ]
        return searches

    def paper_held_out(self, train: pd.DataFrame, grid: pd.DataFrame) -> list[Search]:
        """Train for all epochs at the point chosen in `grid`, and keep the lowest training loss."""
        points = {
            row["repeat"]: Point(row["learning_rate"], row["weight_decay"])
            for row in grid[grid["chosen"]].to_dict("records")
        }
        fits = [
            self.plan(train, train[:0], point, repeat, "lowest_loss")
            for repeat, point in points.items()
        ]
        return [
            Search(repeat, 0, [one], one)
            for repeat, one in zip(points, self.run(fits), strict=True)
        ]

    def plan(
        self,
        train: pd.DataFrame,
        validation: pd.DataFrame,
        point: Point,
        repeat: int,
        keep: Literal["last", "best_f1", "lowest_loss"],
    ) -> Fit:
        one_point = {"learning_rate": [point.learning_rate], "weight_decay": [point.weight_decay]}
        # The seed differs between folds but not between conditions, which keeps those paired.
        seed = random_stream(self.seed, "fit", repeat, *train["segment"]).integers(2**63)
        return Fit(
            model=self.model,
            network=self.params.network,
            training=self.params.training.model_copy(update=one_point),
            classes=len(self.classes),
            train=self._labels(train),
            validation=self._labels(validation),
            keep=keep,
            seed=int(seed),
        )

    def _labels(self, segments: pd.DataFrame) -> dict[str, int]:
        labels = map(self.classes.index, segments["species"])
        return dict(zip(segments["segment"], labels, strict=True))

    def _search(
        self, splits: dict[int, tuple[pd.DataFrame, pd.DataFrame]], repeats: int
    ) -> dict[tuple[int, int], list[Fitted]]:
        """Fit each distinct grid point on each fold's training and validation segments."""
        grid = coinciding_points(self.params.training)
        for alike in grid.values():
            if len(alike) > 1:
                log.info(
                    "Fitted once, as they give the same weights: %s", ", ".join(map(str, alike))
                )
        keep: Literal["last", "best_f1"] = "best_f1" if self.params.training.patience else "last"
        searches = [(repeat, fold) for repeat in range(repeats) for fold in splits]
        fits = [
            self.plan(*splits[fold], point, repeat, keep)
            for repeat, fold in searches
            for point in grid
        ]
        fitted = iter(self.run(fits))
        return {search: [next(fitted) for _ in grid] for search in searches}
