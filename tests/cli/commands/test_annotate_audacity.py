"""`batipi annotate` against a real Audacity, which the test starts on a display of its own."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path

import click
import numpy as np
import pytest

from batipi.calls.review import pipe
from tests.cli.study import ONSETS, Study

MODULE = Path("/usr/lib/audacity/modules/mod-script-pipe.so")
PATIENCE = 60  # seconds, for a busy machine
SETTINGS = """\
PrefsVersion=1.1.1r1
[Version]
Major=3
Minor=2
Micro=4
[GUI]
ShowSplashScreen=0
[Directories]
TempDir={home}
[Module]
mod-script-pipe=1
[ModulePath]
mod-script-pipe={module}
[ModuleDateTime]
mod-script-pipe={changed}
"""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def audacity(environment):
    with running("audacity", env=environment, stdout=subprocess.DEVNULL):
        # The pipe opens before the first window does, and until then a command gets no answer.
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^Audacity$"]
        subprocess.run(search, env=environment, check=True, timeout=PATIENCE, capture_output=True)
        yield


@pytest.fixture
def connection(tmp_path_factory):
    if not (all(map(shutil.which, ["audacity", "Xvfb", "xdotool"])) and MODULE.exists()):
        pytest.skip("needs Debian's audacity, xvfb and xdotool")
    address = pipe.audacity_address()
    pipes = [Path(address.commands), Path(address.replies)]
    if any(path.exists() for path in pipes):
        pytest.skip(f"{pipes[0]} belongs to an Audacity that this test did not start")

    home = tmp_path_factory.mktemp("home")
    changed = datetime.fromtimestamp(MODULE.stat().st_mtime).isoformat(timespec="seconds")
    settings = home / ".audacity-data/audacity.cfg"
    settings.parent.mkdir()
    settings.write_text(SETTINGS.format(home=home, module=MODULE, changed=changed))
    with ExitStack() as stack:
        for path in pipes:
            stack.callback(path.unlink, missing_ok=True)
        xvfb = running("Xvfb", "-displayfd", "1", "-noreset", stdout=subprocess.PIPE)
        screen = stack.enter_context(xvfb)
        environment = {key: os.environ[key] for key in ("PATH", "TZ") if key in os.environ}
        environment |= {"HOME": str(home), "DISPLAY": f":{int(screen.stdout.readline())}"}
        # The first start scans for plug-ins, in a child process that takes the pipes' names over.
        with audacity(environment):
            pass
        for path in [*pipes, *home.glob("*.aup3unsaved*")]:
            path.unlink(missing_ok=True)
        stack.enter_context(audacity(environment))
        yield stack.enter_context(pipe.Pipe(address, PATIENCE))


def test_a_correction_made_in_audacity_reaches_the_study(connection, tmp_path, monkeypatch):
    study = Study(tmp_path)
    study.record("Myotis_myotis/a.wav", ONSETS[:4] + 2, 3, expansion=10, loudness=3)
    study.record("Myotis_myotis/b.wav", ONSETS[:3])
    study.cut()
    start = study.table("segments").start[0]
    connection.send("NewMonoTrack")  # in the person's own project
    keys = iter("paq")

    def person(*_, **__):
        key = next(keys)
        if key == "p":
            connection.send("SetLabel", Label=0, Start=2.1021 - start, End=2.1021 - start)
        if key == "q":
            tracks = connection.send("GetInfo", Type="Tracks")
            assert tracks.count('"kind":"wave"') == 1 and tracks.count('"kind":"label"') == 2
        return key

    # Audacity serves one connection at a time, so the command and the person share it.
    monkeypatch.setattr(pipe, "Pipe", lambda *_: nullcontext(connection))
    monkeypatch.setattr(click, "prompt", person)
    output = study.run("annotate")

    assert "next start" not in output and "3 calls" in output
    assert int(connection.send("GetPreference", Name="/Spectrum/MaxFreq")) == 150_000
    assert list(study.files("data/annotations")) == ["a.txt"]
    study.cut()
    onsets = study.table("calls").query("origin == 'person'").onset + start
    assert onsets[0] == pytest.approx(2.1021, abs=1e-5)
    np.testing.assert_allclose(onsets[1:], ONSETS[1:4] + 2, atol=0.001)
