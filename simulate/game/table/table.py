"""The whole table, and the loop over games."""

import weakref
from typing import Any

from tabletop_balance.simulate.compile.intrinsics import is_compiled, one_at_a_time, while_compiling
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.game.box import POINTS, Counter, Dealt, Dice
from tabletop_balance.simulate.game.counting import GAME_IN_HAND, IS_FULL, LEARNER, Counts, count_game
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_choice import report_rewards
from tabletop_balance.simulate.game.narrator import Narrator
from tabletop_balance.simulate.game.recall import Recall, new_recall
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.table.asking import Driver
from tabletop_balance.simulate.game.table.choosing import ChoosingTable
from tabletop_balance.simulate.learning.probe import is_skipped

_classes: "weakref.WeakKeyDictionary[Design, type[Table]]" = weakref.WeakKeyDictionary()


class _UnknownNameError(BalanceError, AttributeError):
    pass


class Table(ChoosingTable):
    """The state of one game. With no `counts` it tallies nothing, and with no `narrator` it tells nothing."""

    def __init__(
        self,
        design: Design,
        policies: Policies,
        inputs: Inputs,
        counts: Counts | None,
        game: int,
        narrator: Narrator | None = None,
        driver: Driver | None = None,
        recall: Recall | None = None,
    ) -> None:
        super().__init__(design, policies, inputs, counts, game, narrator)
        if design.box.setups:
            self._deal_setups()
        if design.box.piles:
            self._lay_out_piles()
        if design.box.counters or design.box.dice:
            self._lay_out_counters()
        self._prepare_asking(driver, recall)
        self._first_draw = self._luck.counter

    def _play(self) -> None:
        """Plays the game, and leaves its result on the scoresheet."""
        self._settle(self._design.play.function(self, self._inputs.rules))
        counts = self._counts
        if counts is None:
            return
        if counts.status[LEARNER]:
            no_score = float(counts.no_score[0])
            report_rewards(int(counts.status[LEARNER]), self._game, self._sheet, no_score, self._inputs.bonus)
        else:
            self._count(counts)

    def _count(self, counts: Counts) -> None:
        count_game(self._design, self._sheet, self._length(self._first_draw), counts)
        counts.forced[0] += self._sheet.forced
        counts.forced[1] += self._luck.asked
        if self._design.keeps_standings:
            self._count_standings(counts)

    def _singletons(self) -> tuple[object, ...]:
        """The objects that play reads most, and that a game has just one of."""
        return self, self._luck, self._sheet, self._stacks if self._design.box.piles else None

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else self._unknown(name)

    def _unknown(self, name: str) -> _UnknownNameError:
        if any(pile.name == name for pile in self._design.box.piles):
            cure = f"{name} is a pile, so write table.cards({name}) or table.size({name})"
        elif name == POINTS:
            cure = 'Call table.gain, or declare game.counter("points", per_seat=True)'
        elif name in self._inputs.rules._fields:
            cure = f"It is a setting, so write rules.{name}"
        else:
            cure = suggestion(name, ["players", *(each for each in dir(type(self)) if each[0] != "_")]).rstrip(".")
        return _UnknownNameError(f'the table has no "{name}". {cure}')


@while_compiling
def table_class(design: Design) -> type[Table]:
    """With a property for each counter, set of dice and setup."""
    if design not in _classes:
        counters = {each.name: _counter_property(each) for each in design.box.counters}
        setups = {each.name: _setup_property(each) for each in design.box.setups}
        _classes[design] = type(
            "Table",
            (design.table or Table,),
            counters | setups | {each.name: _dice_property(each) for each in design.box.dice},
        )
    return _classes[design]


def _counter_property(counter: Counter) -> property:
    def read(table: Table) -> Any:
        return table._counted(counter)

    def write(table: Table, value: Any) -> None:
        table._set_counted(counter, value)

    return property(read, write)


def _dice_property(dice: Dice) -> property:
    def read(table: Table) -> list[Any]:
        return table._showing(dice)

    def write(_table: Table, _value: Any) -> None:
        raise BalanceError(f"dice change only by table.roll({dice.name}, keep=..., count=...)")

    return property(read, write)


def _setup_property(dealt: Dealt) -> property:
    def read(table: Table) -> Any:
        return table._setup(dealt)

    def write(_table: Table, _value: Any) -> None:
        raise BalanceError(f"{dealt.name} is dealt before play. To fix the deal, use --set {dealt.name}=...")

    return property(read, write)


def play_games(design: Design, policies: Policies, inputs: Inputs, counts: Counts, first: int, count: int) -> None:
    """A full histogram ends it early. If a game raises, `counts` holds a part of it, and says which it was."""
    kind, recall = table_class(design), new_recall(policies, inputs) if is_compiled() else None
    for game in range(first, first + count):
        if counts.status[LEARNER] and is_skipped(int(counts.status[LEARNER]), game):
            continue
        counts.status[GAME_IN_HAND] = game
        table = kind(design, policies, inputs, counts, game, recall=recall)
        table._play()
        if is_compiled():
            one_at_a_time(*table._singletons())
        if counts.status[IS_FULL]:
            break
