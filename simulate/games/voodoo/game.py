"""Vudù as the engine sees it: rules.py, with the built-in game's own settings, tallies and learned player."""

import functools
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import leading, outlined, prefetch, rare
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.game import counting
from tabletop_balance.simulate.game.arena import CustomArena
from tabletop_balance.simulate.game.box import Choice, Part, Pile
from tabletop_balance.simulate.game.builder import design_of
from tabletop_balance.simulate.game.cards.stack import Stack
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.game.learned_choice import ask_network
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.values import seat_after
from tabletop_balance.simulate.games.common import head_starts, start_options
from tabletop_balance.simulate.games.voodoo import habits, learned, measures
from tabletop_balance.simulate.games.voodoo import rules as steps
from tabletop_balance.simulate.games.voodoo.decks import deck_parser, repriced_deck, sheet_rows, stand_in
from tabletop_balance.simulate.games.voodoo.dice import (
    FEWEST_DICE,
    MOST_DICE,
    MOST_FREE_REROLLS,
    PRINTED_DICE,
    REROLL_RULES,
    Rerolls,
    rerolls_of,
)
from tabletop_balance.simulate.games.voodoo.habits import PLANS, plan_slot
from tabletop_balance.simulate.games.voodoo.odds import odds
from tabletop_balance.simulate.games.voodoo.pieces import SEATS, curse_pile, game, hand, keep
from tabletop_balance.simulate.games.voodoo.prices import cost_of, price_list, repriced
from tabletop_balance.simulate.games.voodoo.rules import OPENING_SIZE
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
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec, Match
from tabletop_balance.simulate.spreadsheets.card_values import Cards, column_values
from tabletop_balance.simulate.strategy import Strategy
from tabletop_balance.simulate.tallies import Tallies

MOST_THRESHOLDS = 10
_LINES_FETCHED = 8  # Of 64 bytes, which hold a plan for the printed rules.
_DISCARD = ("reroll", "discard")
# A plug-in is not remembered by the game, as a strategy in a designer's own game is.
_EVERY_DECISION = [replace(each, options=(), on_use=None) for each in game._decisions]
# Those of strategies. Only a person picks which dice to keep, so compiled play never asks.
DECISIONS = {each.name: each for each in _EVERY_DECISION if each.name != keep.name}


# Marked here, since designers copy those files. Most turns of a written player take none of these steps.
for _step in (
    habits.Balancing.advise,
    habits.solve_plan,
    habits.nearest_curse,
    habits.aim_among_many,
    habits.narrowed,
    habits.sets_of,
    steps.cast_several,
    steps.use_each_artifact,
    steps.end_all_curses,
    steps.rob,
    steps.use_up,
):
    rare(_step)
outlined(steps.set_up)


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
    Option(
        "max_turns", 1000, whole(1, measures.MOST_TURNS), ASSUMED, "Turns after which a game is stopped as unfinished."
    ),
    Option("equal_turns", False, switch, WHAT_IF, "Finish the round once the goal is reached; the most points win."),
    Option(
        "no_reroll",
        "none",
        choice(["none", "random", *SEATS]),
        WHAT_IF,
        "One player who may not reroll: a seat, `random` or `none`.",
    ),
    *start_options(len(SEATS), 998, "Points"),
]


class _Table(Table):
    def _ask_learned(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        so_far: Any,
        policy: Any,
        reading: Any,
        word: int,
    ) -> int:
        if len(allowed) == 1:
            return allowed[0]
        numbers, slots = learned.read(self, self._inputs.rules, choice.name, own, allowed)
        flat, flags = np.zeros(learned.MOST_NUMBERS, np.float32), np.zeros(learned.MOST_OPTIONS, np.uint8)
        for place, number in enumerate(numbers):
            flat[place] = number
        for slot, option in enumerate(slots):
            flags[slot] = option != learned.NOT_OFFERED
        return slots[ask_network(reading, self._game, part.number, seat, 0, flat, flags, word)]

    def _as_dealt(self, card: int, pile: Pile, stack: Stack) -> int:
        if self._counts is not None and pile.sheet == curse_pile.sheet:
            self._counts.own.drawn[card] += 1
        return card

    def count(self, measure: str, amount: float = 1, seat: int | None = None, item: int | str | None = None) -> None:
        super().count(measure, amount, seat, item)
        if measure == "turns" and len(self.prepared.plans):  # type: ignore[attr-defined]
            self._fetch_plan(seat_after(self.state.seat, 0, self.players))

    def _singletons(self) -> tuple[object, ...]:
        return *super()._singletons(), self.state

    def _fetch_plan(self, seat: int) -> None:
        """Solved turns overflow the processor's cache, so the next player's is asked for a turn ahead."""
        prepared: Any = self.prepared
        if prepared.planned[seat] and self.size(hand[seat]):
            rules, curses = self._inputs.rules, self.stacked(hand[seat])
            curses = leading(curses, min(len(curses), prepared.planned[seat]))
            slot = prepared.first_plan[seat] + plan_slot(self, rules, seat, curses, rules.goal - self.points[seat])
            for line in range(_LINES_FETCHED):
                prefetch(prepared.plans, slot * prepared.plans.shape[1] * prepared.plans.shape[2] + 64 * line)

    # The tests hold these rules to the reference, so they are spared the checks that a designer's rules get.

    def _seat(self, seat: int) -> int:
        return int(seat)

    def _stack(self, pile: Pile) -> Stack:
        return self._stacks[pile.slot]

    def _below(self, limit: int) -> int:
        return self._luck.word() * limit >> 32

    def chance(self, probability: float) -> bool:
        return self._luck.fraction() < probability

    def stacked(self, pile: Pile) -> Any:
        """No pile that the rules go through is ever shuffled."""
        stack = self._stack(pile)
        return leading(stack.cards, stack.size)

    def _hide_hands(self, seat: int) -> None:
        """No card is ever shown."""

    def gain(self, seat: int, points: float, why: str = "") -> None:
        """The built-in game keeps no tally of where points came from."""
        self.points[seat] += points

    def _count(self, counts: counting.Counts) -> None:
        measures.count_game(self, self._sheet, counts)


