"""Stage `score`: every prediction of the study in one table."""

from itertools import product
from pathlib import Path

import click
import pandas as pd

from batipi.classifiers.common.baselines import describe_baseline
from batipi.core import paths
from batipi.core.params import ParamsFile
from batipi.core.plugins import plugin
from batipi.core.tables import make_table, read_table, write_table
from batipi.models.common.registry import describe_model
from batipi.training.evaluation import transfer_predictions
from batipi.training.params import StudyParams
from batipi.training.tables import Grid, Models, Predictions, Splits


@click.command()
def score() -> None:
    """Apply experiment 1's models to the other conditions, and gather all predictions."""
    params = ParamsFile()
    study = params.section("study", StudyParams)
    splits = read_table(Splits, paths.SPLITS / "splits.csv")
    # Folders of models and conditions that have left the study may still be lying there.
    trained = list(product(["within", "cross"], study.models, study.conditions))
    pretrained = list(product(["pretrained"], study.baselines, study.conditions))
    files = (Path(paths.METRICS, *one, "predictions.csv") for one in trained + pretrained)
    tables = [read_table(Predictions, file) for file in files]
    predictions = pd.concat([*tables, *transfer_predictions(study, splits)], ignore_index=True)
    grids = [read_table(Grid, Path(paths.METRICS, *one, "grid.csv")) for one in trained]
    packages = {name: plugin("models", name) for name in study.models}
    texts = {
        name: describe_model(name, params.section(f"models.{name}", one.Params).network)
        for name, one in packages.items()
    }
    texts |= {name: describe_baseline(name) for name in study.baselines}
    roles = {name: getattr(one, "ROLE", None) for name, one in packages.items()}
    models = (
        {"model": name, "title": title, "description": description, "role": roles.get(name)}
        for name, (title, description) in texts.items()
    )
    write_table(predictions, Predictions, paths.METRICS / "predictions.csv")
    write_table(pd.concat(grids, ignore_index=True), Grid, paths.METRICS / "grid.csv")
    write_table(make_table(Models, models), Models, paths.METRICS / "models.csv")
