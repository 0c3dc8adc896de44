"""Short strategies that beat the best written players of the built-in games. A learned player must hold them off."""

from tabletop_balance import escalpo, voodoo
from tabletop_balance.simulate.games.escalpo.rules import View as EscalpoView
from tabletop_balance.simulate.games.voodoo.pieces import View as VoodooView


@escalpo.killer
def stalker(view: EscalpoView, card: int) -> float:
    """Attacks every preferred card that is still in hand, and the leader's before the others'."""
    top, weight = max(view.scores), 1e-6
    for seat in range(view.players):
        if seat == view.killer or not view.hands[seat][card]:
            continue
        if view.preferences[seat] == card:
            weight += 10 + 1000 / 4.0 ** (top - view.scores[seat])
        else:
            weight += 0.001
    return weight


@voodoo.victim(base="planner")
def stacker(view: VoodooView, seat: int) -> float:
    """Heaps its curses on the player before it, since each new one wakes the old. It robs the richest."""
    if view.robbing:
        return float(10.0 ** view.scores[seat])
    return bool((seat + 1) % view.players == view.seat)


@voodoo.victim(base="planner")
def creditor(view: VoodooView, seat: int) -> float:
    """Curses whoever owes it the most in penalties, and its rivals the least."""
    if view.robbing:
        return float(10.0 ** view.scores[seat])
    return float(30.0 ** min(max(view.my_penalties[seat] + view.my_curses[seat] - view.cursed[seat], -8), 8))
