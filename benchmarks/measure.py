"""Timing two programs in turns, each in a fresh process, so that both meet the same machine."""

import os
import subprocess
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import perf_counter

import click
import psutil

from benchmarks.turns import PAUSED, READY, STARTED

BATIPI = Path(sysconfig.get_path("scripts")) / "batipi"
THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
MEMORY_INTERVAL = 0.1


@dataclass(frozen=True)
class Program:
    arguments: tuple[str | Path, ...]
    folder: Path | None = None  # by default a new, empty one for every run
    scale: float = 1  # for a program that does only a part of the work


@dataclass(frozen=True)
class Case:
    """Ours runs after each run of the reference, and whenever that calls `turns.pause`."""

    ours: Program
    reference: Program  # measured once for all the cases that have an equal one
    reference_runs: int = 3
    check: Callable[[], str] | None = None  # compares the results: a remark, or a ClickException
    port: Program | None = None  # our own version of the reference, which runs once


@dataclass
class Cost:
    seconds: float = 0
    peak_bytes: int = 0


def compare(cases: Mapping[str, Case]) -> Iterator[str]:
    """A line per case, starting with its name and ending with the ratio of median times."""
    groups: dict[tuple[Program, int], dict[str, Case]] = {}
    for name, case in cases.items():
        groups.setdefault((case.reference, case.reference_runs), {})[name] = case
    for (reference, runs), group in groups.items():
        ours, theirs = _take_turns(group, reference, runs)
        ports = {port: [run(port)] for port in {case.port for case in group.values()} if port}
        for name, case in group.items():
            remark = f"; {case.check()}" if case.check else ""
            if case.port:
                lead = _median_seconds(ports[case.port]) / _median_seconds(ours[name])
                remark += f"; our port {_describe(ports[case.port])}, {lead:.1f}x"
            ratio = _median_seconds(theirs) / _median_seconds(ours[name])
            yield (
                f"{name}: ours {_describe(ours[name])}; reference {_describe(theirs)}{remark}; "
                f"{ratio:.1f}x"
            )


def _take_turns(
    cases: Mapping[str, Case], reference: Program, runs: int
) -> tuple[dict[str, list[Cost]], list[Cost]]:
    ours: dict[str, list[Cost]] = {name: [] for name in cases}

    def our_turn() -> None:
        for name, case in cases.items():
            ours[name].append(run(case.ours))

    theirs = []
    for _ in range(runs):
        theirs.append(run(reference, our_turn))
        our_turn()
    return ours, theirs


def run(program: Program, while_paused: Callable[[], None] = lambda: None) -> Cost:
    """The wall time of a program on all cores, from start to exit less pauses, and its memory."""
    cost, finished, output = Cost(), Event(), []
    start, start_up = perf_counter(), 0.0
    with (
        TemporaryDirectory() as empty,
        subprocess.Popen(
            program.arguments,
            cwd=program.folder or empty,
            env={key: value for key, value in os.environ.items() if key not in THREAD_LIMITS},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process,
    ):
        assert process.stdin and process.stdout
        watcher = Thread(target=_watch_memory, args=(psutil.Process(process.pid), cost, finished))
        watcher.start()
        try:
            for line in process.stdout:
                if line.rstrip().endswith(PAUSED):
                    cost.seconds += perf_counter() - start
                    while_paused()
                    start = perf_counter()
                    print(file=process.stdin, flush=True)
                elif line.rstrip().endswith(STARTED):
                    cost.seconds, start = 0, perf_counter()
                elif line.rstrip().endswith(READY):
                    start_up = perf_counter() - start
                else:
                    output.append(line)
            process.wait()
            cost.seconds += perf_counter() - start
            cost.seconds = start_up + (cost.seconds - start_up) * program.scale
        finally:
            finished.set()
            process.kill()
    if process.returncode:
        command = " ".join(map(str, program.arguments))
        raise click.ClickException(f"`{command}` failed:\n{''.join(output[-20:])}")
    return cost


def _watch_memory(process: psutil.Process, cost: Cost, finished: Event) -> None:
    while not finished.wait(MEMORY_INTERVAL):
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            cost.peak_bytes = max(cost.peak_bytes, sum(one.memory_info().rss for one in family))


def _median_seconds(costs: list[Cost]) -> float:
    return median(cost.seconds for cost in costs)


def _describe(costs: list[Cost]) -> str:
    peak = max(cost.peak_bytes for cost in costs) / 1e6
    return f"{_median_seconds(costs):.2f} s (n={len(costs)}), {peak:.0f} MB"
