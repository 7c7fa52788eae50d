"""Running the fits that the store does not hold yet, on the best executor that there is."""

import logging
import math
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from typing import Any, Protocol

import psutil
import torch
from tqdm import tqdm

from batipi.core.errors import InputError
from batipi.core.store import Store, digest
from batipi.core.workers import call_in_worker, worker_count, worker_pool
from batipi.models.common.cache import FeatureCache
from batipi.models.common.device import device_notes, usable_devices
from batipi.training.fit import (
    Fit,
    FitInputs,
    Fitted,
    Task,
    fit_code,
    run_fit,
    seconds_per_clip,
    starting_weights,
)

log = logging.getLogger(__name__)

# Not a parameter, because DVC would then train again whenever the address changed.
CLUSTER_VARIABLE = "BATIPI_CLUSTER"
VALIDATION_COST = 1 / 3  # of a clip, as a share of training on it
ESTIMATE_FROM = 50  # batches; the trial takes two, while all other workers wait
FIT_BYTES = 2**30  # of memory, and ten times the size of the pretrained weights
NEW_WORKERS_INTERVAL = 1.0  # seconds


class Executor(Protocol):
    def workers(self) -> list[str]:
        """The names of those that there are now. Each is given one task at a time."""

    def submit(self, worker: str, task: Task, fit: Fit) -> Future[Any]: ...


@dataclass(frozen=True)
class Local:
    """This computer: a worker for each GPU, or else for each core."""

    pools: dict[str, Any]  # by device

    def workers(self) -> list[str]:
        return list(self.pools)

    def submit(self, worker: str, task: Task, fit: Fit) -> Future[Any]:
        return self.pools[worker].submit(call_in_worker, task, fit, torch.device(worker))


@contextmanager
def local_executor(inputs: FitInputs, gpus: Sequence[str], fits: int) -> Iterator[Local]:
    """On a CPU each fit has one thread, so its result does not depend on the number of cores."""

    def run(task: Task, fit: Fit, device: torch.device) -> Any:
        return task(fit, inputs, device)

    with ExitStack() as stack:
        if gpus:  # CUDA does not survive a fork
            pools = {gpu: worker_pool(1, run, fork=False) for gpu in gpus[:fits]}
            yield Local({gpu: stack.enter_context(pool) for gpu, pool in pools.items()})
        else:
            needed = FIT_BYTES + 10 * len(inputs.starting_weights)
            room = psutil.virtual_memory().available // needed
            count = max(1, min(worker_count(), fits, room))
            pool = stack.enter_context(worker_pool(count, run))
            yield Local({f"cpu:{index}": pool for index in range(count)})


def fit_keys(fits: Sequence[Fit], features: FeatureCache, starting_weights: bytes) -> list[str]:
    """Each fit's name in the store, from the content of all that decides its result."""
    content = cache(lambda segment: digest(features.path(segment).read_bytes()))
    shared = digest(starting_weights, fit_code(fits[0].model))
    return [digest(shared, fit, *map(content, fit.train | fit.validation)) for fit in fits]


def run_fits(fits: Sequence[Fit], features: FeatureCache, store: Store) -> list[Fitted]:
    """The result of each fit. They must all be of one network."""
    inputs = FitInputs(features, starting_weights(fits[0]))
    keys = fit_keys(fits, features, inputs.starting_weights)
    distinct = dict(zip(keys, fits, strict=True))
    stored = {key: store.get(key, partial(Fitted.read, fit)) for key, fit in distinct.items()}
    finished = {key: fitted for key, fitted in stored.items() if fitted}
    waiting = {key: fit for key, fit in distinct.items() if key not in finished}
    log.info("Fits: %d to run, %d finished before", len(waiting), len(finished))
    if waiting:
        with choose_executor(inputs, list(waiting.values())) as executor:
            _log_estimate(list(waiting.values()), executor)
            start = time.monotonic()
            for count, (key, result) in enumerate(as_finished(waiting, executor), start=1):
                finished[key] = Fitted.read(waiting[key], store.put(key, result))
                elapsed = tqdm.format_interval(time.monotonic() - start)
                log.info("Fit %d of %d done after %s", count, len(waiting), elapsed)
    return [finished[key] for key in keys]


def choose_executor(inputs: FitInputs, fits: list[Fit]) -> AbstractContextManager[Executor]:
    if address := os.environ.get(CLUSTER_VARIABLE):
        if not find_spec("distributed"):
            raise InputError(
                f"{CLUSTER_VARIABLE} is set, but Dask is not installed. Install batipi's "
                "`cluster` extra, or unset it."
            )
        from batipi.training.cluster import connect

        return connect(address, inputs, {one for fit in fits for one in fit.train | fit.validation})
    for note in device_notes():
        log.warning(note)
    return local_executor(inputs, usable_devices(), len(fits))


def as_finished(fits: dict[str, Fit], executor: Executor) -> Iterator[tuple[str, bytes]]:
    """Keep every worker busy, and yield each result before its worker starts on another."""
    waiting = list(fits)
    running: dict[Future[bytes], tuple[str, str]] = {}
    while waiting or running:
        busy = {worker for _, worker in running.values()}
        for worker in executor.workers():
            if waiting and worker not in busy:
                key = waiting.pop(0)
                running[executor.submit(worker, run_fit, fits[key])] = key, worker
        if not running:  # the cluster has lost all its workers, and may be given new ones
            time.sleep(NEW_WORKERS_INTERVAL)
        done, _ = wait(running, NEW_WORKERS_INTERVAL, FIRST_COMPLETED)
        # A failure comes last, so that it costs no fit that finished beside it.
        for future in sorted(done, key=lambda one: one.cancelled() or bool(one.exception())):
            yield running.pop(future)[0], future.result()


def _log_estimate(fits: list[Fit], executor: Executor) -> None:
    clips = sum(
        fit.training.epochs * (len(fit.train) + VALIDATION_COST * len(fit.validation))
        for fit in fits
    )
    if clips < ESTIMATE_FROM * fits[0].training.batch_size:
        return
    workers = executor.workers()
    pace = executor.submit(workers[0], seconds_per_clip, fits[0]).result()
    rounds = math.ceil(len(fits) / len(workers))
    log.info(
        "Estimated time on %s: %s%s",
        workers[0] if len(workers) == 1 else f"{len(workers)} workers",
        time_in_words(pace * clips / len(fits) * rounds),
        ", or less if fits stop early" if fits[0].keep == "best_f1" else "",
    )


def time_in_words(seconds: float) -> str:
    if seconds < 120:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
