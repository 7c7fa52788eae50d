"""Audacity's label files: `start, end, text`, each perhaps followed by `\\, low, high`."""

import math
from collections.abc import Iterable

from batipi.calls.formats.marks import Mark, check_count, checked, kind_of, number
from batipi.errors import InputError
from batipi.recordings.text import parse_number


def parse(text: str) -> list[Mark]:
    lines = text.splitlines()
    check_count(len(lines) - text.count("\\\t"))
    marks: list[Mark] = []
    awaiting_band = remark = False
    for index, line in enumerate(lines, 1):
        place = f"line {index}"
        first, *rest = line.replace('"', "").split() or ["#"]
        if first.startswith("#"):
            continue
        if first != "\\":
            mark = _label(first, rest, place)
            awaiting_band, remark = mark is not None, mark is None
            marks += [mark] if mark else []
        elif awaiting_band and len(rest) == 2:
            low, high = (number(field, place) for field in rest)
            marks[-1] = checked(marks[-1]._replace(low_hz=low, high_hz=high), place)
            awaiting_band = False
        elif not remark:
            raise InputError(f"{place}: a line of two frequencies must follow its label.")
    return marks


def render(marks: Iterable[Mark]) -> str:
    lines = []
    for mark in marks:
        # Audacity's own six decimals can miss a sample at the highest rates.
        lines.append(f"{mark.start:.9f}\t{mark.end:.9f}\t{mark.kind}\n")
        if not math.isnan(mark.low_hz + mark.high_hz):
            lines.append(f"\\\t{mark.low_hz:.3f}\t{mark.high_hz:.3f}\n")
    return "".join(lines)


def _label(first: str, rest: list[str], place: str) -> Mark | None:
    """The mark on a line, or None for a remark. A missing end makes a point."""
    start = end = number(first, place)
    if rest and (rest[0][0] in "0123456789.,-" or parse_number(rest[0]) is not None):
        end = number(rest.pop(0), place)
    text = " ".join(rest)
    if text.startswith("#"):
        return None
    kind = kind_of(text)
    if kind is None:
        raise InputError(
            f"{place}: {text[:40]!r} is not one of the labels onset, call, echo, segment and skip."
            " Rename it, or start it with # to keep it as a remark."
        )
    return checked(Mark(kind, start, end), place)
