"""What a whole study will cost, from timing each of its models on one of its segments."""

import math
import sys
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from safetensors.torch import save
from threadpoolctl import threadpool_limits

from batipi.calls.table import read_calls
from batipi.classifiers.common.base import Clip
from batipi.core import paths
from batipi.core.plugins import plugin
from batipi.core.workers import worker_count
from batipi.models.common.device import best_device, usable_devices
from batipi.models.common.extraction import through_frozen_layers
from batipi.models.common.inference import compute_logits
from batipi.models.common.registry import Features, build_network, extract_features, is_frozen
from batipi.params import Params, listed_packages
from batipi.recordings.audio import read_wav
from batipi.training.fit import Fit, FitInputs, seconds_per_clip
from batipi.training.grid import fits_by_arm

STAGE_SECONDS = 1.5 if sys.platform == "linux" else 5  # of DVC and of start-up; see preload.py
FIXED_STAGES = 12
RENDERINGS = 16  # of each segment of the swap
RENDER_SECONDS = 0.004


@dataclass
class Estimate:
    seconds: float = 0
    bytes: float = 0
    left_out: list[str] = field(default_factory=list)  # models and baselines that were not timed


def estimate_study(params: Params, segments: pd.DataFrame, skip: Collection[str]) -> Estimate:
    """For the stages after the split. `segments` are those of the study, with their audio here."""
    study, count, cores = params.study, len(segments), worker_count()
    clips = count * len(study.conditions)
    renderings = RENDERINGS * min(count, params.swap.max_segments)
    clip = _typical_clip(segments, params.segments.duration)
    estimate = Estimate(STAGE_SECONDS * FIXED_STAGES, _audio_bytes(params, segments))
    estimate.left_out = sorted(study.listed("models") | study.listed("baselines"))
    with threadpool_limits(1):  # as in a worker
        for key, _, section in listed_packages(params):
            if (name := key.partition(".")[2]) in skip:
                continue
            estimate.left_out.remove(name)
            if name in study.baselines:
                classifier = plugin("classifiers", name, "classifier").load(section)
                seconds = _timed(partial(classifier.score, clip))[0]
                estimate.seconds += seconds * (clips + renderings) / cores
                estimate.seconds += STAGE_SECONDS * (len(study.conditions) + 1)
            else:
                _add_model(estimate, params, name, clip, count, renderings * study.repeats)
    return estimate


def _add_model(
    estimate: Estimate, params: Params, model: str, clip: Clip, count: int, renderings: int
) -> None:
    study, section, device = params.study, params.models[model], best_device()
    network = build_network(model, 2, section.network, initialize=False)

    def cached() -> Features:
        assert clip.calls is not None
        raw = extract_features(model, clip.samples, clip.rate, clip.calls, section.features)
        return through_frozen_layers(network, raw) if is_frozen(section.network) else raw

    extracting, features = _timed(cached)
    scoring = _timed(partial(compute_logits, network.to(device), [features]))[0]
    labels = {str(number): number % 2 for number in range(min(count, section.training.batch_size))}
    fit = Fit(model, section.network, section.training, 2, labels, {}, "last", 0)
    pace = seconds_per_clip(fit, FitInputs(dict.fromkeys(labels, features), save({})), device)

    arms = fits_by_arm(study, model, section.training)
    rounds = sum(math.ceil(fits / (len(usable_devices()) or worker_count())) for fits in arms)
    estimate.seconds += rounds * section.training.epochs * count * (1 - 1 / study.folds) * pace
    # The store holds each fit. The chosen ones are also in models/, and in DVC's cache.
    weights = sum(tensor.nbytes for tensor in network.state_dict().values())
    estimate.bytes += 3 * weights * sum(arms)
    if model in study.models:
        clips = count * len(study.conditions)
        work = clips * extracting + renderings * (RENDER_SECONDS + extracting + scoring)
        estimate.seconds += work / worker_count() + clips * len(study.conditions) * scoring
        estimate.seconds += STAGE_SECONDS * (3 * len(study.conditions) + 1)
        estimate.bytes += 2 * clips * sum(array.nbytes for array in features.values())


def _typical_clip(segments: pd.DataFrame, duration: float) -> Clip:
    segment = segments.sort_values("calls")["segment"].iloc[len(segments) // 2]
    samples, rate = read_wav(paths.segment_audio(paths.SEGMENTS, segment))
    return Clip(np.resize(samples, round(duration * rate)), rate, read_calls()[segment])


def _audio_bytes(params: Params, segments: pd.DataFrame) -> float:
    """Each condition pads a segment to the full length. One that is unchanged is not kept twice."""
    files = (paths.segment_audio(paths.SEGMENTS, one) for one in segments["segment"])
    sizes = pd.Series([file.stat().st_size for file in files], segments.index)
    padding = params.segments.duration / segments["duration"]
    natural = (sizes * padding)[padding > 1.0001].sum()
    return float(
        sizes.sum() + natural + (sizes * padding).sum() * (len(params.study.conditions) - 1)
    )


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    work()  # the first time also pays for imports
    start, result = time.perf_counter(), work()
    return time.perf_counter() - start, result
