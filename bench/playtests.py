"""Real playtests: whether the intervals keep their coverage, and how the time grows with the log."""

import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import fmean

from bench.timing import figure, ratio, seconds
from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.log import read_logs
from tabletop_balance.analysis.results.statistics import OVERPOWERED
from tabletop_balance.reports.playtests.report import document
from tests.analysis.playtests import made_up

_LOGS = {30: 100, 100: 100, 1000: 50}  # By their number of plays.
_ROUNDS = 3


def playtest_coverage() -> None:
    """Made-up logs of 30, 100 and 1,000 plays: in how many of 100 all the intervals hold. The promise is 95"""
    for name, world in made_up.WORLDS.items():
        truth, held, accused = world.truth(), [], []
        for plays, logs in _LOGS.items():
            versions = [made_up.version_of(world.plays(plays, [plays, seed, 2])) for seed in range(logs)]
            held.append(100 * sum(made_up.holds(each, truth) for each in versions) / logs)
            accused.append(100 * sum(each.overall[0].verdict == OVERPOWERED for each in versions) / logs)
        figure(name, "  ".join(f"{each:5.1f}" for each in held))
        figure("  Ash is called overpowered in", "  ".join(f"{each:5.1f}" for each in accused))


def playtest_widths() -> None:
    """The same without seats, and how wide a character's interval is beside the exact one of its plain count"""
    for name, world in made_up.UNSEATED.items():
        truth, held, widths, accused = world.truth(), [], [], []
        for plays, logs in _LOGS.items():
            versions = [made_up.version_of(world.plays(plays, [plays, seed, 2])) for seed in range(logs)]
            held.append(100 * sum(made_up.holds(each, truth) for each in versions) / logs)
            widths.append(fmean(width for each in versions for width in made_up.widths(each)))
            accused.append(100 * sum(each.overall[0].verdict == OVERPOWERED for each in versions) / logs)
        figure(name, "  ".join(f"{each:5.1f}" for each in held))
        figure("  width, where the plain count's is 1", "  ".join(f"{each:5.2f}" for each in widths))
        figure("  Ash is called overpowered in", "  ".join(f"{each:5.1f}" for each in accused))


def _work(file: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        analysis = Analysis(read_logs([file]))
    for build in analysis.sheets().values():
        build().csv()
    document(analysis)


def playtest_growth() -> None:
    """From a log to its tables and its document, with a player for every twenty plays"""
    logs = {
        count: made_up.World(made_up.UNEVEN, sizes=(3, 4, 5), players=count // 20).plays(count, 1)
        for count in (10_000, 100_000)
    }
    kinds = {
        "CSV": lambda plays: made_up.as_csv(made_up.by_player(plays)),
        "BG Stats": made_up.as_bgstats,
        "BoardGameGeek": made_up.as_bgg,
    }
    with tempfile.TemporaryDirectory() as folder:
        for kind, write in kinds.items():
            times = []
            for plays in logs.values():
                file = Path(folder, "log")
                file.write_text(write(plays), "utf-8")
                times.append(min(seconds(partial(_work, file)) for _ in range(_ROUNDS)))
            figure(f"{kind}, 100,000 plays", f"{times[1]:.1f} s")
            ratio("  against 10,000 plays", times[1] / times[0], most=10)
