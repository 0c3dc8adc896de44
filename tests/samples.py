"""Writes tests/fixtures/format-N/ for today's format of results: python -m tests.samples

Run it once the format is settled, before a release. The samples of a released format are never written again.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tabletop_balance.analysis.results.formats import FORMAT
from tests.helpers import BALANCE, FIXTURES

COMMANDS = {
    "cards": "sweep cards.toml",
    "dice": "sweep dice.toml",
    "own": "sweep own.toml --strategy random",
    "tournament": "tournament race.py --strategy random --strategy learned:effort=0.01 --games 100",
    "together": "sweep siege.py --players 2 --strategy random --games 200",
    "sides": "sweep mole.py --players 5 --strategy random --games 200",
    "shop": "sweep market.py --players 2 --strategy thrifty --set cards.Gold.cost=5 --games 200",
    "advised": "sweep fair.py --strategy learned:effort=0.01 --strategy random --experiments --games 100000",
    "player": "learn race.py --effort 0.01 --games 200",
    "plays": "playtests log.csv",
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="samples-") as folder:  # A run records where it was made.
        for file in filter(Path.is_file, (FIXTURES / f"format-{FORMAT - 1}").iterdir()):
            shutil.copy(file, folder)
        for name, command in COMMANDS.items():
            subprocess.run([*BALANCE, *command.split(), "--no-report", "--out", name], cwd=folder, check=True)
        shutil.rmtree(FIXTURES / f"format-{FORMAT}", ignore_errors=True)
        shutil.copytree(folder, FIXTURES / f"format-{FORMAT}", ignore=shutil.ignore_patterns("__pycache__"))
