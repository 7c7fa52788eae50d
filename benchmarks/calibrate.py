"""Run studies with known answers through the real pipeline, and check its verdicts."""

import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import pandas as pd
from ruamel.yaml import YAML

from batipi.core import paths
from batipi.core.tables import read_table
from batipi.params import load_params
from batipi.presets import preset_text
from batipi.results.tables import Effects
from batipi.results.timing.finding import Finding
from batipi.results.timing.study import study_findings
from batipi.results.timing.verdict import IGNORES, USES


@dataclass(frozen=True)
class Claim:
    says: str
    question: str  # `chance`, or `within` for the difference from natural
    condition: str
    verdict: str


CLAIMS = {
    "known_rhythm": [
        Claim("rhythm tells the species apart", "chance", "natural", "higher"),
        Claim("normalizing has an effect", "within", "normalized", "lower"),
        Claim("nothing is left once normalized", "chance", "normalized", "not found"),
    ],
    "known_rate": [
        Claim("rate tells the species apart", "chance", "natural", "higher"),
        Claim("nothing is left with the count fixed", "chance", "first_k_normalized", "not found"),
    ],
    "known_shape": [
        Claim("shape tells the species apart", "chance", "natural", "higher"),
        Claim("normalizing has no effect", "within", "normalized", "not found"),
    ],
    "known_background": [
        Claim("the background gives the species away", "chance", "background_only", "higher"),
    ],
}


def species_of(preset: str) -> list[dict[str, Any]]:
    return YAML(typ="safe").load(preset_text(preset))["simulator"]["species"]


def tempos(ratio: float) -> tuple[str, dict[str, Any], str]:
    quick, slow = species_of("known_tempo")
    return "known_tempo", {"species": [quick, slow | {"ipi_ms": ratio * quick["ipi_ms"]}]}, USES


def shapes() -> tuple[str, dict[str, Any], str]:
    """Two shapes that every model can tell apart, at one tempo."""
    high, _, _, low = species_of("known_interaction")
    return "known_tempo", {"species": [one | {"ipi_ms": 110} for one in (high, low)]}, IGNORES


# For the timing swap: a preset, what differs in its simulator, and the true verdict.
PLANTED = {
    "weak": tempos(1.3),
    "medium": tempos(1.6),
    "strong": tempos(2.2),
    "interaction": ("known_interaction", {}, USES),
    "none": shapes(),
}


def run_study(preset: str, changes: dict[str, Any], target: str, folder: Path) -> None:
    def run(*arguments: str | Path, cwd: Path | None = None) -> None:
        done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)

    if not folder.exists():
        run(Path(__file__).parents[1] / "src" / "run.py", "init", folder)
    (folder / paths.PARAMS).write_text(preset_text(preset, changes), "utf-8")
    run("-m", "dvc", "repro", target, cwd=folder)


def swap_holds(model: str, finding: Finding, truth: str) -> bool:
    outcome = "ok" if finding.verdict == truth else "FAILED"
    effects = "".join(
        f", {name} {100 * one.value:+.1f} ({100 * one.low:+.1f} to {100 * one.high:+.1f})"
        for name, one in {"pull": finding.pull, "cost": finding.cost}.items()
        if one
    )
    verdict = " ".join(filter(None, [finding.verdict, finding.kind and f"({finding.kind})"]))
    print(
        f"  {outcome:10}{model:20}{verdict}{effects}",
        finding.reason or "",
        flush=True,
    )
    return outcome != "FAILED"


def holds(claim: Claim, effects: pd.DataFrame) -> bool:
    asked = (effects["question"] == claim.question) & (effects["condition"] == claim.condition)
    if claim.question == "within":
        asked &= effects["reference"] == "natural"
    [effect] = effects[asked].to_dict("records")
    met = bool(effect["verdict"] == claim.verdict)
    print(
        f"  {'ok' if met else 'FAILED':7}{claim.says:40}{100 * effect['difference']:+6.1f} points"
        f" ({100 * effect['low']:+.1f} to {100 * effect['high']:+.1f}), {effect['verdict']}",
        flush=True,
    )
    return met


@click.command()
@click.argument("studies", nargs=-1, type=click.Choice([*PLANTED, *CLAIMS]))
@click.option("--model", "models", multiple=True, help="Run only the swap, on these models.")
@click.option("--blind", multiple=True, help="One of those that cannot see timing at all.")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder to keep the studies in.")
def main(
    studies: tuple[str, ...], models: tuple[str, ...], blind: tuple[str, ...], keep: Path | None
) -> None:
    outcomes = []
    with TemporaryDirectory() as scratch:
        for name in studies or [*PLANTED, *([] if models else CLAIMS)]:
            print(f"{name} (simulated)", flush=True)
            folder = (keep or Path(scratch)) / name
            if name in CLAIMS:
                [model, *_] = YAML(typ="safe").load(preset_text(name))["study"]["models"]
                run_study(name, {"study": {"models": [model]}}, "summary", folder)
                effects = read_table(Effects, folder / "metrics" / "tables" / "effects.csv")
                outcomes += [holds(claim, effects) for claim in CLAIMS[name]]
                continue
            preset, simulator, truth = PLANTED[name]
            study = {"models": list(models or ["calls", "efficientnet"])}
            run_study(preset, {"simulator": simulator, "study": study}, "swap", folder)
            with chdir(folder):
                for model, finding in study_findings(load_params(paths.PARAMS)).items():
                    outcomes.append(
                        swap_holds(model, finding, IGNORES if model in blind else truth)
                    )
    sys.exit(0 if all(outcomes) else "The study did not find the planted answers.")


if __name__ == "__main__":
    main()
