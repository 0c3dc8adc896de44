"""Whether a curse's points fit its cost, from the exact odds."""

import statistics
from collections.abc import Sequence
from functools import cache
from typing import Any

from tabletop_balance.simulate.games.voodoo.costs import parse_cost
from tabletop_balance.simulate.games.voodoo.decks import MOST_POINTS
from tabletop_balance.simulate.games.voodoo.dice import Rerolls
from tabletop_balance.simulate.games.voodoo.odds import odds
from tabletop_balance.simulate.spreadsheets.decks import Card

# A curse is an outlier when it earns this many times more, or less, than the deck's median.
TOLERANCE = 1.5
UNDERPRICED, OVERPRICED, FAIR_PRICE, UNCASTABLE = "underpriced", "overpriced", "fair", "uncastable"

cost_of = cache(parse_cost)


def price_list(curses: Sequence[Card], dice: int, rule: Rerolls) -> list[dict[str, Any]]:
    chances = [float(odds(cost_of(curse["ingredients"]), dice, rule).chance) for curse in curses]
    earnings = [
        c["points"] * chance for c, chance in zip(curses, chances, strict=True) if chance for _ in range(c["qty"])
    ]
    typical = statistics.median(earnings or [0.0])
    return [_priced(curse, chance, typical) for curse, chance in zip(curses, chances, strict=True)]


def _priced(curse: Card, chance: float, typical: float) -> dict[str, Any]:
    points, price, fair_points = curse["points"], FAIR_PRICE if chance else UNCASTABLE, curse["points"]

    def distance(points: int) -> float:
        return max(points * chance / typical, typical / (points * chance)) if points else float("inf")

    if chance and typical and distance(points) > TOLERANCE:
        fair_points = min(range(1, MOST_POINTS + 1), key=distance)
        # Where no whole number does better, the points are as right as they can be printed.
        if fair_points != points:
            price = UNDERPRICED if fair_points < points else OVERPRICED
    return {
        "name": curse["name"],
        "qty": curse["qty"],
        "points": points,
        "chance": chance,
        "ingredients": curse["ingredients"],
        "points_per_turn": points * chance,
        "typical_points_per_turn": typical,
        "price": price,
        "fair_points": fair_points,
    }


def repriced(curses: Sequence[Card], dice: int, rule: Rerolls) -> list[Card]:
    """The deck with each outlier's points corrected. That can move the median, so it repeats until none is left."""
    deck = list(curses)
    for _ in range(10):
        deck = [
            {**card, "points": row["fair_points"]} for card, row in zip(deck, price_list(deck, dice, rule), strict=True)
        ]
    return deck
