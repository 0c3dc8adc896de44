"""Vudù against its plain Python version, and the planner's costs."""

import tempfile
from pathlib import Path

import tabletop_balance as tb
from bench.processes import run_balance
from bench.timing import figure, race, ratio, seconds, speed_of
from tabletop_balance.simulate.games.voodoo.pieces import View
from tests.reference import voodoo as plain
from tests.settings import many_curses, setting

_PLAYERS, _GAMES, _PLAIN_GAMES = 4, 100_000, 300


@tb.voodoo.victim
def my_avenger(view: View, seat: int, grudge: float = 10.0) -> float:
    return grudge if seat == view.last_attacker else 1.0


def voodoo() -> None:
    """Vudù with four players on one core"""
    chasers, planners = (setting("voodoo", players=_PLAYERS, strategy=name) for name in ("chaser", "planner"))
    chasing, planning = chasers.prepare(1), planners.prepare(1)
    built_in, own = (setting("voodoo", players=_PLAYERS, strategy=each).prepare(1) for each in ("avenger", my_avenger))
    curses, chance = plain.curses_of(chasers.rules), plain.OwnLuck(1)

    def play_plainly() -> None:
        for _ in range(_PLAIN_GAMES):
            plain.Game(["chaser"] * _PLAYERS, chasers.rules, curses, chance).play()

    # A turn is solved when it first comes up, so the same games take longer the first time.
    first_time = seconds(lambda: planning.play(0, _GAMES))
    speeds = race(
        {
            "chaser": speed_of(lambda: chasing.play(0, _GAMES), _GAMES),
            "planner": speed_of(lambda: planning.play(0, _GAMES), _GAMES),
            "built in": speed_of(lambda: built_in.play(0, _GAMES), _GAMES),
            "own": speed_of(lambda: own.play(0, _GAMES), _GAMES),
            "plain": speed_of(play_plainly, _PLAIN_GAMES),
        }
    )
    figure("chaser", f"{speeds['chaser']:,.0f} games a second")
    ratio("chaser against plain Python", speeds["chaser"] / speeds["plain"], least=100)
    ratio("planner's time against chaser's", speeds["chaser"] / speeds["planner"], most=5)
    ratio("a plug-in against the same built-in", speeds["own"] / speeds["built in"], least=0.8)
    figure("building the planner's tables", f"{max(0, first_time - _GAMES / speeds['planner']):.2f} s")


def large_deck() -> None:
    """The default study of Vudù with 200 different curses, and an empty cache"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.csv").write_text("\n".join(["name,ingredients,points,qty", *many_curses(200)]))
        cache = str(Path(folder, "cache"))
        peak = run_balance("sweep voodoo --set curses=deck.csv", folder, BALANCE_CACHE_DIR=cache).megabytes
    figure("peak memory, report included", f"{peak:.0f} MB    {'ok' if peak < 500 else 'MISSED'}: under 500")


def planner_cap() -> None:
    """What planning for two curses loses against three, when all hold up to four"""
    specs = [f"planner:cards={cards}+hoarder" for cards in (2, 3)]
    matrix = tb.tournament("voodoo", players=_PLAYERS, strategy=specs, games=100_000).table("tournament")
    for row in matrix[matrix.challenger != matrix.field].itertuples():
        rates = f"{row.win_rate:.2%} ({row.low:.2%} to {row.high:.2%})"
        figure(f"{row.challenger} among {row.field}", rates)
