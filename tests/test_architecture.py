import ast
import re
from functools import cache
from pathlib import Path

import pytest
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "batipi"
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
MODELS = ("efficientnet", "passt", "passt_tiny", "calls")
LAYERS = ["cli", "results", "prediction", "training", "models", "timing", "calls", "recordings"]
# A change to these cannot change a result.
PLUMBING = {"__init__.py", "errors.py", "files.py", "paths.py"}


@cache
def imports(file):
    names = []
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("batipi"):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return set(filter(Path.exists, (ROOT / "src" / f"{n.replace('.', '/')}.py" for n in names)))


def all_imports(files):
    found = files.union(*map(imports, files))
    return files if found == files else all_imports(found)


def test_imports_point_one_way():
    def depth(file):
        layer = file.relative_to(PACKAGE).parts[0]
        return LAYERS.index(layer) if layer in LAYERS else len(LAYERS)

    upward = {
        file.relative_to(PACKAGE).as_posix()
        for file in PACKAGE.rglob("*.py")
        if any(depth(other) < depth(file) for other in imports(file))
    }
    assert upward == {"recordings/simulated.py"}


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_depends_on_the_code_that_it_runs(stage):
    by_name = {"features": ["features"], "final": ["features", "network"]}
    by_name |= {name: ["network"] for name in ("within", "cross", "score")}
    listed, used = set(), set()
    for model in MODELS:
        deps = {
            ROOT / dep.replace("${item.model}", model)
            for dep in STAGES[stage]["deps"]
            if dep.startswith("src/")
        }
        entry = {PACKAGE / "models" / model / f"{part}.py" for part in by_name.get(stage, [])}
        run = all_imports({PACKAGE / "cli" / "stages" / f"{stage}.py", *entry})
        missing = {file for file in run if not {file, *file.parents} & deps}
        assert not {file for file in missing if file.name not in PLUMBING}
        listed |= deps
        used |= {path for file in run for path in (file, *file.parents)}
    assert listed <= used


def test_commands_need_no_shell():
    for stage in STAGES.values():
        assert re.fullmatch(r"python src/run\.py stage \w+( \$\{item\.\w+\})*", stage["cmd"])
