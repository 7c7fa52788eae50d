"""`batipi detect` against BatDetect2, start-up included."""

from functools import partial

import click

from batipi.calls.labels import read_labels
from batipi.recordings.audio import find_audio
from benchmarks.against_batdetect2 import Onsets, command_case, share_found
from benchmarks.inputs import Inputs
from benchmarks.measure import Case


def prepare(inputs: Inputs) -> Case:
    return command_case(inputs, "detect", "--out", "labels", check=partial(_check, inputs))


def _check(inputs: Inputs, theirs: Onsets) -> str:
    labels = {file.stem: file for file in (inputs.scratch / "labels").glob("*.txt")}
    if len(labels) < len(find_audio(inputs.audio)):
        raise click.ClickException("Some recordings have no label file.")
    return share_found(theirs, {name: read_labels(labels[name]).calls["onset"] for name in theirs})
