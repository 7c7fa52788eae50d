import re
import sys
from dataclasses import replace
from pathlib import Path

import click
import pytest

from benchmarks import measure
from benchmarks.against_batdetect2 import share_found
from benchmarks.measure import Case, Cost, Program, compare, run

ROOT = Path(__file__).parents[2]


def python(code, folder=ROOT):
    return Program((sys.executable, "-c", code), folder)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def writes(log, letter):
    return f"print({letter!r}, end='', file=open({str(log)!r}, 'a'), flush=True)"


def test_the_two_sides_take_turns(log):
    case = Case(python(writes(log, "o")), python(writes(log, "R")))
    [line] = compare({"case": case})
    assert log.read_text() == "RoRoRo"
    assert re.fullmatch(r"case: ours .* MB; reference .* MB; \d+\.\dx", line)


def test_a_shared_reference_starts_once_and_our_runs_fall_between_its_parts(log):
    part = writes(log, "R")
    start = f"from benchmarks.turns import pause; {writes(log, '^')}"
    reference = python(f"{start}; {part}; pause(); {part}")
    cases = {name: Case(python(writes(log, name)), reference, reference_runs=1) for name in "ab"}
    assert [line[:2] for line in compare(cases)] == ["a:", "b:"]
    assert log.read_text() == "^RabRab"


def test_a_line_gives_medians_peaks_and_the_ratio(monkeypatch):
    costs = iter([(10, 5e8), (2, 1e8), (90, 7e8), (1, 3e8), (12, 6e8), (9, 2e8)])
    monkeypatch.setattr(measure, "run", lambda *_: Cost(*next(costs)))
    case = Case(python("ours"), python("theirs"), check=lambda: "agreed")
    assert list(compare({"x": case})) == [
        "x: ours 2.00 s (n=3), 300 MB; reference 12.00 s (n=3), 700 MB; agreed; 6.0x"
    ]


@pytest.mark.parametrize(("signal", "seconds"), [("pause", 5), ("start_clock", 98)])
def test_pauses_and_what_precedes_the_start_are_off_the_clock(monkeypatch, signal, seconds):
    ticks = iter([0, 2, 100, 103])
    monkeypatch.setattr(measure, "perf_counter", lambda: next(ticks))
    assert run(python(f"from benchmarks import turns; turns.{signal}()")).seconds == seconds


def test_a_part_of_the_work_is_scaled_but_not_its_start_up(monkeypatch):
    ticks = iter([0, 5, 7])
    monkeypatch.setattr(measure, "perf_counter", lambda: next(ticks))
    program = python("from benchmarks import turns; turns.end_start_up()")
    assert run(replace(program, scale=10)).seconds == 25


def test_calls_that_were_not_found_fail_a_case():
    theirs = {"a": [0.1, 0.2, 0.3]}
    assert share_found(theirs, {"a": [0.102, 0.199]}).startswith("2 of")
    for reference, ours in [(theirs, {}), (theirs, {"a": [0.15, 0.25]}), ({}, theirs)]:
        with pytest.raises(click.ClickException, match="Only 0"):
            share_found(reference, ours)


def test_peak_memory_counts_child_processes():
    child = "import time; held = b'x' * 200_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert run(python(parent)).peak_bytes > 2e8


def test_a_run_has_all_cores_and_an_empty_folder(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    code = "import os, sys; sys.exit(repr((os.listdir(), os.getenv('OMP_NUM_THREADS'))))"
    with pytest.raises(click.ClickException, match=r"failed:\n\(\[\], None\)"):
        run(python(code, folder=None))
