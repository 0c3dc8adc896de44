"""Designers' own games against versions in C and C++, and against themselves at ten times the size."""

import csv
import ctypes
import math
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tabletop_balance as tb
from bench.timing import Speed, figure, race, ratio, skipped, speed_of
from tabletop_balance.simulate.tallies import FORCED
from tests.settings import setting

_EXAMPLES, _BASELINES = Path(__file__).parent.parent / "examples", Path(__file__).parent / "baselines"
_GAMES, _THEIR_GAMES, _SAMPLE = 2_000_000, 100_000, 200_000
_GOODS, _KINDS = ["wood", "clay", "wool", "iron"], ["", "mill", "guild", "house"]


def pig() -> None:
    """Two-player Pig to 100 with random play, by the decision, on one core"""
    _against_open_spiel(_EXAMPLES / "pig.py", "pig", {"players": 2, "winscore": 100}, least=20)


def random_four() -> None:
    """Four in a row on the board components with random play, by the decision, on one core"""
    _against_open_spiel(_BASELINES / "four_in_a_row.py", "connect_four", {}, least=5)


def _against_open_spiel(file: Path, name: str, parameters: dict[str, int], least: float) -> None:
    try:
        import pyspiel
    except ImportError:
        skipped("OpenSpiel", "open_spiel is not installed")
        return

    def ours() -> tb.Results:
        return tb.sweep(file, players=2, strategy="random", games=_GAMES, threads=1)

    game = pyspiel.load_game(name, parameters)
    bots = [pyspiel.make_uniform_random_bot(player, player + 1) for player in range(2)]

    def theirs() -> None:
        for seed in range(_THEIR_GAMES):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    their_decisions = 0
    for seed in range(_THEIR_GAMES):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        their_decisions += sum(step.player >= 0 for step in state.full_history())
    our_decisions = _GAMES * _decisions_a_game(file, players=2, strategy="random")
    speeds = race({"ours": speed_of(ours, our_decisions), "theirs": speed_of(theirs, their_decisions)})
    figure("decisions a game, ours and theirs", f"{our_decisions / _GAMES:.0f}, {their_decisions / _THEIR_GAMES:.0f}")
    figure("decisions a second", f"{speeds['ours'] / 1e6:.0f} million")
    ratio("against OpenSpiel's evaluate_bots", speeds["ours"] / speeds["theirs"], least=least)


def _decisions_a_game(file: Path, **study: object) -> float:
    return float(setting(file, **study).prepare(1).play(0, _SAMPLE)[FORCED][1]) / _SAMPLE


def engine_builder() -> None:
    """Millrace with three millers on one core, against the same in C"""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        built, compiler = Path(folder, "millrace.so"), os.environ.get("CC", "cc")
        flags = ["-O3", "-march=native", "-shared", "-fPIC"]
        try:
            subprocess.run([compiler, *flags, _BASELINES / "millrace.c", "-o", built], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            skipped("C", f"{compiler} cannot build it")
            return
        in_c = ctypes.CDLL(str(built)).play
    game, players, games = _EXAMPLES / "millrace.py", 3, _SAMPLE
    cards, orders = _as_structs("millrace_buildings.csv"), _as_structs("millrace_orders.csv")

    def ours() -> tb.Results:
        return tb.sweep(game, players=players, strategy="miller", games=games, threads=1, experiments=False)

    def theirs() -> NDArray[np.float64]:
        totals = np.zeros(players + 2)
        in_c(cards.ctypes, len(cards) - 1, orders.ctypes, len(orders) - 1, players, games, totals.ctypes)
        return totals / games

    results, (*their_rates, length, square) = ours(), theirs()
    for row, rate in zip(results.win_rates.itertuples(), their_rates, strict=False):
        _compare(f"wins of seat {row.name}", row.win_rate, rate, row.std_error)
    our_length = _decisions_a_game(game, players=players, strategy="miller")
    _compare("decisions a game", our_length, length, math.sqrt((square - length**2) / games))
    speeds = race({"ours": speed_of(ours, games), "theirs": speed_of(theirs, games)}, rounds=3)
    figure("games a second", f"{speeds['ours']:,.0f}")
    ratio("against C", speeds["ours"] / speeds["theirs"], least=0.5)


def _as_structs(sheet: str) -> NDArray[np.int32]:
    """Each row is a `Card` of millrace.c."""
    rows = [
        [_KINDS.index(row.get("kind", "")), _GOODS.index(row.get("good") or _GOODS[0])]
        + [int(row[column] or 0) for column in ("points", *(f"cost {good}" for good in _GOODS))]
        for row in csv.DictReader((_EXAMPLES / sheet).read_text("utf-8").splitlines())
    ]
    return np.array([[0] * len(rows[0]), *rows], np.int32)


def _compare(what: str, ours: Any, theirs: float, std_error: Any) -> None:
    errors = abs(ours - theirs) / (math.sqrt(2) * std_error)
    verdict = f"{errors:.1f} standard errors, {'ok' if errors <= 4 else 'MISSED'}: at most 4"
    figure(f"{what}, ours and theirs", f"{ours:.3f}, {theirs:.3f}: {verdict}")


def table_growth() -> None:
    """The time of a game with ten times the cards, or ten times the spaces"""
    with tempfile.TemporaryDirectory() as folder:

        def speed(cards: int, field: str, games: int) -> Speed:
            sheet = Path(folder, f"{cards}.csv")
            rows = (f"Card {card},{card * 7 % 10},{card * 3 % 5},2" for card in range(cards))
            sheet.write_text("\n".join(["name,cost,points,qty", *rows]), "utf-8")
            table = setting(_BASELINES / "sprawl.py", strategy="rambler", set={"cards": str(sheet), "field": field})
            match = table.prepare(1)
            return speed_of(lambda: match.play(0, games), games)

        # The other part is kept tiny, so that it hides nothing.
        sizes = {
            "500 cards against 50": (speed(50, "2x2", 20_000), speed(500, "2x2", 2_000)),
            "1,000 spaces against 100": (speed(2, "10x10", 3_000), speed(2, "40x25", 300)),
        }
        for words, (small, large) in sizes.items():
            speeds = race({"small": small, "large": large}, rounds=5)
            ratio(words, speeds["small"] / speeds["large"], most=10)
