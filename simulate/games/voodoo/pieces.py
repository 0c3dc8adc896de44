"""What is in the box of Vudù: its settings, cards and decisions, and what a player sees of them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo.dice import (
    FEWEST_DICE,
    INGREDIENTS,
    MOST_DICE,
    MOST_FREE_REROLLS,
    NO_DICE,
    PRINTED_DICE,
    counts_of,
    how_many,
)

# Their attributes are those declared below.
Table: TypeAlias = Any
Rules: TypeAlias = Any
View: TypeAlias = Any

NOBODY = -1
NOTHING, CURSE, ARTIFACT = range(3)
EFFECTS = ("reroll", "turn", "gain", "take", "ward")
REROLL, TURN_A_DIE, GAIN, TAKE, WARD = range(len(EFFECTS))
SEATS = ("1", "2", "3", "4", "5", "6")
MOST_OFFERS = 1024

game = tb.Game(
    "voodoo",
    players=range(2, len(SEATS) + 1),
    settings={
        "reroll": tb.OneOf("discard", "none", "free"),
        "reroll_cost": tb.Ranged(1, 1, MOST_DICE),
        "free_rerolls": tb.Ranged(0, 0, MOST_FREE_REROLLS),
        "goal": 11,
        "dice": tb.Ranged(PRINTED_DICE, FEWEST_DICE, MOST_DICE),
        "permanent_at": [3, 6, 9],
        "break_chance": tb.Ranged(0.05, 0, 1),
        "max_turns": 1000,
        "equal_turns": False,
        "no_reroll": tb.OneOf("none", "random", *SEATS),
        "start": dict.fromkeys(SEATS, 0),
    },
    measures={
        "turns": "Turns in a game, counting every player's.",
        "rerolls": "Rerolls in a game, not counting artifacts.",
        "dice_left": "Dice left when the rolling ends, over all turns of a game.",
        "casts": "Curses cast in a game.",
        "broken_curses": "Curses broken in a game.",
    },
    narrated=False,
)

game.sheet("curses", "voodoo_curses.csv", columns=[*INGREDIENTS, "stars", "points", "penalty"])
game.sheet("artifacts", "voodoo_artifacts.csv", columns={"effect": EFFECTS, "amount": int})
game.sheet("permanent", "voodoo_permanent.csv")

spent = game.pile("spent", sheet="curses", seen_by="all")  # All that were cast, whether or not they have ended.
curse_pile = game.pile("curse_pile", sheet="curses", seen_by="nobody", refill=spent)
hand = game.pile("hand", sheet="curses", per_seat=True, seen_by="owner")
artifact_pile = game.pile("artifact_pile", sheet="artifacts", seen_by="nobody")
held = game.pile("held", sheet="artifacts", per_seat=True, seen_by="owner")
permanent_pile = game.pile("permanent_pile", sheet="permanent", seen_by="nobody")
borne = game.pile("borne", sheet="permanent", per_seat=True, seen_by="all")

game.counter("points", per_seat=True)
game.counter("last_attacker", per_seat=True, start=NOBODY)  # Who last cursed or robbed a seat.
game.counter("effects", kinds=EFFECTS, per_seat=True, seen_by="owner")  # The artifacts held, counted by effect.


class Lying(NamedTuple):
    """A curse that lies before a victim."""

    curse: int
    caster: int


class State:
    """What the piles and counters do not hold. It is kept as `table.state`."""

    def __init__(self, players: int) -> None:
        self.turn = 0  # From 0, counting every player's.
        self.seat = 0  # Whose turn it is.
        self.dice = NO_DICE
        self.rerolls = 0  # In this turn.
        self.target = NOBODY  # The seat that holds the Target.
        self.barred = NOBODY  # The seat that may not reroll.
        self.lying: list[list[Lying]] = [[] for _ in range(players)]  # By victim, the oldest first.
        self.permanent_due = [0] * players  # How many of the scores in `permanent_at` each seat has reached.
        self.is_last_round = self.is_over = False


def curses_by(table: Table, caster: int, victim: int) -> int:
    return sum(each.caster == caster for each in table.state.lying[victim])


def penalties_for(table: Table, rules: Rules, caster: int, victim: int) -> int:
    """What the caster would score if the victim broke all those curses."""
    return sum(rules.curses.penalty[each.curse] * (each.caster == caster) for each in table.state.lying[victim])


def _by_seat(table: Table, count: Callable[[int], int]) -> NDArray[np.int64]:
    return np.array([count(seat) for seat in range(table.players)])


# What a player sees, besides the piles and counters.
game.show(
    seat=lambda _table, _rules, seat: seat,
    players=lambda table, _rules, _seat: table.players,
    round=lambda table, _rules, _seat: table.state.turn // table.players + 1,
    goal=lambda _table, rules, _seat: rules.goal,
    score=lambda table, _rules, seat: table.points[seat],
    scores=lambda table, _rules, _seat: table.points,
    curses=lambda table, _rules, seat: table.size(hand[seat]),
    artifacts=lambda table, _rules, seat: table.size(held[seat]),
    hand_sizes=lambda table, _rules, _seat: _by_seat(table, lambda other: table.size(hand[other])),
    dice=lambda table, _rules, _seat: how_many(table.state.dice),
    showing=lambda table, _rules, _seat: np.array(counts_of(table.state.dice)),
    rerolls=lambda table, _rules, _seat: table.state.rerolls,
    target=lambda table, _rules, _seat: table.state.target,
    cursed=lambda table, _rules, _seat: _by_seat(table, lambda victim: len(table.state.lying[victim])),
    my_curses=lambda table, _rules, seat: _by_seat(table, lambda victim: curses_by(table, seat, victim)),
    my_penalties=lambda table, rules, seat: _by_seat(table, lambda victim: penalties_for(table, rules, seat, victim)),
    cursed_by=lambda table, _rules, _seat: np.array(
        [curses_by(table, caster, victim) for victim in range(table.players) for caster in range(table.players)]
    ),
    curse_deck=lambda table, _rules, _seat: table.size(curse_pile) + table.size(spent),
    artifact_deck=lambda table, _rules, _seat: table.size(artifact_pile),
)


class Curse(NamedTuple):
    """A curse in your hand, against the dice now showing."""

    points: int
    size: int  # Dice that it costs, stars included.
    missing: int  # Ingredients not showing.
    in_reach: bool  # It is paid, or rerolls could still pay it.
    chance: float  # Of paying it in a fresh turn.


class Casting(NamedTuple):
    """Curses that the dice can pay for together, or none."""

    curses: int
    points: int
    size: int  # Dice that they cost, stars included.
    penalty: int  # What you would score if they were all broken.
    chance: float  # Of paying the hardest of them in a fresh turn. 1 for none.
    advised: bool  # A built-in player would pick this.


class Use(NamedTuple):
    """Using an artifact now, or keeping it."""

    now: bool
    effect: int
    points: int  # To gain or take; of the curse that new dice would pay; or the penalty of the curse warded off.
    missing: int  # Ingredients that new dice must show.
    advised: bool  # A built-in player would pick this.


class Asking(NamedTuple):
    """What a view holds of the decision in hand."""

    offers: Sequence[
        Any
    ] = ()  # The options of `aim`, `cast` and `use`. For a learned `roll`, what a reroll would gain.
    promising: bool = False  # For `roll`: your way of keeping dice would go on.
    robbing: bool = False  # For `victim`: you are taking points, and not casting a curse.


def _offer(view: View, option: int) -> Any:
    return view.offers[option]


def _seat_of(view: View, step: int) -> int:
    seat: int = view.seat + 1 + step
    return int(seat - view.players * (seat >= view.players))


aim = game.decision("aim", Asking, options=MOST_OFFERS, shown=_offer, highest=True)
roll = game.decision("roll", Asking, options=[False, True])
draw = game.decision("draw", Asking, options=["nothing", "curse", "artifact"])
victim = game.decision("victim", Asking, options="players", shown=_seat_of)
# A player who does not make these two does what is advised.
cast = game.decision("cast", Asking, options=MOST_OFFERS, shown=_offer, optional=True)
use = game.decision("use", Asking, options=2, shown=_offer, optional=True)
# And one who does not make this keeps dice by habit, to suit an aim.
keep = game.decision("keep", Asking, options=INGREDIENTS, several=True, optional=True)
