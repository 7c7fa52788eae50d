"""The model for the field: trained on everything, and calibrated on out-of-fold predictions."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from batipi.calls.bats import sort_into_bats
from batipi.calls.detection import detect_calls
from batipi.calls.isolation import without_other_bats
from batipi.calls.sequence import Calls
from batipi.classifiers.common.base import Clip
from batipi.classifiers.common.pooling import Floats, evidence, without_buzzes
from batipi.classifiers.common.unknown import measure
from batipi.core.params import ParamsFile
from batipi.core.plugins import plugin
from batipi.core.workers import map_on_all_cores
from batipi.models.common.cache import FeatureCache
from batipi.models.common.card import Card
from batipi.models.common.checkpoint import load_network, save_checkpoint
from batipi.models.common.inference import compute_logits
from batipi.models.common.registry import Features, extract_features
from batipi.training.calibration import HeardBat, calibrate
from batipi.training.experiments import Search, Trainer
from batipi.training.fit import Fitted
from batipi.training.outputs import make_card, make_trainer
from batipi.training.splits import assign_folds

SAME_CALL = 0.003  # seconds between a label's onset and the detector's

ClipOf = Callable[[str], Clip]  # a segment's audio, with its labelled calls


def train_final(
    params: ParamsFile,
    model: str,
    segments: pd.DataFrame,
    features: FeatureCache,
    clip_of: ClipOf,
    folder: Path,
) -> None:
    folds = assign_folds(segments, params.section("study.folds", int), params.seed)
    trainer = make_trainer(params, model, segments, features)
    if for_field := getattr(plugin("models", model), "for_field", None):
        trainer = replace(trainer, params=for_field(trainer.params))
    training_sets = {fold: segments[folds != fold] for fold in sorted(set(folds))}
    searches = trainer.strict(training_sets, repeats=1, next_set=segments)
    fitted = fit_on_everything(trainer, segments, searches)
    card = make_card(params, trainer, "natural", fitted)
    heard: dict[str, list[HeardBat]] = {}
    for search in searches:
        test = list(segments.loc[folds == search.fold, "segment"])
        heard.update(zip(test, _hear(search.chosen, card, clip_of, test), strict=True))
    labels = np.array([card.classes.index(name) for name in segments["species"]])
    bats = [heard[segment] for segment in segments["segment"]]
    temperature, known = calibrate(bats, labels, folds, card.classes)
    card = card.model_copy(update={"temperature": temperature, "known_calls": known})
    save_checkpoint(fitted.weights, card, folder)


def fit_on_everything(trainer: Trainer, segments: pd.DataFrame, searches: list[Search]) -> Fitted:
    """Fit the grid point that most folds chose, for as long as they found best."""
    [(point, _)] = Counter(search.chosen.fit.point for search in searches).most_common(1)
    epochs = [one.chosen.record.epoch for one in searches if one.chosen.fit.point == point]
    fit = trainer.plan(segments, segments[:0], point, repeat=0, keep="last")
    training = fit.training.model_copy(update={"epochs": int(np.ceil(np.median(epochs)))})
    return trainer.run([replace(fit, training=training)])[0]


def _hear(fitted: Fitted, card: Card, clip_of: ClipOf, test: list[str]) -> Iterator[list[HeardBat]]:
    network = load_network(fitted.weights, card)
    for bats in map_on_all_cores(partial(_bats_of, card, clip_of), test):
        measures, weights, features = zip(*bats, strict=True)
        yield list(map(HeardBat, measures, weights, compute_logits(network, features).numpy()))


def _bats_of(card: Card, clip_of: ClipOf, segment: str) -> list[tuple[Floats, float, Features]]:
    """Each bat's measurements, weight and features, found as `predict` would find them.

    A person's boxes and the simulator's labels measure a call in other ways than the detector.
    """
    samples, rate, labelled = clip_of(segment)
    assert labelled is not None
    calls = detect_calls(samples, rate, card.detector)
    calls = calls if _is_labelled(calls, labelled).any() else labelled
    bats, found = sort_into_bats(calls), []
    for bat in range(bats.max() + 1):
        own = calls[bats == bat]
        alone = without_other_bats(samples, rate, own, calls[bats != bat])
        settings = card.model_params.features
        features = extract_features(card.model, alone, rate, without_buzzes(own), settings)
        found.append(
            (measure(own), float(evidence(own) @ _is_labelled(own, labelled)) ** 2, features)
        )
    return found


def _is_labelled(calls: Calls, labelled: Calls) -> Floats:
    onsets = calls["onset"][:, None]
    inside = (labelled["onset"] - SAME_CALL <= onsets) & (onsets <= labelled["end"] + SAME_CALL)
    return np.array(inside.any(axis=1), float)
