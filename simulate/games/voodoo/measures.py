"""What the built-in game of Vudù tallies when a game ends, in the place of what any `tb.Game` would."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.game.counting import ALL_ZERO as ZERO_WEIGHTS
from tabletop_balance.simulate.game.counting import GAMES, Counts
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.games.common import SHARED_WIN, WHOLE_WIN
from tabletop_balance.simulate.games.voodoo.pieces import NOBODY, Table, hand
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import Measure
from tabletop_balance.simulate.spreadsheets.decks import MOST_KINDS
from tabletop_balance.simulate.tallies import ALL_ZERO, COLUMN, MEASURE, OUTCOMES, SUMS, Tallies, measure_tally

MOST_TURNS = 10_000
MEASURES = [
    Measure("turns", "Turns in a finished game, counting every player's."),
    Measure("unfinished", "Games stopped at the turn cap.", is_rate=True),
    SHARED_WIN,
    Measure("rerolls", "Rerolls taken in a turn, not counting artifacts."),
    Measure("dice_left", "Dice left when the rolling of a turn ends."),
    Measure("casts", "Curses cast in a turn."),
    Measure("broken_curses", "Curses broken in a game."),
    Measure("winning_margin", "Points between the first and the second player."),
    Measure("no_reroll_win_rate", "Wins of the one player who may not reroll.", is_rate=True),
]
_ROWS = {each.name: row for row, each in enumerate(MEASURES)}


class Sums(NamedTuple):
    measures: NDArray[np.int64]  # Each is a ratio, tallied as `tallies.MEASURE` says.
    lengths: NDArray[np.int64]  # Finished games, by their turns.
    drawn: NDArray[np.int64]  # Copies, by curse.
    dead: NDArray[np.int64]  # Those of them that were still in hand at the end. The others were cast.


def new_sums() -> Sums:
    sizes = (len(MEASURES), SUMS), MOST_TURNS + 1, MOST_KINDS + 1, MOST_KINDS + 1
    return Sums(*(np.zeros(size, np.int64) for size in sizes))


def count_game(table: Table, sheet: Scoresheet, counts: Counts) -> None:
    sums = counts.own

    def total(name: str) -> int:
        return int(sheet.totals[sheet.design.measure_numbers[name]])

    def add(name: str, x: int, y: int = 1) -> None:
        for place, term in enumerate((x, y, x * x, x * y, y * y)):
            sums.measures[_ROWS[name], place] += term

    counts.status[GAMES] += 1
    counts.status[ZERO_WEIGHTS] |= sheet.all_zero
    first = second = 0
    for seat in range(table.players):
        first, second = max(first, table.points[seat]), max(second, min(first, table.points[seat]))
        for curse in table.stacked(hand[seat]):
            sums.dead[curse] += 1
    turns = total("turns")
    add("unfinished", int(not sheet.winners))
    add("rerolls", total("rerolls"), turns)
    add("dice_left", total("dice_left"), turns)
    add("casts", total("casts"), turns)
    add("broken_curses", total("broken_curses"))
    if sheet.winners:
        for seat in range(table.players):
            counts.outcomes[seat, 0, sheet.sharing * (sheet.winners >> seat & 1)] += 1
        sums.lengths[turns] += 1
        add("turns", turns)
        add("shared_win", int(sheet.sharing > 1))
        add("winning_margin", first - second)
        if table.state.barred != NOBODY:
            add("no_reroll_win_rate", (sheet.winners >> table.state.barred & 1) * WHOLE_WIN // sheet.sharing, WHOLE_WIN)


def read_tallies(setting: Setting, counts: Counts) -> Tallies:
    sums, games = counts.own, int(counts.status[GAMES])
    drawn, dead = (each[1 : len(setting.rules["curses"]["content"]) + 1] for each in (sums.drawn, sums.dead))
    measured = MEASURES[: _ROWS["no_reroll_win_rate"] if setting.rules["no_reroll"] == "none" else None]
    return {
        OUTCOMES: counts.outcomes,
        ALL_ZERO: counts.status[[ZERO_WEIGHTS]],
        "turns": sums.lengths[: setting.rules["max_turns"] + 1],
        f"{COLUMN}cards:cast_rate": np.stack([drawn - dead, drawn], axis=1),
        f"{COLUMN}cards:casts_per_game": np.stack([drawn - dead, np.full_like(drawn, games)], axis=1),
        f"{COLUMN}cards:dead_rate": np.stack([dead, drawn], axis=1),
        **{MEASURE + each.name: measure_tally(games, sums.measures[_ROWS[each.name]]) for each in measured},
    }
