"""`batipi predict` against BatDetect2, start-up included."""

from functools import partial

import click

from batipi.core import paths
from batipi.core.errors import InputError
from batipi.core.tables import read_table
from batipi.prediction.tables import FileAnswers
from batipi.recordings.audio import find_audio
from benchmarks.against_batdetect2 import Onsets, command_case
from benchmarks.inputs import Inputs
from benchmarks.measure import Case

MODEL = paths.MODELS / "final" / "calls"
LEAST_NAMED = 0.9  # of the files in which BatDetect2 hears a bat


def prepare(inputs: Inputs) -> Case:
    if not MODEL.is_dir():
        raise InputError(f"The case `predict` needs {MODEL}, which `make repro` trains.")
    options = "--model", MODEL.resolve(), "--out", "species.csv"
    return command_case(inputs, "predict", *options, check=partial(_check, inputs))


def _check(inputs: Inputs, theirs: Onsets) -> str:
    answers = read_table(FileAnswers, inputs.scratch / "species.csv").set_index("file")
    if (answers["status"] != "unreadable").sum() < len(find_audio(inputs.audio)):
        raise click.ClickException("Some recordings have no answer.")
    named = answers["species"][[f"{name}.wav" for name in theirs if theirs[name]]].notna()
    remark = f"{named.sum()} of the {len(named)} files with BatDetect2's calls named"
    if named.sum() <= LEAST_NAMED * len(named):
        raise click.ClickException(f"Only {remark}.")
    return remark
