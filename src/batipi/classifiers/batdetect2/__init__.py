"""BatDetect2 (Mac Aodha et al. 2022)."""

from importlib.util import find_spec
from pathlib import Path

from batipi.core.errors import InputError
from batipi.core.params import Fraction, Section

TITLE = "BatDetect2"
DESCRIPTION = (
    "Pretrained. Its answer is the most frequent species among its detections; "
    "no detection is a wrong answer."
)


class Params(Section):
    threshold: Fraction


def weights_path() -> Path:
    package = find_spec("batdetect2")
    if package and package.origin:
        path = Path(package.origin).parent / "models" / "Net2DFast_UK_same.pth.tar"
        if path.is_file():
            return path
    raise InputError(
        "BatDetect2 1.3.1 is not installed. Install the `baselines` extra (for non-commercial use "
        "only). A study can do without it: take batdetect2 out of study.baselines."
    )
