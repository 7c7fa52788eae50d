"""What a program that is being timed can tell `measure.run`."""

PAUSED = "paused for the other program's turn"
STARTED = "the clock starts here"
READY = "start-up is over"


def start_clock() -> None:
    """Leave all that came before, such as Python's start-up, out of the time."""
    print(STARTED, flush=True)


def end_start_up() -> None:
    """What came before is paid once, so `Program.scale` does not apply to it."""
    print(READY, flush=True)


def pause() -> None:
    """Wait, off the clock, while ours runs. A long reference can so be split, yet start once."""
    print(PAUSED, flush=True)
    input()
