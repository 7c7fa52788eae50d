"""Stages under a stand-in for DVC, with a small library in place of the big ones."""

import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, stages run alone")

STAGE = """
import os, signal, sys, time
from batipi.cli import preload
preload.LIBRARIES = ("colorsys",)
preload.use_preloaded_libraries()
print("colorsys" in sys.modules, os.environ["DVC_STAGE"], os.getpid(), os.getppid(), flush=True)
exec(sys.argv[2])
"""
DVC = """
import json, os, signal, subprocess, sys, time
import psutil

def start(name, code="", **variables):
    command = [sys.executable, "run.py", "stage", code]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | variables | {"DVC_STAGE": name}, **pipes)

def run(*arguments, **variables):
    process = start(*arguments, **variables)
    out, errors = process.communicate()
    return {"out": out.split(), "errors": errors, "status": process.returncode}

found = {"first": run("first")}
while run("waiting")["out"][0] != "True":
    pass
found["failed"] = run("failed", "print('no', file=sys.stderr); sys.exit(3)")
found["killed"] = run("killed", "os.kill(os.getpid(), signal.SIGKILL)")
found["interrupted"] = run("interrupted", "signal.raise_signal(signal.SIGINT)")
found["other"] = run("other", CUDA_VISIBLE_DEVICES="7")
stopped = start("stopped", "time.sleep(600)")
fork = psutil.Process(int(stopped.stdout.readline().split()[2]))
stopped.kill()
fork.wait(30)
found["last"] = run("last")
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("preload")
    (folder / "run.py").write_text(STAGE)
    (folder / "dvc").write_text(DVC)
    return json.loads(subprocess.check_output([sys.executable, "dvc"], cwd=folder, timeout=120))


def test_a_later_stage_finds_the_libraries_imported(stages):
    assert stages["first"]["out"][:2] == ["False", "first"]
    assert stages["last"]["out"][:2] == ["True", "last"]
    assert len(stages["first"]["out"]) == len(stages["last"]["out"]) == 4  # each ran once
    assert stages["last"]["status"] == 0


def test_dvc_sees_how_a_stage_ended(stages):
    assert (stages["failed"]["status"], stages["failed"]["errors"]) == (3, "no\n")
    assert stages["killed"]["status"]
    assert "killed" in stages["killed"]["errors"]
    assert stages["interrupted"]["status"]
    assert "KeyboardInterrupt" in stages["interrupted"]["errors"]


def test_a_stage_with_other_variables_shares_nothing(stages):
    assert stages["other"]["out"][0] == "False"


def test_nothing_outlives_dvc(stages):
    def is_running():
        with suppress(psutil.NoSuchProcess):  # in a container, nobody may clear a zombie away
            return psutil.Process(int(stages["last"]["out"][3])).status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + 30
    while is_running():
        assert time.monotonic() < deadline
        time.sleep(0.05)
