"""How a long reference lets our runs in between its parts, and still starts only once."""

PAUSED = "paused for the other program's turn"


def pause() -> None:
    """Wait, off the clock and using no CPU, until `measure.run` says to go on."""
    print(PAUSED, flush=True)
    input()
