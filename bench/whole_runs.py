"""Start-up, the default study, and how time and memory grow."""

import tempfile
from pathlib import Path

from bench.processes import run_balance, run_python
from bench.timing import figure, race, ratio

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
    """The default study on all cores"""
    with tempfile.TemporaryDirectory() as folder:
        cache = {"BALANCE_CACHE_DIR": str(Path(folder, "cache"))}
        figure("with an empty cache, report included", f"{run_balance('sweep', folder, **cache).seconds:.0f} s")
        simulating = run_balance("sweep --no-report --out run", folder, **cache).seconds
        rendering = run_balance("report run", folder, **cache).seconds
    figure("again, without the report", f"{simulating:.0f} s")
    ratio(f"rendering ({rendering:.0f} s) against simulating", rendering / simulating, most=1)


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
