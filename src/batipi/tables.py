"""The schema of every table, and the only functions that read and write them.

Times are real seconds and frequencies real hertz. `file` is a recording's name: its path below the
source's folder, with forward slashes.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pandera.pandas as pa

from batipi.errors import InputError
from batipi.files import atomic_path


class Table(pa.DataFrameModel):
    class Config:
        strict = True
        coerce = True


class Recordings(Table):
    file: str = pa.Field(unique=True)
    path: str  # where the audio is, from the repository's root
    species: str
    group: str  # what must not cross a split
    time_expansion: float = pa.Field(gt=0)
    rate: int = pa.Field(gt=0)
    frames: int = pa.Field(gt=0)
    channel: int = pa.Field(ge=1)
    labels: str = pa.Field(nullable=True)  # the label file that the simulator wrote
    licence: str = pa.Field(nullable=True)
    note: str = pa.Field(nullable=True)  # a fault that left the recording usable


class Exclusions(Table):
    file: str
    species: str = pa.Field(nullable=True)
    reason: str


ORIGINS = ("person", "detector", "simulator")


class Segments(Table):
    segment: str = pa.Field(unique=True)
    file: str
    species: str
    group: str
    start: float = pa.Field(ge=0)  # in the recording
    duration: float = pa.Field(gt=0)  # the true length, before any padding
    rate: int = pa.Field(gt=0)
    calls: int = pa.Field(ge=0)
    origin: str = pa.Field(isin=ORIGINS)
    confidence: float = pa.Field(ge=0, le=1)
    flags: str = pa.Field(nullable=True)  # separated by spaces


class SegmentCalls(Table):
    """Calls, timed from the start of their segment."""

    segment: str
    onset: float = pa.Field(ge=0)
    end: float = pa.Field(nullable=True)
    protected_start: float
    protected_end: float
    low_hz: float = pa.Field(nullable=True)
    high_hz: float = pa.Field(nullable=True)
    peak_hz: float = pa.Field(nullable=True)
    confidence: float = pa.Field(ge=0, le=1, nullable=True)
    origin: str = pa.Field(isin=ORIGINS)


class Changes(Table):
    """What a condition did to each segment that it could use."""

    segment: str = pa.Field(unique=True)
    calls: int = pa.Field(ge=0)  # in the result
    truncated: int = pa.Field(ge=0)
    dropped: int = pa.Field(ge=0)
    splices: int = pa.Field(ge=0)


class Splits(Table):
    """The segments of the study, the same for every model and condition."""

    segment: str = pa.Field(unique=True)
    file: str
    species: str
    group: str
    fold: int = pa.Field(ge=0)  # experiment 1
    held_out: bool  # experiment 2

    @pa.dataframe_check
    @classmethod
    def nothing_crosses_a_split(cls, table: pd.DataFrame) -> bool:
        sides = (table.groupby(unit)[["fold", "held_out"]].nunique() for unit in ("file", "group"))
        return all((count == 1).all(axis=None) for count in sides)


EXPERIMENTS = ("within", "cross", "transfer", "pretrained")
QUESTIONS = (
    "within",
    "trained_on",
    "tested_on",
    "cross",
    "pretrained",
    "pretrained_known",
    "models",
    "chance",
)
VERDICTS = ("higher", "lower", "not found", "too few groups", "one fit")


class Predictions(Table):
    """One answer of one model for one segment.

    `within` is experiment 1, `cross` experiment 2 and `pretrained` experiment 3. `transfer` is
    experiment 1's models on the conditions that they were not trained on.
    """

    experiment: str = pa.Field(isin=EXPERIMENTS)
    model: str
    trained_on: str = pa.Field(nullable=True)  # empty for a pretrained model
    tested_on: str
    repeat: int = pa.Field(ge=0)
    segment: str
    file: str
    group: str
    fold: int = pa.Field(ge=0)
    species: str
    known: bool  # whether the model has a class for the species
    predicted: str = pa.Field(nullable=True)  # empty when the model gave no answer
    probability: float = pa.Field(ge=0, le=1, nullable=True)


class Grid(Table):
    """One grid point in one search. Points with the same `fitted_as` gave the same weights."""

    experiment: str = pa.Field(isin=["within", "cross"])
    model: str
    condition: str
    repeat: int = pa.Field(ge=0)
    fold: int = pa.Field(ge=0)
    learning_rate: float = pa.Field(gt=0)
    weight_decay: float = pa.Field(ge=0)
    fitted_as: str
    epoch: int = pa.Field(ge=1)  # the one that was kept
    validation_f1: float = pa.Field(ge=0, le=1, nullable=True)
    chosen: bool


class Result(Table):
    source: str  # data.source, so that a simulated result says so wherever the table goes


class Scored(Result):
    """What was scored. `scope` is `known` for the species that a pretrained model has."""

    experiment: str = pa.Field(isin=EXPERIMENTS)
    model: str
    trained_on: str = pa.Field(nullable=True)
    tested_on: str
    scope: str = pa.Field(isin=["all", "known"])


class Scores(Scored):
    """One metric. `value` pools the folds; the fold columns are filled for experiment 1."""

    segments: int = pa.Field(gt=0)
    seeds: int = pa.Field(gt=0)
    metric: str
    value: float = pa.Field(ge=0, le=1)
    seed_sd: float = pa.Field(ge=0, nullable=True)
    fold_mean: float = pa.Field(ge=0, le=1, nullable=True)
    fold_sd: float = pa.Field(ge=0, nullable=True)


class SpeciesScores(Scored):
    species: str
    known: bool
    segments: int = pa.Field(gt=0)
    precision: float = pa.Field(ge=0, le=1)
    recall: float = pa.Field(ge=0, le=1)
    f1: float = pa.Field(ge=0, le=1)


class Effects(Result):
    """One comparison of accuracies: `condition` minus `reference`, or minus chance."""

    question: str = pa.Field(isin=QUESTIONS)
    model: str
    other_model: str = pa.Field(nullable=True)  # whose difference is subtracted, for `models`
    condition: str
    reference: str = pa.Field(nullable=True)  # empty for `chance`
    segments: int = pa.Field(gt=0)
    groups: int = pa.Field(gt=0)
    seeds: int = pa.Field(gt=0)
    accuracy: float = pa.Field(ge=0, le=1, nullable=True)
    reference_accuracy: float = pa.Field(ge=0, le=1, nullable=True)
    difference: float
    low: float
    high: float
    detectable: float = pa.Field(gt=0, nullable=True)
    p: float = pa.Field(ge=0, le=1)
    family: str
    p_adjusted: float = pa.Field(ge=0, le=1, nullable=True)
    verdict: str = pa.Field(isin=VERDICTS)


class Answers(Table):
    """What DVC's confusion template counts."""

    species: str
    predicted: str


