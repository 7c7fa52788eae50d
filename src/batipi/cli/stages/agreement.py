"""`batipi stage agreement`: compare the detector with the labels that exist."""

import json
from pathlib import Path
from typing import Any

import click

from batipi.cli import paths
from batipi.errors import InputError


@click.command()
def agreement() -> None:
    """Score the detector's onsets against a person's labels, and apart, the simulator's."""
    from batipi import tables
    from batipi.calls.agreement import reviewed_onsets, score_onsets
    from batipi.calls.labels import find_labels, namesakes, read_labels
    from batipi.calls.segments import recording_audio
    from batipi.files import atomic_path
    from batipi.params import load_params

    params = load_params(paths.PARAMS)
    recordings = tables.read_table(tables.Recordings, paths.RECORDINGS / "recordings.csv")
    unread = tables.read_table(tables.Exclusions, paths.RECORDINGS / "excluded.csv")
    shared = namesakes([*recordings.file, *unread.file])
    rows: list[Any] = recordings.to_dict("records")

    onsets: dict[str, list[Any]] = {"person": []}
    for row in rows:
        audio = recording_audio(row)
        try:
            sources = {"person": find_labels(paths.ANNOTATIONS, row["file"], shared)}
            if isinstance(row["labels"], str):
                sources["simulated"] = Path(row["labels"])
            for source, path in sources.items():
                if path and not (labels := read_labels(path, audio.time_expansion)).skip:
                    found = reviewed_onsets(audio, labels, params.detector)
                    onsets.setdefault(source, []).append(found)
        except InputError as error:
            click.echo(f"Not compared: {row['file']}: {error}", err=True)

    scores: dict[str, Any] = score_onsets(onsets["person"])
    if "simulated" in onsets:
        scores["simulated"] = score_onsets(onsets["simulated"])
    with atomic_path(paths.METRICS / "agreement.json") as draft:
        draft.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8", newline="\n")
