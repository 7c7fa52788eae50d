import pandas as pd
import pytest

from batipi.results.scores import score_rows, species_rows, split_arms


def arms(experiment, species, predicted, **columns):
    fields = {"experiment": experiment, "model": "m", "tested_on": "natural", "known": True}
    fields |= {"trained_on": "natural", "repeat": 0, "fold": 0, "segment": range(len(species))}
    answers = {"species": list(species), "predicted": list(predicted)}
    return split_arms(pd.DataFrame(fields | answers | columns))


def test_no_answer_and_an_absent_species_are_wrong_and_add_no_class_to_the_macro_scores():
    known = [True, True, True, True, False]
    table = arms("pretrained", "aabbc", ["a", None, "b", "z", "a"], known=known)
    scores = {(row["scope"], row["metric"]): row["value"] for row in score_rows(table)}
    assert scores["all", "accuracy"] == pytest.approx(2 / 5)
    assert scores["all", "macro_precision"] == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert scores["known", "accuracy"] == pytest.approx(2 / 4)
    assert scores["known", "macro_f1"] == pytest.approx(2 / 3)
    species = [row for row in species_rows(table) if row["scope"] == "all"]
    assert [(row["species"], row["known"], row["recall"]) for row in species] == [
        ("a", True, 0.5),
        ("b", True, 0.5),
        ("c", False, 0),
    ]


def test_the_pooled_score_and_the_mean_over_uneven_folds_are_both_given():
    accuracy = next(score_rows(arms("within", "abab", "abaa", fold=[0, 0, 0, 1])))
    assert (accuracy["value"], accuracy["fold_mean"]) == (0.75, 0.5)
    assert accuracy["fold_sd"] == pytest.approx(0.5**0.5)


def test_seeds_are_averaged_and_do_not_multiply_the_segments():
    table = arms("cross", "abab", "abaa", repeat=[0, 0, 1, 1], segment=[0, 1, 0, 1])
    accuracy = next(score_rows(table))
    assert (accuracy["value"], accuracy["segments"], accuracy["seeds"]) == (0.75, 2, 2)
