from pathlib import Path

import pytest
from click.testing import CliRunner

from batipi.cli import main
from batipi.core.errors import InputError
from batipi.params import load_params
from batipi.presets import preset_names, preset_text


def edited(tmp_path, old, new):
    text = preset_text("demo")
    assert old in text
    path = tmp_path / "params.yaml"
    path.write_text(text.replace(old, new, 1))
    return path


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds: 5", "flods: 5", "study.flods is not a parameter. Did you mean study.folds?"),
        ("folds: 5", "folds: 1", "study.folds is 1"),
        ("[efficientnet,", "[efficentnet,", "'efficentnet' is not one of the models: calls,"),
        ("[natural, normalized]", "[natural, normalised]", "no condition 'normalised'"),
        ("[natural, normalized]", "[normalized]", "must list natural"),
        ("[natural, normalized]", "[natural, natural]", "listed twice"),
        ("interval: 0.05", "intervall: 0.05", "conditions.normalized.intervall is not a parameter"),
        ("duration: 2.0", "duration: 3.0", "the longest that passt_tiny can take"),
        ("{spacing: natural}", "{spacing: mean}", "conditions.natural must change nothing"),
        ("seed: 0", "seed: [", "not valid YAML"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError) as caught:
        load_params(edited(tmp_path, old, new))
    assert message in str(caught.value)


def test_one_learning_rate_is_a_grid_of_one(tmp_path):
    params = load_params(edited(tmp_path, "learning_rate: [0.003]", "learning_rate: 5e-4"))
    assert params.models["efficientnet"].training.learning_rate == [0.0005]


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/annotations").mkdir(parents=True)
    Path("params.yaml").write_text(preset_text("demo"))


def use_preset(name):
    assert CliRunner().invoke(main, ["preset", name]).exit_code == 0
    return load_params(Path("params.yaml"))


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_leaves_no_trace_in_the_next(study, params, name):
    assert (use_preset(name) == params) == (name == "demo")
    assert use_preset("demo") == params
    assert not Path("params.previous.yaml").exists()


def test_a_preset_keeps_the_edits_that_it_replaces(study):
    mine = preset_text("demo").replace("folds: 5", "folds: 7")
    Path("params.yaml").write_text(mine)
    use_preset("laptop")
    use_preset("paper")
    assert Path("params.previous.yaml").read_text() == mine


def test_the_paper_preset_has_the_papers_tables(study):
    paper = use_preset("paper")
    assert sum(paper.chiroset.species.values()) == 251
    for name, batch_size in [("efficientnet", 4), ("passt", 1)]:
        training = paper.models[name].training
        assert (training.batch_size, training.batch_size * training.accumulation) == (
            batch_size,
            32,
        )
        assert len(training.learning_rate) * len(training.weight_decay) == 9
        assert (training.epochs, training.patience, training.schedule) == (50, 5, "constant")
