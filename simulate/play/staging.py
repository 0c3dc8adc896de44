"""How a game is set up for people. A designer's game needs nothing of its own. A built-in one overrides a little."""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
from tabletop_balance.simulate.strategy import Decision

Watcher = Callable[[Table, Question], None]


class Fact(NamedTuple):
    """Something that a seat sees, and that no component holds."""

    name: str
    value: object
    seat: int | None = None  # Before whom it lies.
    sides: Sequence[str] = ()  # With these, its value lists the faces of some dice.


class Asked(NamedTuple):
    """A question as the table puts it to a player."""

    choice: Choice
    part: Part
    seat: int
    own: Any
    allowed: Sequence[int]
    so_far: Any


class Opinion(NamedTuple):
    """The learned player's, of one question."""

    picks: Mapping[int, float]  # How often it takes each option, the usual one first.
    rewards: Sequence[float]  # What each of its trainings expects. Empty if it would see no choice there.


class Staging:
    has_open_characters = False
    unshown: frozenset[str] = frozenset()  # Components that serve only for the game's bookkeeping.
    hands: frozenset[str] = frozenset()  # Counters whose kinds are cards.
    dice_picked: Mapping[str, str] = {}  # By decision: the fact whose dice are its options.

    def match(self, setting: Setting, key: Key) -> CustomMatch:
        """It has compiled nothing."""
        assert isinstance(setting.game, CustomGame)
        return CustomMatch(setting.game.design, setting, key, trial_games=0)

    def watch(self, setting: Setting, key: Key, number: int, watcher: Watcher) -> GameLog:
        """Plays a game of a run again, and shows `watcher` each question."""
        return self.match(setting, key).play_plain(number, lambda log, question: watcher(log.table, question))

    def by_hand(self, setting: Setting, role: str) -> Player:
        """For a seat whose moves a person or a test makes. It is asked every optional decision."""
        player = setting.strategies[role]
        asked = [each.name for each in self._decisions(setting) if each.role == role]
        evenly = Policy(take_snapshot(_evenly), {}, frozenset())
        return replace(player, policies={**dict.fromkeys(asked, evenly), **player.policies})

    def _decisions(self, setting: Setting) -> Sequence[Decision]:
        return setting.game.decisions

    def opinion(self, _table: Table, asked: Asked, ask: Callable[[Asked], Opinion]) -> Opinion:
        """Where a person is asked other questions than a learned player, this puts the nearest to `ask`."""
        return ask(asked)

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
