"""The table's counters, points and dice, and what a seat sees of them."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import Labels, labelled, read_only, unrolled
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.game.box import ALL, NOBODY, Counter, Dice
from tabletop_balance.simulate.game.counting import Counts
from tabletop_balance.simulate.game.limits import LARGEST_SCORE, MOST_DICE
from tabletop_balance.simulate.game.standings import Standings, count_standings
from tabletop_balance.simulate.game.table.base import Numbers, Scores
from tabletop_balance.simulate.game.table.piles import PileTable
from tabletop_balance.simulate.game.values import NAN_CAUSES, NUMBERS, WHOLES, is_whole, listed, seat_after, zeros
from tabletop_balance.simulate.game.words import words_for
from tabletop_balance.simulate.spreadsheets.card_values import name_hash

Array = NDArray[Any]
_NO_POINTS = 'Declare game.counter("points", per_seat=True)'


class _Spaces(tuple[str, ...]):
    """Names that are known only to be refused, since compiled code finds a space by its number."""

    board: str

    def index(self, name: object, *_: object) -> int:
        raise BalanceError(f'a counter takes a space by its number. Write rules.{self.board}["{name}"], or the like')


class CounterTable(PileTable):
    def _lay_out_counters(self) -> None:
        box = self._design.box
        # A counter that is a single number is kept in an array of one.
        self._counters = tuple(self._new_counter(counter) for counter in unrolled(box.counters))
        # By set: how many dice show each face, by [seat, face]. Shared dice have one row.
        self._dice = tuple(
            np.zeros((self.players if dice.seats else 1, len(dice.faces)), np.int64) for dice in unrolled(box.dice)
        )
        if self._design.keeps_standings:
            self._standings = Standings(self.players, self._luck.draws)
        if self._narrator:
            self._narrator.watch(self._counters)

    def gain(self, seat: int, points: float, why: str = "") -> None:
        """Adds to a seat's points, or takes some away. Runs keep how many came from each `why`."""
        counter = self._design.box.points
        if counter is None:
            raise BalanceError(f"table.gain needs a number of points for each seat. {_NO_POINTS}")
        key = name_hash(why)
        if not key:
            raise BalanceError('table.gain takes a seat, its points and a few words: table.gain(seat, 3, "patrons")')
        own, amount, sheet = self._seat(seat), _amount(counter, points), self._sheet
        if self._narrator:
            self._narrator.texts.meet_source(key, why)
        if self._design.keeps_standings:
            self._standings.note(own, self._counters[counter.number], self._rounds(), self._luck.draws)
        if amount == 0:
            return
        if key not in sheet.sources:
            sheet.sources.append(key)
            sheet.gained.extend([0.0] * self.players)
        place = sheet.sources.index(key) * self.players + own
        sheet.gained[place] += amount
        if not abs(sheet.gained[place]) <= LARGEST_SCORE:
            raise BalanceError(f"a seat's points must stay within ±{LARGEST_SCORE:,}")
        if self._narrator:
            self._narrator.gaining(counter, own, amount, why)
        self._counters[counter.number][own] += amount

    def highest(self, scores: Scores | None = None) -> int:
        """The result in which the highest score wins, or with none given the most points. A tie is shared.

        To break ties, give each seat a tuple. Its first number is kept as the score.
        """
        if scores is not None:
            return self._highest(scores)
        counter = self._design.box.points
        if counter is None:
            raise BalanceError("table.highest takes a score for each seat, unless the rules call table.gain")
        return self._highest(self._counters[counter.number])

    def roll(
        self,
        sides: int | Dice = 6,
        *,
        keep: Iterable[Hashable] | None = None,
        count: int | None = None,
        seen_by: str | int | Numbers = NOBODY,
    ) -> int | list[Hashable]:
        """Rolls one die, from 1 to `sides`. Or rolls a set of dice, but for the faces to `keep`, and gives its faces.

        `count` is how many of the set are in play, those that are kept included.
        """
        if isinstance(sides, Dice):
            if not isinstance(seen_by, str) or seen_by != NOBODY:
                raise BalanceError(f"{sides.name} are seen as game.dice declares, so leave out seen_by")
            return self._roll_dice(sides, keep, count)
        if keep is not None or count is not None:
            raise BalanceError('keep and count are for a set of dice. Declare one: dice = game.dice("dice", 5)')
        face = self._die(sides) + 1
        if self._narrator:
            self._narrator.roll(sides, face, seen_by)
        return face

    def _settle(self, returned: object) -> None:
        """Points are the scores of a game that has given no others."""
        counter, sheet = self._design.box.points, self._sheet
        if counter is not None and not sheet.scored and not sheet.is_ranked:
            sheet.scored = sheet.everyone
            for seat in range(self.players):
                sheet.scores[seat] = float(self._counters[counter.number][seat])
        if self._narrator and counter is not None and counter.seen_by == ALL:
            sheet.are_scores_open = sheet.scores == self._counters[counter.number].tolist()
        super()._settle(returned)

    def _rounds(self) -> float:
        numbers = self._design.measure_numbers
        return self._sheet.totals[numbers["rounds"]] if "rounds" in numbers else 0.0

    def _count_standings(self, counts: Counts) -> None:
        counter = self._design.box.points
        if counter is not None and self._sheet.winners:
            self._standings.end_round(self._counters[counter.number])
            count_standings(self._standings, self._sheet, self._rounds(), self._luck.draws, counts.standings)

    def _die(self, sides: int) -> int:
        """The side that comes up, from 0."""
        return self._below(sides)

    def _roll_dice(self, dice: Dice, keep: Iterable[Any] | None, count: int | None) -> list[Any]:
        if dice.seats:
            raise BalanceError(f"each seat has its own {dice.name}. Say whose: {dice.name}[seat]")
        showing = self._dice[dice.number][self._seat(dice.seat)]
        counts, in_play, kept = zeros(len(dice.faces)), dice.count, 0
        if keep is not None:
            in_play = int(showing.sum()) or dice.count
            for face in _faces_given(keep):
                place = dice.places.get(face, -1)
                if place < 0 or counts[place] == showing[place]:
                    raise BalanceError(_cannot_keep(dice, face, showing))
                counts[place] += 1
                kept += 1
        if count is not None:
            if not isinstance(count, WHOLES) or not kept <= count <= MOST_DICE:
                raise BalanceError(f"count is all the dice in play, from the {kept} kept to {MOST_DICE}, not {count}")
            in_play = int(count)
        held = counts.copy() if self._narrator else None
        for _ in range(in_play - kept):
            counts[dice.sides[self._die(len(dice.sides))]] += 1
        for place in range(len(dice.faces)):
            showing[place] = counts[place]
        if self._narrator:
            self._narrator.dice(dice, _faces(dice, held), _faces(dice, counts))
        return _faces(dice, counts)

    def _new_counter(self, counter: Counter) -> Array:
        shape: Any = tuple(self._axis(counter, axis) for axis in unrolled(counter.axes))
        values = np.zeros(shape, counter.dtype)
        if counter.starts is not None:
            values += counter.starts
            if counter.board and counter.per_seat:  # Space 0 is no space.
                values[:, 0] = 0
            elif counter.board:
                values[0] = 0
        return values

    def _axis(self, counter: Counter, axis: str) -> int:
        if axis == "space":
            return len(getattr(self._inputs.rules, counter.board)) + 1
        return self.players if axis == "seat" else max(1, len(counter.kinds))

    def _counted(self, counter: Counter) -> Any:
        """What the rules read as `table.NAME`."""
        values = self._counters[counter.number]
        if not counter.labels:
            return counter.kind(values[0])
        if self._narrator and counter.board:
            return labelled(values, self._guards[counter.number])
        return labelled(values, counter.labels) if counter.kinds else values

    @cached_property
    def _guards(self) -> dict[int, Labels]:
        return {each.number: self._guarded_labels(each) for each in self._design.box.counters if each.board}

    def _guarded_labels(self, counter: Counter) -> Labels:
        """An option or a character may have a space's name, and another number. Only a setup takes the space's."""
        setups = {name for each in self._design.box.setups for name in each.setup.values}
        spaces = _Spaces(name for name in getattr(self._inputs.rules, counter.board).name if name not in setups)
        spaces.board = counter.board
        return tuple(
            spaces if axis == "space" else names for axis, names in zip(counter.axes, counter.labels, strict=True)
        )

    def _set_counted(self, counter: Counter, value: Any) -> None:
        values = self._counters[counter.number]
        if isinstance(value, NUMBERS) or not counter.labels:
            values[:] = _amount(counter, value)
            return
        given = np.asarray(value)
        if given.shape != values.shape:
            raise BalanceError(f"table.{counter.name} has the shape {values.shape}, and was given {value!r}")
        if counter.kind is int and (given != given.astype(np.int64)).any():
            raise BalanceError(_fractions_refused(counter, value))
        values[:] = given

    def _own_count(self, counter: Counter, seat: int) -> Any:
        values = self._counters[counter.number]
        if not counter.own_labels:
            return counter.kind(values[seat if counter.per_seat else 0])
        own = read_only(values[seat] if counter.per_seat else values)
        return labelled(own, counter.own_labels) if counter.kinds else own

    def _others_counts(self, counter: Counter, seat: int) -> Array:
        others = self._others_rows(self._counters[counter.number], seat)
        return labelled(others, counter.labels) if counter.kinds else others

    def _others_rows(self, values: Array, seat: int) -> Array:
        others = np.empty_like(values[1:])
        for step in range(self.players - 1):
            others[step] = values[seat_after(seat, step, self.players)]
        return read_only(others)

    def _showing(self, dice: Dice) -> list[Any]:
        """What the rules read as `table.NAME`."""
        if dice.seats:
            return [self._own_faces(dice, seat) for seat in range(self.players)]
        return self._own_faces(dice, 0)

    def _own_face_counts(self, dice: Dice, seat: int) -> Array:
        return self._dice[dice.number][seat if dice.seats else 0]  # type: ignore[no-any-return]

    def _own_faces(self, dice: Dice, seat: int) -> list[Any]:
        return _faces(dice, self._own_face_counts(dice, seat))

    def _own_dice(self, dice: Dice, seat: int) -> int:
        return int(self._own_face_counts(dice, seat).sum())

    def _others_face_counts(self, dice: Dice, seat: int) -> Array:
        return self._others_rows(self._dice[dice.number], seat)

    def _others_faces(self, dice: Dice, seat: int) -> list[list[Any]]:
        return [self._own_faces(dice, seat_after(seat, step, self.players)) for step in range(self.players - 1)]

    def _others_dice(self, dice: Dice, seat: int) -> Array:
        sizes = np.empty(self.players - 1, np.int64)
        for step in range(self.players - 1):
            sizes[step] = self._own_dice(dice, seat_after(seat, step, self.players))
        return read_only(sizes)


