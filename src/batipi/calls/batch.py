"""Finding the calls of many files, or of one long one, on all cores.

A file's calls depend on that file alone: not on the number of cores, nor on the other files.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from operator import call
from typing import Any, NamedTuple

from tqdm import tqdm

from batipi.calls.detection import chunk_starts, join, scan_audio, scan_chunks
from batipi.calls.params import DetectorParams
from batipi.calls.sequence import Calls
from batipi.core.errors import InputError
from batipi.core.store import file_stamp
from batipi.core.workers import map_ahead, worker_count, worker_pool
from batipi.recordings.audio import HELD_FRAMES, AudioFile, open_recording
from batipi.recordings.inputs import Input
from batipi.recordings.params import DataParams

TASK_BYTES = 2**24  # of short files in one task
CHUNKS_PER_TASK = 4  # of a long file
AHEAD = 24  # tasks, which keep the workers busy while the caller loads a network

FollowUp = Callable[[AudioFile, Calls], Iterable[Callable[[], Any]]]


class Scanned(NamedTuple):
    audio: AudioFile
    calls: Calls
    results: Iterable[Any]  # of the follow-up; reading them may raise `InputError`


def scan_files(
    inputs: Sequence[Input],
    data: DataParams,
    detector: DetectorParams,
    then: FollowUp | None = None,
) -> Iterator[Scanned | InputError]:
    """For each input in turn, its audio and calls, or else why it cannot be read.

    `then` lists more work on a file's calls. The worker that has read the file does that too.
    """
    sizes = [(file_stamp(given.path) or [0])[0] for given in inputs]
    ahead = AHEAD + worker_count()
    longest = HELD_FRAMES if len(inputs) >= worker_count() else 0  # few files are all shared
    with (
        worker_pool(worker_count()) as pool,
        tqdm(desc="Audio", total=sum(sizes), unit="B", unit_scale=True, disable=None) as progress,
    ):
        scan = partial(_scan_short_files, data, detector, then, longest)
        found = chain.from_iterable(map_ahead(pool, scan, _tasks(inputs, sizes), ahead))
        for result, size in zip(found, sizes, strict=True):
            if isinstance(result, AudioFile):
                yield _scan_long_file(pool, result, detector, then, progress, size)
            else:
                progress.update(size)
                yield result


def _tasks(inputs: Sequence[Input], sizes: Sequence[int]) -> Iterator[Sequence[Input]]:
    first = total = 0
    most = min(TASK_BYTES, sum(sizes) / worker_count() / 4)
    for stop, size in enumerate(sizes, start=1):
        total += max(size, TASK_BYTES // 32)  # even the shortest clip becomes a whole window
        if total >= most or stop == len(sizes):
            yield inputs[first:stop]
            first, total = stop, 0


def _scan_short_files(
    data: DataParams,
    detector: DetectorParams,
    then: FollowUp | None,
    longest: int,
    inputs: Sequence[Input],
) -> list[Scanned | AudioFile | InputError]:
    def scan(given: Input) -> Scanned | AudioFile | InputError:
        try:
            audio = open_recording(given.path, data, given.time_expansion, given.channel)
            if audio.frames > longest:
                return audio
            calls = scan_audio(held := audio.held(), detector)
            return Scanned(audio, calls, [job() for job in then(held, calls)] if then else [])
        except InputError as error:
            return error

    return [scan(given) for given in inputs]


def _scan_long_file(
    pool: Executor,
    audio: AudioFile,
    detector: DetectorParams,
    then: FollowUp | None,
    progress: Any,
    size: int,
) -> Scanned | InputError:
    starts, ahead = chunk_starts(audio.frames, audio.rate), AHEAD + worker_count()
    tasks = [starts[at : at + CHUNKS_PER_TASK] for at in range(0, len(starts), CHUNKS_PER_TASK)]
    parts = []
    try:
        for part in map_ahead(pool, partial(scan_chunks, audio, detector), tasks, ahead):
            parts.append(part)
            progress.update(size // len(tasks))
    except InputError as error:
        return error
    calls = join(parts)
    return Scanned(audio, calls, map_ahead(pool, call, then(audio, calls) if then else [], ahead))
