"""Drawing figures and filling in templates, for any page."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from batipi.core.files import atomic_path
from batipi.core.release import RELEASE
from batipi.core.store import code_digest
from batipi.core.workers import map_on_all_cores
from batipi.results import wording
from batipi.results.figures import style


def draw_figures(
    drawings: Mapping[str, Callable[[], Figure]], folder: Path, *, simulated: bool
) -> dict[str, str]:
    """Write each figure to `folder`, and return their addresses for a page."""

    def draw(name: str) -> str:
        # Starting from the defaults keeps a user's own matplotlibrc out of the page.
        with matplotlib.style.context(["default", style.STYLE]):
            return style.save(drawings[name](), folder / name, simulated=simulated)

    return dict(zip(drawings, map_on_all_cores(draw, drawings), strict=True))


def fill_in(template: Path, **values: Any) -> str:
    """A template can include those in its own folder, and the report's."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(template.name).render(wording=wording, **values)


def write_page(template: str, path: Path, **values: Any) -> None:
    release = f"batipi {RELEASE} (code {code_digest('**/*.py')[:12]})"
    page = fill_in(Path(__file__).with_name(template), release=release, **values)
    with atomic_path(path) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")
