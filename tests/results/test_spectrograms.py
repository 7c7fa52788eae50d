import numpy as np
import pytest
from matplotlib.figure import Figure

from batipi.calls.sequence import make_calls
from batipi.results.spectrograms import draw_segment
from tests.cli.study import RATE, sweeps


@pytest.mark.parametrize("seconds", [0.5, 6])
def test_a_call_is_drawn_at_its_time_and_frequency(seconds):
    axes = Figure().subplots()
    calls = make_calls([0.3], protected_start=0.299, protected_end=0.31)
    draw_segment(axes, sweeps([0.3], seconds), RATE, calls)
    [image] = axes.images
    values, (_, right, _, top) = image.get_array(), image.get_extent()
    row, column = np.unravel_index(values.argmax(), values.shape)
    assert (column + 0.5) / values.shape[1] * right == pytest.approx(0.3025, abs=0.004)
    assert 42 < row / values.shape[0] * top < 75
    assert axes.get_xlim() == (0, seconds)


def test_silence_without_calls_is_drawn_blank():
    axes = Figure().subplots()
    draw_segment(axes, np.zeros(1000, np.float32), RATE, make_calls([]))
    [image] = axes.images
    assert image.norm(image.get_array()).max() == 0
