"""Vudù as the engine sees it: its settings and its exact tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.games.arena import KernelArena
from tabletop_balance.simulate.games.common import head_starts, start_options
from tabletop_balance.simulate.games.voodoo.decks import deck_parser, repriced_deck, stand_in
from tabletop_balance.simulate.games.voodoo.glossary import glossary
from tabletop_balance.simulate.games.voodoo.learned_view import shape
from tabletop_balance.simulate.games.voodoo.measure_names import MEASURES
from tabletop_balance.simulate.games.voodoo.odds import odds
from tabletop_balance.simulate.games.voodoo.prices import cost_of, price_list, repriced
from tabletop_balance.simulate.games.voodoo.rerolls import (
    FEWEST_DICE,
    MOST_DICE,
    MOST_FREE_REROLLS,
    PRINTED_DICE,
    REROLL_RULES,
    Rerolls,
    rerolls_of,
)
from tabletop_balance.simulate.games.voodoo.state import MOST_THRESHOLDS, MOST_TURNS, SEATS
from tabletop_balance.simulate.games.voodoo.view import CAST, DECISIONS, PLANS, USE
from tabletop_balance.simulate.learning.glossary import Glossary
from tabletop_balance.simulate.learning.shape import Arena, DecisionShape
from tabletop_balance.simulate.options import (
    ASSUMED,
    PRINTED,
    WHAT_IF,
    Option,
    Rules,
    choice,
    real,
    switch,
    whole,
    wholes,
)
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec, Match

_DISCARD = ("reroll", "discard")
_SEAT_NAMES = [str(seat + 1) for seat in range(SEATS)]


def _deck(name: str, meaning: str) -> Option:
    return Option(name, stand_in(name), deck_parser(name), ASSUMED, meaning)


_OPTIONS = [
    Option(
        "reroll",
        "discard",
        choice(list(REROLL_RULES)),
        PRINTED,
        "`discard` a die to reroll; `none`; or two `free` rerolls.",
    ),
    Option("reroll_cost", 1, whole(1, MOST_DICE), PRINTED, "Dice discarded for each reroll.", needs=_DISCARD),
    Option(
        "free_rerolls",
        0,
        whole(0, MOST_FREE_REROLLS),
        WHAT_IF,
        "Rerolls in each turn before any die is discarded.",
        needs=_DISCARD,
    ),
    Option("goal", 11, whole(1, 999), PRINTED, "Points that end the game at once."),
    Option("dice", PRINTED_DICE, whole(FEWEST_DICE, MOST_DICE), ASSUMED, "Dice, each with all six ingredients."),
    _deck("curses", "The curse deck: a CSV, TSV or XLSX file."),
    _deck("artifacts", "The artifact deck: a file, or `none`."),
    _deck("permanent", "The deck of permanent curses: a file, or `none`."),
    Option(
        "permanent_at",
        [3, 6, 9],
        wholes(1, 999, range(MOST_THRESHOLDS + 1)),
        ASSUMED,
        "Scores at which a player draws a permanent curse.",
    ),
    Option("break_chance", 0.05, real(0, 1), ASSUMED, "The chance that a binding curse is broken in a turn."),
    Option("max_turns", 1000, whole(1, MOST_TURNS), ASSUMED, "Turns after which a game is stopped as unfinished."),
    Option("equal_turns", False, switch, WHAT_IF, "Finish the round once the goal is reached; the most points win."),
    Option(
        "no_reroll",
        "none",
        choice(["none", "random", *_SEAT_NAMES]),
        WHAT_IF,
        "One player who may not reroll: a seat, `random` or `none`.",
    ),
    *start_options(SEATS, 998, "Points"),
]


class Voodoo(GameSpec):
    name = "voodoo"
    title = "Vudù"
    table_sizes = range(2, SEATS + 1)
    decisions = DECISIONS
    optional_decisions = frozenset({CAST.name, USE.name})
    whole_player_traits = frozenset({PLANS})
    options = _OPTIONS
    measures = MEASURES
    assumptions = (
        "An opening curse costs two dice in all, stars included.",
        "Discarded dice come back for the next turn, and nobody rolls again after acting.",
        "Any two dice pay for a draw, a curse just drawn may be cast at once, and hands have no limit.",
        "When the curse deck is empty, all cast curses are shuffled into a new one, and they end.",
        "A broken permanent curse costs a die for that turn, but never leaves fewer than two.",
    )
    first_chunk = 4096
    learned_games = 25_000
    weights = Path(__file__).with_name("weights")

    def prepare(self, setting: Setting, key: Key) -> Match:
        from tabletop_balance.simulate.games.voodoo.match import DiceMatch

        return DiceMatch(setting, key)

    def arena(self, setting: Setting, key: Key) -> Arena:
        from tabletop_balance.simulate.games.voodoo.match import DiceMatch

        return KernelArena(shape(setting.players), 1, DiceMatch(setting, key).play_for_learner)

    def glossary(self, setting: Setting, decision: DecisionShape) -> Glossary:
        return glossary(decision)

    def check(self, players: int, rules: Rules) -> None:
        deck = rules["curses"]
        opening = sum(curse["qty"] for curse in deck["content"] if cost_of(curse["ingredients"]).size == 2)
        if not opening:
            raise BalanceError(f"{deck['file']}: no curse costs two ingredients, so nobody can be dealt one. Add some.")
        if opening < players:
            cards = "card" if opening == 1 else "cards"
            raise BalanceError(
                f"{deck['file']} has {opening} opening {cards} (curses that cost two ingredients), "
                f"and {players} players need one each. Add more, or choose smaller tables with --players."
            )
        if rules["no_reroll"] in _SEAT_NAMES[players:]:
            raise BalanceError(f"no_reroll: a table of {players} has no seat {rules['no_reroll']}. Use a lower seat.")
        for seat, start in enumerate(head_starts(rules, players), 1):
            if start >= rules["goal"]:
                raise BalanceError(f"start.{seat} must be below the goal of {rules['goal']} points.")

    def tables(self, setting: Setting) -> dict[str, list[dict[str, Any]]]:
        rules = setting.rules
        curses = rules["curses"]["content"]
        compared = REROLL_RULES | {rules["reroll"]: rerolls_of(rules)}
        return {
            "cards": price_list(curses, rules["dice"], rerolls_of(rules)),
            "odds": list(_odds(curses, rules["dice"], compared)),
        }

    def repairs(self, rules: Rules) -> dict[str, Any]:
        cards = repriced(rules["curses"]["content"], rules["dice"], rerolls_of(rules))
        return {"curses": repriced_deck(rules["curses"], cards)}


def _odds(curses: list[dict[str, Any]], dice: int, compared: dict[str, Rerolls]) -> Iterator[dict[str, Any]]:
    costs = {cost.shape: cost for cost in (cost_of(curse["ingredients"]) for curse in curses)}
    for cost in sorted(costs.values(), key=lambda cost: (cost.size, cost.stars, cost.pattern)):
        for count in sorted({4, 5, 6, dice}):
            chances = {f"chance_{name}": float(odds(cost, count, rule).chance) for name, rule in compared.items()}
            gain = chances["chance_discard"] - chances["chance_none"]
            left = float(odds(cost, count, compared["discard"]).dice_left)
            yield {"shape": cost.shape, "dice_rolled": count, **chances, "gain": gain, "dice_left": left}


VOODOO = Voodoo()
