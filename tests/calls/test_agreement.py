import numpy as np
import pytest

from batipi.calls.agreement import match_onsets, score_onsets
from benchmarks.detector_accuracy import call_counts, onset_scores


@pytest.mark.parametrize(
    ("labelled", "detected", "pairs"),
    [
        ([], [], []),
        ([1.0], [], []),
        ([1.0], [1.006], []),
        ([1.0], [0.997, 1.001], [(0, 1)]),
        ([1.0, 1.004], [1.003], [(1, 0)]),
        ([1.0, 1.005, 2.0], [1.004, 1.009, 2.0], [(0, 0), (1, 1), (2, 2)]),  # not greedy
    ],
)
def test_onsets_are_paired_one_to_one(labelled, detected, pairs):
    assert list(zip(*match_onsets(np.array(labelled), np.array(detected)), strict=True)) == pairs


def test_scores_pool_the_recordings():
    first = np.array([1.0, 2.0, 3.0]), np.array([1.001, 2.002])
    second = np.array([1.0]), np.array([0.996, 5.0, 6.0, 7.0])
    assert score_onsets([first, second]) == {
        "recordings": 2,
        "labelled": 4,
        "detected": 6,
        "matched": 3,
        "precision": 0.5,
        "recall": 0.75,
        "f1": 0.6,
        "median_error_ms": 2.0,
    }


def test_the_detector_agrees_with_people_on_real_recordings(reference):
    scores = onset_scores(reference / "recordings" / "annotated")
    assert scores["labelled"] == 298
    assert scores["f1"] >= 0.92
    assert scores["median_error_ms"] <= 0.5


def test_real_recordings_have_calls_only_if_they_have_bats(reference):
    assert call_counts(reference / "recordings" / "no-bat", 10) == [0] * 4
    with_bats = call_counts(reference / "recordings" / "europe")
    assert len(with_bats) == 58
    assert min(with_bats) > 0
