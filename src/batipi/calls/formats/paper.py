"""The `.labels.json` of the paper's annotation tool, timed from the start of its segment."""

from bisect import bisect_left, bisect_right

from pydantic import BaseModel, Field, FiniteFloat

from batipi.calls.formats.marks import MAX_MARKS, Kind, Mark, checked

SEGMENT_SECONDS = 2.0


class Annotations(BaseModel):
    onset_times_sec: list[FiniteFloat] = Field(max_length=MAX_MARKS)
    protected_intervals_sec: list[tuple[FiniteFloat, FiniteFloat]] = Field([], max_length=MAX_MARKS)
    segment_start_sec: FiniteFloat = 0
    segment_end_sec: FiniteFloat | None = None


def parse(document: object) -> list[Mark]:
    file = Annotations.model_validate(document)
    zero = file.segment_start_sec
    end = file.segment_end_sec or zero + SEGMENT_SECONDS
    marks = [checked(Mark("segment", zero, end), "segment_start_sec")]
    onsets = sorted(file.onset_times_sec)
    for onset in onsets:
        marks.append(checked(Mark("onset", zero + onset, zero + onset), "onset_times_sec"))
    # In that tool an interval only protects audio. It never implies an onset.
    for start, stop in file.protected_intervals_sec:
        kind: Kind = "call" if bisect_left(onsets, start) < bisect_right(onsets, stop) else "echo"
        marks.append(checked(Mark(kind, zero + start, zero + stop), "protected_intervals_sec"))
    return marks
