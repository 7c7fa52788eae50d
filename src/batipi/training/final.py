"""The model for the field: trained on everything, and calibrated on out-of-fold predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize_scalar
from torch.nn.functional import cross_entropy

from batipi.training.experiments import Search, Trainer
from batipi.training.store import Fitted

TEMPERATURES = (0.05, 20)


def fit_on_everything(trainer: Trainer, segments: pd.DataFrame, searches: list[Search]) -> Fitted:
    """Fit the grid point that most folds chose, for as long as they found best."""
    [(point, _)] = Counter(search.chosen.fit.point for search in searches).most_common(1)
    epochs = [one.chosen.record.epoch for one in searches if one.chosen.fit.point == point]
    fit = trainer.plan(segments, segments[:0], point, repeat=0, keep="last")
    training = fit.training.model_copy(update={"epochs": int(np.ceil(np.median(epochs)))})
    return trainer.run([replace(fit, training=training)])[0]


def fit_temperature(logits: torch.Tensor, labels: Sequence[int]) -> float:
    """The divisor of the logits that makes the true classes most likely."""
    # Where no answer is wrong, the likelihood alone would claim certainty. As in Platt's scaling,
    # n right answers vouch for (n + 1) / (n + 2) and no more.
    doubt = 1 / (len(labels) + 2)

    def loss(log_temperature: float) -> float:
        scaled = logits.double() / np.exp(log_temperature)
        return cross_entropy(scaled, torch.tensor(labels), label_smoothing=doubt).item()

    best = minimize_scalar(loss, bounds=tuple(np.log(TEMPERATURES)), method="bounded")
    return round(float(np.exp(best.x)), 4)
