"""The `.labels.json` of the paper's annotation tool, timed from the start of its segment."""

from pydantic import BaseModel, Field, FiniteFloat

from batipi.calls.formats.marks import MAX_MARKS, Mark, checked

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
    for onset in file.onset_times_sec:
        marks.append(checked(Mark("onset", zero + onset, zero + onset), "onset_times_sec"))
    # In that tool an interval only protects audio. It never implies an onset.
    for start, stop in file.protected_intervals_sec:
        marks.append(checked(Mark("echo", zero + start, zero + stop), "protected_intervals_sec"))
    return marks
