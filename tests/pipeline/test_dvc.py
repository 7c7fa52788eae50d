"""The pipeline as users run it, on a tiny study in a temporary repository."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SUMMARY = "metrics/summary.json"


def contents(folder):
    files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
    assert files
    return files


def test_a_second_run_does_nothing_and_leaves_git_clean(finished_study):
    assert finished_study.stages_run_by("dvc", "repro") == set()
    assert finished_study.run("git", "status", "--porcelain") == ""
    tracked = finished_study.run("git", "ls-files").split("\n")
    assert {SUMMARY, "dvc.lock", "data/raw.dvc", "metrics/report.html"} <= set(tracked)
    assert not [name for name in tracked if name.endswith((".wav", ".safetensors"))]


def test_derived_audio_is_on_disk_once_and_recordings_stay_plain_files(finished_study):
    folder = finished_study.folder
    cached = {file.stat().st_ino for file in (folder / ".dvc/cache").rglob("*")}
    derived = [
        file for part in ("segments", "conditions") for file in folder.glob(f"data/{part}/**/*.wav")
    ]
    assert len(derived) == 3 * 12
    assert {file.stat().st_ino for file in derived} <= cached
    own = [file.stat() for file in (folder / "data/raw").rglob("*.*")]
    assert {(one.st_nlink, bool(one.st_mode & 0o200)) for one in own} == {(1, True)}


def test_the_summary_has_the_public_names(finished_study):
    summary = json.loads((finished_study.folder / SUMMARY).read_text())
    for experiment in ("within", "cross"):
        for condition in ("natural", "normalized"):
            scores = summary[experiment]["calls"][condition]
            for name in ("accuracy", "macro_f1", "macro_precision", "macro_recall"):
                assert 0 <= scores[name] <= 1


def test_plots_hold_confusion_matrices_and_curves(study):
    plots = json.loads(study.run("dvc", "plots", "show", "--json"))
    assert not plots.get("errors")
    assert any("curves" in name for name in plots["data"])
    assert any("metrics/plots" in name for name in plots["data"])


def test_a_new_rate_reruns_only_training_and_branches_can_be_compared(study):
    study.run("git", "switch", "--create", "slow")
    rate = "models.calls.training.learning_rate=[0.000001]"
    ran = study.stages_run_by("dvc", "exp", "run", "-S", rate, "summary")
    fits = {
        f"{stage}@calls-{c}" for stage in ("within", "cross") for c in ("natural", "normalized")
    }
    assert ran == {"preflight", *fits, "donors", "swap@calls", "score", "summary"}
    study.commit()
    changed = json.loads(study.run("dvc", "metrics", "diff", "main", "slow", "--json"))[SUMMARY]
    assert any(name.startswith("within.calls.") and one["diff"] for name, one in changed.items())


@pytest.mark.parametrize("mode", ["--temp", "--queue"])
def test_an_experiment_elsewhere_runs_its_own_copy_of_the_code(study, mode, tmp_path):
    # DVC cannot set up a copy whose cache has an accent in its path. This is the manual's remedy.
    study.run("dvc", "cache", "dir", "--local", shutil.move(study.folder / ".dvc/cache", tmp_path))
    stage = study.folder / "src/batipi/stages/retime.py"
    original = stage.read_text()
    stage.write_text(f"{original}\nprint('running', __file__)\n")
    study.run("dvc", "commit", "--force", "retime")
    change = "conditions.normalized.interval=0.06"
    output = study.run("dvc", "exp", "run", mode, "-S", change, "retime")
    if mode == "--queue":
        stage.write_text("raise SystemExit('the workspace has moved on')")
        output = study.run("dvc", "exp", "run", "--run-all")
    assert [line for line in output.splitlines() if "Running stage" in line] == [
        "Running stage 'preflight':",
        "Running stage 'retime@normalized':",
    ]
    [where] = [line for line in output.splitlines() if line.startswith("running")]
    assert "/.dvc/tmp/exps/" in where.replace("\\", "/")


def test_a_clone_pulls_everything_and_retrains_to_the_same_metrics(study, tmp_path):
    study.run("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    study.commit()
    study.run("dvc", "push")
    study.run("git", "clone", study.folder, tmp_path / "clone")
    clone = type(study)(tmp_path / "clone")
    clone.run("dvc", "pull")
    for folder in ("data/raw", "data/annotations", "models/within", "models/cross", "models/final"):
        assert contents(clone.folder / folder) == contents(study.folder / folder)

    # Without the stored fits and the run cache, nothing but the seed can make the results agree.
    assert not (clone.folder / ".cache").exists()
    (clone.folder / SUMMARY).unlink()
    shutil.rmtree(clone.folder / "models/within")
    assert "within@calls-natural" in clone.stages_run_by("dvc", "repro", "--force", "summary")
    assert (clone.folder / SUMMARY).read_bytes() == (study.folder / SUMMARY).read_bytes()
    assert contents(clone.folder / "models/within") == contents(study.folder / "models/within")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("study.models=[cals]", "'cals' is not one of the models"),
        ("study.folds=9", "9 folds need two species"),
        ("data.path=nowhere", "data.path is nowhere, which is not a folder"),
        ("data.path=empty", "empty"),
    ],
)
def test_bad_input_stops_before_training_with_one_message(study, change, message):
    (study.folder / "empty").mkdir()
    output = study.run("dvc", "exp", "run", "-S", change, fails=True)
    [error] = [line for line in output.splitlines() if line.startswith("Error:")]
    assert message in error
    assert "Traceback" not in output
    assert "stage within" not in output


def test_init_overwrites_nothing(study):
    before = (study.folder / "params.yaml").read_bytes()
    assert "already has" in study.run("batipi", "init", ".", fails=True)
    assert (study.folder / "params.yaml").read_bytes() == before


def test_init_copies_recordings_from_a_linked_folder(finished_study, tmp_path):
    card = finished_study.folder.parent / "memory card"
    (tmp_path / "season").mkdir()
    (tmp_path / "season" / "june").symlink_to(card)
    type(finished_study)(tmp_path).run("batipi", "init", "new", "--recordings", "season")
    assert contents(tmp_path / "new/data/raw/june") == contents(card)


def test_the_manuals_examples_run(study):
    manual = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")
    examples = re.findall(r"^dvc exp run (-S .+)$", manual, re.MULTILINE)
    assert len(examples) >= 5
    # All at once, for speed: they set different keys.
    study.run("dvc", "exp", "run", *shlex.split(" ".join(examples)), "within@calls-sham")
    card = json.loads(
        (study.folder / "models/within/calls/sham/repeat2-fold1/card.json").read_text()
    )
    assert card["params"]["training"]["learning_rate"] == [0.003]
    assert card["params"]["network"]["use_intervals"] is False


def test_check_tells_what_would_be_used_and_changes_nothing(study, tmp_path):
    (study.folder / "data/raw/Nyctalus_noctula/flat battery.wav").touch()
    (orphan := study.folder / "data/annotations/a.txt").touch()
    output = study.run("batipi", "check")
    orphan.unlink()
    assert "4 Nyctalus noctula, in 4 groups" in output
    assert len(re.findall(r"flat battery.wav: .*empty", output)) == 1
    assert "Fits: at most 9" in output
    assert re.search(r"Time: about \d+ (s|min)\nDisk: about 0\.\d+ GB", output)
    assert "With 12 groups" in output
    assert "a.txt" in output
    assert "Nothing to fix" not in output
    assert "dvc cache dir --local" in output  # the study's name has an accent
    assert study.run("git", "status", "--porcelain") == ""

    study.run("dvc", "cache", "dir", "--local", tmp_path / "cache")
    params = study.folder / "params.yaml"
    params.write_text(params.read_text().replace("folds: 2", "folds: 7"))
    output = study.run("batipi", "check", fails=True)
    assert "lower study.folds" in output
    assert "dvc cache dir" not in output


def test_predict_uses_the_final_model(study):
    study.run("batipi", "predict", "data/raw", "--out", "species.csv")
    rows = (study.folder / "species.csv").read_text().splitlines()[1:]
    assert len(rows) == 12
    right = [row.split("/")[0].replace("_", " ") == row.split(",")[1] for row in rows]
    assert sum(right) >= 10


def test_a_model_is_added_as_one_package(study):
    shutil.copytree(EXAMPLES / "pitch", study.folder / "src/batipi/models/pitch")
    params = study.folder / "params.yaml"
    params.write_text(re.sub(r"models:\s+- calls", "models: [calls, pitch]", params.read_text()))
    output = study.run("python", "src/run.py", "check", fails=True)
    section = output.partition("needs this:\nmodels:\n")[2]
    params.write_text(params.read_text().replace("\nmodels:\n", f"\nmodels:\n{section}"))
    assert "python src/run.py" in study.run("batipi", "check")

    ran = study.stages_run_by("dvc", "repro")
    assert "within@pitch-natural" in ran
    assert not [name for name in ran if "calls" in name]
    assert "Mean pitch" in (study.folder / "metrics/report.html").read_text("utf-8")
    summary = json.loads((study.folder / SUMMARY).read_text())
    assert summary["within"]["pitch"]["natural"]["accuracy"] > 0.8

    with (study.folder / "src/batipi/models/pitch/__init__.py").open("a") as file:
        file.write("# A comment.\n")
    stale = json.loads(study.run("dvc", "status", "--json"))
    assert {name for name in stale if "pitch" not in name} == {"score"}


def test_the_tutorials_scripts_run(finished_study, tmp_path):
    outside, card = type(finished_study)(tmp_path), finished_study.folder.parent / "memory card"
    output = outside.run("python", EXAMPLES / "look_at_calls.py", next(card.glob("Nyc*/*.wav")))
    assert "Normalized: every 50 ms" in output
    quicker = [
        "models.calls.training.epochs=2",
        "study.conditions=[natural]",
        "segments.duration=1",
    ]
    output = outside.run("python", EXAMPLES / "own_study.py", card, "new", *quicker)
    assert re.search("Verdict: (uses timing|ignores timing|cannot tell)", output)
