"""What the learned player's options and fields are in a designer's words. `learned_view.py` has their order."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT
from tabletop_balance.simulate.games.escalpo.view import KILLER, PREFER, SURVIVOR
from tabletop_balance.simulate.learning.glossary import Glossary, Term, Views, by_endings
from tabletop_balance.simulate.learning.shape import DecisionShape

_BY_PREFERENCE = {
    SURVIVOR.name: ("its preferred card", "another preferred card", "a plain card"),
    KILLER.name: ("the leader's preferred card", "only others' preferred cards", "only plain cards"),
    PREFER.name: ("its preferred card", "a card that another prefers", "a card of its own"),
}
_BY_HOLDERS = ("what every survivor still holds", "what someone has played")
_LEADS = (
    "A lead is in cubes over this player, and counts what random play would bring from here on. The tie-break is half "
    "a cube."
)
_PLAIN = "A card is plain if it would earn nobody a bonus. The leader is the best placed survivor."


def glossary(decision: DecisionShape, players: int, has_bonuses: bool) -> Glossary:
    role = KILLER.role if decision.name == KILLER.name else SURVIVOR.role
    suffix = f" (as {role})"
    rival = Term("the leader's lead", [f"survivor 1: lead{suffix}"], 0.5)
    if role == SURVIVOR.role:
        rival = Term("the best other survivor's lead", [f"survivor 2: lead{suffix}"], 0.5)
    amounts = [
        Term("the turn", ["turn"], 1),
        Term("the rounds left", ["rounds left"], 1),
        Term("its rough chance in 100", ["chance of winning"], 100),
        Term("the rounds until it kills", ["rounds until killer"], 1),
        Term("the killer's lead", [f"killer: lead{suffix}"], 0.5),
        rival,
    ]
    groups = {
        "the other leads": [f"lead{suffix}"],
        "who is yet to kill": [f"yet to kill{suffix}"],
        "who may be wiped out": [f"wipe-out open{suffix}"],
        "the bonuses at stake": [f"bonus{suffix}"],
        "who holds each card": [suffix],
    }
    options, terms = np.arange(decision.options), by_endings(decision, amounts, groups)
    sets = options if role == KILLER.role else 1 << options
    cards = sets >> np.arange(CARD_COUNT)[:, None] & 1  # By card and option.
    if has_bonuses:
        return Glossary(_BY_PREFERENCE[decision.name], terms, partial(_preferred, cards, suffix), f"{_PLAIN} {_LEADS}")
    return Glossary(_BY_HOLDERS, terms, partial(_played, cards, suffix, players), _LEADS)


def _of_cards(views: Views, field: str) -> NDArray[np.float32]:
    return np.column_stack([views[f"card {slot + 1}: {field}"] for slot in range(CARD_COUNT)])


def _preferred(cards: NDArray[np.int64], suffix: str, views: Views) -> NDArray[np.int64]:
    pays = _of_cards(views, f"bonus{suffix}") > 0
    return np.where(pays[:, :1] * cards[0], 0, np.where(pays @ cards, 1, 2))


def _played(cards: NDArray[np.int64], suffix: str, players: int, views: Views) -> NDArray[np.int64]:
    return np.where((_of_cards(views, f"holders{suffix}") < players - 1) @ cards, 1, 0)
