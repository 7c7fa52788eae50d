"""`batipi stage segments`: cut each recording's segments and list their calls."""

import shutil

import click

from batipi.calls.cutting import cut_recordings
from batipi.calls.labels import label_finder, orphaned_labels
from batipi.calls.params import DetectorParams, SegmentParams
from batipi.calls.tables import SegmentCalls, Segments
from batipi.core import paths
from batipi.core.dvc_cache import link_to_cache
from batipi.core.params import ParamsFile
from batipi.core.tables import read_table, write_table
from batipi.recordings.tables import Exclusions, Recordings

LISTED = 10  # lines of any one list that are printed


@click.command()
def segments() -> None:
    """Choose each recording's segments, by a person's labels or else by the detector's."""
    params = ParamsFile()
    how = params.section("segments", SegmentParams), params.section("detector", DetectorParams)
    recordings = read_table(Recordings, paths.RECORDINGS / "recordings.csv")
    files = [*recordings.file, *read_table(Exclusions, paths.RECORDINGS / "excluded.csv").file]
    _print_list(
        "Not used, because no recording takes its labels from these files. "
        f"The labels of a/b.wav belong in {paths.ANNOTATIONS / 'a' / 'b.txt'}.",
        list(map(str, orphaned_labels(paths.ANNOTATIONS, files))),
        warning=True,
    )
    shutil.rmtree(paths.SEGMENTS, ignore_errors=True)
    (paths.SEGMENTS / "audio").mkdir(parents=True)
    find = label_finder(paths.ANNOTATIONS, files)
    table, calls, excluded = cut_recordings(recordings, find, *how)
    link_to_cache(paths.SEGMENTS / "audio")
    write_table(table, Segments, paths.SEGMENTS / "segments.csv")
    write_table(calls, SegmentCalls, paths.SEGMENTS / "calls.csv")
    write_table(excluded, Exclusions, paths.SEGMENTS / "excluded.csv")
    click.echo(
        f"{len(table)} segments from {table.file.nunique()} of {len(recordings)} recordings, "
        f"{table['flags'].count()} of them flagged."
    )
    _print_list(
        f"Set aside, and listed in {paths.SEGMENTS / 'excluded.csv'}:",
        [f"{row.file}: {row.reason}" for row in excluded.itertuples()],
    )


def _print_list(heading: str, lines: list[str], *, warning: bool = False) -> None:
    if lines:
        more = [f"and {len(lines) - LISTED} more"] if len(lines) > LISTED else []
        click.echo("\n  ".join([heading, *lines[:LISTED], *more]), err=warning)
