"""A segment's spectrogram with its labels."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from batipi.calls.sequence import Calls

WINDOW = 0.001  # seconds
COLUMNS = 2000  # at most; each shows the loudest of its frames, so that no short call is lost
TOP_KHZ = 130  # unless the recording stops below it, or a call reaches above it
LEAST_RANGE_DB = 30  # so that noise alone stays pale
MOST_RANGE_DB = 80  # so that digital silence does not flatten the rest
ONSET_COLOUR = "#d55e00"
PROTECTED_COLOUR = "#0072b2"


class Panel(NamedTuple):
    samples: NDArray[np.float32]
    rate: int
    calls: Calls


def segment_picture(title: str, panels: dict[str, Panel], seconds: float) -> Figure:
    """Versions of a segment, one above the other and on one time axis."""
    figure = Figure(figsize=(14, 7))
    figure.subplots_adjust(left=0.055, right=0.985, bottom=0.07, top=0.89, hspace=0.17)
    figure.suptitle(title, parse_math=False)
    rows = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (name, panel) in zip(rows, panels.items(), strict=True):
        draw_segment(axes, *panel)
        axes.set_title(name, loc="left", fontsize="medium", y=1)  # or matplotlib lays it out twice
        axes.set_xlim(0, seconds)
        axes.label_outer()
    return figure


def draw_segment(axes: Axes, samples: NDArray[np.float32], rate: int, calls: Calls) -> None:
    """Draw seconds against kilohertz, with a mark at each onset and protected intervals shaded."""
    decibels, seconds = _spectrogram(samples, rate)
    nyquist = rate / 2000
    top = min(nyquist, np.nanmax(calls["high_hz"] / 1000 * 1.1, initial=TOP_KHZ))
    shown = decibels[: int(len(decibels) * top / nyquist)]
    loudest = float(shown.max())
    floor = max(float(np.median(shown)), loudest - MOST_RANGE_DB)
    axes.imshow(
        decibels,
        origin="lower",
        aspect="auto",
        extent=(0, seconds, 0, nyquist),
        cmap="gray_r",
        vmin=floor,
        vmax=max(loudest, floor + LEAST_RANGE_DB),
    )
    full_height = axes.get_xaxis_transform()
    lengths = calls["protected_end"] - calls["protected_start"]
    intervals = list(zip(calls["protected_start"], lengths, strict=True))
    axes.broken_barh(
        intervals, (0, 1), transform=full_height, color=PROTECTED_COLOUR, alpha=0.12, linewidth=0
    )
    for edge in (0, 0.93):  # a line of full height would hide a steep call
        axes.vlines(
            calls["onset"], edge, edge + 0.07, ONSET_COLOUR, transform=full_height, linewidth=1
        )
    axes.set(xlim=(0, len(samples) / rate), ylim=(0, top))
    axes.set(xlabel="Time (s)", ylabel="Frequency (kHz)")


def _spectrogram(samples: NDArray[np.float32], rate: int) -> tuple[NDArray[np.float32], float]:
    """Decibels by frequency and time, and the seconds that the columns span."""
    size = 2 ** round(np.log2(WINDOW * rate))
    hop = size // 2
    per_column = -(-len(samples) // (hop * COLUMNS))
    columns = -(-len(samples) // (hop * per_column))
    padded = np.pad(samples, (0, columns * per_column * hop + hop - len(samples)))
    frames = sliding_window_view(padded, size)[::hop] * np.hanning(size).astype(np.float32)
    loudest = np.abs(rfft(frames)).reshape(columns, per_column, -1).max(axis=1)
    return 20 * np.log10(loudest.T + 1e-9), columns * per_column * hop / rate
