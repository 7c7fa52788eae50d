import numpy as np
import pytest
import soundfile as sf

from benchmarks.inputs import Inputs


def test_real_recordings_are_restored_to_real_time_and_repeated_to_fill_the_time(tmp_path):
    folder = tmp_path / "real"
    folder.mkdir()
    samples = np.random.default_rng(0).integers(-3000, 3000, 500_000, dtype=np.int16)
    sf.write(folder / "a.flac", samples, 20_000)
    (folder / "recordings.csv").write_text("file,species,time_expansion\na.flac,Myotis myotis,10\n")
    files = sorted(Inputs(tmp_path, minutes=0.1, recordings=folder).audio.iterdir())
    assert [sf.info(file).duration for file in files] == pytest.approx([2.5, 2.5, 1])
    assert np.array_equal(sf.read(files[1], dtype="int16")[0], samples)
