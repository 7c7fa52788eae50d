"""Importing the big libraries once for a run of DVC, and not for each of its forty stages.

The first stage leaves a process behind, which imports them and ends when DVC does. A later stage
hands its arguments and its output to a fork of that process. Only libraries are shared: each stage
still imports its own code. Where any of this is not possible, a stage simply runs by itself.
"""

import gc
import hashlib
import json
import os
import select
import signal
import socket
import struct
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil

from batipi.cli.process import tune_process

LIBRARIES = (
    *(
        "pandera.pandas",
        "pandera.backends.pandas.container",
        "pandera.strategies.pandas_strategies",
    ),
    *("pydantic.main", "joblib", "dvc.repo", "dvc.scm", "dulwich.repo", "dvclive"),
    *("scipy.signal", "scipy.cluster", "sklearn.model_selection", "torch", "torch._dynamo", "timm"),
)
STAGE = "DVC_STAGE"
STREAMS = (0, 1, 2)


def use_preloaded_libraries() -> None:
    """Returns in the process that is to run the stage. Any other exits with the stage's status."""
    if sys.platform != "linux" or STAGE not in os.environ or sys.argv[1:2] != ["stage"]:
        return
    if not (dvc := _running_dvc()):
        return
    # A stage with other variables, such as one that hides a GPU, gets a process of its own.
    variables = sorted(item for item in os.environ.items() if item[0] != STAGE)
    key = ascii([dvc.pid, sys.executable, sys.path, Path.cwd(), variables])
    address = f"\0batipi-{hashlib.sha256(key.encode()).hexdigest()}"  # a name, but no file
    with socket.socket(socket.AF_UNIX) as channel:
        if channel.connect_ex(address) == 0:
            if _is_our_user(channel):
                sys.exit(_hand_over(channel))
            return
        try:
            channel.bind(address)
        except OSError:  # the libraries are still being imported
            return
        if not os.fork():
            try:
                _serve(channel, dvc)
            except BaseException:  # it must never go on to run the first stage again
                os._exit(0)


def _running_dvc() -> psutil.Process | None:
    """The `dvc` command that started this stage, perhaps through a shell."""
    with suppress(psutil.Error):
        for process in psutil.Process().parents()[:2]:
            if "dvc" in (Path(word).name for word in process.cmdline()[:3]):
                return process
    return None


def _is_our_user(channel: socket.socket) -> bool:
    credentials = channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return bool(struct.unpack("iII", credentials)[1] == os.getuid())


def _hand_over(channel: socket.socket) -> int | str:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the fork too, which answers it
    socket.send_fds(channel, [json.dumps([os.environ[STAGE], *sys.argv]).encode()], STREAMS)
    with suppress(OSError):
        if (status := int(channel.recv(16) or -1)) >= 0:
            return status
    return "Error: The stage was killed, perhaps for lack of memory."


def _serve(listener: socket.socket, dvc: psutil.Process) -> None:
    """Returns only in a fork that is to run a stage."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stream in STREAMS:  # or whoever reads DVC's output would wait for this process too
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    tune_process()
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"  # once CUDA has started, no fork can use it
    for library in LIBRARIES:
        with suppress(ImportError):  # another version may have other modules
            if dvc.is_running():
                import_module(library)
    del os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"]
    gc.freeze()
    listener.listen()
    while dvc.is_running():
        if select.select([listener], [], [], 0.2)[0]:
            with listener.accept()[0] as channel:
                if _is_our_user(channel) and _fork_stage(channel):
                    return
    sys.exit()


def _fork_stage(channel: socket.socket) -> bool:
    """True in the fork, at once. False here, when the fork has ended."""
    request, streams, _, _ = socket.recv_fds(channel, 2**16, len(STREAMS))
    if not (fork := os.fork()):
        os.environ[STAGE], *sys.argv = json.loads(request)
        for given, stream in zip(streams, STREAMS, strict=True):
            os.dup2(given, stream)
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for given in streams:
        os.close(given)
    if not fork:
        return True
    while not (ended := os.waitpid(fork, os.WNOHANG))[0]:
        if select.select([channel], [], [], 0.01)[0]:  # the process that DVC started was killed
            os.kill(fork, signal.SIGKILL)
    with suppress(OSError):
        channel.sendall(str(os.waitstatus_to_exitcode(ended[1])).encode())
    return False
