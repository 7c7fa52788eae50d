"""The types of params.yaml. An unknown key or an impossible value is an error."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from batipi.errors import InputError

DEFAULTS = Path(__file__).parent / "presets" / "demo.yaml"

T = TypeVar("T")
Features = TypeVar("Features")
Network = TypeVar("Network")


def _ascending(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the lower bound must come first")
    return bounds


def _distinct(items: list[T]) -> list[T]:
    if len(set(items)) < len(items):
        raise ValueError("an entry is listed twice")
    return items


Fraction = Annotated[float, Field(gt=0, lt=1)]
Range = Annotated[tuple[NonNegativeFloat, NonNegativeFloat], AfterValidator(_ascending)]
Distinct = Annotated[list[T], AfterValidator(_distinct)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]  # becomes a folder and a stage name
ModelName = Literal["efficientnet", "passt", "passt_tiny", "calls"]
BaselineName = Literal["batdetect2", "bat"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataParams(Section):
    source: Literal["simulated", "folder", "chiroset"]
    path: Path
    group_column: str
    time_expansion: PositiveFloat | None
    channel: PositiveInt | None
    min_rate: PositiveInt
    keep_expanded: bool
    merge_synonyms: bool


class ChirosetParams(Section):
    record_url: str
    local_copy: Path | None
    cache: Path | None
    seed: int
    species: dict[str, PositiveInt]


class SimulatedSpecies(Section):
    name: str = Field(pattern=r"^[A-Z][a-z]+ [a-z]+$")
    contour_khz: dict[NonNegativeFloat, PositiveFloat] = Field(min_length=2)  # by share of the call
    duration_ms: PositiveFloat
    loudest: Fraction = 0.6  # where in the call
    harmonics: list[NonNegativeFloat] = [1.0, 0.1]  # amplitudes, the fundamental first
    ipi_ms: float = Field(ge=5)
    rhythm: list[PositiveFloat] = Field(default=[1.0], min_length=1)  # relative intervals, repeated
    skips: float = Field(default=0.1, ge=0, lt=1)  # the chance of a wingbeat with no call
    hum_khz: PositiveFloat | None = None  # a band of noise that gives the species away


class SimulatorParams(Section):
    seed: int
    recordings: PositiveInt
    duration: PositiveFloat
    rates: list[PositiveInt] = Field(min_length=1)
    snr_db: Range
    variation: float = Field(ge=0, le=3)
    species: list[SimulatedSpecies] = Field(min_length=1)


class DetectorParams(Section):
    threshold: Fraction
    min_hz: PositiveFloat


class SegmentParams(Section):
    duration: PositiveFloat
    min_calls: PositiveInt
    per_recording: PositiveInt


class Condition(Section):
    """What to do to a segment's calls. The defaults change nothing."""

    calls: Literal["all", "first", "one"] = "all"
    count: PositiveInt = 3  # for `calls: first`
    start: NonNegativeFloat | None = None  # where the first onset goes; None leaves it
    order: Literal["natural", "shuffled"] = "natural"
    spacing: Literal["natural", "fixed", "mean", "shuffled"] = "natural"
    interval: PositiveFloat = 0.05  # for `spacing: fixed` and for `sham`
    sham: bool = False  # splice as much as a fixed `interval` would, and move nothing
    content: Literal["real", "pulse", "removed"] = "real"
    mask_hz: Range | None = None
    crossfade: NonNegativeFloat = 0.0


class TrainingParams(Section):
    learning_rate: Distinct[PositiveFloat] = Field(min_length=1)
    weight_decay: Distinct[NonNegativeFloat] = Field(min_length=1)
    schedule: Literal["constant", "one_cycle"]
    batch_size: PositiveInt
    accumulation: PositiveInt
    epochs: PositiveInt
    patience: PositiveInt | None  # None trains for all epochs and keeps the last

    @field_validator("learning_rate", "weight_decay", mode="before")
    @classmethod
    def one_value_is_a_grid_of_one(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]


class SpectrogramFeatures(Section):
    rate: PositiveInt
    n_fft: PositiveInt
    hop: PositiveInt
    power: PositiveFloat
    z_score: Literal["whole", "per_bin"]
    height: int = Field(ge=32)
    width: int = Field(ge=64)


class EfficientnetNetwork(Section):
    pretrained: bool


class MelFeatures(Section):
    window: int = Field(gt=0, le=1024)


