"""Text and numbers as people's editors and spreadsheets save them."""

import math
from pathlib import Path

from batipi.errors import InputError

MAX_MEGABYTES = 200


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows' Western encoding."""
    from charset_normalizer import from_path

    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise InputError(f"{path.as_posix()} is larger than the limit of {MAX_MEGABYTES} MB.")
        readings = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    except OSError as error:
        raise InputError(f"{path.as_posix()} cannot be read ({error.strerror}).") from error
    text = readings.best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path.as_posix()} is not text. Save it as plain text in UTF-8.")
    return str(text)


def parse_number(text: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
