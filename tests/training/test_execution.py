"""Resuming and spreading a real stage, on a network small enough for a test."""

import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from pathlib import Path

import dask
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from distributed import Client, LocalCluster
from ruamel.yaml import YAML

from batipi.cli import main
from batipi.core import paths
from batipi.core.errors import InputError
from batipi.core.params import ParamsFile
from batipi.core.tables import make_table, read_table, write_table
from batipi.models.common.cache import FeatureCache
from batipi.presets import preset_text
from batipi.training import cluster
from batipi.training.execution import CLUSTER_VARIABLE, as_finished, local_executor
from batipi.training.fit import FitInputs, run_fit, starting_weights
from batipi.training.grid import Point
from batipi.training.outputs import make_trainer
from batipi.training.tables import Splits

FOLDS = 4
STAGE = ["stage", "within", "passt_tiny", "natural"]
FEATURES = paths.FEATURES / "passt_tiny" / "natural"


@pytest.fixture(scope="module", autouse=True)
def one_cpu_thread():
    """Here and in every process that the tests start, so that results agree to the last bit."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setenv("CUDA_VISIBLE_DEVICES", "-1")
        patch.setattr(torch.cuda, "is_available", lambda: False)
        patch.setattr(torch.cuda, "device_count", lambda: 0)
        patch.delenv(CLUSTER_VARIABLE, raising=False)
        yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module", autouse=True)
def estimate_even_small_jobs():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("batipi.training.execution.ESTIMATE_FROM", 1)
        yield


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """What `within` reads. Masks and patchout make its fits depend on the random generator."""
    folder = tmp_path_factory.mktemp("inputs")
    settings = YAML(typ="safe").load(preset_text("demo"))
    model = settings["models"]["passt_tiny"]
    model["network"].update(pretrained=False, frozen=0, stride=[64, 64], patchout=0.5, time_mask=20)
    model["training"].update(epochs=2, batch_size=6)
    YAML().dump(settings, folder / paths.PARAMS)
    rng, rows = np.random.default_rng(0), []
    for number in range(2 * FOLDS):
        name = f"segment{number}"
        mel = rng.normal(number % 2, size=(128, 128)).astype(np.float32)
        FeatureCache(folder / FEATURES)[name] = {"mel": mel}
        names = dict.fromkeys(["segment", "file", "group"], name)
        rows.append({**names, "species": "ab"[number % 2], "fold": number // 2})
    splits = make_table(Splits, [{**row, "held_out": row["fold"] == 0} for row in rows])
    write_table(splits, Splits, folder / paths.SPLITS / "splits.csv")
    return folder


@pytest.fixture(scope="module")
def unbroken(inputs, tmp_path_factory):
    folder = shutil.copytree(inputs, tmp_path_factory.mktemp("unbroken") / "study")
    with chdir(folder):
        return folder, run_stage(), outputs()


@pytest.fixture
def study(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "study"))


def run_stage(arguments=STAGE, exit_code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def outputs():
    files = [*paths.METRICS.rglob("*.*"), *paths.MODELS.rglob("*.*")]
    return {file: hash(file.read_bytes()) for file in files}


def finished_fits():
    return list(paths.fits().glob("[!.]*"))


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def some_fits(count):
    features = FeatureCache(Path.cwd() / FEATURES)
    splits = read_table(Splits, paths.SPLITS / "splits.csv")
    trainer = make_trainer(ParamsFile(), "passt_tiny", splits, features)
    fits = [trainer.plan(splits, splits[:0], Point(1e-4, 0), one, "last") for one in range(count)]
    return fits, FitInputs(features, starting_weights(fits[0]))


def test_the_number_of_fits_and_an_estimate_come_before_training(unbroken):
    count, estimate, first = unbroken[1].splitlines()[:3]
    assert count == f"Fits: {FOLDS} to run, 0 finished before"
    assert estimate.startswith("Estimated time on ")
    assert first.startswith(f"Fit 1 of {FOLDS} done")


def test_a_job_of_a_few_batches_does_not_wait_for_an_estimate(study, monkeypatch):
    monkeypatch.setattr("batipi.training.execution.ESTIMATE_FROM", 50)
    assert run_stage().splitlines()[1].startswith(f"Fit 1 of {FOLDS} done")


def test_cross_reuses_the_fit_that_within_made_of_the_same_segments(unbroken):
    with chdir(unbroken[0]):
        assert "0 to run, 1 finished before" in run_stage(["stage", "cross", *STAGE[2:]])


def test_a_killed_stage_resumes_and_ends_as_an_unbroken_one(study, unbroken):
    command = [sys.executable, "-c", "from batipi.cli import main; main()", *STAGE]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: finished_fits() or process.poll() is not None)
        finally:
            process.kill()
    kept = len(finished_fits())
    assert 0 < kept < FOLDS

    assert f"{FOLDS - kept} to run, {kept} finished before" in run_stage()
    assert outputs() == unbroken[2]


def test_a_cluster_that_loses_a_worker_gives_the_same_results(
    study, unbroken, tmp_path, monkeypatch
):
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **options) as scheduler, Client(scheduler) as client:
        monkeypatch.setenv(CLUSTER_VARIABLE, scheduler.scheduler_address)
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads", "2"]
        # The study's paths are relative, so none of its files can be found from there.
        environment = os.environ | {"OMP_NUM_THREADS": "2"}  # which must not change the weights
        workers = [subprocess.Popen(command, cwd=tmp_path, env=environment) for _ in range(2)]

        def kill_a_worker_in_a_fit():
            wait_until(finished_fits)
            busy = wait_until(lambda: [one for one, tasks in client.processing().items() if tasks])
            client.run(os._exit, 1, workers=busy[:1], on_error="ignore")

        try:
            client.wait_for_workers(2, timeout=120)
            with ThreadPoolExecutor(1) as pool:
                killing = pool.submit(kill_a_worker_in_a_fit)
                log = run_stage()
                killing.result()
            assert len(client.nthreads()) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert "on 2 workers" in log
    assert outputs() == unbroken[2]


def test_a_worker_with_other_code_is_refused(study):
    [fit], fit_inputs = some_fits(1)
    with pytest.raises(InputError, match="other code"):
        cluster._run(run_fit, fit, fit_inputs, "another digest")


def test_an_address_without_a_scheduler_is_named(study, monkeypatch):
    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        monkeypatch.setenv(CLUSTER_VARIABLE, address)
        assert f"no Dask scheduler at {address}" in run_stage(exit_code=1)


def test_a_process_per_device_gives_the_same_results_and_leaves_none_behind(study):
    fits, fit_inputs = some_fits(3)
    with suppress(KeyboardInterrupt), local_executor(fit_inputs, ["cpu:0", "cpu:1"], 3) as executor:
        results = dict(as_finished(dict(enumerate(fits)), executor))
        assert len(multiprocessing.active_children()) >= 2
        workers = [pool.submit(os.getpid).result() for pool in executor.pools.values()]
        executor.pools["cpu:0"].submit(time.sleep, 3600)  # as if a fit were still running
        raise KeyboardInterrupt
    assert not {child.pid for child in multiprocessing.active_children()} & set(workers)
    assert len(set(results.values())) == 3
    assert hash(results[2]) == hash(run_fit(fits[2], fit_inputs, torch.device("cpu")))
