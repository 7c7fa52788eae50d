import numpy as np
import pytest

from batipi.calls.extent import measure_calls
from batipi.calls.sequence import FIELDS, make_calls
from tests.calls.detector.sounds import RATE, horseshoe, pipistrelle, scene


@pytest.fixture(scope="module")
def samples():
    call = 0.1 * pipistrelle()
    return scene([(0.1, call), (0.112, call / 4), (0.3, 0.1 * horseshoe())], 0.6)


def assert_complete(calls):
    assert not any(np.isnan(calls[name]).any() for name in FIELDS)
    assert (calls["protected_start"] <= calls["onset"]).all()
    assert (calls["onset"] <= calls["end"]).all()
    assert (calls["end"] <= calls["protected_end"]).all()
    assert (calls["low_hz"] <= calls["peak_hz"]).all()
    assert (calls["peak_hz"] <= calls["high_hz"]).all()


@pytest.mark.parametrize("late", [-0.003, 0, 0.003])
def test_a_bare_onset_gets_its_whole_call_and_echo(samples, late):
    onsets = np.array([0.1, 0.3]) + late
    calls = measure_calls(samples, RATE, make_calls(onsets))
    assert_complete(calls)
    assert calls["onset"].tolist() == onsets.tolist()
    assert calls["confidence"].tolist() == [1, 1]
    np.testing.assert_allclose(calls["end"], [0.106, 0.37], atol=0.001)
    np.testing.assert_allclose(calls["protected_end"], [0.121, 0.372], atol=0.003)
    np.testing.assert_allclose(calls["peak_hz"], [47_500, 82_000], atol=1500)
    assert (calls["protected_start"] < [0.1, 0.3]).all()


def test_what_a_person_gave_is_kept(samples):
    given = {"protected_start": 0.0995, "protected_end": 0.104, "low_hz": 90e3, "high_hz": 170e3}
    calls = measure_calls(samples, RATE, make_calls([0.1], **given))
    assert_complete(calls)
    assert {name: calls[name].item() for name in given} == given


@pytest.mark.parametrize("length", [0, 10, RATE // 10])
@pytest.mark.parametrize("onsets", [[], [0.0], [0.05, 0.0501, 0.1], [0.2]])
def test_marks_on_nothing_are_still_filled(length, onsets):
    for audio in (np.zeros(length, np.float32), scene([])[:length]):
        calls = measure_calls(audio, RATE, make_calls(onsets))
        assert_complete(calls)
        assert calls["onset"].tolist() == onsets
