"""The `batipi` command. Heavy imports stay inside commands, so that help is instant."""

import logging
import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click

from batipi.cli.process import tune_process
from batipi.core.errors import InputError
from batipi.core.plugins import PACKAGE
from batipi.core.release import RELEASE

CODE_SUFFIXES = (".py", ".yaml", ".html", ".css", ".js", ".csv")


class PackageGroup(click.Group):
    """The commands of a package: the module `x` holds the command `x`."""

    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        folders = import_module(self.package).__path__
        return sorted(one.name for one in pkgutil.iter_modules(folders) if one.name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{self.package}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click ends quietly on this
            raise
        except (InputError, OSError) as error:  # a full or read-only disk needs no traceback
            raise click.ClickException(str(error)) from error


def _read_code(package: Path) -> dict[str, bytes]:
    code = {}
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = (one for one in subfolders if one[0] not in "._" and one != "template")
        for name in (one for one in names if one.endswith(CODE_SUFFIXES) and one[0] != "."):
            content = Path(folder, name).read_bytes().replace(b"\r\n", b"\n")
            code[folder.removeprefix(str(package)) + os.sep + name] = content
    return code


def _warn_if_study_has_other_code() -> None:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (own := folder / "src" / "batipi").is_dir() and (folder / "dvc.yaml").is_file():
            if not own.samefile(PACKAGE) and _read_code(own) != _read_code(PACKAGE):
                click.echo(
                    "Warning: this study's src/batipi differs from the installed batipi, which is"
                    f" running. To run the study's own, use `python src/run.py ...` in {folder}.",
                    err=True,
                )
            return


@click.group(cls=PackageGroup, package="batipi.cli.commands")
@click.version_option(RELEASE)
def main() -> None:
    """Test whether a bat species classifier uses the rhythm of echolocation calls."""
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows cannot spell every file name
        sys.stdout.reconfigure(errors="backslashreplace")
    with suppress(OSError):  # a folder that cannot be read must not stop the command
        _warn_if_study_has_other_code()
    log = logging.getLogger("batipi")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    tune_process()