STATUSES = ("ok", "uncertain", "no_calls", "unreadable")


class FileAnswers(Table):
    """What `batipi predict` says of each file."""

    file: str = pa.Field(unique=True)
    species: str = pa.Field(nullable=True)
    probability: float = pa.Field(ge=0, le=1, nullable=True)
    calls: pd.Int64Dtype = pa.Field(ge=0, nullable=True)
    status: str = pa.Field(isin=STATUSES)
    reason: str = pa.Field(nullable=True)
    runner_up: str = pa.Field(nullable=True)
    runner_up_probability: float = pa.Field(ge=0, le=1, nullable=True)
    duration: float = pa.Field(gt=0, nullable=True)
    model: str
    simulated: bool


class WindowAnswers(Table):
    """What `batipi predict` says of each window that has calls."""

    file: str
    window: int = pa.Field(ge=0)
    start: float = pa.Field(ge=0)
    end: float = pa.Field(gt=0)
    species: str
    probability: float = pa.Field(ge=0, le=1)
    calls: int = pa.Field(gt=0)
    status: str = pa.Field(isin=STATUSES[:2])
    simulated: bool


class CallAnswers(Table):
    """What `batipi predict` says of each call."""

    file: str
    window: int = pa.Field(ge=0)
    onset: float = pa.Field(ge=0)
    duration: float = pa.Field(ge=0)
    low_hz: float
    high_hz: float
    peak_hz: float
    ipi: float = pa.Field(gt=0, nullable=True)
    confidence: float = pa.Field(ge=0, le=1)
    species: str
    probability: float = pa.Field(ge=0, le=1)
    simulated: bool


# A spreadsheet runs a cell that starts like this as a formula. A leading apostrophe keeps it text.
FORMULA = r"('*[=+\-@\t\r])"


def make_table(schema: type[Table], rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A validated table from rows, of which there may be none. A missing value is empty."""
    return schema.validate(pd.DataFrame(list(rows), columns=list(schema.to_schema().columns)))


def write_table(table: pd.DataFrame, schema: type[Table], path: Path) -> None:
    text = schema.validate(table)[list(schema.to_schema().columns)]
    for column in _text_columns(schema):
        text[column] = text[column].astype("string").str.replace(f"^{FORMULA}", r"'\1", regex=True)
    with atomic_path(path) as draft:
        text.to_csv(draft, index=False, lineterminator="\n")


def read_table(schema: type[Table], path: Path) -> pd.DataFrame:
    if not path.exists():
        raise InputError(f"{path} is missing. `dvc repro` makes it, or `dvc pull` fetches it.")
    text_columns = _text_columns(schema)
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(text_columns, str),
        keep_default_na=False,  # a site may be called "NA"
        na_values=[""],
    )
    for column in text_columns:
        table[column] = table[column].str.replace(f"^'{FORMULA}", r"\1", regex=True)
    try:
        return schema.validate(table)
    except (pa.errors.SchemaError, pa.errors.SchemaErrors) as error:
        raise InputError(f"{path} is not a valid table: {error}") from error


def _text_columns(schema: type[Table]) -> list[str]:
    columns = schema.to_schema().columns
    return [name for name, column in columns.items() if str(column.dtype).startswith("str")]
