"""Where fits run: the interface, this process, and a process for each of several GPUs."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Protocol, TypeVar

import torch

from batipi.training.fit import Fit, Supplies

T = TypeVar("T")
Task = Callable[[Fit, Supplies, torch.device], T]


class Executor(Protocol):
    def workers(self) -> list[str]:
        """The names of those that there are now. Each is given one task at a time."""

    def submit(self, worker: str, task: Task[T], fit: Fit) -> Future[T]: ...


@dataclass(frozen=True)
class InProcess:
    supplies: Supplies
    device: torch.device

    def workers(self) -> list[str]:
        return [str(self.device)]

    def submit(self, worker: str, task: Task[T], fit: Fit) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(task(fit, self.supplies, self.device))
        return future


@dataclass(frozen=True)
class PerDevice:
    supplies: Supplies
    pools: dict[str, ProcessPoolExecutor]  # of one process each, by device

    def workers(self) -> list[str]:
        return list(self.pools)

    def submit(self, worker: str, task: Task[T], fit: Fit) -> Future[T]:
        return self.pools[worker].submit(task, fit, self.supplies, torch.device(worker))


@contextmanager
def process_per_device(supplies: Supplies, devices: Sequence[str]) -> Iterator[PerDevice]:
    """Workers that end with the block, or with this process however it ends."""
    context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
    lifeline, held = context.Pipe(duplex=False)
    with ExitStack() as stack:
        pools = {
            device: stack.enter_context(
                ProcessPoolExecutor(1, context, _attach, (device, lifeline))
            )
            for device in devices
        }
        stack.callback(held.close)  # first, or the pools would wait for fits that nobody wants
        yield PerDevice(supplies, pools)


def _attach(device: str, lifeline: Connection) -> None:
    def exit_when_cut() -> None:
        wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    Thread(target=exit_when_cut, daemon=True).start()
    if torch.device(device).type == "cuda":
        torch.cuda.set_device(device)
