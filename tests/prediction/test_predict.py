import os
import shutil
from contextlib import chdir

import numpy as np
import pytest
import soundfile as sf
from click.testing import CliRunner
from ruamel.yaml import YAML

from batipi.calls import batch
from batipi.calls.detection import scan_audio
from batipi.calls.tables import Segments
from batipi.cli import main
from batipi.core import paths, workers
from batipi.core.errors import InputError
from batipi.core.tables import read_table
from batipi.models.common.cache import FeatureCache
from batipi.models.common.checkpoint import WEIGHTS_FILE, load_checkpoint
from batipi.models.common.inference import compute_logits
from batipi.prediction.predict import predict
from batipi.presets import preset_text
from tests.prediction.material import PARAMS, make_checkpoint, simulated, write_recording


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return make_checkpoint(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Natural segments of two recordings as long as a segment, and of two that need padding."""
    folder = tmp_path_factory.mktemp("study")
    params = YAML().load(preset_text("demo"))
    params["data"]["source"] = "folder"
    YAML().dump(params, folder / paths.PARAMS)
    (folder / paths.ANNOTATIONS).mkdir(parents=True)
    for number, species in enumerate(PARAMS.simulator.species[:2]):
        for name, seconds in [("whole", 2), ("short", 0.8)]:
            write_recording(folder / paths.RAW / species.name / f"{name}.wav", number, seconds)
    for stage in ("recordings", "segments", "retime natural"):
        run_stage(folder, stage)
    return folder


def run_stage(study, stage):
    with chdir(study):
        result = CliRunner().invoke(main, ["stage", *stage.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("name", ["calls", "efficientnet", "passt_tiny"])
def test_a_training_segment_gets_the_same_logits(study, tmp_path, name):
    run_stage(study, f"features {name} natural")
    features = FeatureCache(study / paths.FEATURES / name / "natural")
    checkpoint = make_checkpoint(tmp_path, name, pretrained=True)
    network, _ = load_checkpoint(checkpoint)
    segments = read_table(Segments, study / paths.SEGMENTS / "segments.csv")
    if name != "calls":  # a spectrogram shows the padding, which is a random draw
        segments = segments[segments["duration"] == 2]
    results = predict([study / paths.RAW], checkpoint).results

    expected = [compute_logits(network, [features[one]]).numpy() for one in segments["segment"]]
    found = [results[file].logits for file in segments["file"]]
    assert np.ptp(expected, axis=0).max() > 0
    assert np.abs(np.subtract(found, expected)).max() <= np.ptp(expected, axis=0).max() / 10


def test_a_streamed_file_gets_the_answers_of_one_that_is_held(model, tmp_path, monkeypatch):
    samples, rate, true_calls = simulated(seconds=3)
    sf.write(tmp_path / "long.wav", np.tile(samples, 7), rate, "PCM_16")
    monkeypatch.setattr(batch, "worker_count", lambda: 1)
    held = predict(tmp_path, model)
    monkeypatch.setattr(batch, "HELD_FRAMES", 0)
    streamed = predict(tmp_path, model)

    heard = streamed.results["long.wav"]
    assert len(heard.windows) > 8
    assert np.array_equal(heard.calls, scan_audio(heard.audio, PARAMS.detector))
    assert np.array_equal(heard.logits, held.results["long.wav"].logits)
    assert streamed.calls.equals(held.calls)
    assert streamed.windows["calls"].sum() == streamed.files["calls"][0] == len(streamed.calls)
    assert len(streamed.calls) == pytest.approx(7 * len(true_calls), rel=0.1)


@pytest.mark.parametrize("whole_frames", [0, batch.HELD_FRAMES])
def test_damage_inside_a_file_spoils_that_file_alone(model, tmp_path, monkeypatch, whole_frames):
    monkeypatch.setattr(batch, "HELD_FRAMES", whole_frames)
    samples, rate, _ = simulated()
    sf.write(tmp_path / "b.wav", samples, rate, "FLOAT")
    samples[rate // 2] = np.nan
    sf.write(tmp_path / "a.wav", samples, rate, "FLOAT")
    damaged, whole = predict(tmp_path, model).files.itertuples()
    assert (damaged.status, whole.calls > 0) == ("unreadable", True)
    assert "not numbers" in damaged.reason


def test_an_answer_does_not_depend_on_its_company_or_name(model, tmp_path, monkeypatch):
    for number in range(4):
        write_recording(tmp_path / "night" / f"{number}.wav", number, 0.6 + number / 4)
    together = predict(tmp_path / "night", model).results["2.wav"]
    monkeypatch.setattr(batch, "worker_count", lambda: 1)
    monkeypatch.setattr(workers, "CAN_FORK", False)  # as on Windows and macOS
    alone = predict(shutil.copy(tmp_path / "night" / "2.wav", tmp_path / "x.wav"), model)
    assert np.allclose(alone.results["x.wav"].logits, together.logits, atol=1e-5, rtol=0)


def test_a_single_call_gets_a_guess_that_is_marked_uncertain(model, tmp_path):
    samples, rate, calls = simulated()
    onset = round(calls["onset"][len(calls) // 2] * rate)
    sf.write(tmp_path / "one.wav", samples[onset - rate // 50 : onset + rate // 50], rate)
    [row] = predict(tmp_path, model, min_probability=0).files.itertuples()
    assert (row.calls, row.status) == (1, "uncertain")
    assert row.species != row.runner_up
    assert row.probability >= row.runner_up_probability > 0


def test_a_kept_result_is_used_only_while_nothing_has_changed(model, tmp_path):
    audio, kept = tmp_path / "a.wav", tmp_path / "kept"
    own_model = shutil.copytree(model, tmp_path / "model")
    write_recording(audio)

    def computes(**options):
        before = {(path, path.stat().st_mtime_ns) for path in kept.glob("*")}
        resumed = predict(audio, own_model, resume=kept, **options)
        assert resumed.calls.equals(predict(audio, own_model, **options).calls)
        return before != {(path, path.stat().st_mtime_ns) for path in kept.glob("*")}

    assert computes()
    assert not computes()
    assert not computes(min_probability=0.1)  # it is applied afterwards
    next(kept.iterdir()).write_bytes(b"")
    assert computes()
    assert computes(time_expansion=2)
    make_checkpoint(own_model, seed=1)
    assert computes()
    make_checkpoint(own_model, seed=1, duration=0.5)
    assert computes()
    dated = audio.stat()
    write_recording(audio, species=1)
    os.utime(audio, ns=(dated.st_atime_ns, dated.st_mtime_ns + (os.name == "nt") * 1000))
    assert computes()


def test_a_file_without_calls_is_kept_too_and_never_reaches_the_network(tmp_path):
    (make_checkpoint(tmp_path / "model") / WEIGHTS_FILE).write_bytes(b"would not load")
    sf.write(tmp_path / "silence.wav", np.zeros(50_000), 256_000)
    runs = [predict(tmp_path, tmp_path / "model", resume=tmp_path / "kept") for _ in range(2)]
    assert [list(run.files["status"]) for run in runs] == [["no_calls"]] * 2


def test_a_model_that_cannot_be_used_is_refused(tmp_path):
    write_recording(tmp_path / "a.wav")
    with pytest.raises(InputError, match="is not a model"):
        predict(tmp_path, tmp_path)
    with pytest.raises(InputError, match="trained on the condition `normalized`"):
        predict(tmp_path, make_checkpoint(tmp_path / "model", condition="normalized"))
    (make_checkpoint(tmp_path / "model") / WEIGHTS_FILE).write_bytes(b"cut")
    with pytest.raises(InputError, match="Cannot load"):
        predict(tmp_path, tmp_path / "model")


def test_real_recordings_without_a_bat_have_no_calls(model, reference):
    files = predict(reference / "recordings" / "no-bat", model, time_expansion=10).files
    assert list(files["status"]) == ["no_calls"] * 4
