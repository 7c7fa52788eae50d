"""Filling in the survey's page."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.style
from matplotlib.figure import Figure

from batipi.prediction.answers import Answers
from batipi.results.figures import style
from batipi.results.report.pages import fill_in
from batipi.results.survey import activity, counts
from batipi.results.survey.counts import Survey
from batipi.results.survey.examples import examples

FEW_NIGHTS = 14  # up to which a table shows them better than a chart


def survey_page(answers: Answers) -> str:
    """One HTML page that sums up the answers, and needs no other file.

    Example:
        >>> page = survey_page(predict("june", model="models/final/calls"))
        >>> Path("june.html").write_text(page, encoding="utf-8")
    """
    survey = Survey(answers.files, answers.passes)
    drawings: dict[str, Callable[[Survey], Figure]] = {}
    if survey.passes["hour"].notna().any():
        drawings["hours"] = activity.through_the_night
    if len(survey.nights) > FEW_NIGHTS and survey.passes["night"].ne("").any():
        drawings["nights"] = activity.night_by_night
    with matplotlib.style.context(["default", style.STYLE]), TemporaryDirectory() as scratch:
        figures = {
            name: style.save(draw(survey), Path(scratch, name), simulated=False)
            for name, draw in drawings.items()
        }
        pictures = examples(survey, answers)
    return fill_in(
        Path(__file__).with_name("survey.html"),
        survey=survey,
        answers=answers,
        figures=figures,
        examples=pictures,
        counts=counts,
        version=version("batipi"),
    )
