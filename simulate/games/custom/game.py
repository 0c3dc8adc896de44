"""A designer's game behind the same interface as the built-in ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.characters import cast_options, plan_deal
from tabletop_balance.simulate.game import GameSpec, Match, Measure, Setting
from tabletop_balance.simulate.options import PRINTED, Option, Parser, Rules, real, switch, whole
from tabletop_balance.simulate.plugins.snapshot import Copier, Snapshot
from tabletop_balance.simulate.plugins.strategy import Decision, Number, field_kinds
from tabletop_balance.simulate.rng import Key

_LARGEST = 10**9
_PARSERS: dict[type, Parser] = {bool: switch, int: whole(-_LARGEST, _LARGEST), float: real(-_LARGEST, _LARGEST)}


@dataclass(frozen=True)
class RuleField:
    """One attribute of the `rules` that the game's function gets: a number, or a tuple with one per character."""

    name: str
    defaults: Mapping[str, Number]  # By setting.
    per_character: bool

    @property
    def kind(self) -> type:
        kinds = {type(default) for default in self.defaults.values()}
        return bool if kinds == {bool} else int if kinds <= {bool, int} else float

    def value(self, rules: Rules) -> Number | tuple[Number, ...]:
        values = tuple(self.kind(rules[name]) for name in self.defaults)
        return values if self.per_character else values[0]


class CustomGame(GameSpec):
    first_chunk = 16

    def __init__(
        self,
        name: str,
        table_sizes: Sequence[int],
        characters: Sequence[str],
        fields: Sequence[RuleField],
        measures: Mapping[str, str],
        decisions: Sequence[Decision],
        play: Snapshot,
        source: str | None,
    ) -> None:
        self.name = self.title = name
        self.table_sizes, self.characters, self.fields, self.play, self.source = (
            table_sizes,
            characters,
            fields,
            play,
            source,
        )
        self.inputs = play.inputs
        self.decisions = [Copier(lambda function: function).copy(decision) for decision in decisions]
        self.own_measures = list(measures)
        self.measures = [
            *(Measure(key, meaning) for key, meaning in measures.items()),
            Measure("shared_win", "Finished games whose win is shared.", is_rate=True),
            Measure("unfinished", "Games that the rules stopped without a winner.", is_rate=True),
        ]
        self.options = [
            Option(key, field.kind(default), _PARSERS[field.kind], PRINTED, f"rules.{field.name} in the game's file.")
            for field in fields
            for key, default in field.defaults.items()
        ] + (cast_options(characters) if characters else [])
        shapes = [(field.name, field.kind.__name__, field.per_character) for field in fields]
        views = [(each.name, each.options, each.view._fields, field_kinds(each.view)) for each in self.decisions]
        self.code_hash = digest(play.fingerprint, shapes, views, self.own_measures, list(characters))

    @property
    def roles(self) -> list[str]:
        return ["strategy"]  # Even a game of pure luck.

    def prepare(self, setting: Setting, key: Key) -> Match:
        from tabletop_balance.simulate.games.custom.match import CustomMatch

        return CustomMatch(self, setting, key)

    def check(self, players: int, rules: Rules) -> None:
        if self.characters:
            plan_deal(self.characters, players, rules)