class PasstNetwork(Section):
    pretrained: bool
    frequency_mask: int = Field(ge=0, le=128)
    time_mask: int = Field(ge=0, le=2000)


class FullPasstNetwork(PasstNetwork):
    weights: str


class TinyPasstNetwork(PasstNetwork):
    stride: tuple[Annotated[int, Field(ge=10, le=64)], Annotated[int, Field(ge=10, le=64)]]
    patchout: float = Field(ge=0, lt=1)  # the share of time steps left out in training


class CallFeatures(Section):
    max_calls: PositiveInt


class CallsNetwork(Section):
    use_intervals: bool
    members: PositiveInt  # of the ensemble


class ModelParams(Section, Generic[Features, Network]):
    features: Features
    network: Network
    training: TrainingParams


# Only when it is named at the top level can such a class be pickled for a worker.
EfficientnetParams = ModelParams[SpectrogramFeatures, EfficientnetNetwork]
PasstParams = ModelParams[MelFeatures, FullPasstNetwork]
TinyPasstParams = ModelParams[MelFeatures, TinyPasstNetwork]
CallsParams = ModelParams[CallFeatures, CallsNetwork]


class Models(Section):
    efficientnet: EfficientnetParams
    passt: PasstParams
    passt_tiny: TinyPasstParams
    calls: CallsParams

    def __getitem__(self, name: str) -> ModelParams[Any, Any]:
        model: ModelParams[Any, Any] = getattr(self, name)
        return model


class StudyParams(Section):
    models: Distinct[ModelName] = Field(min_length=1)
    conditions: Distinct[Name] = Field(min_length=1)
    baselines: Distinct[BaselineName]
    final: Distinct[ModelName]
    protocol: Literal["strict", "paper"]
    folds: int = Field(ge=2)
    repeats: PositiveInt


class Batdetect2Params(Section):
    threshold: Fraction


class BatParams(Section):
    weights: str


class BaselineParams(Section):
    batdetect2: Batdetect2Params
    bat: BatParams


class SummaryParams(Section):
    alpha: Fraction
    resamples: int = Field(ge=999)


class Params(Section):
    seed: NonNegativeInt
    study: StudyParams
    data: DataParams
    simulator: SimulatorParams
    chiroset: ChirosetParams
    detector: DetectorParams
    segments: SegmentParams
    conditions: dict[Name, Condition]
    models: Models
    baselines: BaselineParams
    summary: SummaryParams

    @model_validator(mode="after")
    def conditions_are_defined(self) -> Self:
        for name in self.study.conditions:
            if name not in self.conditions:
                raise ValueError(
                    f"study.conditions lists '{name}', but `conditions` defines only "
                    + ", ".join(self.conditions)
                )
        if "natural" not in self.study.conditions:
            raise ValueError("study.conditions must list natural, which experiment 2 tests on")
        if self.conditions["natural"] != Condition():
            raise ValueError("conditions.natural must change nothing. Give yours another name")
        return self

    @model_validator(mode="after")
    def segments_fit_the_transformers(self) -> Self:
        if self.segments.duration > 2 and {"passt", "passt_tiny"} & {
            *self.study.models,
            *self.study.final,
        }:
            raise ValueError("segments.duration is over 2 s, the longest that PaSST can take")
        return self


def load_params(path: Path = DEFAULTS) -> Params:
    try:
        return Params.model_validate(YAML(typ="safe").load(path))
    except FileNotFoundError as error:
        raise InputError(f"There is no {path} here. Run this in a study's top folder.") from error
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {_explain(error.errors())}") from error


def _explain(faults: list[Any]) -> str:
    """One line per fault. A mistyped key is both unknown and missing, and is told once."""

    def key(fault: Mapping[str, Any]) -> str:
        return ".".join(map(str, fault["loc"]))

    missing = [key(fault) for fault in faults if fault["type"] == "missing"]
    lines = []
    for fault in faults:
        if fault["type"] == "extra_forbidden":
            meant = difflib.get_close_matches(key(fault), missing, n=1)
            missing = [name for name in missing if name not in meant]
            hint = f" Did you mean {meant[0]}?" if meant else ""
            lines.append(f"{key(fault)} is not a parameter.{hint}")
        elif fault["type"] != "missing":
            value = f"{key(fault)} is {fault['input']!r}: " if fault["loc"] else ""
            lines.append(f"{value}{fault['msg'].removeprefix('Value error, ')}.")
    return "\n".join(lines + [f"{name} is missing." for name in missing])
