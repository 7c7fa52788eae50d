"""A folder of the detector's label files, among which a person's may lie."""

import hashlib
from pathlib import Path

from batipi.calls.labels import Labels, write_labels
from batipi.calls.sequence import Calls
from batipi.errors import InputError

RECORD = ".batipi-detect"


class LabelFolder:
    """Replaces only what it wrote itself and nobody has edited since.

    Audacity's format has no place for an author, so a hidden file holds a digest of each file.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = folder / RECORD
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.record.touch()
            self.own = set(self.record.read_bytes().split())
        except OSError as error:
            raise InputError(f"{folder} cannot be written to ({error.strerror}).") from error

    def write(self, path: Path, calls: Calls, time_expansion: float) -> None:
        try:
            if path.exists() and self._digest(path) not in self.own:
                raise InputError(
                    f"{path} was made or edited by someone else, and is kept. Delete it, or choose"
                    " another --out, to get the detector's labels."
                )
            write_labels(path, Labels(calls), time_expansion)
            if (digest := self._digest(path)) not in self.own:
                with self.record.open("ab") as record:
                    record.write(digest + b"\n")
        except OSError as error:
            raise InputError(f"{path} cannot be written ({error.strerror}).") from error

    def _digest(self, path: Path) -> bytes:
        # The name counts, because a person's empty file has the same bytes as one of ours.
        name = ascii(path.relative_to(self.folder).as_posix()).encode()
        return hashlib.sha256(name + path.read_bytes()).hexdigest().encode()
