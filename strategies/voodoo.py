"""Vudù's built-in players. The first three are whole; the others replace one decision, as in `planner+leveller`."""

from collections.abc import Callable

from tabletop_balance.simulate.games.voodoo.state import MOST_PLANNED
from tabletop_balance.simulate.games.voodoo.view import ARTIFACT, CURSE, NOTHING, PLANS, Curse, View
from tabletop_balance.simulate.games.voodoo.view import DRAW as draw
from tabletop_balance.simulate.games.voodoo.view import VICTIM as victim
from tabletop_balance.simulate.strategy import Number, Strategy
from tabletop_balance.strategies.library import built_in

LIBRARY: list[Strategy] = []


def _nearest(view: View, curse: Curse) -> float:
    return -curse.missing if curse.in_reach else -100.0


def _richest(view: View, curse: Curse) -> float:
    wins = view.score + curse.points >= view.goal
    return curse.chance * (1000.0 if wins else curse.points) if curse.in_reach else -1.0


def _never(view: View, again: bool) -> float:
    return not again


def _while_promising(view: View, again: bool) -> float:
    return again == view.promising


def _fill_hand(view: View, deck: int, hand: int) -> float:
    """A curse while holding fewer than `hand`, and else an artifact."""
    if view.curses < hand and view.curse_deck > 0:
        return deck == CURSE
    return deck == (ARTIFACT if view.artifact_deck > 0 else NOTHING)


def _keep_two(view: View, deck: int) -> float:
    return _fill_hand(view, deck, 2)


def _anyone(view: View, seat: int) -> float:
    return 1.0


def _player(
    name: str, summary: str, aim: Callable[..., float], roll: Callable[..., float], **defaults: Number
) -> Strategy:
    functions = {"aim": aim, "roll": roll, "draw": _keep_two, "victim": _anyone}
    return Strategy(name, summary, "voodoo", "strategy", functions, defaults)


built_in(LIBRARY, "settlers")(
    _player("settler", "Never rerolls; spends the first roll as well as it can.", _nearest, _never)
)
built_in(LIBRARY, "chasers")(
    _player(
        "chaser", "Rerolls for the curse nearest to paid, until it is paid or out of reach.", _nearest, _while_promising
    )
)
built_in(LIBRARY, "planners", PLANS, worth=(0, 100), cards=(1, MOST_PLANNED))(
    _player(
        "planner",
        "Plays the turn optimally for its best few curses (cards), valuing each draw at some points (worth).",
        _richest,
        _while_promising,
        worth=0.5,
        cards=2,
    )
)


@built_in(LIBRARY, "levellers")
@victim
def leveller(view: View, seat: int) -> float:
    """Curses and robs the opponent with the most points."""
    most = 0
    for other in range(view.players):
        most = max(most, 0 if other == view.seat else view.scores[other])
    return view.scores[seat] == most


@built_in(LIBRARY, "avengers")
@victim
def avenger(view: View, seat: int, grudge: float = 10.0) -> float:
    """Favours whoever last cursed or robbed them."""
    return grudge if seat == view.last_attacker else 1.0


@built_in(LIBRARY, "bullies")
@victim
def bully(view: View, seat: int, pile: float = 5.0) -> float:
    """Favours opponents who already bear curses."""
    return 1.0 + pile * view.cursed[seat]


@built_in(LIBRARY, "hoarders")
@draw
def hoarder(view: View, deck: int, hand: int = 4) -> float:
    """Draws curses until holding several (`hand`), for more to aim at."""
    return _fill_hand(view, deck, hand)


@built_in(LIBRARY, "collectors")
@draw
def collector(view: View, deck: int) -> float:
    """Draws artifacts, and a curse only when holding none."""
    return _fill_hand(view, deck, 1)
