"""Running fits on a Dask cluster whose workers share no files with us."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock
from typing import Any

import torch
from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from batipi.core.errors import InputError
from batipi.models.common.device import best_device
from batipi.training.fit import Fit, FitInputs, Task, fit_code

log = logging.getLogger(__name__)

# PyTorch has one random generator for all threads, so two fits in a process would mix their draws.
ONE_AT_A_TIME = Lock()


class Cluster:
    def __init__(self, client: Any, inputs: FitInputs) -> None:
        self.client = client
        # As a task's result they can be made again. Scattered data would die with its worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.inputs = client.submit(_keep_on_cluster, inputs, pure=False)

    def workers(self) -> list[str]:
        return list(self.client.nthreads())

    def submit(self, worker: str, task: Task, fit: Fit) -> Future[Any]:
        # If that worker dies, Dask gives the task to another.
        pool = self.client.get_executor(workers=[worker], allow_other_workers=True, pure=False)
        future: Future[Any] = pool.submit(_run, task, fit, self.inputs, fit_code(fit.model))
        return future


@contextmanager
def connect(address: str, inputs: FitInputs, segments: Iterable[str]) -> Iterator[Cluster]:
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask scheduler at {address}: {error}") from error
    with client:
        try:
            features = {segment: inputs.features[segment] for segment in segments}
            cluster = Cluster(client, replace(inputs, features=features))
            if not cluster.workers():
                log.info("Waiting for a worker to join %s", address)
                client.wait_for_workers(1)
            yield cluster
        except KilledWorker as error:
            raise InputError(
                "Every worker that tried one of the fits died, as they do when they run out of "
                "memory. Finished fits are kept."
            ) from error
        except (CancelledError, CommClosedError) as error:
            raise InputError(
                f"Lost the Dask scheduler at {address}. Finished fits are kept."
            ) from error


def _keep_on_cluster(inputs: FitInputs) -> FitInputs:
    return inputs


def _run(task: Task, fit: Fit, inputs: FitInputs, code: str) -> Any:
    if code != fit_code(fit.model):
        raise InputError(
            "A worker of the cluster has other code than this study, or another version of torch, "
            "torchaudio, timm or hear21passt. Install the same there and restart the workers."
        )
    with ONE_AT_A_TIME:
        torch.set_num_threads(1)  # as in a local fit: with more, sums would be rounded otherwise
        return task(fit, inputs, best_device())
