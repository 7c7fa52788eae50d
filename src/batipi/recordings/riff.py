"""What a WAV file says besides its samples: GUANO, `wamd`, and where its audio lies.

Devices misplace padding and leave fields empty or oddly spelled. Only the fields that are used are
interpreted, so no fault in the others can cost a recording.
"""

import io
import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

CHUNK = struct.Struct("<4sI")
CHUNK_NAME = re.compile(rb"[A-Za-z_][\w ]{3}")
WAMD_FIELD = struct.Struct("<HI")
WAMD_EXPANSION = 0x0F
UNKNOWN_SIZE = 0xFFFFFFFF
SLACK = 1 << 17  # bytes that a tag or a card's last cluster can add to a file
MAX_METADATA = 1 << 24  # bytes; `wamd` can hold a voice note


@dataclass
class WavHeader:
    guano: dict[str, str] = field(default_factory=dict)  # keys in lower case
    wamd_expansion: int | None = None
    data_start: int = 0
    cut_short: bool = False  # the file ends before the audio does
    unclosed: bool = False  # the recorder stopped before it wrote the audio's length
    overlong: bool = False  # much follows that the header does not account for

    def guano_number(self, key: str) -> float | None:
        try:
            value = float(self.guano.get(key, "").replace(",", "."))
        except ValueError:
            return None
        return value if 0 < value < math.inf else None


def read_header(path: Path) -> WavHeader:
    """The header of a WAV file. That of any other file is empty."""
    header = WavHeader()
    with path.open("rb") as file:
        end = file.seek(0, io.SEEK_END)
        for name, start, size in _chunks(file):
            file.seek(start)
            header.overlong = size != UNKNOWN_SIZE and end - (start + size) > SLACK
            if name == b"data" and not header.data_start:
                header.data_start = start
                header.cut_short = size != UNKNOWN_SIZE and start + size > end
                header.unclosed = size == 0 and start < end
            elif header.unclosed and start + size <= end:
                header.unclosed = False  # what follows is metadata, so there really is no audio
            if name == b"guan":
                header.guano = _guano_fields(file.read(min(size, MAX_METADATA)))
            elif name == b"wamd":
                header.wamd_expansion = _wamd_expansion(file.read(min(size, MAX_METADATA)))
    return header


class UnclosedWav(io.FileIO):
    """A view of an unclosed file in which the audio's length reads as "up to the end"."""

    def __init__(self, path: Path, data_start: int) -> None:
        super().__init__(path)
        self.length_field = range(data_start - 4, data_start)

    def readinto(self, buffer: Any) -> int:
        position = self.tell()
        count = super().readinto(buffer) or 0
        for offset in self.length_field:
            if position <= offset < position + count:
                memoryview(buffer)[offset - position] = 0xFF
        return count


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """The name, position and stated size of each chunk's content."""
    file.seek(0)
    if file.read(4) not in (b"RIFF", b"RF64"):
        return
    position, large_size = 12, UNKNOWN_SIZE
    while True:
        file.seek(position)
        head = file.read(CHUNK.size + 1)
        # An odd chunk should be followed by a byte of padding, which some devices leave out.
        padding = position % 2 if not CHUNK_NAME.match(head) or head[1:5] == b"guan" else 0
        if len(head) < padding + CHUNK.size or not CHUNK_NAME.match(head, padding):
            return
        name, size = CHUNK.unpack_from(head, padding)
        start = position + padding + CHUNK.size
        if name == b"ds64":  # RF64 keeps the size of its audio here
            file.seek(start + 8)
            large_size = int.from_bytes(file.read(8), "little") % (1 << 62)
        elif name == b"data" and size == UNKNOWN_SIZE:
            size = large_size
        yield name, start, size
        position = start + size


def _guano_fields(content: bytes) -> dict[str, str]:
    lines = content.decode("utf-8", "replace").replace("\0", "").splitlines()
    pairs = (line.partition(":") for line in lines)
    return {key.strip().lower(): value.strip() for key, _, value in pairs}


def _wamd_expansion(content: bytes) -> int | None:
    position = 0
    while position + WAMD_FIELD.size <= len(content):
        identifier, size = WAMD_FIELD.unpack_from(content, position)
        position += WAMD_FIELD.size
        if identifier == WAMD_EXPANSION:
            return int.from_bytes(content[position : position + 2], "little") or None
        position += size
    return None
