"""Finding published weights, by path or by address."""

from pathlib import Path

import pooch

from batipi.errors import InputError


def fetch_weights(location: str, parameter: str, sha256: str | None = None) -> Path:
    """The file at `location`, downloaded once into the user's cache if it is an address."""
    advice = f"Download the file by other means and set {parameter} to its path."
    if "://" not in location:
        path = Path(location).expanduser()
        if not path.is_file():
            raise InputError(f"{parameter} is {location}, which is not a file.")
        if sha256 and pooch.file_hash(str(path)) != sha256:
            raise InputError(
                f"{parameter}: {location} is not the published file (SHA-256 differs)."
            )
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(location, sha256, path=pooch.os_cache("batipi") / "weights"))
    except OSError as error:
        raise InputError(
            f"Could not download {location} ({type(error).__name__}). {advice}"
        ) from error
    except ValueError as error:
        raise InputError(f"{location} is not the published file. {advice}") from error
