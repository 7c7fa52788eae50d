"""The `recordings` stage: list the source's recordings, and say why any cannot be used."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from batipi.cli import paths
from batipi.errors import InputError

if TYPE_CHECKING:
    from batipi.params import Params
    from batipi.recordings.catalogue import Entry

AUDIO = paths.RECORDINGS / "audio"
EXCLUDED = paths.RECORDINGS / "excluded.csv"
SHOWN = 5  # reasons


@click.command()
def recordings() -> None:
    """List the recordings with their species, group, real rate and channel."""
    from batipi.params import load_params
    from batipi.recordings.catalogue import catalogue
    from batipi.tables import Exclusions, Recordings, write_table

    params = load_params(paths.PARAMS)
    _refuse_outputs("data.path", params.data.path)
    _refuse_outputs("chiroset.local_copy", params.chiroset.local_copy)
    _refuse_outputs("chiroset.cache", params.chiroset.cache)
    data = params.data
    if data.source != "folder":  # these two describe the user's files
        data = data.model_copy(update={"time_expansion": None, "channel": None})
    usable, excluded = catalogue(_entries(params), data)
    write_table(excluded, Exclusions, EXCLUDED)
    write_table(usable, Recordings, paths.RECORDINGS / "recordings.csv")

    reasons = [f"  {row.file}: {row.reason}" for row in excluded.head(SHOWN).itertuples()]
    set_aside = "\n".join([f"{len(excluded)} set aside, as {EXCLUDED.as_posix()} lists:", *reasons])
    if usable.empty:
        raise InputError(f"No recording can be used. {set_aside}")
    counts = usable["species"].value_counts().sort_index()
    click.echo(f"{len(usable)} recordings in {usable['group'].nunique()} groups:")
    click.echo("\n".join(f"  {count:5} {species}" for species, count in counts.items()))
    if reasons:
        click.echo(set_aside)
    beside = (Path(path).with_suffix(".txt") for path in usable["path"])
    if data.source == "folder" and (stray := next(filter(Path.is_file, beside), None)):
        click.echo(
            f"Files such as {stray.as_posix()} are not read. If they are labels, copy them to"
            f" {paths.ANNOTATIONS.as_posix()}, in the same subfolders.",
            err=True,
        )


def _entries(params: "Params") -> "list[Entry]":
    import shutil
    from dataclasses import replace

    from batipi.recordings.folder import list_folder

    if params.data.source == "folder":
        return list_folder(params.data.path.expanduser(), params.data.group_column)
    if AUDIO.exists():
        shutil.rmtree(AUDIO)  # DVC does so too, but the stage can be run by hand
    if params.data.source == "chiroset":
        from batipi.recordings.chiroset.source import draw_chiroset

        return draw_chiroset(params.chiroset, params.data, AUDIO)

    from batipi.recordings.simulated import simulate

    simulate(params.simulator, AUDIO)
    return [
        replace(entry, species=entry.path.parent.name, labels=entry.path.with_suffix(".txt"))
        for entry in list_folder(AUDIO)
    ]


def _refuse_outputs(parameter: str, folder: Path | None) -> None:
    if folder is None:
        return
    for output in paths.OUTPUTS:
        theirs, ours = folder.expanduser().resolve(), output.resolve()
        if theirs.is_relative_to(ours) or ours.is_relative_to(theirs):
            raise InputError(
                f"{parameter} is {folder.as_posix()}, which overlaps {output.as_posix()}. The"
                " pipeline deletes and rewrites that folder, so keep your own files apart from it,"
                " as in data/raw."
            )
