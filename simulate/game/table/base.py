"""The first layer of the table: luck, characters, measures, tags, teams and endings."""

from collections.abc import MutableSequence, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import (
    Named,
    is_compiled,
    only_in_plain_play,
    read_only,
    unrolled,
)
from tabletop_balance.simulate.ending import RIVALS, TEAMS
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.game.box import NOBODY
from tabletop_balance.simulate.game.counting import Counts
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_ITEM, DECISIONS, Design
from tabletop_balance.simulate.game.limits import (
    LARGEST_MEASURE,
    LARGEST_SCORE,
    MOST_SIDES,
    SUREST,
    TOGETHER,
    WINNERS,
)
from tabletop_balance.simulate.game.luck import Luck, check_length
from tabletop_balance.simulate.game.narrator import Narrator
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.seating import Dealing, Inputs, Policies
from tabletop_balance.simulate.game.values import NAN_CAUSES, NUMBERS, WHOLES, listed
from tabletop_balance.simulate.spreadsheets.card_values import name_hash

Array = np.ndarray[tuple[int, ...], np.dtype[np.float64 | np.int64 | np.bool_]]
Numbers = Sequence[float] | Array
Scores = Numbers | Sequence[tuple[float, ...]]


class BaseTable:
    def __init__(
        self,
        design: Design,
        policies: Policies,
        inputs: Inputs,
        counts: Counts | None,
        game: int,
        narrator: Narrator | None,
    ) -> None:
        self._design, self._policies, self._inputs, self._counts = design, policies, inputs, counts
        self._game, self._narrator, self.players = game, narrator, inputs.players
        self._luck, self._sheet = self._new_luck(), Scoresheet(design, inputs.players)
        if design.characters:
            self._deal(inputs.cast, self._sheet.dealt)

    @property
    def prepared(self) -> object:
        """What the function under `@game.prepare` gave for this setting."""
        return self._inputs.prepared

    def below(self, limit: int) -> int:
        """A random number from 0 to `limit` - 1."""
        number = self._below(limit)
        if self._narrator:
            self._narrator.below(limit, number)
        return number

    def chance(self, probability: float) -> bool:
        if not 0 <= probability <= SUREST:
            raise BalanceError(f"a chance is from 0 to 1, not {probability:g}. Write 30% as 0.3")
        check_length(self._luck.counter)
        happens = bool(self._luck.fraction() < probability)
        if self._narrator:
            self._narrator.chance(probability, happens)
        return happens

    def character(self, seat: int) -> Named:
        """Who sits there: a place in the game's list of characters, which also equals the name."""
        if not self._design.characters:
            raise BalanceError("this game has no characters. List them with Game(..., characters=[...])")
        return self._design.named_characters[int(self._sheet.dealt[self._seat(seat)])]

    def count(self, measure: str, amount: float = 1, seat: int | None = None, item: int | str | None = None) -> None:
        """Adds to this game's total for a measure. One that is split needs the `seat`, or an `item` of its list."""
        design = self._design
        if measure not in design.measure_numbers:
            raise BalanceError(
                f'unknown measure "{measure}". {suggestion(measure, design.measures)} List it in Game(measures=)'
            )
        self._add(design.measure_numbers[measure], amount)
        if measure in design.splits:
            self._add(len(design.measures) + design.splits[measure].first + self._part(measure, seat, item), amount)
        elif seat is not None or item is not None:
            raise BalanceError(f'{measure} is not split. Say how, as in Game(..., split={{"{measure}": "seat"}})')

    @only_in_plain_play
    def say(self, text: str, *values: object, seen_by: str | int | Numbers = NOBODY, otherwise: str = "") -> None:
        """Adds a line to replays: an f-string, or a text with `values` for its {} places. It costs a sweep nothing.

        A seat's side of a replay has the line only if `seen_by` is "all", that seat, or seats that include it. The
        other seats are told the text `otherwise`, with the same values.
        """
        if self._narrator:
            self._narrator.say(text, values, seen_by, otherwise)

    def tag(self, seat: int, fact: str) -> None:
        """Notes a fact about a seat, to learn how often such seats win."""
        sheet, key = self._sheet, name_hash(fact)
        if not key or key == name_hash(""):
            raise BalanceError('table.tag takes a seat and a few words, as in table.tag(seat, "dealt the crown")')
        if self._narrator:
            self._narrator.texts.meet_tag(key, fact)
        if key not in sheet.tags:
            sheet.tags.append(key)
            sheet.tagged.append(0)
        sheet.tagged[sheet.tags.index(key)] |= 1 << self._seat(seat)

    def join(self, seat: int, team: int | str) -> None:
        """Puts a seat on a team, and takes it off any other."""
        number, own = self._team(team, "join"), self._seat(seat)
        self._sheet.teams[own] = number
        self._sheet.joined |= 1 << own
        if self._narrator:
            self._narrator.joined(own, self._design.ending.teams[number])

    def team(self, seat: int) -> Named:
        """The team that a seat has joined: its number, which also equals its name."""
        if not self._design.ending.teams:
            raise BalanceError("table.team is for a game of teams. List them with Game(..., teams=[...])")
        self._check_joined(self._seat(seat))
        return self._design.named_teams[int(self._sheet.teams[seat])]

    def score(self, seat: int, points: float) -> None:
        """Gives a seat its final score, which need not decide the game."""
        if not isinstance(points, NUMBERS) or not abs(points) <= LARGEST_SCORE:
            raise BalanceError(f"a score must be a number within ±{LARGEST_SCORE:,}, not {points}")
        sheet, own = self._sheet, self._seat(seat)
        sheet.scores[own], sheet.is_ranked = float(points), False
        sheet.scored |= 1 << own

    def majority(self, counts: Scores) -> int | None:
        """The seat that has more than any other, given a number for each. None if the most is shared."""
        leaders = self._leaders(counts, "majority")
        for seat in range(self.players):
            if leaders == 1 << seat:
                return seat
        return None

    def all_win(self) -> int:
        """The result in which the players beat the game."""
        return self._together("all_win") + 1

    def all_lose(self) -> int:
        """The result in which the game beats the players."""
        return self._together("all_lose")

    def team_wins(self, team: int | str) -> int:
        """The result in which every member of a team wins."""
        result = TOGETHER + self._team(team, "team_wins")
        for seat in range(self.players):
            self._check_joined(seat)
        return result

    def unfinished(self) -> int:
        """The result of a game that is stopped with no winner."""
        return WINNERS

    def _new_luck(self) -> Luck:
        return Luck(self._inputs.key, self._game)

    def _worked_out(self, function: Any, seat: int) -> Any:
        """A field that was declared by `game.show`."""
        value = function(self, self._inputs.rules, seat)
        return read_only(value) if isinstance(value, np.ndarray) else value

    def _highest(self, scores: Scores) -> int:
        sheet = self._sheet
        if not self._design.has_rivals:
            raise BalanceError(
                f"table.highest ends a game of rivals, and this is not one. {sheet.how_to_end}. To keep scores, "
                "use table.score(seat, points)"
            )
        leaders = self._leaders(scores, "highest")
        if not sheet.scored:
            sheet.is_ranked = True
            for seat in range(self.players):
                self._keep_ranked(seat, scores[seat])
        return WINNERS | leaders

    def _keep_ranked(self, seat: int, score: Any) -> None:
        """True and False say who won, and are no scores."""
        if isinstance(score, (tuple, list)):
            self._keep_ranked(seat, score[0])
        elif isinstance(score, NUMBERS) and not isinstance(score, (bool, np.bool_)):
            self._sheet.scores[seat] = float(score)
        else:
            self._sheet.is_ranked = False

    def _leaders(self, scores: Any, method: str) -> int:
        """A bit for each seat that has the most. Tuples are compared from their first numbers on."""
        if not is_compiled() and not hasattr(scores, "__len__"):
            raise BalanceError(f"table.{method} takes a list with a score for each seat. For one player, write [score]")
        if len(scores) != self.players:
            raise BalanceError(f"table.{method} got {len(scores)} scores for {self.players} players")
        if isinstance(scores, np.ndarray) and scores.ndim != 1:
            raise BalanceError(f"table.{method} takes one number for each seat, or a tuple of them to break ties")
        values = listed(scores)
        best, leaders = values[0], 0
        for seat in range(self.players):
            _check_comparable(values[seat])
            if values[seat] > best:
                best, leaders = values[seat], 0
            leaders |= int(values[seat] == best) << seat
        return leaders

    def _settle(self, returned: object) -> None:
        """Ends the game with what the rules returned."""
        self._sheet.settle(returned)
        for place in range(self._design.total_count):
            if not abs(self._sheet.totals[place]) <= LARGEST_MEASURE:
                raise self._out_of_range(place)

    def _add(self, place: int, amount: float) -> None:
        self._sheet.totals[place] += float(amount + 0)
        if self._narrator:
            total = self._sheet.totals[place]
            # Only a game's last total is held to the limit, so the line that passed it is looked for afterwards.
            if total != total or (self._narrator.is_explaining and abs(total) > LARGEST_MEASURE):
                raise self._out_of_range(place)

    def _out_of_range(self, place: int) -> BalanceError:
        name, total = self._design.total_names[place], self._sheet.totals[place]
        if total != total:
            return BalanceError(f"the amount added to {name} is NaN. {NAN_CAUSES}")
        return MeasureError(f"{name} reached {total}, and must stay within ±{LARGEST_MEASURE:,}")

    def _length(self, first_draw: int) -> float:
        design = self._design
        if design.ending.length in design.measure_numbers:
            return float(self._sheet.totals[design.measure_numbers[design.ending.length]])
        return float(self._luck.asked if design.ending.length == DECISIONS else self._luck.draws - first_draw)

    def _together(self, method: str) -> int:
        if not self._design.ending.band:
            raise BalanceError(
                f"table.{method} ends a co-operative game, and this is not one. {self._how_to_end_instead()}"
            )
        return TOGETHER

    def _how_to_end_instead(self) -> str:
        kind, how = self._sheet.kind, self._sheet.how_to_end
        start = f"{how}, or add" if kind == RIVALS else "Add"
        return how if kind == TEAMS else f"{start} cooperative=(0.4, 0.6) to Game(...)"

    def _team(self, team: int | str, method: str) -> int:
        if not self._design.ending.teams:
            raise BalanceError(f"table.{method} is for a game of teams. List them with Game(..., teams=[...])")
        return _place(team, self._design.ending.teams, "team")

    def _check_joined(self, seat: int) -> None:
        if not self._sheet.joined >> seat & 1:
            raise BalanceError(
                f"seat {seat}, counted from 0, is on no team. Call table.join(seat, team) for every seat"
            )

    def _part(self, measure: str, seat: int | None, item: int | str | None) -> int:
        split = self._design.splits[measure]
        if split.by == BY_ITEM:
            if item is None or seat is not None:
                raise BalanceError(f'{measure} is split by item. Write table.count("{measure}", item=...)')
            return _place(item, split.names, "item")
        if seat is None or item is not None:
            raise BalanceError(f'{measure} is split by {split.by}. Write table.count("{measure}", seat=...)')
        return self._sheet.dealt[self._seat(seat)] if split.by == BY_CHARACTER else self._seat(seat)

    def _seat(self, seat: int) -> int:
        if not isinstance(seat, (int, np.integer)) or not 0 <= seat < self.players:
            raise BalanceError(
                f"there is no seat {seat}. With {self.players} players, seats are 0 to {self.players - 1}"
            )
        return int(seat)

    def _below(self, limit: int) -> int:
        if not isinstance(limit, (int, np.integer)) or not 1 <= limit <= MOST_SIDES:
            raise BalanceError(f"cannot draw from {limit} numbers. Give a whole number from 1 to {MOST_SIDES:,}")
        return self._luck.below(int(limit))

    def _shuffle(self, things: MutableSequence[Any] | np.ndarray[Any, Any]) -> None:
        if isinstance(things, (tuple, str, range, set, dict)) or (isinstance(things, np.ndarray) and things.ndim != 1):
            raise BalanceError("table.shuffle takes a pile, a list or a flat array. Copy anything else with list(...)")
        for last in range(1, len(things)):
            other = self._below(last + 1)
            things[last], things[other] = things[other], things[last]

    def _deal(self, dealing: Dealing, dealt: list[int]) -> None:
        """Characters, or a setup's values: one into each place of `dealt`."""
        lineup, places = [int(each) for each in dealing.lineup], listed(dealing.open_places)
        for last in range(1, len(places)):
            here, there = places[last], places[self._luck.below(last + 1)]
            lineup[here], lineup[there] = lineup[there], lineup[here]
        for seat in range(len(dealt)):
            dealt[seat] = lineup[seat]
        if dealing.reseat:
            self._shuffle(dealt)


class MeasureError(BalanceError):
    """A measure ended out of range."""


def _check_comparable(score: Any) -> None:
    if isinstance(score, tuple):
        for each in unrolled(score):
            _check_comparable(each)
    elif isinstance(score, (float, np.floating)) and score != score:
        raise BalanceError(f"a score is NaN, so none is the highest. {NAN_CAUSES}")


def _place(given: Any, names: Sequence[str], what: str) -> int:
    if isinstance(given, Named) and given.name in names:  # It may be numbered as in another list.
        return names.index(given.name)
    if isinstance(given, str):
        if given not in names:
            raise BalanceError(f'there is no {what} "{given}". {suggestion(given, names)}')
        return names.index(given)
    if not isinstance(given, WHOLES) or not 0 <= int(given) < len(names):
        last = len(names) - 1
        raise BalanceError(
            f"there is no {what} {given}. They are numbered from 0 ({names[0]}) to {last} ({names[last]})"
        )
    return int(given)
