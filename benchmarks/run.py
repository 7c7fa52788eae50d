"""`python benchmarks/run.py [CASE]...`: time batipi against a reference, a line per case.

A case is a module of `cases/` with a function `prepare(inputs) -> Case`.
"""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

HERE = Path(__file__).resolve().parent
CASES = [found.name.replace("_", "-") for found in pkgutil.iter_modules([str(HERE / "cases")])]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CASES))
@click.option(
    "--minutes",
    type=click.FloatRange(min=0.1),
    default=60,
    show_default=True,
    help="The length of the audio. With less, start-up weighs more.",
)
@click.option(
    "--recordings",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of real recordings, repeated to fill the time.  [default: simulated ones]",
)
@click.option(
    "--seconds",
    type=click.FloatRange(min=0.1),
    help="Cut or loop each recording to this length.  [default: its own]",
)
def main(
    names: tuple[str, ...], minutes: float, recordings: Path | None, seconds: float | None
) -> None:
    """Time the named cases, or all of them, against their references."""
    from batipi.core.errors import InputError
    from benchmarks.inputs import Inputs
    from benchmarks.measure import compare

    with TemporaryDirectory(prefix="batipi-bench-") as scratch:
        inputs = Inputs(Path(scratch), minutes, recordings, seconds)
        try:
            cases = {
                name: import_module(f"benchmarks.cases.{name.replace('-', '_')}").prepare(inputs)
                for name in names or CASES
            }
        except InputError as error:
            raise click.ClickException(str(error)) from error
        for line in compare(cases):
            click.echo(line)


if __name__ == "__main__":
    sys.path[0] = str(HERE.parent)
    main()
