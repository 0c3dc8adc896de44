"""The last commit against the last release, turn about, on the same libraries."""

import contextlib
import functools
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.processes import run_balance
from bench.timing import figure, race, ratio, skipped
from bench.whole_runs import with_first_rule

RELEASE = "a3839b9"
_CHECKOUT = Path(__file__).resolve().parent.parent
# The first sweep compiles, and the second is timed.
_TIMED_SWEEP = """
import time
import tabletop_balance as tb
study = {study!r}
tb.sweep(**study | {{"games": 1}}, threads=1)
start = time.perf_counter()
tb.sweep(**study, threads=1)
print(study["games"] / (time.perf_counter() - start))
"""
_edits = itertools.count(1)


@dataclass(frozen=True)
class Side:
    """One version, with a folder and a compile cache of its own."""

    folder: Path
    environment: dict[str, str]
    is_release: bool

    def python(self, code: str) -> str:
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=self.folder, env=os.environ | self.environment, text=True)

    def seconds(self, flags: str, **environment: str) -> float:
        return run_balance(flags, str(self.folder), **self.environment | environment).seconds


@dataclass(frozen=True)
class Work:
    words: str
    measure: Callable[[Side], float]
    rounds: int
    in_seconds: bool = False  # Otherwise in games a second.


def _playing(words: str, **study: object) -> Work:
    return Work(words, lambda side: float(side.python(_TIMED_SWEEP.format(study=study))), 5)


def _cards(players: int, games: int) -> Work:
    strategies = {"survivor": "greedy:lean=3", "killer": "hunter:lean=3"}
    words = f"the card game, {players} players"
    return _playing(words, game="escalpo", players=players, games=games, mode="essential", **strategies)


def _tune(side: Side) -> float:
    side.seconds("sweep voodoo --players 3 --strategy planner --games 1 --no-report")  # Compiles.
    return side.seconds("tune voodoo --players 3..6 --strategy planner")


def _save_to_verdict(side: Side, file: str, flags: str) -> float:
    """The game has run before, and then its rules are edited, so that they must be compiled again."""
    side.seconds(f"sweep {file} {flags} --games 1 --no-report")
    game = side.folder / file
    game.write_text(with_first_rule(game.read_text("utf-8"), f"edit = {next(_edits)}"), "utf-8")
    return side.seconds(f"sweep {file} {flags} --no-report")


def _save_pig(side: Side) -> float:
    return _save_to_verdict(side, "pig.py", "--players 2 --strategy hold_at")


def _save_gems(side: Side) -> float:
    return _save_to_verdict(side, "gems.py", "--strategy greedy")


def _save_millrace(side: Side) -> float:
    """The release cannot play it, and takes Gem Road, which is of its size."""
    return _save_gems(side) if side.is_release else _save_to_verdict(side, "millrace.py", "--strategy miller")


def _default_study(side: Side) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return side.seconds("sweep", BALANCE_CACHE_DIR=cache)


WORKS = {
    "cards-3": _cards(3, 24_000_000),
    "cards-6": _cards(6, 8_000_000),
    "chaser": _playing("Vudù, chaser", game="voodoo", players=4, strategy="chaser", games=200_000),
    "planner": _playing("Vudù, planner", game="voodoo", players=4, strategy="planner", games=100_000),
    "pig": _playing("Pig", game="pig.py", players=2, strategy="hold_at", games=2_000_000),
    "market": _playing("Market", game="market.py", players=3, strategy="thrifty", games=200_000),
    "gems": _playing("Gem Road", game="gems.py", players=3, strategy="greedy", games=30_000),
    "save": Work("from saving Pig to its verdict", _save_pig, 3, in_seconds=True),
    "save-gems": Work("from saving Gem Road to its verdict", _save_gems, 1, in_seconds=True),
    "save-millrace": Work("the same for Millrace, against Gem Road", _save_millrace, 1, in_seconds=True),
    "tune": Work("tuning Vudù for 3 to 6 planners", _tune, 1, in_seconds=True),
    "study": Work("the default study on an empty cache", _default_study, 1, in_seconds=True),
}


@contextlib.contextmanager
def _sides() -> Iterator[dict[str, Side]]:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        sides = {}
        # Both are installed, so that both have their bytecode.
        for name, commit in (("release", f"@{RELEASE}"), ("today", "")):
            site, source = root / name / "site", f"git+{_CHECKOUT.as_uri()}{commit}"
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(site), source]
            subprocess.run(install, check=True, capture_output=True)
            environment = {"BALANCE_CACHE_DIR": str(root / name / "cache"), "PYTHONPATH": str(site)}
            side = sides[name] = Side(root / name, environment, is_release=name == "release")
            # The release's own files go last, since today's may use what the release lacks.
            theirs = root / "release" / "site" / "tabletop_balance" / "examples"
            for games in (_CHECKOUT / "bench" / "learning" / "games", _CHECKOUT / "examples", theirs):
                shutil.copytree(games, side.folder, dirs_exist_ok=True)
            loaded = Path(side.python("import tabletop_balance as tb; print(tb.__file__)").strip()).resolve()
            assert loaded.is_relative_to(site), f"{name} would be run from {loaded}"
        yield sides


def _speed(work: Work, side: Side) -> float:
    return 1 / work.measure(side) if work.in_seconds else work.measure(side)


def release(names: Sequence[str] = tuple(WORKS)) -> None:
    """Today's code against the last release"""
    if not (_CHECKOUT / ".git").exists():
        skipped("the release", "this is not a git checkout")
        return
    with _sides() as sides:
        for work in (WORKS[name] for name in names):
            speeds = race({name: functools.partial(_speed, work, side) for name, side in sides.items()}, work.rounds)
            then, today = speeds["release"], speeds["today"]
            if work.in_seconds:
                figure(work.words, f"{1 / today:.1f} s, and the release {1 / then:.1f} s")
                ratio("  time against the release's", then / today)
            else:
                figure(work.words, f"{today:,.0f} games a second, and the release {then:,.0f}")
                ratio("  speed against the release's", today / then)