class _Match(CustomMatch):
    def read(self, counts: counting.Counts) -> Tallies:
        return measures.read_tallies(self._setting, counts)

    def replay(self, number: int) -> Replay:
        return super().replay(number) if _has_plugins(self._setting) else self.play_plain(number).replay()


def _has_plugins(setting: Setting) -> bool:
    """Only then is compiled play checked against plain play as it runs. The tests do that for our own code."""
    return any(each.plugin_hash for each in setting.strategies.values())


@functools.cache
def built_in_design() -> Design:
    design, players = design_of(game, None)
    sheets = {sheet.name: functools.partial(_cards, sheet.name, sheet.columns) for sheet in design.box.sheets}
    # Words and lists reach the rules only through `habits.prepare`, so that no setting compiles anything anew.
    read = (
        replace(each, reader=sheets.get(each.name), keys=())
        for each in _OPTIONS
        if not isinstance(each.default, str | list)
    )
    return replace(
        design,
        options=tuple(read),
        decisions=tuple(_EVERY_DECISION),
        table=_Table,
        stock_policies={
            name: [_policy(each, name) for each in players if name in each.functions] for name in DECISIONS
        },
        tallies_choices=False,
        own_counts=measures.new_sums,
        learners_shape=lambda setting: learned.shape(setting.players),
    )


def _policy(strategy: Strategy, decision: str) -> Policy:
    function = strategy.functions[decision]
    taken = {name: value for name, value in strategy.defaults.items() if name in inspect.signature(function).parameters}
    return Policy(take_snapshot(function), taken, frozenset(strategy.defaults))


def _cards(deck: str, columns: Sequence[Any], value: dict[str, Any]) -> Cards:
    rows = sheet_rows(deck, value["content"])
    copies = np.array([0, *(row["qty"] for row in rows)], np.int64)
    return Cards.of(value["file"], [row["name"] for row in rows], column_values(columns, rows), qty=copies)


class Voodoo(GameSpec):
    name = game.name
    title = "Vudù"
    table_sizes = range(2, len(SEATS) + 1)
    decisions = tuple(DECISIONS.values())
    optional_decisions = frozenset({"cast", "use"})
    whole_player_traits = frozenset({PLANS})
    options = _OPTIONS
    measures = measures.MEASURES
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
        return _Match(built_in_design(), setting, key, trial_games=None if _has_plugins(setting) else 0)

    def obstacles(self, setting: Setting) -> Sequence[Obstacle]:
        return CustomGame(built_in_design()).obstacles(setting) if _has_plugins(setting) else ()

    def sample(self, setting: Setting, key: Key) -> CustomMatch:
        return _Match(built_in_design(), setting, key, trial_games=0)

    def arena(self, setting: Setting, key: Key) -> Arena:
        return CustomArena(built_in_design(), setting, key)

    def glossary(self, setting: Setting, decision: DecisionShape) -> Glossary:
        return learned.glossary(decision)

    def check(self, players: int, rules: Rules) -> None:
        deck = rules["curses"]
        opening = sum(curse["qty"] for curse in deck["content"] if cost_of(curse["ingredients"]).size == OPENING_SIZE)
        if not opening:
            raise BalanceError(f"{deck['file']}: no curse costs two ingredients, so nobody can be dealt one. Add some.")
        if opening < players:
            cards = "card" if opening == 1 else "cards"
            raise BalanceError(
                f"{deck['file']} has {opening} opening {cards} (curses that cost two ingredients), "
                f"and {players} players need one each. Add more, or choose smaller tables with --players."
            )
        if rules["no_reroll"] in SEATS[players:]:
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
