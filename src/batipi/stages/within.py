"""Stage `within`: experiment 1."""

import click

from batipi.core import paths
from batipi.core.params import ParamsFile
from batipi.core.tables import read_table
from batipi.models.common.cache import FeatureCache
from batipi.training.outputs import make_trainer, save_experiment
from batipi.training.params import StudyParams
from batipi.training.tables import Splits


@click.command()
@click.argument("model")
@click.argument("condition")
def within(model: str, condition: str) -> None:
    """Cross-validate MODEL, trained and tested on CONDITION."""
    params, splits = ParamsFile(), read_table(Splits, paths.SPLITS / "splits.csv")
    trainer = make_trainer(params, model, splits, FeatureCache(paths.FEATURES / model / condition))
    study = params.section("study", StudyParams)
    searches = trainer.cross_validate(splits, study, next_set=splits[~splits["held_out"]])
    save_experiment(params, trainer, searches, splits, "within", condition)
