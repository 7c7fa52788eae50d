"""Caching what a model sees of each segment of a condition."""

from pathlib import Path
from typing import Any

from tqdm import tqdm

from batipi.calls.sequence import make_calls
from batipi.calls.table import calls_by_segment
from batipi.calls.tables import SegmentCalls
from batipi.core import paths
from batipi.core.params import ParamsFile
from batipi.core.plugins import plugin
from batipi.core.tables import read_table
from batipi.core.workers import map_on_all_cores
from batipi.models.common.cache import FeatureCache
from batipi.models.common.registry import Features, build_network, extract_features, is_frozen
from batipi.recordings.audio import read_wav
from batipi.timing.tables import Changes


def cache_features(params: ParamsFile, model: str, condition: str, folder: Path) -> FeatureCache:
    section = params.section(f"models.{model}", plugin("models", model).Params)
    source, cache = paths.CONDITIONS / condition, FeatureCache(folder)
    calls = calls_by_segment(read_table(SegmentCalls, source / "calls.csv"))
    segments = read_table(Changes, source / "changes.csv")["segment"]
    plugin("models", model, "features")  # imported once, before the workers start
    network = None
    if is_frozen(section.network):
        network = build_network(model, 2, section.network, initialize=True)

    def cache_one(segment: str) -> None:
        samples, rate = read_wav(paths.segment_audio(source, segment))
        own = calls.get(segment, make_calls([]))
        features = extract_features(model, samples, rate, own, section.features)
        cache[segment] = through_frozen_layers(network, features) if network else features

    list(tqdm(map_on_all_cores(cache_one, segments), "Features", len(segments), disable=None))
    return cache


def through_frozen_layers(network: Any, features: Features) -> Features:
    import torch

    batch = {name: torch.from_numpy(array)[None] for name, array in features.items()}
    return {name: one[0].numpy() for name, one in network.frozen_output(**batch).items()}
