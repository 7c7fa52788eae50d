"""The findings in plain sentences. Each follows from a row of the table of effects."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from batipi.results.controls import NATURAL
from batipi.results.effects import MIN_GROUPS
from batipi.results.study import Study
from batipi.results.wording import MODEL_NAMES, counted, listed, percent, points

FOUND = ("higher", "lower")
HEADINGS = {
    "within": "Trained and tested in the same condition (experiment 1)",
    "models": "Does one model depend on it more than another?",
    "trained_on": "Trained on {condition}, tested on natural (experiment 2, over all folds)",
    "cross": "Trained on {condition}, tested on natural (experiment 2, on the held-out part)",
    "tested_on": "Trained on natural, tested on {condition}",
    "pretrained": "Pretrained, all species (experiment 3)",
    "pretrained_known": "Pretrained, the species that the model knows (experiment 3)",
}
Effect = Any  # a row of the table of effects, from `itertuples`


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: str  # the sentence to remember
    evidence: str
    found: bool


def findings_on(study: Study, condition: str) -> dict[str, list[Finding]]:
    """Every comparison of a condition with natural, under the heading of its question."""
    effects = _against_natural(study.effects, [condition])
    return {
        heading.format(condition=condition): [_finding(row, study) for row in rows.itertuples()]
        for question, heading in HEADINGS.items()
        if len(rows := effects[effects["question"] == question])
    }


def control_findings(study: Study) -> list[Finding]:
    """The planned comparisons within a condition that involve a control and found an effect."""
    effects = study.effects.query("family == 'controls: within' and verdict in @FOUND")
    return [_finding(row, study) for row in effects.itertuples()]


def headline(study: Study) -> str:
    names = study.normalizations or study.controls
    effects = _against_natural(study.effects, names)
    if effects.empty:
        return "Only natural recordings were studied, so nothing here says whether timing matters."
    tested = effects[effects["verdict"] != "too few groups"]
    if tested.empty:
        return (
            f"There is no verdict on timing: the {study.unit} come from "
            f"{effects['groups'].max()} independent groups, and a verdict needs {MIN_GROUPS}."
        )
    change = "Spacing the calls evenly" if study.normalizations else "Altering the recordings"
    found = tested[tested["verdict"].isin(FOUND) & (tested["question"] != "models")]
    within = tested[tested["question"] == "within"]
    if found.empty:
        bound = points(within[["low", "high"]].abs().max(axis=None)).lstrip("+")
        return (
            f"{change} had no effect on accuracy that this study could establish. For models "
            f"trained and tested in the same condition, there is no evidence of an effect larger "
            f"than {bound} percentage points."
        )
    models = listed([MODEL_NAMES[model] for model in found["model"].unique()])
    sentence = (
        f"{change} changed the accuracy of {models}: an effect was found in "
        f"{tested['verdict'].isin(FOUND).sum()} of {counted(len(tested), 'comparisons')}."
    )
    if "within" not in set(found["question"]):
        sentence += (
            " None was found for a model trained and tested in the same condition, so the cause"
            " may be unfamiliar input and not lost information."
        )
    return sentence


def at_chance(study: Study) -> list[str]:
    """The models that were not shown to beat chance on natural recordings."""
    rows = study.effects.query(
        "question == 'chance' and condition == @NATURAL and verdict == 'not found'",
        local_dict={"NATURAL": NATURAL},
    )
    return [MODEL_NAMES[model] for model in rows["model"]]


def background_alarms(study: Study) -> list[str]:
    """The models that name species with the calls removed, and how well."""
    rows: list[Effect] = list(study.effects.query("family == 'background'").itertuples())
    return [
        f"{MODEL_NAMES[row.model]} scores {percent(row.accuracy)} on {row.condition}, where "
        f"permuted labels give {percent(row.reference_accuracy)}"
        for row in rows
        if row.verdict == "higher"
    ]


def _against_natural(effects: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    return effects[effects["condition"].isin(conditions) & (effects["reference"] == NATURAL)]


def _finding(row: Effect, study: Study) -> Finding:
    subject = MODEL_NAMES[row.model]
    size = counted(round(abs(row.difference) * 100), "points")
    if row.question == "models":
        other = MODEL_NAMES[row.other_model]
        subject = f"{subject} against {other}"
        found = f"Its change in accuracy is {size} {row.verdict} than that of {other}."
        scores, noun = "Its change minus the other's", "a difference"
    else:
        found = f"Accuracy is {size} {row.verdict} with {row.condition} than with {row.reference}."
        scores, noun = f"{percent(row.reference_accuracy)} to {percent(row.accuracy)}", "an effect"

    bound = counted(round(max(-row.low, row.high) * 100), "points")
    if row.verdict in FOUND:
        verdict = found
    elif row.verdict == "too few groups":
        verdict = f"No verdict: {counted(row.groups, 'groups')}, of the {MIN_GROUPS} needed."
    elif row.verdict == "one fit":
        verdict = "No verdict: the two fits differ, but that may be the luck of training."
    elif row.low > 0 or row.high < 0:
        verdict = "Not established: the interval leaves out zero, but the corrected test fails."
    else:
        verdict = f"No evidence of {noun} larger than {bound}."

    level = f"{100 * (1 - study.params.summary.alpha):g}%"
    evidence = (
        f"{scores}: {points(row.difference)} points, "
        f"{level} interval {points(row.low)} to {points(row.high)}."
    )
    if row.verdict == "not found":
        evidence += (
            f" The smallest that {row.segments:,} {study.unit} could have shown is about "
            f"{round(row.detectable * 100)} points."
            if row.detectable < 1
            else f" {row.segments:,} {study.unit} could hardly have shown one of any size."
        )
    elif row.verdict != "too few groups" and not row.question.startswith("pretrained"):
        evidence += (
            " One seed was run."
            if row.seeds == 1
            else f" This includes the spread between {row.seeds} seeds."
        )
    return Finding(subject, verdict, evidence, row.verdict in FOUND)
