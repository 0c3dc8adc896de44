"""Vudù as a learned player sees it. Options come in a fixed order of merit, each with its own figures."""

from tabletop_balance.simulate.games.voodoo.state import SEATS
from tabletop_balance.simulate.games.voodoo.view import DECISIONS, EFFECTS
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape

# Its `aim` is what a draw is worth this turn, as a share of a curse's mean points. It keeps dice to suit.
DRAW_WORTHS = (0.0, 0.25, 0.5, 0.75)
CASTINGS = 3  # Offered beside casting nothing: the most points first, then the fewest dice, then the hardest to pay.
VICTIMS = SEATS - 1  # For a curse, those whose pile pays oneself best come first. For a robbery, the richest do.

COMMON_FIELDS = (
    *("points needed", "leader needs", "runner-up needs", "turns before the leader", "leader's curses"),
    *("curses", "best curse", "dice", "barred", "seats after mine", "last round"),
    *("my penalties on the Target", "rivals' penalties on the Target", "my best pile"),
    *(f"{effect} artifacts" for effect in EFFECTS),
)
CASTING_FIELDS = ("points", "dice left", "chance")
VICTIM_FIELDS = ("needs", "my penalties", "rivals' penalties", "leader's penalties", "turns away", "artifacts")
_OWN_FIELDS = {
    "aim": (),
    "roll": ("gain from rerolling", "promising", "worth of a draw", "points paid", "free rerolls"),
    "draw": ("curse is paid",),
    "victim": ("robbing", *(f"victim {n + 1}: {field}" for n in range(VICTIMS) for field in VICTIM_FIELDS)),
    "cast": tuple(f"casting {n + 1}: {field}" for n in range(CASTINGS) for field in CASTING_FIELDS),
    "use": (*(f"using {effect}" for effect in EFFECTS), "points at stake", "missing", "advised"),
}
_OPTIONS = {"aim": len(DRAW_WORTHS), "roll": 2, "draw": 3, "victim": VICTIMS, "cast": CASTINGS + 1, "use": 2}
MOST_NUMBERS = len(COMMON_FIELDS) + max(map(len, _OWN_FIELDS.values()))


def shape(players: int) -> GameShape:
    def decision(name: str) -> DecisionShape:
        return DecisionShape(name, tuple((field, 1) for field in (*COMMON_FIELDS, *_OWN_FIELDS[name])), _OPTIONS[name])

    return GameShape(players, 0, tuple(decision(each.name) for each in DECISIONS))
