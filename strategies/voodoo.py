"""Vudù's players. The first three are whole; the others replace one decision, as in `planner+leveller`."""

from typing import Any

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo.habits import MOST_PLANNED, PLANS
from tabletop_balance.simulate.games.voodoo.pieces import ARTIFACT, CURSE, NOTHING, Curse, View, draw, game, victim


def _nearest(view: View, curse: Curse) -> float:
    return -curse.missing if curse.in_reach else -100.0


def _richest(view: View, curse: Curse) -> float:
    wins = view.score + curse.points >= view.goal
    return curse.chance * (1000.0 if wins else curse.points) if curse.in_reach else -1.0


def _never(view: View, again: bool) -> float:
    return not again


def _while_promising(view: View, again: bool) -> float:
    return bool(again == view.promising)


def _fill_hand(view: View, deck: int, hand: int) -> float:
    """A curse while holding fewer than `hand`, and else an artifact."""
    if view.curses < hand and view.curse_deck > 0:
        return deck == CURSE
    return deck == (ARTIFACT if view.artifact_deck > 0 else NOTHING)


def _keep_two(view: View, deck: int) -> float:
    return _fill_hand(view, deck, 2)


def _anyone(view: View, _seat: int) -> float:
    return 1.0


_USUAL: dict[str, Any] = {"aim": _nearest, "roll": _while_promising, "draw": _keep_two, "victim": _anyone}
settler = game.player("settler", "Never rerolls; spends the first roll as well as it can.", _USUAL | {"roll": _never})
chaser = game.player("chaser", "Rerolls for the curse nearest to paid, until it is paid or out of reach.", _USUAL)
planner = game.player(
    "planner",
    "Plays the turn optimally for its best few curses (cards), valuing each draw at some points (worth).",
    _USUAL | {"aim": _richest},
    PLANS,
    worth=tb.Ranged(0.5, 0, 100),
    cards=tb.Ranged(2, 1, MOST_PLANNED),
)


@victim(base="chaser")
def leveller(view: View, seat: int) -> float:
    """Curses and robs the opponent with the most points."""
    most = 0
    for other in range(view.players):
        most = max(most, 0 if other == view.seat else view.scores[other])
    return bool(view.scores[seat] == most)


@victim(base="chaser")
def avenger(view: View, seat: int, grudge: float = 10.0) -> float:
    """Favours whoever last cursed or robbed them."""
    return grudge if seat == view.last_attacker else 1.0


@victim(base="chaser")
def bully(view: View, seat: int, pile: float = 5.0) -> float:
    """Favours opponents who already bear curses."""
    return float(1.0 + pile * view.cursed[seat])


@draw(base="chaser")
def hoarder(view: View, deck: int, hand: int = 4) -> float:
    """Draws curses until holding several (`hand`), for more to aim at."""
    return _fill_hand(view, deck, hand)


@draw(base="chaser")
def collector(view: View, deck: int) -> float:
    """Draws artifacts, and a curse only when holding none."""
    return _fill_hand(view, deck, 1)
