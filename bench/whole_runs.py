"""Start-up, whole studies, and how time and memory grow."""

import shutil
import tempfile
from pathlib import Path

from bench.processes import run_balance, run_python
from bench.timing import figure, race, ratio
from tabletop_balance.simulate.cores import available_cores

_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_ONE_SETTING = "sweep escalpo --players 3 --mode essential --survivor greedy --killer hunter --no-report"


def start_up() -> None:
    """Start-up with a warm cache, against importing numba and pandas"""
    with tempfile.TemporaryDirectory() as folder:
        commands = {"--help": "--help", "odds": "odds skull pumpkin", "a small sweep": f"{_ONE_SETTING} --games 1000"}
        rivals = {name: lambda flags=flags: 1 / run_balance(flags, folder).seconds for name, flags in commands.items()}
        speeds = race({**rivals, "import": lambda: 1 / run_python("import numba, pandas", folder=folder).seconds})
    for name in commands:
        ratio(f"{name} ({1 / speeds[name]:.2f} s)", speeds["import"] / speeds[name], most=2)


def default_study() -> None:
    """The default study on all cores with its report, on an empty cache and again"""
    with tempfile.TemporaryDirectory() as folder:
        _first_and_again("the built-in games", "sweep", folder)


def again() -> None:
    """A designer's study on all cores with its report, on an empty cache and again"""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(_EXAMPLES, folder, dirs_exist_ok=True)
        _first_and_again("Millrace, by its script", "sweep millrace.py --strategy miller", folder)
        _first_and_again("Market for two, with its cards valued", "sweep market.py --players 2", folder)
        pig = Path(folder, "pig.py")
        pig.write_text(with_first_rule(pig.read_text("utf-8"), 'eval("0")'), "utf-8")
        _first_and_again("Pig for two, in plain Python", "sweep pig.py --players 2", folder)


def with_first_rule(game: str, statement: str) -> str:
    """The text of a game whose rules begin with this."""
    before, head, after = game.partition("def play(table, rules):\n")
    assert head
    return f"{before}{head}    {statement}\n{after}"


def _first_and_again(name: str, flags: str, folder: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        first, second = (run_balance(flags, folder, BALANCE_CACHE_DIR=cache, BALANCE_REUSE="on") for _ in range(2))
    figure(name, f"{first.seconds:.1f} s, in {first.megabytes:.0f} MB")
    ratio("  share of the time that the cores were busy", first.processor_seconds / first.seconds / available_cores())
    ratio(f"  again ({second.seconds:.1f} s)", second.seconds / first.seconds, most=0.1)


def growth() -> None:
    """Time for each game, and peak memory, in a large run against a small one"""
    with tempfile.TemporaryDirectory() as folder:
        idle = min(run_balance(f"{_ONE_SETTING} --games 1", folder).seconds for _ in range(3))
        leans = [",".join(str(4 + step / 100) for step in range(count)) for count in (50, 500)]
        cases = {
            "a billion games against 10 million": (100, ["--games 10M", "--games 1B"]),
            "500 settings against 50": (10, [f"--games 1M --vary killer.lean={each}" for each in leans]),
        }
        for name, (times, (small, large)) in cases.items():
            few = min((run_balance(f"{_ONE_SETTING} {small}", folder) for _ in range(3)), key=lambda cost: cost.seconds)
            many = run_balance(f"{_ONE_SETTING} {large}", folder)
            ratio(f"{name}: time ({many.seconds:.0f} s)", (many.seconds - idle) / (few.seconds - idle) / times)
            ratio(f"{name}: memory ({many.megabytes:.0f} MB)", many.megabytes / few.megabytes)
