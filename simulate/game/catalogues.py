"""What a learned player is told of a game's cards and spaces, and which fields of a view are about them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.game.boards import Board
from tabletop_balance.simulate.game.box import CHOSEN, Box, Counter, Part, Pile
from tabletop_balance.simulate.game.views import Sight
from tabletop_balance.simulate.learning.layout import MOST_ITEMS
from tabletop_balance.simulate.learning.shape import Catalogue, DecisionShape, Link
from tabletop_balance.simulate.spreadsheets.card_values import Rows

_MOST_TRAITS = 64


def catalogues(box: Box, rules: Any) -> tuple[Catalogue, ...]:
    """None at all if their items are too many. A view is then read as bare numbers."""
    every = {name: getattr(rules, name) for name in (*(each.name for each in box.sheets), *box.boards)}
    fits = sum(len(rows) + 1 for rows in every.values()) <= MOST_ITEMS
    return tuple(_catalogue(name, rows) for name, rows in every.items() if fits)


def _catalogue(name: str, rows: Rows) -> Catalogue:
    traits, neighbours = dict(_traits(rows)), []
    if isinstance(rows, Board):
        neighbours = [tuple(rows.neighbours(space).tolist()) for space in range(len(rows) + 1)]
        traits["(neighbours)"] = np.array(list(map(len, neighbours)))
    names = list(traits)[:_MOST_TRAITS]
    values = tuple(tuple(traits[each].astype(float).tolist()) for each in names)
    return Catalogue(name, tuple(rows.name), tuple(names), values, tuple(neighbours))


def _traits(rows: Rows) -> Iterator[tuple[str, Any]]:
    """A column of kinds is no array, but comes with one for each kind. A price also counts by its total."""
    for name, column in vars(rows).items():
        if isinstance(column, np.ndarray) and not name.startswith("_"):
            numbers = np.asarray(column)
            if numbers.ndim == 1:
                yield name, numbers
            else:
                yield from ((f"{name} {place}", each) for place, each in enumerate(numbers.T))
                yield name, numbers.sum(axis=1)


def linked(decision: DecisionShape, box: Box, part: Part, sight: Sight) -> DecisionShape:
    links, by_kind = [], []
    for field in sight.fields:
        component = field.component
        if isinstance(component, Pile) and field.reader not in ("_own_size", "_others_sizes"):
            links.append(Link(field.name, box.sheets[component.sheet].name, int(not field.is_number)))
        elif isinstance(component, Counter) and component.board:
            links.append(Link(field.name, component.board, max(1, len(component.kinds))))
        elif field not in box.shown:  # Each starts from the player's own seat, if it goes by seat at all.
            by_kind.append(field.name)
    (choice,) = (each for each in box.choices.values() if part in each.parts)
    if choice.is_several:
        picked = sight.view._fields[-2]
        links += [Link(picked, part.setting, 1)] * part.is_from_setting
    elif choice.option:
        earlier = zip(choice.option._fields, choice.parts[: part.place], strict=False)
        links += [Link(f"{CHOSEN}_{name}", each.setting, 0) for name, each in earlier if each.is_from_setting]
    return replace(decision, among=part.setting * part.is_from_setting, links=tuple(links), by_kind=tuple(by_kind))
