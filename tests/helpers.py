import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pypdf

from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.simulate import cache
from tabletop_balance.simulate.engine.store import JobStore

ROOT = Path(__file__).parent.parent
EXAMPLES, FIXTURES = ROOT / "examples", ROOT / "tests" / "fixtures"
BALANCE = [sys.executable, "-c", "from tabletop_balance._cli import main; main()"]
USUAL = {"players": 3, "mode": "essential", "survivor": "greedy:lean=3", "killer": "hunter:lean=3"}
USUAL_FLAGS = "escalpo --players 3 --mode essential --survivor greedy:lean=3 --killer hunter:lean=3"
# A game that compiles fast and whose win rates are known: the first seat wins with chance `edge`.
COIN = """
    import tabletop_balance as tb

    game = tb.Game("Coin", players=2, settings={"edge": 0.5})

    @game.rules
    def play(table, rules):
        return 0 if table.chance(rules.edge) else 1
"""


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
    return path


def write_deck(name, *rows):
    return write(name, "\n".join(["name,ingredients,points,qty", *rows]))


def win_rate(results, name):
    (row,) = results.win_rates[results.win_rates.name == str(name)].itertuples()
    return row


def measure(results, name):
    (row,) = results.measures[results.measures.measure == name].itertuples()
    return row


def assert_rate(row, exact, rounding=0.0):
    """Within four standard errors."""
    assert abs(row.win_rate - exact) <= 4 * row.std_error + rounding, row


def assert_measure(row, exact, rounding=0.0):
    """Within four standard errors, which is about the width of a 95% interval."""
    assert abs(row.value - exact) <= (row.high - row.low) * 4 / 3.92 + rounding + 1e-12, row


def read_csv(path):
    return pd.read_csv(path, dtype={"name": str}, keep_default_na=False, na_values=[""])


def stored_bytes(folder):
    """The files that must not depend on how a run was played."""
    files = [*Path(folder).glob("*.csv"), Path(folder, "tallies.json")]
    assert len(files) > 2
    return {file.name: file.read_bytes() for file in files}


class Forgetful:
    """In the place of the job store's cache, so that jobs are done again and nothing is compiled again."""

    fetch = keep = staticmethod(lambda *_arguments: None)
    digest = staticmethod(cache.digest)


def logged(folder):
    """What the jobs of an unfinished run returned, by key."""
    return JobStore(Folder(Path(folder)).jobs)._results


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]


def in_new_process(*arguments, command=BALANCE, **environment):
    """Its standard output and error. It must succeed."""
    done = subprocess.run([*command, *arguments], env=os.environ | environment, capture_output=True, timeout=600)
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, output
    return output


def python(code, **environment):
    return in_new_process(textwrap.dedent(code), command=[sys.executable, "-c"], **environment)
