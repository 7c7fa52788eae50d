"""`batipi check`."""

from __future__ import annotations

import shutil
import time
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from batipi.core import paths
from batipi.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from batipi.params import Params

LISTED = 20  # exclusions


@click.command()
@click.pass_context
def check(context: click.Context) -> None:
    """Show what the study would use and what to fix. It trains and changes nothing."""
    import torch

    from batipi.models.common.device import best_device, device_notes, precision
    from batipi.params import load_params
    from batipi.training.grid import count_fits

    params = load_params(paths.PARAMS)
    device = best_device()
    too_slow = device.type == "cpu" and "passt" in params.study.listed("models")
    faults, doubts = _rehearse(context, params, untimed={"passt"} if too_slow else set())
    faults += _show_weights(params)
    where = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type.upper()
    dtype = str(precision(device)).removeprefix("torch.")
    click.echo(f"Device: {where}, with {dtype} for training large networks")
    for note in device_notes():
        click.echo(f"  {note}")
    if too_slow:
        click.echo("  passt would take days without a GPU. passt_tiny is made for a CPU.")
    click.echo(f"Fits: at most {count_fits(params.study, params.models)}")
    if not _cache_folder().isascii():
        click.echo(
            "DVC cannot run `dvc exp run --temp` or `--queue` while the path of its cache has a"
            " character outside ASCII. To use them, move .dvc/cache (if it is there yet) to a plain"
            " path, and run `dvc cache dir --local PATH`."
        )
    if faults:
        raise InputError("\n".join(faults + doubts))
    click.echo("\n".join(doubts) or "Nothing to fix. Run `dvc repro`.")


def _cache_folder() -> str:
    from dvc.config import Config

    return str(Config(".dvc", validate=False)["cache"].get("dir", Path.cwd()))


def _rehearse(
    context: click.Context, params: Params, untimed: set[str]
) -> tuple[list[str], list[str]]:
    """Run the stages up to the split in a scratch folder. Returns the faults, and the doubts."""
    from ruamel.yaml import YAML

    from batipi.core.files import refuse_linked_folders
    from batipi.core.params import Section
    from batipi.recordings.audio import find_audio
    from batipi.stages.recordings import recordings
    from batipi.stages.segments import segments
    from batipi.stages.split import split

    values = params.model_dump(mode="json")
    for key, section in params:
        for name, value in section if isinstance(section, Section) else ():
            if isinstance(value, Path):  # the scratch folder is elsewhere
                values[key][name] = str(value.expanduser().resolve())
    faults = []
    with TemporaryDirectory() as scratch:
        YAML(typ="safe").dump(values, Path(scratch, paths.PARAMS))
        if paths.ANNOTATIONS.is_dir():
            labels = find_audio(paths.ANNOTATIONS, (".txt", ".json"))  # the copy hides any link
            refuse_linked_folders(
                paths.ANNOTATIONS, (one.relative_to(paths.ANNOTATIONS) for one in labels)
            )
            shutil.copytree(paths.ANNOTATIONS, Path(scratch, paths.ANNOTATIONS))
        free, start = shutil.disk_usage(".").free, time.monotonic()
        untimed = untimed | _without_weights(params)
        with chdir(scratch):
            try:
                with redirect_stdout(StringIO()):
                    for stage in (recordings, segments, split):
                        context.invoke(stage)
            except InputError as error:
                faults.append(str(error))
            seconds, doubts = time.monotonic() - start, _show_recordings(params)
            return faults, doubts + ([] if faults else _show_cost(params, seconds, free, untimed))


def _without_weights(params: Params) -> set[str]:
    """The baselines that cannot be timed, since `check` downloads nothing."""
    from batipi.models.common.weights import local_file
    from batipi.params import weight_files

    try:
        files = weight_files(params).items()
    except InputError:  # which `_show_weights` tells
        return set(params.study.baselines)
    # A relative path would not be found from the scratch folder.
    found = {
        key for key, path in files if local_file(path).is_absolute() and local_file(path).is_file()
    }
    return {key.split(".")[1] for key, _ in files if key not in found} & set(params.study.baselines)


