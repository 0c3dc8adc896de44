"""The card game as the engine sees it: who plays a table, and what its settings make equal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tabletop_balance.simulate.characters import EXTRA, extra_names, plan_deal, seats_are_dealt
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.arena import CustomArena
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.games.common import head_starts
from tabletop_balance.simulate.games.escalpo.accelerator import KernelMatch, fits_kernel
from tabletop_balance.simulate.games.escalpo.learned import glossary
from tabletop_balance.simulate.games.escalpo.match import CardMatch, design_for, with_usual_preference
from tabletop_balance.simulate.games.escalpo.measures import measures_of
from tabletop_balance.simulate.games.escalpo.options import (
    CHARACTERS,
    DECISIONS,
    MOST_CHARACTERS,
    PREFER,
    TABLE_SIZES,
    characters_in_box,
    names_in_box,
    options_with,
)
from tabletop_balance.simulate.learning.glossary import Glossary
from tabletop_balance.simulate.learning.shape import Arena, DecisionShape
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec, Match

# Traits of built-in strategies, from which equalities follow.
SCORE_BLIND = "never looks at the score"
BLIND_WITHOUT_FOCUS = "looks at the score only when its `focus` is not 1"
EVEN_HANDED = "treats all survivors' preferences alike, and ignores the killer's own"


class Escalpo(GameSpec):
    name = "escalpo"
    title = "Por favor, não corte minha cabeça!"
    table_sizes = TABLE_SIZES
    decisions = DECISIONS
    optional_decisions = frozenset({PREFER.name})
    assumptions = (
        "A tie that survives the tie-break is a shared win, split equally.",
        'The cube from "It\'s Time for a Killing" counts in the tie-break.',
        "The supply never runs out: games that would need more than 120 cubes are counted.",
    )
    first_chunk = 131_072
    learned_games = 250_000
    weights = Path(__file__).with_name("weights")

    def __init__(self, extra: Sequence[str] = ()) -> None:
        """`extra` are the characters that any setting of a study adds."""
        self.characters = (*CHARACTERS, *extra)
        self.options = options_with(extra)
        self.measures = measures_of(self.characters)

    def extended(self, values: Iterable[tuple[str, object]]) -> GameSpec:
        extra = extra_names(values, CHARACTERS, MOST_CHARACTERS)
        return Escalpo(extra) if extra else self

    def characters_under(self, rules: Rules) -> Sequence[str]:
        return names_in_box(rules)

    def prepare(self, setting: Setting, key: Key) -> Match:
        if fits_kernel(setting):
            return KernelMatch(setting, key)
        return CardMatch(setting, key, trial_games=None if _has_plugins(setting) else 0)

    def obstacles(self, setting: Setting) -> Sequence[Obstacle]:
        if not _has_plugins(setting) or fits_kernel(setting):
            return ()
        return CustomGame(design_for(setting)).obstacles(with_usual_preference(setting))

    def sample(self, setting: Setting, key: Key) -> CardMatch:
        return CardMatch(setting, key)

    def arena(self, setting: Setting, key: Key) -> Arena:
        return CustomArena(design_for(setting), with_usual_preference(setting), key)

    def glossary(self, setting: Setting, decision: DecisionShape) -> Glossary:
        return glossary(decision, setting.players, any(each.bonus for each in characters_in_box(setting.rules)))

    def check(self, players: int, rules: Rules) -> None:
        if not set(rules[EXTRA]) <= set(self.characters):
            raise BalanceError(f"{EXTRA} can only be set or varied. Give it with --set or --vary.")
        plan_deal(names_in_box(rules), players, rules)

    def symmetries(self, setting: Setting) -> list[str]:
        rules, players = setting.rules, list(setting.strategies.values())
        if chooses_by_plugin(setting):
            return []
        seats_alike = (
            all(_ignores_scores(player) for player in players)
            and all(slot.seat is None for slot in setting.singled_out)
            and len(set(head_starts(rules, setting.players))) == 1
            and not rules[f"head_start.{setting.players}"]
            and not rules[f"ties_to_earlier.{setting.players}"]
        )
        characters_alike = not any(slot.character for slot in setting.singled_out) and _preferences_alike(setting)
        dealt = seats_are_dealt(rules)
        equal = {
            "character": characters_alike and (dealt or seats_alike),
            "seat": seats_alike and (dealt or characters_alike),
        }
        return [by for by, holds in equal.items() if holds]


def _has_plugins(setting: Setting) -> bool:
    return any(each.plugin_hash for each in setting.strategies.values())


def chooses_by_plugin(setting: Setting) -> bool:
    has_choosers = any(each.chooses and each.name in setting.cast for each in characters_in_box(setting.rules))
    return has_choosers and any(PREFER.name in player.policies for player in setting.strategies.values())


def _ignores_scores(player: Player) -> bool:
    unfocused = BLIND_WITHOUT_FOCUS in player.traits and player.parameters["focus"] == 1
    return unfocused or SCORE_BLIND in player.traits


def _preferences_alike(setting: Setting) -> bool:
    rules, players = setting.rules, setting.strategies.values()
    if rules["mode"] != "essential":
        return all(player.plugin_hash is None for player in players)
    # Every survivor must have one action that no other has. One who steals or chooses is sure of that, but not two.
    cast = [each for each in characters_in_box(rules) if each.name in setting.cast]
    printed = [each.cards for each in cast if not (each.steals or each.chooses)]
    return (
        all(EVEN_HANDED in player.traits for player in players)
        and len(cast) - len(printed) <= 1
        and all(len(cards) == 1 for cards in printed)
        and len(set(printed)) == len(printed)
        and len({each.bonus for each in cast}) == 1
    )


ESCALPO = Escalpo()
