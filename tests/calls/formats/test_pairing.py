from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from batipi.calls.formats.marks import Mark
from batipi.calls.formats.pairing import calls_from_marks


def onset(time):
    return Mark("onset", time, time)


def call(start, end):
    return Mark("call", start, end)


def echo(start, end):
    return Mark("echo", start, end)


CASES = {
    "an onset alone": ([onset(1)], [(1, nan, nan)]),
    "an interval alone": ([call(1, 2)], [(1, 1, 2)]),
    "a call marked as a point": ([call(1, 1)], [(1, nan, nan)]),
    "an onset that was dragged": ([Mark("onset", 1, 1.001)], [(1, nan, nan)]),
    "an onset inside": ([call(1, 2), onset(1.5)], [(1.5, 1, 2)]),
    "an onset clicked early": ([onset(0.998), call(1, 2)], [(0.998, 0.998, 2)]),
    "an onset of another call": ([onset(0.9), call(1, 2)], [(0.9, nan, nan), (1, 1, 2)]),
    "one interval, two onsets": ([call(1, 3), onset(1), onset(2)], [(1, 1, 3), (2, nan, nan)]),
    "overlapping intervals": (
        [onset(1), call(1, 4), onset(2), call(2, 3)],
        [(1, 1, 4), (2, 2, 3)],
    ),
    "a harmonic's own box": ([call(1, 2), call(1, 2.5)], [(1, 1, 2.5)]),
    "two intervals around an onset": (
        [call(0, 0.1), onset(1.5), call(1, 2), call(1.2, 3)],
        [(0, 0, 0.1), (1.5, 1, 3)],
    ),
    "marked twice": ([onset(1), onset(1), call(1, 2), call(1, 2)], [(1, 1, 2)]),
    "an echo": ([call(1, 2), echo(2.5, 3), call(4, 5)], [(1, 1, 3), (4, 4, 5)]),
    "an echo of no call": ([echo(0.5, 0.6), onset(1)], [(1, 0.5, nan)]),
    "an echo that reaches the next call": (
        [call(1, 2), echo(2.5, 4.001), onset(4)],
        [(1, 1, 4.001), (4, nan, nan)],
    ),
    "a call cut by the file's start": ([call(-1, 2)], [(0, 0, 2)]),
    "nothing but noise": ([echo(1, 2)], []),
}


@pytest.mark.parametrize("case", CASES)
def test_pairing(case):
    marks, expected = CASES[case]
    for order in (marks, marks[::-1]):
        calls = calls_from_marks(order)[["onset", "protected_start", "protected_end"]]
        np.testing.assert_array_equal(calls.tolist(), expected)


TIME = st.integers(0, 600).map(lambda step: step / 20_000)


@given(st.lists(st.tuples(st.sampled_from(["onset", "call", "echo"]), TIME, TIME), max_size=8))
def test_marked_audio_is_never_background(drawn):
    marks = [onset(0.01), *(Mark(kind, start, start + length) for kind, start, length in drawn)]
    calls = calls_from_marks(marks)
    starts = np.fmin(calls["protected_start"], calls["onset"])
    ends = np.fmax(calls["protected_end"], calls["onset"])
    assert (np.diff(calls["onset"]) > 0).all()
    for mark in marks:
        if mark.kind != "onset" and mark.end > mark.start:
            assert ((starts <= mark.start) & (mark.end <= ends)).any()
