"""Your own players. A strategy gives each option a weight, and the game draws in proportion.

balance sweep --survivor my_strategies.py:late_bloomer --killer my_strategies.py:sneaky:lean=2
balance sweep --strategy planner+my_strategies.py:spiteful
"""

from tabletop_balance import escalpo, voodoo


@escalpo.survivor
def late_bloomer(view, card, lean=4.0):
    """Saves the preferred action for the last turn."""
    return lean if card == view.preferred and view.turn == 3 else 1.0


@escalpo.killer
def sneaky(view, card, lean=3.0):
    """Waits a turn, then attacks the preferred cards that survivors still hold."""
    weight = 1.0
    for seat in range(view.players):
        if view.turn > 1 and seat != view.killer and view.hands[seat][card] and view.preferences[seat] == card:
            weight += lean
    return weight


@voodoo.victim
def spiteful(view, seat, spite=2.0):
    """Curses high scorers more often."""
    return 1.0 + spite * view.scores[seat]
