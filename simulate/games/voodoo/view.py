"""What a Vudù player may see, and the decisions that make up their play."""

from collections.abc import Sequence
from typing import NamedTuple

from tabletop_balance.simulate.strategy import Decision

NOTHING, CURSE, ARTIFACT = range(3)
NOBODY = -1
EFFECTS = ("reroll", "turn", "gain", "take", "ward")
REROLL, TURN_A_DIE, GAIN, TAKE, WARD = range(len(EFFECTS))
# The trait of a player who keeps dice by the solved turn, given its parameters `worth` and `cards`.
PLANS = "plans the turn"


class View(NamedTuple):
    """Sequences hold one entry per seat unless they say otherwise, and seats count from 0."""

    seat: int
    players: int
    round: int  # From 1.
    goal: int
    score: int
    curses: int  # In your hand.
    artifacts: int  # In your hand.
    dice: int  # Still in play this turn.
    showing: Sequence[int]  # How many dice show each ingredient.
    rerolls: int  # Taken this turn.
    promising: bool  # For `roll`: your way of keeping dice would go on.
    robbing: bool  # For `victim`: you are taking points, and not casting a curse.
    target: int  # Who holds the Target, or NOBODY.
    last_attacker: int  # Who last cursed or robbed you, or NOBODY.
    curse_deck: int  # Curses that can still be drawn.
    artifact_deck: int
    scores: Sequence[int]
    hand_sizes: Sequence[int]  # Curses held.
    cursed: Sequence[int]  # Curses lying before each player.
    my_curses: Sequence[int] = ()  # Those of them that you cast.
    my_penalties: Sequence[int] = ()  # What you would score if those were all broken.
    cursed_by: Sequence[int] = ()  # At `victim * players + caster`: the caster's curses lying before the victim.
    effects: Sequence[int] = ()  # How many artifacts you hold with each of EFFECTS.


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


AIM, ROLL, DRAW, VICTIM, CAST, USE = DECISIONS = tuple(
    Decision("voodoo", name, "strategy", View) for name in ("aim", "roll", "draw", "victim", "cast", "use")
)
