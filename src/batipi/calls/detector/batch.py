"""Finding the calls of many files, or of one long one, on all cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from joblib import cpu_count

from batipi.calls.detection import chunk_starts, join, scan_chunks
from batipi.calls.detector.inputs import Input
from batipi.calls.sequence import Calls
from batipi.errors import InputError
from batipi.params import DataParams, DetectorParams
from batipi.recordings.audio import AudioFile, open_audio

CHUNKS_PER_TASK = 4
MAX_WORKERS = 61  # Windows allows no more

Task = tuple[AudioFile, range]


def scan_files(
    inputs: list[Input], data: DataParams, detector: DetectorParams
) -> Iterator[tuple[AudioFile, Calls] | InputError]:
    """For each input in turn, its audio and calls, or else why it cannot be read.

    `data` gives the time expansion and channel of files that have none of their own. The work is
    divided in the same way whatever the number of cores, so that it cannot affect the result.
    """
    with _mapper(len(inputs) // 50) as apply:
        opened = list(apply(partial(_open, data), inputs))
    plans = [_tasks(audio) if isinstance(audio, AudioFile) else [] for audio in opened]
    tasks = [task for plan in plans for task in plan]
    with _mapper(len(tasks)) as apply:
        results = apply(partial(_scan, detector), tasks)
        for audio, plan in zip(opened, plans, strict=True):
            parts = list(islice(results, len(plan)))
            faults = (each for each in (audio, *parts) if isinstance(each, InputError))
            yield next(faults, None) or (audio, join(parts))


@contextmanager
def _mapper(most_workers: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """`map`, across processes if more than one would have work."""
    workers = min(most_workers, cpu_count(), MAX_WORKERS)
    if workers <= 1:
        yield map
        return
    pool = ProcessPoolExecutor(workers)
    try:
        # Short files go several at a time, so that passing them costs less than hearing them.
        yield partial(pool.map, chunksize=1 + most_workers // (50 * workers))
    finally:
        pool.shutdown(cancel_futures=True)


def _open(data: DataParams, given: Input) -> AudioFile | InputError:
    try:
        return open_audio(
            given.path,
            time_expansion=given.time_expansion,
            default_expansion=data.time_expansion,
            channel=given.channel or data.channel,
            min_rate=data.min_rate,
        )
    except InputError as error:
        return error


def _tasks(audio: AudioFile) -> list[Task]:
    starts = chunk_starts(audio.frames, audio.rate)
    firsts = range(0, len(starts), CHUNKS_PER_TASK)
    return [(audio, starts[first : first + CHUNKS_PER_TASK]) for first in firsts]


def _scan(detector: DetectorParams, task: Task) -> Calls | InputError:
    audio, starts = task
    try:
        return scan_chunks(audio, detector, starts)
    except InputError as error:
        return error
