"""The words in which a designer is told of a learned decision. They change no play."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.shape import DecisionShape

# By field of one number: its value at each time that the decision was made.
Views = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Term:
    """Some fields of a view. With a `unit`, the term is an amount: the first of them, times that."""

    name: str
    fields: Sequence[str]
    unit: float | None = None


@dataclass(frozen=True)
class Glossary:
    moves: Sequence[str]
    terms: Sequence[Term]  # Each field is in one.
    # Which of `moves` each option is, in a row for each time or in one for all. Without it, each option is its own.
    move_of: Callable[[Views], NDArray[np.int64]] | None = None
    note: str = ""


def as_declared(decision: DecisionShape, moves: Sequence[str], labels: Collection[str] = ()) -> Glossary:
    """Each field is a term. `labels` are those whose number stands for a thing, such as a card."""
    groups: dict[str, list[str]] = {}
    for name, _ in decision.fields:
        groups.setdefault(_term_of(name) if decision.readers else name, []).append(name)
    amounts = {name for name, length in decision.fields if length == 1 and name not in labels}
    terms = [Term(name, fields, 1 if fields == [name] and name in amounts else None) for name, fields in groups.items()]
    return Glossary(moves, terms)


def _term_of(path: str) -> str:
    """A field of the view, or an attribute of the object in it."""
    field, part, *_ = *path.split("."), ""
    return f"{field}.{part}" if part.isidentifier() else field


def by_endings(decision: DecisionShape, amounts: Sequence[Term], groups: Mapping[str, Sequence[str]]) -> list[Term]:
    """The amounts that this view has. Each other field joins the first group that lists an ending of its name."""
    left = [name for name, _ in decision.fields]
    terms = [term for term in amounts if term.fields[0] in left]
    left = [name for name in left if not any(name in term.fields for term in terms)]
    for group, endings in groups.items():
        if members := [name for name in left if name.endswith(tuple(endings))]:
            terms.append(Term(group, members))
            left = [name for name in left if name not in members]
    assert not left, left
    return terms
