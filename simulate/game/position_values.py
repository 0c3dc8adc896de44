"""A table's piles, counters, dice and options in a test's words: names in plain lists and dicts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.errors import BalanceError, fold, listing, suggestion
from tabletop_balance.simulate.game.box import PLAYERS, Counter, Dealt, Dice, Part, Pile
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.values import NUMBERS, WHOLES, seat_after
from tabletop_balance.simulate.game.words import words_for
from tabletop_balance.simulate.spreadsheets.card_values import Rows

Component = Pile | Counter | Dice | Dealt


def components(table: Table) -> dict[str, Component]:
    box = table._design.box
    every: list[Component] = [*box.piles, *box.counters, *box.dice, *box.setups]
    return {each.name: each for each in every}


def read(table: Table, thing: Component) -> Any:
    if isinstance(thing, Dealt):
        dealt = [str(each) if isinstance(each, Named) else each for each in table._setups[thing.number]]
        return dealt if thing.setup.per_seat else dealt[0]
    if isinstance(thing, Counter):
        return _amounts(table, thing, table._counters[thing.number], thing.axes)
    if thing.seats:
        return [read(table, thing[seat]) for seat in range(table.players)]
    if isinstance(thing, Dice):
        return table._own_faces(thing, thing.seat)
    return [cards_of(table, thing).name[card] for card in table.cards(thing)]


def write(table: Table, thing: Component, given: Any) -> None:
    """`given` is as `read` gives it. A dict by seat leaves the other seats as they are."""
    if isinstance(thing, Dealt):
        raise BalanceError(
            f"{thing.name} is dealt before play. Give it at the start: tb.position(game, {thing.name}=...)."
        )
    if isinstance(thing, Counter):
        values = table._counters[thing.number].copy()
        _set_amounts(table, thing, values, (), given)
        table._counters[thing.number][...] = values
    elif thing.seats:
        for seat, own in by_seat(table, thing.name, given).items():
            write(table, thing[seat], own)
    elif isinstance(thing, Dice):
        places = [place_among(thing.faces, face, f"face of {thing.name}") for face in as_list(thing.name, given)]
        table._own_face_counts(thing, thing.seat)[:] = np.bincount(np.array(places, int), minlength=len(thing.faces))
    else:
        cards, stack = numbers_of(table, thing, given), table._stack(thing)
        stack.__init__(len(stack.counts), stack.owner, stack.seen_by, len(stack.missed))  # type: ignore[misc]
        for card in reversed(cards):
            table.add(card, thing)


def cards_of(table: Table, pile: Pile) -> Rows:
    cards: Rows = getattr(table._inputs.rules, table._design.box.sheets[pile.sheet].name)
    return cards


def numbers_of(table: Table, pile: Pile, given: Any) -> list[int]:
    return [_row(cards_of(table, pile), card) for card in as_list(pile.name, given)]


def _row(rows: Rows, given: Any) -> int:
    return int(given) if type(given) is int or isinstance(given, np.integer) else rows[given]


def as_list(name: str, given: Any) -> list[Any]:
    if not isinstance(given, list | tuple | range | np.ndarray):
        raise BalanceError(f"{name} takes a list here, such as [{given!r}], and was given {given!r}.")
    return list(given)


def by_seat(table: Table, name: str, given: Any) -> dict[int, Any]:
    if isinstance(given, Mapping) and all(isinstance(seat, WHOLES) for seat in given):
        return {table._seat(seat): own for seat, own in given.items()}
    if not isinstance(given, list | tuple | np.ndarray) or len(given) != table.players:
        raise BalanceError(
            f"each seat has its own {name}, so give a list with one entry for each of {table.players} seats, or a dict "
            f"such as {{0: ...}}, and not {given!r}."
        )
    return dict(enumerate(given))


def place_among(known: Sequence[Any], given: Any, what: str) -> int:
    if (place := find(known, given)) is None:
        raise BalanceError(f"{given!r} is no {what}. {suggestion(words_for(given), map(words_for, known))}")
    return place


def find(known: Sequence[Any], given: Any) -> int | None:
    """The place of what equals it, or else of what it names in any case."""
    tests: list[Callable[[Any], bool]] = [lambda each: each == given]
    if isinstance(given, str):
        tests.append(lambda each: fold(words_for(each)) == fold(given))
    return next((place for test in tests for place, each in enumerate(known) if test(each)), None)


def _amounts(table: Table, counter: Counter, values: Any, axes: Sequence[str]) -> Any:
    """Spaces that hold nothing are left out."""
    if not axes or not counter.labels:
        return values.item()
    if axes[0] == "space":
        board = getattr(table._inputs.rules, counter.board)
        used = (space for space in board.all if values[space].any())
        return {board.name[space]: _amounts(table, counter, values[space], axes[1:]) for space in used}
    inner = [_amounts(table, counter, each, axes[1:]) for each in values]
    return inner if axes[0] == "seat" else dict(zip(counter.kinds, inner, strict=True))


def _set_amounts(table: Table, counter: Counter, values: Any, at: tuple[int, ...], given: Any) -> None:
    """A space or a kind that a dict leaves out has none. A number is for every seat, space and kind."""
    axis = counter.axes[len(at)] if len(at) < len(counter.labels) else None
    if isinstance(given, NUMBERS) and counter.kind(given) == given:
        values[at] = given
        if counter.board:
            values[(slice(None),) * counter.per_seat + (0,)] = 0
        return
    if axis == "seat":
        entries = by_seat(table, counter.name, given)
    elif axis == "space" and isinstance(given, Mapping):
        entries = {_row(getattr(table._inputs.rules, counter.board), name): each for name, each in given.items()}
    elif axis == "kind" and isinstance(given, Mapping):
        entries = {place_among(counter.kinds, kind, f"kind of {counter.name}"): each for kind, each in given.items()}
    elif axis == "kind" and isinstance(given, list | tuple | np.ndarray) and len(given) == len(counter.kinds):
        entries = dict(enumerate(given))
    else:
        wanted = {"space": "a dict by space", "kind": f"a dict by {listing(map(words_for, counter.kinds), 'or')}"}
        number = "a whole number" if counter.kind is int else "a number"
        raise BalanceError(f"{counter.name} takes {wanted.get(axis or '', number)} here, and was given {given!r}.")
    if axis != "seat":
        values[at] = 0
    for place, each in entries.items():
        _set_amounts(table, counter, values, (*at, place), each)


def option(table: Table, part: Part, seat: int, number: int) -> Any:
    """A card or a space by its name, another player by seat, and passing as "pass" or "done"."""
    if part.passing and number == part.nothing:
        return part.passing
    if part.among == PLAYERS:
        return seat_after(seat, number, table.players)
    if part.is_from_setting:
        return getattr(table._inputs.rules, part.setting).name[number] if number else None
    value = part.values[number]
    return part.names[number] if part.is_numbered and not isinstance(part.values, range) else value


def number_of(table: Table, part: Part, seat: int, numbers: Sequence[int], given: Any) -> int | None:
    """The one among `numbers` that a test means. None passes, and a card or a space may go by its number."""
    if given is None and part.nothing in numbers and (part.passing or part.is_from_setting):
        return part.nothing
    if part.is_from_setting and (type(given) is int or isinstance(given, np.integer)):
        return int(given) if given in numbers else None
    place = find([option(table, part, seat, number) for number in numbers], given)
    return None if place is None else numbers[place]
