"""Predictions with a known truth, and a study folder around them, made without any training."""

import numpy as np
import pandas as pd
from click.testing import CliRunner
from ruamel.yaml import YAML

from batipi import tables
from batipi.cli import main
from batipi.params import DEFAULTS, load_params

SPECIES = ("Myotis myotis", "Myotis nattereri", "Nyctalus noctula", "Pipistrellus pipistrellus")


def make_splits(species=SPECIES, each=10, folds=5):
    rows = [
        {"segment": f"s{s}_{i}", "file": f"{name}/{i}.wav", "species": name, "group": f"g{s}_{i}"}
        | {"fold": i % folds, "held_out": i % folds == 0}
        for s, name in enumerate(species)
        for i in range(each)
    ]
    return tables.make_table(tables.Splits, rows)


def make_predictions(splits, study, accuracy=lambda model, trained_on, tested_on: 0.7, seed=0):
    """Every arm of `study`. An answer is right with the probability that `accuracy` gives."""
    rng = np.random.default_rng(seed)
    species = splits["species"].unique()
    truth = pd.Index(species).get_indexer(splits["species"])
    arms = [
        ("pretrained", name, None, on, 0) for name in study.baselines for on in study.conditions
    ]
    for model in study.models:
        for trained in study.conditions:
            for repeat in range(study.repeats):
                arms.append(("cross", model, trained, "natural", repeat))
                arms += [
                    ("within" if on == trained else "transfer", model, trained, on, repeat)
                    for on in study.conditions
                ]
    parts = []
    for experiment, model, trained, tested, repeat in sorted(arms, key=lambda arm: not arm[2]):
        known = (truth > 0) | (experiment != "pretrained")
        right = known & (rng.random(len(splits)) < accuracy(model, trained, tested))
        wrong = (truth + rng.integers(1, len(species), len(splits))) % len(species)
        part = splits.assign(
            experiment=experiment,
            model=model,
            trained_on=trained,
            tested_on=tested,
            repeat=repeat,
            known=known,
            predicted=pd.Series(species[np.where(right, truth, wrong)]).where(known),
            probability=0.5,
        )
        parts.append(part[part["held_out"]] if experiment == "cross" else part)
    return tables.Predictions.validate(pd.concat(parts, ignore_index=True).drop(columns="held_out"))


def write_params(folder, **sections):
    """The default parameters with some keys of some sections replaced."""
    yaml = YAML(typ="safe")
    values = yaml.load(DEFAULTS)
    for section, changes in sections.items():
        values[section] |= changes
    yaml.dump(values, folder / "params.yaml")
    return load_params(folder / "params.yaml")


def run_stage(name):
    result = CliRunner().invoke(main, ["stage", name], catch_exceptions=False)
    assert result.exit_code == 0, result.output
