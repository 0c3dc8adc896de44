"""What the learned player's options and fields are in a designer's words. `learned_view.py` has their order."""

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.voodoo.learned_view import CASTINGS, VICTIMS
from tabletop_balance.simulate.games.voodoo.view import EFFECTS
from tabletop_balance.simulate.learning.glossary import Glossary, Term, Views, by_endings
from tabletop_balance.simulate.learning.shape import DecisionShape

_AMOUNTS = [
    Term("the points it needs", ["points needed"], 1),
    Term("the points that its best rival needs", ["leader needs"], 1),
    Term("the points that the next rival needs", ["runner-up needs"], 1),
    Term("the curses in its hand", ["curses"], 1),
    Term("the curses in its best rival's hand", ["leader's curses"], 1),
    Term("the dice left", ["dice"], 1),
    Term("what a reroll would gain", ["gain from rerolling", "promising"], 1),
    Term("the points that the dice already pay for", ["points paid"], 1),
    Term("the free rerolls left", ["free rerolls"], 1),
    Term("the points on offer", ["casting 1: points"], 1),
    Term("the dice that casting would leave", ["casting 1: dice left"], 1),
    Term("the curse's chance in 100", ["casting 1: chance"], 10),
    Term("the points at stake", ["points at stake"], 1),
    Term("the ingredients missing", ["missing"], 1),
]
_GROUPS = {
    "the artifact's effect": [f"using {effect}" for effect in EFFECTS],
    "whether the artifact is due": ["advised"],
    "its artifacts": [f"{effect} artifacts" for effect in EFFECTS],
    "its best curse": ["best curse"],
    "whether a curse is paid": ["curse is paid"],
    "what it is rolling for": ["worth of a draw"],
    "whether it may reroll": ["barred"],
    "whether it is robbing": ["robbing"],
    "the order of turns": ["turns before the leader", "seats after mine", "last round", "turns away"],
    "whose curses lie where": ["penalties", "on the Target", "my best pile"],
    "its rivals' points and artifacts": [": needs", ": artifacts"],
    "what else it could cast": [": points", ": dice left", ": chance"],
}


def _of_each(views: Views, kind: str, count: int, field: str) -> NDArray[np.float32]:
    return np.column_stack([views[f"{kind} {number + 1}: {field}"] for number in range(count)])


def _victims(views: Views) -> NDArray[np.int64]:
    needs, mine, theirs = (
        _of_each(views, "victim", VICTIMS, field) for field in ("needs", "my penalties", "rivals' penalties")
    )
    cursing = np.where(mine > 0, 0, np.where(theirs > 0, 1, 2))
    return np.where(views["robbing"][:, None] > 0, np.where(needs == needs[:, :1], 3, 4), cursing)


def _castings(views: Views) -> NDArray[np.int64]:
    points = _of_each(views, "casting", CASTINGS, "points")
    return np.pad(np.where(points == points[:, :1], 1, 2), ((0, 0), (1, 0)))


def _uses(views: Views) -> NDArray[np.int64]:
    return np.where(views["advised"][:, None] > 0, [0, 1], [2, 3])


_MOVES = {
    "aim": ("points alone", "mostly points", "points and draws", "mostly draws"),
    "roll": ("stop", "roll again"),
    "draw": ("nothing", "a curse", "an artifact"),
    "victim": (
        *("add to its own curses", "add to others' curses", "curse someone uncursed"),
        *("rob the richest", "rob another"),
    ),
    "cast": ("nothing", "the most points", "fewer points"),
    "use": ("keep it when due", "use it when due", "keep it until due", "use it early"),
}
_MOVE_OF = {"victim": _victims, "cast": _castings, "use": _uses}
_NOTES = {
    "aim": (
        "It picks what to roll for, by counting a draw as nothing, or as a quarter, half or three quarters of an "
        "average curse's points. It then keeps the dice that are best for that."
    ),
    "roll": "A reroll's gain is counted in average curses.",
    "cast": "A curse's chance is that of paying it in a fresh turn, rounded up to ten.",
    "use": "An artifact is due when the written players would use it.",
}


def glossary(decision: DecisionShape) -> Glossary:
    name = decision.name
    return Glossary(_MOVES[name], by_endings(decision, _AMOUNTS, _GROUPS), _MOVE_OF.get(name), _NOTES.get(name, ""))
