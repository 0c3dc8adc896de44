"""A designer's game behind the same interface as the built-in ones."""

from collections.abc import Iterator, Sequence

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.ending import RIVALS, SCORE
from tabletop_balance.simulate.game.arena import CustomArena, with_schema
from tabletop_balance.simulate.game.box import CHOSEN
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_ITEM, BY_SEAT, SOLO_SCORE, Design
from tabletop_balance.simulate.game.forward_model import may_look_ahead
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.standings import story_measures
from tabletop_balance.simulate.games.common import SHARED_WIN
from tabletop_balance.simulate.learning.glossary import Glossary, as_declared
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena, DecisionShape
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import Rules, rules_tuple
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.solving.solver import Solver, is_deep
from tabletop_balance.simulate.solving.survey import why_unsolvable
from tabletop_balance.simulate.spec import GameSpec, Match, Measure

_PARTS = {BY_CHARACTER: "For {}, per game played.", BY_SEAT: "For seat {}.", BY_ITEM: "For {}."}
_LEARNED_GAMES_WITH_ITEMS = 80_000  # More would hardly narrow an interval, which is mostly how the trainings differ.


class CustomGame(GameSpec):
    first_chunk = 16

    def __init__(self, design: Design) -> None:
        self.design = design
        self.name = self.title = design.name
        self.table_sizes, self.characters, self.ending = design.table_sizes, design.characters, design.ending
        self.options, self.decisions, self.measures = design.options, design.decisions, list(_measures(design))
        self.source, self.code_hash, self.inputs = design.source, design.code_hash, design.play.inputs
        self.optional_decisions = frozenset(name for name, each in design.box.choices.items() if each.is_optional)
        self.play, self.setups = design.play, [each.setup for each in design.box.setups]
        if design.box.sheets or design.box.boards:
            self.learned_games = _LEARNED_GAMES_WITH_ITEMS

    @property
    def roles(self) -> list[str]:
        return ["strategy"]  # Even a game of pure luck.

    def prepare(self, setting: Setting, key: Key) -> Match:
        return CustomMatch(self.design, setting, key)

    def obstacles(self, setting: Setting) -> Sequence[Obstacle]:
        return self.sample(setting, stream_key(0, "sample")).obstacles()

    def sample(self, setting: Setting, key: Key) -> CustomMatch:
        return CustomMatch(self.design, with_schema(self.design, setting), key, trial_games=0)

    def arena(self, setting: Setting, key: Key) -> Arena:
        return CustomArena(self.design, setting, key)

    def why_unsolvable(self, players: int) -> str:
        return why_unsolvable(self.design, players)

    def solver(self, effort: float) -> Solver:
        return Solver(self, effort)

    def is_deep(self, setting: Setting) -> bool:
        return bool(self_play(setting).remembered("deep", lambda: is_deep(self, setting.players, setting.rules)))

    def may_look_ahead(self, setting: Setting, player: LearnedPlayer) -> bool:
        return may_look_ahead(self.design, setting, player)

    def glossary(self, setting: Setting, decision: DecisionShape) -> Glossary:
        box, rules = self.design.box, rules_tuple(self.design.fields, setting.players, setting.rules)
        (part,) = (each for each in box.questions if each.name == decision.name)
        labels = [f"{each.name}_top" for each in box.piles] + [
            name for name, _ in decision.fields if name.startswith(f"{CHOSEN}_")
        ]
        return as_declared(decision, part.option_names(rules), labels)

    def check(self, players: int, rules: Rules) -> None:
        for option in self.options:
            if option.sheet:
                option.sheet.check(rules[option.name])
        if self.characters:
            plan_deal(self.characters, players, rules)
        for setup in self.setups:
            setup.deal(players, rules)


def _measures(design: Design) -> Iterator[Measure]:
    for name, meaning in design.measures.items():
        yield Measure(name, meaning)
        if split := design.splits.get(name):
            for part in split.names:
                told = f"{meaning} {_PARTS[split.by].format(part)}".strip()
                yield Measure(f"{name}.{part}", told, whole=name, split=split.by)
    kinds = {design.ending.kind(players) for players in design.table_sizes}
    if SCORE in kinds and SOLO_SCORE not in design.measures:
        yield Measure(SOLO_SCORE, "The score of a finished solo game.")
    if RIVALS in kinds:
        yield SHARED_WIN
    if design.keeps_standings:
        yield from story_measures(design.measures)
    yield Measure("unfinished", "Games that the rules stopped without a winner.", is_rate=True)
