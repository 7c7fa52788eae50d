"""Stage `features`: what a model sees of each segment."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from batipi.cli import paths

if TYPE_CHECKING:
    from batipi.models.common.cache import FeatureCache
    from batipi.params import Params


@click.command()
@click.argument("model")
@click.argument("condition")
def features(model: str, condition: str) -> None:
    """Cache MODEL's features of every segment in CONDITION."""
    from batipi.params import load_params

    cache_features(load_params(paths.PARAMS), model, condition, paths.FEATURES / model / condition)


def cache_features(params: "Params", model: str, condition: str, folder: Path) -> "FeatureCache":
    from tqdm import tqdm

    from batipi.calls.sequence import make_calls
    from batipi.calls.table import calls_by_segment
    from batipi.models.common.cache import FeatureCache
    from batipi.models.common.registry import extract_features
    from batipi.recordings.audio import read_wav
    from batipi.tables import Changes, SegmentCalls, read_table

    source = paths.CONDITIONS / condition
    calls = calls_by_segment(read_table(SegmentCalls, source / "calls.csv"))
    cache = FeatureCache(folder)
    segments = read_table(Changes, source / "changes.csv")["segment"]
    for segment in tqdm(segments, unit="segment", disable=None):
        samples, rate = read_wav(paths.segment_audio(source, segment))
        own_calls = calls.get(segment, make_calls([]))
        cache[segment] = extract_features(
            model, samples, rate, own_calls, params.models[model].features
        )
    return cache
