"""The table as a learned player sees it: rivals by their standing, and cards by who prefers and holds them.

No card or character goes by its name, and cards that look alike come in a random order. So characters who differ only
in the name of their preferred action are exactly equal, however well or badly the player has learned.
"""

from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT, FULL_HAND, SEATS
from tabletop_balance.simulate.games.escalpo.view import KILLER, PREFER, SURVIVOR
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape

# All that it knows of its own character.
PRINTED, STEALS, CHOOSES, NO_PREFERENCE = _KINDS = range(4)

# A lead counts half cubes, of which the tie-break is one, and includes what random play would bring from here on.
OWN_FIELDS = ("turn", "rounds left", "chance of winning", "rounds until killer")
SEAT_FIELDS = ("lead", "yet to kill", "wipe-out open")
CARD_FIELDS = ("holders", "bonus", "holders' chances")
NUMBERS = len(OWN_FIELDS) + SEATS * len(SEAT_FIELDS) + CARD_COUNT * len(CARD_FIELDS)
ATTACKS = FULL_HAND + 1  # The killer picks a set of cards, as one bit for each.


def shape(players: int) -> GameShape:
    """Survivor 1 is oneself, or for the killer the leader. Card 1 is the one that they prefer, and so on."""

    def decision(name: str, role: str, options: int) -> DecisionShape:
        seats = ["killer", *(f"survivor {rank}" for rank in range(1, SEATS))]
        around = [f"{seat}: {field}" for seat in seats for field in SEAT_FIELDS]
        around += [f"card {slot + 1}: {field}" for slot in range(CARD_COUNT) for field in CARD_FIELDS]
        fields = [*OWN_FIELDS, *(f"{field} (as {role})" for field in around)]
        return DecisionShape(name, tuple((field, 1) for field in fields), options)

    options = {SURVIVOR: CARD_COUNT, KILLER: ATTACKS, PREFER: CARD_COUNT}
    return GameShape(players, len(_KINDS), tuple(decision(each.name, each.role, n) for each, n in options.items()))