def _faces(dice: Dice, counts: Any) -> list[Any]:
    return [dice.faces[place] for place, count in enumerate(listed(counts)) for _ in range(count)]


def _cannot_keep(dice: Dice, face: object, showing: Any) -> str:
    shown = listing(map(words_for, _faces(dice, showing))) or "nothing"
    return f"there is no {words_for(face)} left to keep, as table.{dice.name} shows {shown}"


def _faces_given(keep: Any) -> Any:
    if isinstance(keep, str) or isinstance(keep, NUMBERS):  # noqa: SIM101
        raise BalanceError(f"keep is a list with a face for each die that stays, as in keep=[{keep!r}, {keep!r}]")
    return keep


def _amount(counter: Counter, value: Any) -> Any:
    if not isinstance(value, NUMBERS) or value != value:
        raise BalanceError(
            f"{counter.name} holds numbers, and was given {value!r}{f'. {NAN_CAUSES}' * (value != value)}"
        )
    if counter.kind is int and not is_whole(value):
        raise BalanceError(_fractions_refused(counter, value))
    return counter.kind(value)


def _fractions_refused(counter: Counter, value: object) -> str:
    return (
        f"{counter.name} holds whole numbers, and was given {value}. Round it, divide with //, or allow fractions with "
        f'game.counter("{counter.name}", {"per_seat=True, " * counter.per_seat}start=0.0)'
    )
