"""What a model makes of each recording, and keeping that for a run that is interrupted."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from batipi.calls.batch import Scanned, scan_files
from batipi.calls.bats import sort_into_bats
from batipi.calls.isolation import without_other_bats
from batipi.calls.sequence import Calls, make_calls
from batipi.classifiers.common.base import Clip
from batipi.classifiers.common.checkpoint import Checkpoint
from batipi.classifiers.common.pooling import without_buzzes
from batipi.classifiers.common.windows import cut_windows, window_features
from batipi.core.errors import InputError
from batipi.core.store import Store, code_digest, digest, file_stamp
from batipi.models.common.card import Card
from batipi.prediction.model import PRETRAINED, FieldModel
from batipi.prediction.parts import Part, cut_parts
from batipi.recordings.audio import AudioFile
from batipi.recordings.inputs import Input
from batipi.recordings.params import DataParams

log = logging.getLogger(__name__)

FILES_TOGETHER = 16


@dataclass(frozen=True)
class FileResult:
    audio: AudioFile
    calls: Calls  # timed from the recording's start
    bats: NDArray[np.intp]  # the number of each call's sequence
    windows: NDArray[np.int64]  # a row for each: start frame, stop frame, number of calls
    logits: NDArray[np.float32]  # a row for each bat in each window, in order of window


def file_results(
    inputs: Sequence[Input], model: FieldModel, data: DataParams, resume: Path | None
) -> Iterator[FileResult | InputError]:
    """Workers find the calls and make the features, and this process runs the network."""
    store, keys = Store(resume) if resume and model.identity else None, {}
    done: dict[Input, Any] = {}
    if store:
        run = digest(data, code_digest("**/*.py"), model.identity)
        keys = {given: digest(run, given, file_stamp(given.path)) for given in inputs}
        done = {given: store.get(keys[given], partial(_load, given.path)) for given in inputs}
    todo = [given for given in inputs if not done.get(given)]
    if len(todo) < len(inputs):
        log.info(f"Resuming: {len(inputs) - len(todo)} of {len(inputs)} files are done already.")
    found = scan_files(todo, data, model.card.detector, partial(input_jobs, model.card))
    new = _classify_all(model, found)
    for given in inputs:
        if not (result := done.get(given)):
            result = next(new)
            # What could not be read is tried again: the card may have been out of its reader.
            if store and isinstance(result, FileResult):
                store.put(keys[given], _dump(result))
        yield result
    next(new, None)  # lets the workers go


def input_jobs(card: Card, audio: AudioFile, calls: Calls) -> Iterator[Callable[[], Any]]:
    """The first job gives the bats and the windows, and the others the input for each part."""
    bats = sort_into_bats(calls)
    windows = cut_windows(calls, audio.frames, audio.rate, card.duration)
    rows = np.array([(*span, len(own)) for span, own in windows], np.int64).reshape(-1, 3)
    yield [bats, rows].copy
    for part in cut_parts(windows, bats, audio.rate):
        yield partial(_input, card, audio, part)


def _input(card: Card, audio: AudioFile, part: Part) -> Any:
    samples = without_other_bats(audio.read(*part.span), audio.rate, part.calls, part.others)
    calls = without_buzzes(part.calls)
    if card.source == PRETRAINED:
        return Clip(samples, audio.rate, calls)
    return window_features(samples, audio.rate, calls, card)


def classify(model: FieldModel, scanned: Scanned | InputError) -> FileResult | InputError:
    if isinstance(scanned, InputError):
        return scanned
    audio, calls, inputs = scanned.audio, scanned.calls, iter(scanned.results)
    if len(calls) and isinstance(model.classifier, Checkpoint):
        _ = model.classifier.network  # a fault of the model stops the run, unlike one of the file
    try:
        bats, windows = next(inputs)
        logits = model.logits(inputs) if len(calls) else _no_logits(model)
        return FileResult(audio, calls, bats, windows, logits)
    except InputError as error:
        return error


def _classify_all(
    model: FieldModel, found: Iterable[Scanned | InputError]
) -> Iterator[FileResult | InputError]:
    """A network takes half as long over short files if it is given several at a time."""

    def is_ready(one: Any) -> bool:
        has_features = isinstance(one, Scanned) and isinstance(one.results, list)
        return has_features and isinstance(model.classifier, Checkpoint)

    for ready, files in groupby(found, is_ready):
        if not ready:
            yield from (classify(model, one) for one in files)
            continue
        while group := list[Any](islice(files, FILES_TOGETHER)):
            inputs = [features for one in group for features in one.results[1:]]
            logits = model.logits(inputs) if inputs else _no_logits(model)
            stops = np.cumsum([len(one.results) - 1 for one in group])
            for one, own in zip(group, np.split(logits, stops[:-1]), strict=True):
                bats, windows = one.results[0]
                yield FileResult(one.audio, one.calls, bats, windows, own)


def _no_logits(model: FieldModel) -> NDArray[np.float32]:
    return np.zeros((0, len(model.card.classes)), np.float32)


def _dump(result: FileResult) -> bytes:
    audio = {one.name: getattr(result.audio, one.name) for one in fields(AudioFile)[1:]}
    text = np.frombuffer(json.dumps(audio).encode(), np.uint8)
    return save(vars(result) | {"audio": text, "calls": result.calls.view(np.float64)})


def _load(recording: Path, path: Path) -> FileResult:
    saved = load_file(path)
    audio = AudioFile(recording, **json.loads(saved["audio"].tobytes()))
    calls = saved["calls"].view(make_calls([]).dtype)
    return FileResult(audio, calls, saved["bats"], saved["windows"], saved["logits"])
