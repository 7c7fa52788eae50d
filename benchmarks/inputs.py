"""The audio that cases share. Both sides get the same mono, real-time, 16-bit WAV files."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile as sf

from batipi.params import load_params
from batipi.recordings.audio import AudioFile, open_audio
from batipi.sources.folder.entries import list_folder
from batipi.sources.simulated.simulation import simulate

SEED = 314_159  # keep it for benchmarks: nothing may be tuned on these recordings
SIMULATED_SECONDS = 10.0  # a file, as a triggered recorder writes them


@dataclass(frozen=True)
class Inputs:
    scratch: Path  # deleted after the run
    minutes: float
    recordings: Path | None  # None simulates them
    seconds: float | None = None  # of every file: its recording, cut or looped

    @cached_property
    def audio(self) -> Path:
        """A folder of `minutes` of audio, made when a case first asks for it."""
        folder = self.scratch / "audio"
        folder.mkdir()
        left = 60 * self.minutes
        for number, source in enumerate(cycle(self._sources())):
            seconds = min(self.seconds or source.duration, left)
            samples = np.resize(source.read(), round(seconds * source.rate))
            sf.write(folder / f"{number:05}.wav", samples, source.rate, "PCM_16")
            left -= seconds
            if left < 0.1:
                break
        return folder

    def _sources(self) -> Iterator[AudioFile]:
        """The recordings, shuffled so that any stretch of them is like any other."""
        entries = list_folder(self.recordings or self._simulate())
        for index in np.random.default_rng(SEED).permutation(len(entries)):
            entry = entries[index]
            yield open_audio(entry.path, time_expansion=entry.time_expansion, channel=entry.channel)

    def _simulate(self) -> Path:
        simulator = load_params().simulator
        each = math.ceil(60 * self.minutes / SIMULATED_SECONDS / len(simulator.species))
        changes = {"seed": SEED, "duration": SIMULATED_SECONDS, "recordings": each}
        folder = self.scratch / "simulated"
        simulate(simulator.model_copy(update=changes), folder)
        return folder
