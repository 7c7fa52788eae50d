"""The features of one model and condition on disk, a file for each segment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors.numpy import load_file, save_file

from batipi.models.common.registry import Features


class FeatureSource(Protocol):
    """Each segment's named arrays or tensors."""

    def __getitem__(self, segment: str, /) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class FeatureCache:
    """Read on demand, so that the memory for training does not grow with the data set."""

    folder: Path

    def path(self, segment: str) -> Path:
        return self.folder / f"{segment}.safetensors"

    def __getitem__(self, segment: str) -> Features:
        return load_file(self.path(segment))

    def __setitem__(self, segment: str, features: Features) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        arrays = {name: np.ascontiguousarray(array) for name, array in features.items()}
        save_file(arrays, self.path(segment))
