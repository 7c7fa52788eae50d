"""Intervals and tests that treat a group of recordings, and a fit, as one piece of evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]

POWER = 0.8
BATCH = 1000  # resamples held in memory at once


@dataclass(frozen=True)
class Estimate:
    """A mean over segments, with the standard error and degrees of freedom of its t interval."""

    value: float
    error: float
    freedom: float
    segments: int

    def interval(self, alpha: float) -> tuple[float, float]:
        margin = float(stats.t.isf(alpha / 2, self.freedom)) * self.error
        return self.value - margin, self.value + margin

    def detectable(self, alpha: float) -> float:
        """The smallest true difference that a test at `alpha` would find four times in five."""
        tails = [alpha / 2, 1 - POWER]
        # However well two conditions agree, an effect must change enough answers to be seen.
        fewest_answers = np.sum(stats.norm.isf(tails)) ** 2
        by_spread = np.sum(stats.t.isf(tails, self.freedom)) * self.error
        return float(max(by_spread, fewest_answers / self.segments))


def estimate_mean(rows: pd.DataFrame, resamples: int, rng: np.random.Generator) -> Estimate:
    """The mean of `value`, in a table with a row per segment and seed.

    `group` names what was sampled together, `repeat` the seed, and `fit` the training run that
    gave the answer.
    """
    totals, sizes = _by_group(rows)
    sampling, freedom = _sampling_variance(totals, sizes, resamples, rng)
    training, training_freedom = _training_variance(rows)
    variance = sampling + training
    satterthwaite = variance**2 / (sampling**2 / freedom + training**2 / training_freedom)
    return Estimate(rows["value"].mean(), np.sqrt(variance), satterthwaite, round(sizes.sum()))


def _by_group(rows: pd.DataFrame) -> tuple[Floats, Floats]:
    """The total of `value` in each group and its number of segments, for an average seed."""
    groups, seeds = pd.factorize(rows["group"])[0], rows["repeat"].nunique()
    return np.bincount(groups, rows["value"]) / seeds, np.bincount(groups) / seeds


def _sampling_variance(
    totals: Floats, sizes: Floats, resamples: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The variance of the mean in a bootstrap over groups, and its degrees of freedom."""
    # Uneven groups are worth fewer even ones (Kish's effective number).
    freedom = max(sizes.sum() ** 2 / (sizes**2).sum() - 1, 1)
    # As if one more answer had changed each way, so that a sample in which none happened to change
    # does not claim certainty. This is the adjustment of Bonett and Price for paired proportions.
    variance = 2 / sizes.sum() ** 2
    if len(totals) > 1:
        bootstrap = stats.bootstrap(
            (totals, sizes),
            lambda total, size, axis: total.sum(axis) / size.sum(axis),
            paired=True,
            method="percentile",
            n_resamples=resamples,
            batch=BATCH,
            rng=rng,
        )
        variance += bootstrap.standard_error**2 * (freedom + 1) / freedom
    return variance, freedom


def _training_variance(rows: pd.DataFrame) -> tuple[float, float]:
    """The variance that the luck of training adds to the mean, and its degrees of freedom.

    A bad fit is wrong on many groups at once, which no resampling of groups can see. It shows as
    fits, or whole seeds, that differ by more than their groups explain.
    """
    explained, _ = _variance_between(rows, "group", "repeat")
    spreads = (_variance_between(rows, "fit", "repeat"), _variance_between(rows, "repeat"))
    excesses = [(spread - explained, freedom) for spread, freedom in spreads if spread > explained]
    variance, freedom = max(excesses, default=(0.0, 0))
    # At one degree of freedom, two seeds that differ by luck would stretch an interval without end.
    return variance, max(freedom, 2)


def _variance_between(rows: pd.DataFrame, *keys: str) -> tuple[float, int]:
    """The variance of the mean if the clusters that `keys` name were independent, and its df."""
    codes = [pd.factorize(rows[key])[0] for key in keys]
    clusters = np.ravel_multi_index(codes, [code.max() + 1 for code in codes])
    values = rows["value"].to_numpy()
    sums = np.bincount(clusters, (values - values.mean()) / len(values))
    freedom = len(sums) - 1
    return (len(sums) * sums.var(ddof=1) if freedom else 0.0), freedom


def paired_p(
    rows: pd.DataFrame, estimate: Estimate, resamples: int, rng: np.random.Generator
) -> float:
    """The two-sided p of a paired difference: the largest of the tests that it has to pass.

    Flipping the signs of whole groups is exact for the fits at hand, and the interval's t test also
    knows how much fits vary. With several seeds, the fits must agree among themselves as well.
    """
    totals, _ = _by_group(rows)
    totals = totals[totals != 0]
    if len(totals) < 2:
        return 1.0
    flips = stats.permutation_test(
        (totals,),
        lambda flipped, axis: abs(flipped.sum(axis)),
        permutation_type="samples",
        alternative="greater",
        n_resamples=resamples,
        batch=BATCH,
        rng=rng,
    )
    tests = [flips.pvalue, _t_test(estimate.value, estimate.error, estimate.freedom)]
    if rows["repeat"].nunique() > 1:
        variance, freedom = _variance_between(rows, "fit", "repeat")
        tests.append(_t_test(estimate.value, np.sqrt(variance), freedom) if variance else 0)
    return float(max(tests))


def _t_test(value: float, error: float, freedom: float) -> float:
    return float(2 * stats.t.sf(abs(value) / error, freedom))


def chance_accuracy(rows: pd.DataFrame) -> float:
    """The accuracy expected of these same answers if each fit's labels were shuffled."""
    truth, answers = (rows.groupby(["fit", column]).size() for column in ("species", "predicted"))
    pairs = truth * answers.rename_axis(truth.index.names)
    return float((pairs.groupby(level="fit").sum() / rows.groupby("fit").size()).sum() / len(rows))


def permuted_labels_p(rows: pd.DataFrame, resamples: int, rng: np.random.Generator) -> float:
    """The one-sided p of answers that match `species` better than permuted labels do.

    The segments of one species in one group are a block: it has one vote and moves as a whole.
    Labels move only among the blocks of one `fit`, none of which that fit was trained on.
    """
    truth, species = pd.factorize(rows["species"])
    answers = species.get_indexer(pd.Index(rows["predicted"]))
    names = pd.factorize(rows["group"])[0] * len(species) + truth  # of the blocks
    fits = rows["fit"].to_numpy()
    observed, null = 0.0, np.zeros(resamples)
    for fit in np.unique(fits):
        present, block = np.unique(names[fits == fit], return_inverse=True)
        blocks, labels = np.arange(len(present)), present % len(species)
        # The last column takes the answers that name none of the species.
        shares = np.zeros((len(blocks), len(species) + 1))
        np.add.at(shares, (block, answers[fits == fit]), 1 / np.bincount(block)[block])
        expected = shares[:, labels].mean(axis=1).sum()
        observed += shares[blocks, labels].sum() - expected
        permuted = rng.permuted(np.tile(labels.astype(np.int16), (resamples, 1)), axis=1)
        null += shares[blocks, permuted].sum(axis=1) - expected
    if rows["fit"].nunique() > 1:
        # Two groups that resemble each other by luck are each in the other's training set, so
        # cross-validation counts that luck twice. Permuting without refitting counts it once.
        null *= np.sqrt(2)
    return float((1 + (null >= observed - 1e-9).sum()) / (1 + resamples))


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values, which hold the chance of any false finding in a family to alpha."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
