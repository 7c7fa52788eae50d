"""Naming the species in recordings. docs/predicting.md describes the tables."""

from pathlib import Path

from batipi.calls.batch import Scanned
from batipi.calls.detection import scan_audio
from batipi.classifiers.common.base import Classifier
from batipi.prediction.answers import MIN_PROBABILITY, Answers
from batipi.prediction.model import SIMULATED, FieldModel, field_model
from batipi.prediction.results import FileResult, classify, file_results, input_jobs
from batipi.recordings.audio import AudioFile
from batipi.recordings.given import (
    AnyPath,
    GivenAudio,
    data_params,
    refuse_expanded_array,
    resolve_recordings,
)
from batipi.recordings.inputs import Input
from batipi.recordings.params import DataParams

__all__ = ["SIMULATED", "field_model", "predict", "predict_inputs"]


def predict(
    recordings: GivenAudio,
    model: AnyPath | Classifier,
    *,
    rate: int | None = None,
    time_expansion: float | None = None,
    channel: int | None = None,
    min_probability: float = MIN_PROBABILITY,
    resume: AnyPath | None = None,
) -> Answers:
    """Name the species in recordings.

    Args:
        recordings: A file or a folder, a list of them, or an array of mono samples.
        model: The folder of a trained model, `"batdetect2"`, `"bat"`, or any `Classifier`.
        rate: The real sample rate of an array.
        time_expansion: The factor of files that do not state their own.
        channel: The channel to read, from 1. By default, the one that holds the calls.
        min_probability: An answer under this is `uncertain`.
        resume: A folder that keeps each file's result, for as long as file and model are the same.

    Returns:
        An object with the pandas tables `files`, `species`, `passes`, `windows` and `calls`.

    Example:
        >>> predict("night1", model="models/final/calls").files
    """
    refuse_expanded_array(recordings, time_expansion)
    given, chosen = resolve_recordings(recordings, rate), field_model(model)
    if isinstance(given, AudioFile):
        calls = scan_audio(given, chosen.card.detector)
        inputs = (job() for job in input_jobs(chosen.card, given, calls))
        result = classify(chosen, Scanned(given, calls, inputs))
        return Answers(chosen.card, {given.path.name: result}, min_probability)
    data, folder = data_params(time_expansion, channel), Path(resume) if resume else None
    return predict_inputs(given, chosen, data, min_probability, folder)


def predict_inputs(
    inputs: list[Input],
    model: FieldModel,
    data: DataParams,
    min_probability: float,
    resume: Path | None,
) -> Answers:
    answers = Answers(model.card, {}, min_probability)
    for given, result in zip(inputs, file_results(inputs, model, data, resume), strict=True):
        answers.results[given.name] = result
        if isinstance(result, FileResult):
            answers.of_bats(result)  # once the workers have finished, only one core would be busy
    return answers
