"""Run the batipi code that lies beside this file.

`dvc exp run --temp` and `--queue` work in a copy of the repository. The installed `batipi` command
would import the original workspace there; a script puts its own folder first on the import path.
"""

from batipi.cli import main

if __name__ == "__main__":
    main(prog_name="batipi")
