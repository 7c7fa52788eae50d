"""BatDetect2 as the reference of a case."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
import soundfile as sf

from batipi.core.errors import InputError
from batipi.recordings.audio import find_audio, write_wav
from benchmarks.inputs import Inputs
from benchmarks.measure import BATIPI, Case, Program, run

ROOT = Path(__file__).resolve().parents[1]
PARTS = 3
SAMPLE_MINUTES = 3  # BatDetect2 hears this much, and its time after start-up is scaled
SAME_CALL = 0.01  # seconds
LEAST_SHARE = 0.5  # of BatDetect2's calls, which we must find too

Onsets = Mapping[str, Sequence[float]]  # by the file's stem


def process_files(
    inputs: Inputs, audio: Path, out: Path, parts: int = 1, scale: float = 1
) -> Program:
    """The program that writes BatDetect2's results for the folder `audio` to `out`."""
    arguments = "benchmarks.references.process_file", audio, out, str(parts)
    return Program((sys.executable, "-m", *arguments, _warm_up(inputs.scratch)), ROOT, scale)


def command_case(
    inputs: Inputs, command: str, *options: str | Path, check: Callable[[Onsets], str]
) -> Case:
    """A batipi command on all of the audio. `check` is given the calls that BatDetect2 found."""
    (sample, scale), out = _sample(inputs), inputs.scratch / "detections"

    def compare() -> str:
        files = {file.stem: json.loads(file.read_bytes()) for file in out.glob("*.json")}
        return check(
            {
                name: [one["start_time"] for one in file["annotation"]]
                for name, file in files.items()
            }
        )

    return Case(
        ours=Program((BATIPI, command, inputs.audio, *options), inputs.scratch),
        reference=process_files(inputs, sample, out, PARTS, scale),
        reference_runs=1,
        check=compare,
        port=Program((sys.executable, "-m", "benchmarks.references.port", sample), ROOT, scale),
    )


def share_found(theirs: Onsets, ours: Onsets) -> str:
    found = [
        any(abs(onset - own) < SAME_CALL for own in ours.get(name, ()))
        for name, onsets in theirs.items()
        for onset in onsets
    ]
    remark = f"{sum(found)} of BatDetect2's {len(found)} calls found"
    if sum(found) <= LEAST_SHARE * len(found):
        raise click.ClickException(f"Only {remark}.")
    return remark


@cache
def _sample(inputs: Inputs) -> tuple[Path, float]:
    """A folder of the first files, which are in random order, and how many times more all hold."""
    folder, files = inputs.scratch / "sample", find_audio(inputs.audio)
    folder.mkdir()
    ends = np.cumsum([sf.info(file).duration for file in files])
    count = min(int(ends.searchsorted(60 * SAMPLE_MINUTES)) + 1, len(files))
    for file in files[:count]:
        (folder / file.name).hardlink_to(file)
    return folder, float(ends[-1] / ends[count - 1])


@cache
def _warm_up(scratch: Path) -> Path:
    """Its first run after installation compiles librosa, which must not count against it."""
    if not find_spec("batdetect2"):
        raise InputError("This case needs the `baselines` extra: `pip install batdetect2==1.3.1`.")
    folder, module = scratch / "warm-up", "benchmarks.references.process_file"
    write_wav(silence := folder / "silence.wav", np.zeros(38_400), 384_000)
    run(Program((sys.executable, "-m", module, folder, folder, "1", silence), ROOT))
    return silence
