"""`batipi stage agreement`: compare the detector with the labels that exist."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from batipi.cli import paths
from batipi.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Collection

    from batipi.calls.agreement import Times
    from batipi.params import DetectorParams


@click.command()
def agreement() -> None:
    """Score the detector's onsets against a person's labels, and apart, the simulator's."""
    from batipi import tables
    from batipi.calls.agreement import score_onsets
    from batipi.calls.labels import namesakes
    from batipi.files import atomic_path
    from batipi.params import load_params
    from batipi.workers import map_on_all_cores

    params = load_params(paths.PARAMS)
    recordings = tables.read_table(tables.Recordings, paths.RECORDINGS / "recordings.csv")
    unread = tables.read_table(tables.Exclusions, paths.RECORDINGS / "excluded.csv")
    compare = partial(_compare, params.detector, namesakes([*recordings.file, *unread.file]))
    rows: list[Any] = recordings.to_dict("records")

    onsets: dict[str, list[tuple[Times, Times]]] = {"person": []}
    for row, outcome in zip(rows, map_on_all_cores(compare, rows), strict=True):
        if isinstance(outcome, InputError):
            click.echo(f"Not compared: {row['file']}: {outcome}", err=True)
        else:
            for source, found in outcome.items():
                onsets.setdefault(source, []).append(found)

    scores: dict[str, Any] = score_onsets(onsets["person"])
    if "simulated" in onsets:
        scores["simulated"] = score_onsets(onsets["simulated"])
    with atomic_path(paths.METRICS / "agreement.json") as draft:
        draft.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8", newline="\n")


def _compare(
    detector: DetectorParams, namesakes: Collection[str], recording: dict[str, Any]
) -> dict[str, tuple[Times, Times]] | InputError:
    """The labelled and the detected onsets, by who labelled them."""
    from batipi.calls.agreement import reviewed_onsets
    from batipi.calls.labels import find_labels, read_labels
    from batipi.calls.segments import recording_audio

    audio = recording_audio(recording)
    try:
        sources = {"person": find_labels(paths.ANNOTATIONS, recording["file"], namesakes)}
        if isinstance(recording["labels"], str):
            sources["simulated"] = Path(recording["labels"])
        return {
            source: reviewed_onsets(audio, labels, detector)
            for source, path in sources.items()
            if path and not (labels := read_labels(path, audio.time_expansion)).skip
        }
    except InputError as error:
        return error
