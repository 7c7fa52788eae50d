"""`batipi detect` against BatDetect2, start-up included."""

from benchmarks.against_batdetect2 import command_case
from benchmarks.inputs import Inputs
from benchmarks.measure import Case


def prepare(inputs: Inputs) -> Case:
    return command_case(inputs, "detect", "--out", "labels")
