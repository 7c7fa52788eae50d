"""The new timeline, as pieces of the source to be played one after another. No audio is read."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from batipi.timing.layout import Indices, Layout
from batipi.timing.schedule import Schedule


class Piece(NamedTuple):
    start: int
    stop: int

    @property
    def size(self) -> int:
        return self.stop - self.start


def one_stretch(stretches: Indices, size: int, rng: np.random.Generator) -> Piece:
    """Unbroken background, with the same chance for every place where `size` samples fit."""
    places = np.maximum(stretches[:, 1] - stretches[:, 0] - size + 1, 0).cumsum()
    place = rng.integers(places[-1])
    stretch = np.searchsorted(places, place, side="right")
    stop = int(stretches[stretch, 1] - (places[stretch] - 1 - place))
    return Piece(stop - size, stop)


def background(layout: Layout, size: int, rng: np.random.Generator) -> list[Piece]:
    """One stretch if any is long enough, else several, none twice before all have had a turn."""
    stretches = layout.stretches
    longest = np.diff(stretches).max()
    pieces: list[Piece] = []
    waiting: list[int] = []
    while size > longest:
        waiting = waiting or rng.permutation(len(stretches)).tolist()
        start, stop = stretches[waiting.pop()].tolist()
        # A random part: whole stretches, each opening with an echo, would replay the natural IPIs.
        pieces.append(Piece(int(rng.integers(start, stop - layout.min_stretch + 1)), stop))
        size -= pieces[-1].size
    return [*pieces, one_stretch(stretches, size, rng)] if size > 0 else pieces


def section(pieces: Iterable[Piece], start: int, stop: int) -> list[Piece]:
    """Samples `start` to `stop` of a timeline, in pieces that meet only at true splices."""
    kept: list[Piece] = []
    position = 0
    for piece in pieces:
        first = piece.start + max(start - position, 0)
        last = min(piece.stop, piece.start + stop - position)
        position += piece.size
        if first < last:
            continues = kept and kept[-1].stop == first
            kept.append(Piece(kept.pop().start if continues else first, last))
    return kept


def plan_in_place(
    layout: Layout, schedule: Schedule, padding: list[Piece], length: int, rng: np.random.Generator
) -> list[Piece]:
    """Each call keeps the background that follows it, cut from the end or topped up there."""

    def gap(after: int, start: int, stop: int) -> list[Piece]:
        first, last = layout.background_after(after)
        own = Piece(first, min(last, first + stop - start))
        return [own, *background(layout, stop - start - own.size, rng)]

    pieces, end = _calls_and_gaps(layout, schedule, gap)
    pieces.append(Piece(*layout.background_after(schedule.calls[-1])))
    end += pieces[-1].size
    pieces += background(layout, min(layout.frames, length) - end, rng)
    # The padding stays where it is in every condition, and a longer timeline covers its start.
    pieces += section(padding, end - layout.frames, length)
    return section(pieces, 0, length)


def plan_on_bed(layout: Layout, schedule: Schedule, length: int) -> list[Piece]:
    """The calls alone, over a bed of `length` samples that follows the segment in the source."""

    def gap(_after: int, start: int, stop: int) -> list[Piece]:
        return [Piece(layout.frames + start, layout.frames + stop)]

    pieces, end = _calls_and_gaps(layout, schedule, gap)
    return section(pieces + gap(-1, end, max(end, length)), 0, length)


def _calls_and_gaps(
    layout: Layout, schedule: Schedule, gap: Callable[[int, int, int], list[Piece]]
) -> tuple[list[Piece], int]:
    """The timeline up to the end of the last call, and its length.

    `gap(after, start, stop)` supplies samples `start` to `stop`, which follow the call `after`.
    """
    sources = layout.onsets[schedule.calls]
    before = sources - layout.clip_starts[schedule.calls]
    after = layout.clip_stops[schedule.calls] - sources
    # Where two clips do not fit between their onsets, the earlier one loses its end. The later
    # one loses its start only if that would take up more than half of the room.
    room = np.diff(schedule.onsets)
    before[0] = min(before[0], schedule.onsets[0])
    before[1:] = np.minimum(before[1:], np.maximum(room - after[:-1], room // 2))
    after[:-1] = np.minimum(after[:-1], room - before[1:])

    pieces: list[Piece] = []
    previous, end = -1, 0
    for call, onset, source, lead, body in np.transpose(
        [*schedule, sources, before, after]
    ).tolist():
        pieces += [*gap(previous, end, onset - lead), Piece(source - lead, source + body)]
        previous, end = call, onset + body
    return pieces, end
