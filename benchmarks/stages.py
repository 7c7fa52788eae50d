"""The cost of every stage, command and function, for a study and for one ten times its size.

    python -m benchmarks.stages 1000

Segments are short and training is one epoch of small images, so that what grows with the number of
recordings stands out. Each step is a process of its own, and pays for its own imports.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from batipi.core import paths
from batipi.presets import preset_text
from benchmarks.inputs import SEED
from benchmarks.measure import BATIPI, Program, run

SECONDS = 0.4
SWAPPED = 20  # one recording in so many
AUDIO, MODEL = "data/catalogue/audio", "models/final/calls"
ONE = f"{AUDIO}/Myotis_daubentonii/Myotis_daubentonii_001"
STAGES = [
    *("preflight", "recordings", "segments", "agreement", "split", "baselines", "donors"),
    *(
        f"{name} {condition}"
        for name in ("retime", "features calls", "within calls", "cross calls")
        for condition in ("natural", "normalized")
    ),
    *(f"pretrained batdetect2 {condition}" for condition in ("natural", "normalized")),
    *("swap model calls", "swap baseline batdetect2", "score", "summary", "report", "final calls"),
    *(f"{name} efficientnet natural" for name in ("features", "within")),
]
COMMANDS = [
    "check",
    f"detect {AUDIO} --out labels",
    f"predict {AUDIO} --out species.csv --report survey.html",
    f"probe {AUDIO} --classifier {MODEL} --out probe",
    f"retime {ONE}.wav {ONE}.txt --out retimed.wav",
    "review export exported",
    "review import exported",
    "pictures Nyctalus_noctula",
    "preset laptop",
    f"init study --recordings {AUDIO}",
]
FUNCTIONS = [
    f"[batipi.read_audio(file) for file in Path('{AUDIO}').rglob('*.wav')]",
    f"[batipi.retime(file) for file in Path('{AUDIO}').glob('Myotis*/*.wav')]",
    f"batipi.detect('{AUDIO}')",
    f"batipi.predict('{AUDIO}', '{MODEL}').files",
    f"batipi.probe('{AUDIO}', '{MODEL}')",
]
STEPS = [*(f"stage {name}" for name in STAGES), *COMMANDS, *FUNCTIONS]


def costs(count: int) -> Iterator[str]:
    changes = {
        "study": {"models": ["calls"], "folds": 2},
        "segments": {"duration": SECONDS, "min_calls": 1},
        "swap": {"max_segments": count // SWAPPED},
        "simulator": {"seed": SEED, "recordings": count // 4, "duration": SECONDS},
        "models": {
            "calls": {"training": {"epochs": 1}},
            "efficientnet": {"features": {"width": 128}, "training": {"epochs": 1}},
        },
    }
    with TemporaryDirectory() as scratch:
        Path(scratch, paths.PARAMS).write_text(preset_text("demo", changes), encoding="utf-8")
        for step in STEPS:
            if step in FUNCTIONS:
                arguments = sys.executable, "-c", f"import batipi; from pathlib import Path; {step}"
            else:
                arguments = BATIPI, *step.split()
            cost = run(Program(arguments, Path(scratch)))
            yield f"{cost.seconds:7.1f} s {cost.peak_bytes / 1e6:5.0f} MB"


@click.command(help=__doc__)
@click.argument("count", type=click.IntRange(min=200))
def stages(count: int) -> None:
    click.echo(f"{count // 10:>18} {count:>18}")
    for step, small, large in zip(STEPS, costs(count // 10), costs(count), strict=True):
        click.echo(f"{small} {large}  {step}")


if __name__ == "__main__":
    stages()
