import os
from threading import Event

import pytest

from batipi.calls.review.pipe import (
    Address,
    AudacityError,
    CommandFailedError,
    ConnectionLostError,
    Pipe,
)
from tests.calls.review.fake_audacity import FakeAudacity


@pytest.fixture
def audacity(tmp_path):
    return FakeAudacity(tmp_path)


@pytest.mark.parametrize("left_by_a_crash", [False, True])
def test_without_audacity_it_times_out_with_instructions(tmp_path, left_by_a_crash):
    if left_by_a_crash:
        getattr(os, "mkfifo", lambda _: pytest.skip("POSIX only"))(tmp_path / "to")
    address = Address(str(tmp_path / "to"), str(tmp_path / "from"))
    with pytest.raises(AudacityError, match="mod-script-pipe to Enabled"), Pipe(address, 0.1):
        pass
    assert not any(path.is_file() for path in tmp_path.iterdir())


def test_a_failed_command_is_told_and_the_connection_goes_on(audacity):
    with Pipe(audacity.address, 10) as pipe:
        with pytest.raises(CommandFailedError, match=r"GetPreference\. No such thing"):
            pipe.send("GetPreference", Name="a")
        pipe.send("SetPreference", Name="a", Value="é b")
        assert pipe.send("GetPreference", Name="a") == "é b"


def test_a_late_reply_is_not_taken_for_the_next_ones(audacity):
    dialog_closed = Event()
    audacity.preferences = {"a": "first", "b": "second"}
    audacity.before["GetPreference"] = dialog_closed.wait
    with Pipe(audacity.address, 1) as pipe:
        with pytest.raises(AudacityError, match="did not answer GetPreference"):
            pipe.send("GetPreference", Name="a")
        dialog_closed.set()
        assert pipe.send("GetPreference", Name="b") == "second"


def test_a_crash_is_told_from_then_on(audacity):
    def crash():
        raise OSError

    audacity.before["New"] = crash
    with Pipe(audacity.address, 10) as pipe:
        for command in ("New", "SelectNone"):
            with pytest.raises(ConnectionLostError):
                pipe.send(command)


@pytest.mark.parametrize("value", ['a"b', "a\nExit:", "x" * 1024])
def test_what_audacity_would_misread_is_never_sent(audacity, value):
    with Pipe(audacity.address, 10) as pipe, pytest.raises(AudacityError, match="cannot carry"):
        pipe.send("Import2", Filename=value)
    assert audacity.commands == []
