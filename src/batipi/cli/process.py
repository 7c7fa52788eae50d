"""Settings for a whole process, which only our own commands may change."""

import atexit
import gc
import os
import sys

from batipi.core.memory import keep_freed_memory


def tune_process() -> None:
    """Call this before the big libraries are imported."""
    keep_freed_memory()
    # The big libraries make a million objects that never die. Collecting less often, and not at
    # all on exit, saves each stage most of a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Where the `cluster` extra is installed, pandera would spend half a second importing these.
    sys.modules.setdefault("dask.dataframe", None)  # type: ignore[arg-type]
    # Idle OpenMP threads spin for long by default, which is ruinous when cores are shared.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
