"""Stage `retime`: every segment under one condition."""

import shutil

import click

from batipi.calls.params import SegmentParams
from batipi.calls.table import read_calls
from batipi.calls.tables import SegmentCalls, Segments
from batipi.core import paths
from batipi.core.dvc_cache import link_to_cache
from batipi.core.params import ParamsFile
from batipi.core.tables import read_table, write_table
from batipi.timing.params import Condition
from batipi.timing.schedule import find_condition
from batipi.timing.segments import render_segments
from batipi.timing.tables import Changes


@click.command()
@click.argument("condition")
def retime(condition: str) -> None:
    """Render the segments that CONDITION can use. `split` lists the others, with the reason."""
    params, folder = ParamsFile(), paths.CONDITIONS / condition
    settings = find_condition(params.section("conditions", dict[str, Condition]), condition)
    duration = params.section("segments", SegmentParams).duration
    segments = read_table(Segments, paths.SEGMENTS / "segments.csv")
    calls = read_calls()
    shutil.rmtree(folder, ignore_errors=True)
    changes, moved = render_segments(
        segments, calls, settings, duration, params.seed, (paths.SEGMENTS, folder)
    )
    link_to_cache(folder / "audio")
    write_table(changes, Changes, folder / "changes.csv")
    write_table(moved, SegmentCalls, folder / "calls.csv")
    click.echo(
        f"{condition}: {len(changes)} of {len(segments)} segments, with {len(moved)} calls. "
        f"{changes.truncated.sum()} truncated, {changes.dropped.sum()} dropped."
    )