def _show_cost(params: Params, seconds: float, free: int, untimed: set[str]) -> list[str]:
    from batipi.cli.estimating import estimate_study
    from batipi.training.execution import time_in_words

    estimate = estimate_study(params, _used_segments(), untimed)
    without = f", without {', '.join(estimate.left_out)}" if estimate.left_out else ""
    click.echo(f"Time: about {time_in_words(seconds + estimate.seconds)}{without}")
    click.echo(f"Disk: about {estimate.bytes / 1e9:.2f} GB{without}; {free / 1e9:.0f} GB is free")
    return ["The study may not fit on this disk."] if estimate.bytes > free else []


def _used_segments() -> pd.DataFrame:
    from batipi.calls.tables import Segments
    from batipi.core.tables import read_table
    from batipi.training.tables import Splits

    segments = read_table(Segments, paths.SEGMENTS / "segments.csv")
    return segments[segments.segment.isin(read_table(Splits, paths.SPLITS / "splits.csv").segment)]


def _show_recordings(params: Params) -> list[str]:
    from batipi.calls.labels import orphaned_labels
    from batipi.core.tables import read_table
    from batipi.recordings.grouping import describe_groups
    from batipi.recordings.tables import Exclusions, Recordings
    from batipi.recordings.zero_crossing import describe_kinds
    from batipi.results.effects import MIN_GROUPS
    from batipi.results.timing import verdict

    doubts = []
    if (paths.SPLITS / "splits.csv").exists():
        used = _used_segments()
        click.echo(f"Recordings ({params.data.source}): {used['file'].nunique()}")
        for species, own in used.groupby("species"):
            click.echo(f"  {own['file'].nunique():5} {species}, in {own['group'].nunique()} groups")
        click.echo(describe_groups(used))
        if kinds := describe_kinds(used["file"]):
            click.echo(kinds)
        if (groups := used["group"].nunique()) < MIN_GROUPS:
            doubts.append(
                f"With {groups} groups, the study will run but say little. `uses timing` needs"
                f" {verdict.MIN_GROUPS}, `ignores timing` {verdict.MIN_GROUPS_TO_IGNORE}, and the"
                f" paper's comparisons {MIN_GROUPS}. Add recordings from other nights or sites."
            )
    if (listed := paths.RECORDINGS / "recordings.csv").exists():
        files = [*read_table(Recordings, listed).file]
        files += [*read_table(Exclusions, listed.with_name("excluded.csv")).file]
        if orphans := orphaned_labels(paths.ANNOTATIONS, files):
            doubts.append(
                f"{len(orphans)} label files belong to no recording, such as {orphans[0]}."
            )
    lists = [one / "excluded.csv" for one in (paths.RECORDINGS, paths.SEGMENTS, paths.SPLITS)]
    excluded = [
        f"  {row.file}: {row.reason}"
        for path in filter(Path.exists, lists)
        for row in read_table(Exclusions, path).itertuples()
    ]
    more = ["  ... `dvc repro split` writes the whole lists."] if excluded[LISTED:] else []
    click.echo("\n".join([f"Excluded: {len(excluded)}", *excluded[:LISTED], *more]))
    return doubts


def _show_weights(params: Params) -> list[str]:
    from huggingface_hub import try_to_load_from_cache

    from batipi.models.common.weights import is_address, local_file
    from batipi.params import listed_packages, weight_files

    def show(name: str, present: bool) -> None:
        click.echo(
            f"Weights of {name}: {'present' if present else '`dvc repro` will download them'}"
        )

    for key, package, section in listed_packages(params):
        if hasattr(package, "ARCHITECTURE") and section.network.pretrained:
            cached = try_to_load_from_cache(f"timm/{package.ARCHITECTURE}", "model.safetensors")
            show(key, isinstance(cached, str))
    try:
        for parameter, location in weight_files(params).items():
            if not is_address(location) and not local_file(location).is_file():
                raise InputError(f"{parameter} is {location}, which is not a file.")
            show(parameter, local_file(location).is_file())
    except InputError as error:
        return [str(error)]
    return []
