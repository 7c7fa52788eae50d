"""Finished fits on disk, named by all that went into them, so that none is ever run twice."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import torch
from safetensors.torch import save_file

import batipi
from batipi.files import atomic_path
from batipi.models.cache import FeatureCache
from batipi.training.fit import Fit, Record

MAX_BYTES = 2 * 2**30  # kept between stages
# What a fit runs, beside its model's own package.
CODE = ("training/fit.py", "models/*.py", "models/common/*.py")
LIBRARIES = ("torch", "timm", "hear21passt")


@dataclass(frozen=True)
class Fitted:
    fit: Fit
    weights: Path
    record: Record


class FitStore:
    def __init__(self, folder: Path, features: FeatureCache) -> None:
        self.folder = folder
        self._feature_digest = cache(lambda segment: _digest(features.path(segment)))

    def get(self, fit: Fit) -> Fitted | None:
        weights, record = self._paths(fit)
        if not (weights.exists() and record.exists()):
            return None
        os.utime(weights)  # the least recently used go first
        return Fitted(fit, weights, Record.model_validate_json(record.read_bytes()))

    def put(self, fit: Fit, tensors: dict[str, torch.Tensor], outcome: Record) -> Fitted:
        weights, record = self._paths(fit)
        with atomic_path(weights) as draft:
            save_file(tensors, draft)
        with atomic_path(record) as draft:
            draft.write_text(outcome.model_dump_json())
        return Fitted(fit, weights, outcome)

    def _paths(self, fit: Fit) -> tuple[Path, Path]:
        features = [self._feature_digest(segment) for segment in fit.train | fit.validation]
        ingredients = (fit, features, _code_digests(fit.model), _starting_weights(fit))
        name = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:32]
        return self.folder / f"{name}.safetensors", self.folder / f"{name}.json"


def prune(folder: Path) -> None:
    """Forget the oldest fits beyond `MAX_BYTES`. Call this once their stage has finished."""
    kept = 0
    for weights in sorted(folder.glob("*.safetensors"), key=os.path.getmtime)[::-1]:
        kept += weights.stat().st_size
        if kept > MAX_BYTES:
            weights.unlink()
            weights.with_suffix(".json").unlink(missing_ok=True)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _code_digests(model: str) -> list[str]:
    package = Path(batipi.__file__).parent
    patterns = (*CODE, f"models/{model}/*.py")
    files = [file for pattern in patterns for file in sorted(package.glob(pattern))]
    return [*map(_digest, files), *map(version, LIBRARIES)]


def _starting_weights(fit: Fit) -> tuple[int, int] | None:
    """A file of weights that the user names may be replaced under the same name."""
    with suppress(AttributeError, OSError):
        status = Path(fit.network.weights).expanduser().stat()  # type: ignore[attr-defined]
        return status.st_size, status.st_mtime_ns
    return None
