from pathlib import Path

import pandas as pd
import torch

from batipi.training.experiments import Trainer
from batipi.training.final import fit_on_everything
from batipi.training.fit import Fitted, Record
from batipi.training.grid import Point, coinciding_points
from batipi.training.outputs import grid_table

PAPER_GRID = {"learning_rate": [1e-5, 2e-5, 5e-5], "weight_decay": [1e-5, 1e-4, 1e-3]}
SEGMENTS = pd.DataFrame(
    {"segment": f"{n}", "species": "ab"[n % 2], "group": f"g{n // 2}", "fold": n // 2 % 3}
    for n in range(60)
)


def trainer(params, fits, f1=lambda fit: 0.5, **training):
    """One that notes each fit in `fits` instead of running it."""

    def run(asked):
        fits.extend(asked)
        return [
            Fitted(f, Path(), Record(epoch=1, curves=[{"validation_f1": f1(f)}])) for f in asked
        ]

    model = params.models["efficientnet"]
    model = model.model_copy(update={"training": model.training.model_copy(update=training)})
    return Trainer("efficientnet", model, ["a", "b"], 0, run)


def training_sets():
    return {fold: SEGMENTS[SEGMENTS["fold"] != fold] for fold in range(3)}


def favours_a_rate_per_fold(fit):
    """Fold 0 likes the highest rate very much, and the other two like the lowest a little."""
    if "0" not in fit.train and "6" not in fit.train and "12" not in fit.train:
        return 1.0 if fit.point.learning_rate == 5e-5 else 0.0
    return 0.6 if fit.point.learning_rate == 1e-5 else 0.5


def test_points_coincide_exactly_when_adamw_gives_the_same_weights(params):
    def weights(point):
        torch.manual_seed(0)
        values = torch.nn.Parameter(torch.randn(5000))
        optimizer = torch.optim.AdamW([values], point[0], weight_decay=point[1], fused=True)
        for _ in range(5):
            values.grad = torch.randn(5000)
            optimizer.step()
        return values.detach().numpy().tobytes()

    grid = coinciding_points(params.models["efficientnet"].training.model_copy(update=PAPER_GRID))
    assert sum(map(len, grid.values())) == 9
    assert len({weights(point) for point in grid}) == len(grid) == 4
    for fitted, alike in grid.items():
        assert {weights(point) for point in alike} == {weights(fitted)}


def test_strict_chooses_inside_each_training_fold(params):
    fits = []
    one = trainer(params, fits, favours_a_rate_per_fold, patience=5, **PAPER_GRID)
    searches = one.strict(training_sets(), repeats=1)
    assert len(fits) == 3 * 4
    group = SEGMENTS.set_index("segment")["group"]
    for search in searches:
        tested = SEGMENTS.loc[SEGMENTS["fold"] == search.fold, "group"]
        for fit in (fitted.fit for fitted in search.candidates):
            train, validation = set(group[list(fit.train)]), set(group[list(fit.validation)])
            assert validation
            assert not train & validation
            assert not (train | validation) & set(tested)
    assert [search.chosen.fit.point.learning_rate for search in searches] == [5e-5, 1e-5, 1e-5]

    grid = grid_table(searches, one.params.training, experiment="within", model="m", condition="c")
    assert (len(grid), grid["chosen"].sum(), grid["fitted_as"].nunique()) == (27, 3, 4)

    last = fit_on_everything(one, SEGMENTS, searches).fit
    assert (len(last.train), last.point.learning_rate, last.training.epochs) == (60, 1e-5, 1)


def test_strict_trains_on_the_whole_fold_when_there_is_nothing_to_choose(params):
    fits = []
    trainer(params, fits).strict(training_sets(), repeats=2)
    assert [(len(fit.train), len(fit.validation), fit.keep) for fit in fits] == [
        (40, 0, "last")
    ] * 6
    assert len({fit.seed for fit in fits}) == 6


def test_the_next_steps_fit_is_made_early_only_if_it_is_known_and_is_never_scored(params):
    early, later = [], []
    searches = trainer(params, early).strict(training_sets(), 1, next_set=SEGMENTS)
    trainer(params, later).strict({0: SEGMENTS}, 1)
    assert [len(search.chosen.fit.train) for search in searches] == [40] * 3
    assert early[3:] == later

    searching = []
    trainer(params, searching, patience=5).strict(training_sets(), 1, next_set=SEGMENTS)
    assert len(searching) == 3


def test_the_paper_chooses_one_point_on_the_reported_folds(params):
    one = trainer(params, [], favours_a_rate_per_fold, patience=5, **PAPER_GRID)
    searches = one.paper_cross_validation(SEGMENTS, repeats=1)
    assert {search.chosen.fit.point.learning_rate for search in searches} == {5e-5}
    for search in searches:
        reported = SEGMENTS.loc[SEGMENTS["fold"] == search.fold, "segment"]
        assert list(search.chosen.fit.validation) == list(reported)
        assert search.chosen.fit.keep == "best_f1"

    grid = pd.DataFrame([{"repeat": 0, "chosen": True, **Point(5e-5, 1e-5)._asdict()}])
    [held_out] = one.paper_held_out(SEGMENTS[:48], grid)
    fit = held_out.chosen.fit
    assert (fit.keep, fit.validation, fit.point) == ("lowest_loss", {}, (5e-5, 1e-5))
