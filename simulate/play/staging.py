"""How a game is set up for people. A designer's game needs nothing of its own. A built-in one overrides a little."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.game.words import in_words
from tabletop_balance.simulate.policy import Player, Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting

Watcher = Callable[[Table, Question], None]


class Fact(NamedTuple):
    """Something that a seat sees, and that no component holds."""

    name: str
    value: object
    seat: int | None = None  # Before whom it lies.
    are_dice: bool = False


class Staging:
    has_open_characters = False
    unshown: frozenset[str] = frozenset()  # Components that serve only for the game's bookkeeping.
    hands: frozenset[str] = frozenset()  # Counters whose kinds are cards.

    def match(self, setting: Setting, key: Key) -> CustomMatch:
        """It has compiled nothing."""
        assert isinstance(setting.game, CustomGame)
        return CustomMatch(setting.game.design, setting, key, trial_games=0)

    def watch(self, setting: Setting, key: Key, number: int, watcher: Watcher) -> GameLog:
        """Plays a game of a run again, and shows `watcher` each question."""
        return self.match(setting, key).play_plain(number, lambda log, question: watcher(log.table, question))

    def stand_in(self, setting: Setting, role: str, strongest: Player, _written: Player) -> Player:
        """Who plays a person's seat when a hint looks ahead. A person is asked every optional decision."""
        asked = [each.name for each in setting.game.decisions if each.role == role]
        evenly = Policy(take_snapshot(_evenly), {}, frozenset())
        return replace(strongest, policies={**dict.fromkeys(asked, evenly), **strongest.policies})

    def facts(self, table: Table, seat: int, question: Question | None) -> Iterator[Fact]:
        """What a seat sees besides the components. `question` may be another seat's, whose view is then a secret."""
        if question and question.seat == seat:
            box = table._design.box
            own = question_of(table, question.decision)[0].own_fields
            for name in (*(name for name, _ in own), *(field.name for field in box.shown)):
                yield Fact(in_words(name), getattr(question.view, name))

    def prompt(self, choice: Choice, part: Part, _view: Any) -> str:
        return ": ".join(map(in_words, part.name.split(".")))

    def labels(self, _table: Table, _part: Part, _question: Question) -> Mapping[int, str]:
        """By number, for options whose own names would tell a person nothing."""
        return {}


def question_of(table: Table, name: str) -> tuple[Choice, Part]:
    choices = table._design.box.choices.values()
    return next((choice, part) for choice in choices for part in choice.parts if part.name == name)


def _evenly(_view: object, _option: object) -> float:
    return 1.0
