"""Experiment 3's stage against BatDetect2's own `process_file`, which must agree with it."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import click
import numpy as np

from batipi.classifiers.batdetect2.classifier import Detection, vote
from batipi.classifiers.common.formats import MISSPELT
from batipi.core import paths
from batipi.core.tables import make_table, read_table, write_table
from batipi.presets import preset_text
from batipi.recordings.audio import find_audio, read_wav, write_wav
from batipi.training.tables import Predictions, Splits
from benchmarks.against_batdetect2 import process_files
from benchmarks.inputs import Inputs
from benchmarks.measure import BATIPI, Case, Program

SEGMENTS = 120
SECONDS = 2


def prepare(inputs: Inputs) -> Case:
    study = inputs.scratch / "experiment3"
    condition = study / paths.CONDITIONS / "natural"
    rows = []
    for number, (samples, rate) in enumerate(islice(_segments(inputs.audio), SEGMENTS)):
        name = f"segment{number}"
        write_wav(paths.segment_audio(condition, name), samples, rate)
        names = dict.fromkeys(["segment", "file", "group", "species"], name)
        rows.append({**names, "fold": 0, "held_out": False})
    write_table(make_table(Splits, rows), Splits, study / paths.SPLITS / "splits.csv")
    (study / paths.PARAMS).write_text(preset_text("demo"))
    return Case(
        ours=Program((BATIPI, "stage", "pretrained", "batdetect2", "natural"), study),
        reference=process_files(inputs, condition / "audio", study / "reference"),
        check=partial(_same_answers, study),
    )


def _segments(folder: Path) -> Iterator[tuple[np.ndarray, int]]:
    for samples, rate in map(read_wav, find_audio(folder)):
        for start in range(0, max(len(samples) - rate, 1), SECONDS * rate):
            yield samples[start : start + SECONDS * rate], rate


def _same_answers(study: Path) -> str:
    path = study / paths.METRICS / "pretrained" / "batdetect2" / "natural" / "predictions.csv"
    ours = read_table(Predictions, path).set_index("segment")["predicted"].fillna("nothing")
    if (ours == "nothing").all():
        raise click.ClickException("No segment has an answer.")
    for segment, answer in ours.items():
        calls = json.loads((study / "reference" / f"{segment}.json").read_bytes())["annotation"]
        theirs, _ = vote([Detection(c["start_time"], c["class"], c["class_prob"]) for c in calls])
        expected = theirs or "nothing"
        if answer != MISSPELT.get(expected, expected):
            raise click.ClickException(f"{segment} is {answer} to us, {expected} to BatDetect2.")
    return f"the same {len(ours)} answers"
