import os
from pathlib import Path

import pytest

from batipi.params import load_params

os.environ.setdefault("OMP_NUM_THREADS", "1")  # `make test` runs two tests at a time


@pytest.fixture(scope="session")
def reference():
    """The folder that holds `recordings/` and `bat/`, which may not be redistributed."""
    folder = os.environ.get("BATIPI_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("BATIPI_REFERENCE_DATA does not name a folder of real recordings")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def params():
    return load_params()


def pytest_collection_modifyitems(items):
    """The pipeline's tests take as long as all the others, so one worker starts on them at once."""
    items.sort(key=lambda item: "pipeline" not in item.path.parts)
