"""What the card game measures. It is all worked out from the choices and the end, so the rules need no line for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.common import WHOLE_WIN, head_starts
from tabletop_balance.simulate.games.escalpo.options import (
    MOST_BONUS,
    MOST_CHARACTERS,
    MOST_HEAD_START,
    MOST_START,
    SEATS,
    characters_in_box,
)
from tabletop_balance.simulate.games.escalpo.rules import TURNS, View
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import Measure
from tabletop_balance.simulate.tallies import MEASURE, SUMS, Tallies, measure_tally

BOX_CUBES = 120
MOST_CUBES = SEATS * ((SEATS - 1) * (TURNS * (1 + MOST_BONUS) + 1) + MOST_START + MOST_HEAD_START)
MOST_KILLS = (SEATS - 1) * (TURNS + 1)

_GENERAL = [
    Measure("killer_cubes", "Cubes that the killer takes in a round."),
    Measure("survivor_cubes", "Cubes that one survivor banks in a round."),
    Measure("shared_win", "Games still tied after the tie-break.", is_rate=True),
    Measure("tie_before_tiebreak", "Games in which two or more players end with the most cubes.", is_rate=True),
    Measure("top_killer_win_rate", "Wins of the one player who took the most cubes as the killer.", is_rate=True),
    Measure("wipeout_rounds", "Rounds in which some survivor loses all three cubes.", is_rate=True),
    Measure("lead_changes", "Times in a game that a round ends with a new sole leader."),
    Measure("comeback", "Games won by someone who was last at the halfway point.", is_rate=True),
    Measure("runaway", "Games in which one player leads alone from the halfway point to the end.", is_rate=True),
    Measure("winning_margin", "Cubes between the first and the second player."),
    Measure("cubes_used", "Cubes held by all players at the end."),
    Measure("over_supply", f"Games that need more than the {BOX_CUBES} cubes in the box.", is_rate=True),
]
(
    KILLER_CUBES,
    SURVIVOR_CUBES,
    SHARED_WIN,
    TIE_BEFORE_TIEBREAK,
    TOP_KILLER_WIN_RATE,
    WIPEOUT_ROUNDS,
    LEAD_CHANGES,
    COMEBACK,
    RUNAWAY,
    WINNING_MARGIN,
    CUBES_USED,
    OVER_SUPPLY,
) = range(len(_GENERAL))
_TURNS = range(1, TURNS + 1)
_OF_PREFERENCES = [
    Measure("preferred_cubes", "Bonus cubes that one survivor takes in a round."),
    *(
        Measure(f"preferred_played.turn{n}", f"Survivors who play their preferred card on turn {n}.", True)
        for n in _TURNS
    ),
    *(Measure(f"preferred_hit_rate.turn{n}", f"Preferred cards hit on turn {n}.", True) for n in _TURNS),
    *(Measure(f"other_hit_rate.turn{n}", f"Other cards hit on turn {n}.", True) for n in _TURNS),
]
_OF_ORDER = Measure("last_killer_win_rate", "Wins of the last killer, where that is not always the last seat.", True)
HIT_RATE = len(_GENERAL)
PREFERRED_CUBES = HIT_RATE + MOST_CHARACTERS
LAST_KILLER_WIN_RATE = PREFERRED_CUBES + len(_OF_PREFERENCES)
MEASURE_COUNT = LAST_KILLER_WIN_RATE + 1
PREFERRED_PLAYED, PREFERRED_HIT_RATE, OTHER_HIT_RATE = range(PREFERRED_CUBES + 1, LAST_KILLER_WIN_RATE, TURNS)


def measures_of(characters: Sequence[str]) -> list[Measure]:
    hit_rates = [Measure(f"hit_rate.{name}", f"Turns in which {name} is hit.", is_rate=True) for name in characters]
    return [*_GENERAL, *hit_rates, *_OF_PREFERENCES, _OF_ORDER]


class Tally(NamedTuple):
    """What some games add up to."""

    sums: NDArray[np.int64]  # By measure: Σx, Σy, Σxx, Σxy and Σyy. Not for those that the histograms give.
    by_kills: NDArray[np.int64]  # Seats, by the cubes that they took as the killer and by how many shared their win.
    margins: NDArray[np.int64]  # Games, by the cubes between first and second.
    cubes: NDArray[np.int64]  # Games, by the cubes held at the end.

    @classmethod
    def empty(cls) -> "Tally":
        shapes = (MEASURE_COUNT, SUMS), (MOST_KILLS + 1, SEATS + 1), (MOST_CUBES + 1,), (MOST_CUBES + 1,)
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))

    def add(self, measure: int, x: int, y: int = 1) -> None:
        sums = self.sums
        sums[measure, 0] += x
        sums[measure, 1] += y
        sums[measure, 2] += x * x
        sums[measure, 3] += x * y
        sums[measure, 4] += y * y

    def stored(self, setting: Setting, games: int) -> Tallies:
        """Only the measures that this setting has, and only as many cubes as it can give."""
        players, rules, box = setting.players, setting.rules, characters_in_box(setting.rules)
        bonuses = max(each.bonus for each in box) * min(TURNS, max(1, *(len(each.cards) for each in box)))
        most_cubes = players * (players - 1) * (TURNS + bonuses + 1) + sum(head_starts(rules, SEATS))
        most_cubes += (players - 1) * int(rules[f"head_start.{players}"] or 0)
        rows = {each.name: row for row, each in enumerate(_GENERAL)}
        rows |= {f"hit_rate.{each.name}": row for row, each in enumerate(box, HIT_RATE) if each.name in setting.cast}
        if rules["mode"] == "essential":
            rows |= {each.name: row for row, each in enumerate(_OF_PREFERENCES, PREFERRED_CUBES)}
        if rules["next_killer"] != "left":
            rows[_OF_ORDER.name] = LAST_KILLER_WIN_RATE
        sums, cubes = self.sums.tolist(), np.arange(most_cubes + 1)
        for measure, x, histogram in (
            (WINNING_MARGIN, cubes, self.margins),
            (TIE_BEFORE_TIEBREAK, cubes == 0, self.margins),
            (CUBES_USED, cubes, self.cubes),
            (OVER_SUPPLY, cubes > BOX_CUBES, self.cubes),
        ):
            total, squares = (int(each @ histogram[: most_cubes + 1]) for each in (x, x * x))
            sums[measure] = [total, games, squares, total, games]
        return {
            "by_kills": self.by_kills[: (players - 1) * (TURNS + 1) + 1, : players + 1],
            "margins": self.margins[: most_cubes + 1],
            "cubes": self.cubes[: most_cubes + 1],
            **{MEASURE + name: measure_tally(games, sums[row]) for name, row in rows.items()},
        }


class Notes:
    """What an onlooker writes down during one game."""

    def __init__(self, players: int) -> None:
        self._players = players
        self._standings = np.zeros((players + 1, players), np.int64)  # Cubes by seat, after each number of rounds.
        self.killers = [0] * players  # By round. The table fills it in.
        self._attacks = np.zeros((players, TURNS), np.int64)  # By round and turn, a bit for each card.
        self._hits = np.zeros((players, players), np.int64)  # By round and seat.
        self._plays = np.zeros((TURNS, 2, 2), np.int64)  # By turn, whether the card was preferred, and whether hit.

    def note_attack(self, view: View, card: int) -> None:
        self._attacks[view.round - 1, view.turn - 1] |= 1 << card

    def note_play(self, view: View, card: int) -> None:
        """A survivor's card, with the view in which it was picked. The killer is asked first."""
        is_hit = self._attacks[view.round - 1, view.turn - 1] >> card & 1
        self._plays[view.turn - 1, int(view.prefers[card]), is_hit] += 1
        self._hits[view.round - 1, view.seat] += is_hit
        self._standings[view.round - 1, view.seat] = view.starting_scores[view.seat]

    def count(
        self, tally: Tally, characters: Sequence[int], cubes: Sequence[int], kills: Sequence[int], won: Sequence[bool]
    ) -> None:
        """Adds the game, given how it ended for each seat."""
        for seat in range(self._players):
            self._standings[self._players, seat] = cubes[seat]
        for place, killer in enumerate(self.killers):  # A survivor's view may not show the killer's cubes.
            self._standings[place, killer] = self._standings[place + 1, killer] - kills[killer]
        self._count_ending(tally, cubes, kills, won)
        self._count_leads(tally, won)
        self._count_cubes(tally, sum(cubes), sum(kills))
        self._count_risks(tally, characters)

    def _count_ending(self, tally: Tally, cubes: Sequence[int], kills: Sequence[int], won: Sequence[bool]) -> None:
        winners, ranked, top_killer = sum(won), sorted(cubes), _sole_leader(kills)
        margin = ranked[-1] - ranked[-2]
        for seat in range(self._players):
            tally.by_kills[kills[seat], winners * won[seat]] += 1
        tally.margins[margin] += 1
        tally.add(SHARED_WIN, int(winners > 1))
        tally.add(LAST_KILLER_WIN_RATE, won[self.killers[-1]] * WHOLE_WIN // winners, WHOLE_WIN)
        if top_killer is not None:
            tally.add(TOP_KILLER_WIN_RATE, won[top_killer] * WHOLE_WIN // winners, WHOLE_WIN)

    def _count_leads(self, tally: Tally, won: Sequence[bool]) -> None:
        leaders, half = [_sole_leader(cubes) for cubes in self._standings], (self._players + 1) // 2
        sole = [each for each in leaders[1:] if each is not None]
        tally.add(LEAD_CHANGES, sum(sole[place - 1] != sole[place] for place in range(1, len(sole))))
        tally.add(RUNAWAY, int(all(each is not None and each == leaders[half] for each in leaders[half:])))
        halfway = self._standings[half]
        fewest, most = min(halfway), max(halfway)
        tally.add(COMEBACK, int(any(won[seat] and halfway[seat] == fewest < most for seat in range(self._players))))

    def _count_cubes(self, tally: Tally, held: int, kills: int) -> None:
        players, survivor_rounds = self._players, self._players * (self._players - 1)
        banked, escapes = held - kills - sum(self._standings[0]), survivor_rounds * TURNS - self._hits.sum()
        tally.cubes[held] += 1
        tally.add(KILLER_CUBES, kills, players)
        tally.add(SURVIVOR_CUBES, banked, survivor_rounds)
        tally.add(PREFERRED_CUBES, banked - escapes, survivor_rounds)
        tally.add(WIPEOUT_ROUNDS, sum(max(hits) == TURNS for hits in self._hits), players)

    def _count_risks(self, tally: Tally, characters: Sequence[int]) -> None:
        survivors = self._players - 1
        for seat in range(self._players):
            tally.add(HIT_RATE + characters[seat], sum(self._hits[:, seat]), TURNS * survivors)
        for turn in range(TURNS):
            other, preferred = self._plays[turn, 0], self._plays[turn, 1]
            tally.add(PREFERRED_PLAYED + turn, sum(preferred), self._players * survivors)
            tally.add(PREFERRED_HIT_RATE + turn, preferred[1], sum(preferred))
            tally.add(OTHER_HIT_RATE + turn, other[1], sum(other))


def _sole_leader(numbers: Sequence[int] | NDArray[np.int64]) -> int | None:
    most = max(numbers)
    leaders = [seat for seat in range(len(numbers)) if numbers[seat] == most]
    return leaders[0] if len(leaders) == 1 else None
