"""Run the batipi code that lies beside this file.

`dvc exp run --temp` and `--queue` work in a copy of the repository. The installed `batipi` command
would import the original workspace there; a script puts its own folder first on the import path.
"""

import sys

if __name__ == "__main__":
    try:
        from batipi.cli import main
        from batipi.cli.preload import use_preloaded_libraries

        use_preloaded_libraries()
        main(prog_name="batipi")
    except ModuleNotFoundError as error:
        sys.exit(f"{error} in {sys.executable}. Activate the environment that has batipi in it.")
