"""The species of a recording that no table names: from its folders, its name or its metadata."""

import re
from pathlib import Path, PurePosixPath

from batipi.recordings.riff import read_header
from batipi.recordings.species import named_species, recognised_species
from batipi.recordings.taxa import GENERA

# A genus that the list lacks still sounds like one.
LATIN = re.compile(
    r"[A-Z][a-z]*(us|a|um|is|ops|on|ys|x|io)[ _][a-z]+(us|a|um|is|i|ae|ens|x|er|or)(?![a-z])"
)
CODE_STARTS = frozenset(genus[:3].upper() for genus in GENERA)


def identify(file: str, path: Path) -> str | None:
    """The species, if anything about the recording is clearly the name of one.

    Codes in file names are passed over, since that is where detectors put their automatic guess.
    """
    *folders, name = PurePosixPath(file).parts
    folders.reverse()  # the nearest first
    return (
        next(filter(None, map(named_species, folders)), None)
        or next((folder for folder in folders if _is_code(folder)), None)
        or named_species(PurePosixPath(name).stem)
        or _manual_species(path)
        or next(filter(None, map(recognised_species, folders)), None)
        or next((m[0] for part in (*folders, name) if (m := LATIN.match(part))), None)
    )


def class_name(file: str) -> str | None:
    """For studies with names of their own: the top folder, or the start of `Genus_species_*`.

    A folder with digits in its name is more likely a night or a card than a species.
    """
    *folders, name = PurePosixPath(file).parts
    if folders and not re.search(r"\d", folders[0]):
        return folders[0]
    match = re.match(r"([A-Z][a-z]+_[a-z]+)[_.]", name)
    return match[1] if match else None


def _is_code(name: str) -> bool:
    if len(name) != 6 or not name.isalpha():
        return False
    return bool(recognised_species(name)) or (name.isupper() and name[:3] in CODE_STARTS)


def _manual_species(path: Path) -> str | None:
    try:
        return read_header(path).guano.get("species manual id")
    except OSError:
        return None  # opening the audio will give the reason
