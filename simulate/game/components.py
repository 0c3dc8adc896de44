"""Reads the arguments of `game.pile`, `counter`, `dice` and `decision`. Each adds to the box, or refuses."""

import collections
import dataclasses
import enum
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from tabletop_balance.simulate.errors import fold, listing, suggestion
from tabletop_balance.simulate.game.box import (
    ALL,
    CARDS,
    CHOSEN,
    DONE,
    NO_SLOT,
    NOBODY,
    OWNER,
    PASS,
    PLAYERS,
    POINTS,
    SPACES,
    Box,
    Choice,
    Counter,
    Dice,
    Part,
    Pile,
    ViewField,
    named,
)
from tabletop_balance.simulate.game.declarations import as_whole, check_word, in_order, mistake
from tabletop_balance.simulate.game.limits import (
    LARGEST_SETTING,
    MOST_COUNTER_KINDS,
    MOST_COUNTERS,
    MOST_DECISION_PARTS,
    MOST_DECISIONS,
    MOST_DICE,
    MOST_DICE_SETS,
    MOST_FACES,
    MOST_OPTIONS,
    MOST_PILES,
    MOST_SHEETS,
    MOST_SLOTS,
)
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.views import view_class
from tabletop_balance.simulate.game.words import words_for
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tabletop_balance.simulate.strategy import plain_number


def check_seen_by(seen_by: object, per_seat: bool) -> None:
    if not isinstance(seen_by, str) or seen_by not in ((ALL, OWNER, NOBODY) if per_seat else (ALL, NOBODY)):
        raise mistake(f'seen_by is "{ALL}" or "{NOBODY}", or with per_seat=True, also "{OWNER}".')


def checked(box: Box) -> Box:
    """Refuses a box in which a view would have two fields of one name, or a price could be misread."""
    views = [(None, False), *((each.view, each.is_several or bool(each.option)) for each in box.choices.values())]
    for own, has_chosen in views:
        fields = [*getattr(own, "_fields", ()), *(each.name for each in box.view_fields(own)), *[CHOSEN] * has_chosen]
        for name in _repeated(fields):
            raise mistake(
                f'views would have two fields called "{name}". They show every pile, counter, die and setup by '
                "themselves, so rename that, or remove the field of your own."
            )
    for sheet, counter in ((sheet, counter) for sheet in box.sheets for counter in box.counters):
        prices = [fold(words_for(each)) for each in sheet.price_kinds]
        kinds = [name for name in map(fold, map(words_for, counter.kinds)) if name in prices]
        if len(kinds) == len(prices) and kinds != prices:
            raise mistake(
                f"the price of {sheet.name} lists {listing(prices)}, and {counter.name} has them in another order. "
                "Give both the same order, so that their rows can be compared."
            )
    return box


def check_table_name(box: Box, name: str, what: str) -> None:
    """For something that rules read as `table.NAME`."""
    check_word(name, what)
    if name == "players" or hasattr(Table, name):
        cure = f'"{POINTS}", which table.gain adds to' if name == "score" else f'"{name}_count" or the like'
        raise mistake(f"the table already has `table.{name}`. Call {what} {cure}.")
    if any(each.name == name and not isinstance(each, Pile) for each in box.components):
        raise mistake(f"the table already has `table.{name}`. Give {what} another name.")


def with_sheet(box: Box, sheet: CardSheet) -> Box:
    if len(box.sheets) == MOST_SHEETS:
        raise mistake(f"a game has at most {MOST_SHEETS} sheets. Join some, with a column that tells them apart.")
    return checked(dataclasses.replace(box, sheets=(*box.sheets, sheet)))


def with_pile(box: Box, name: str, seen_by: str, seats: int, refill: Pile | None, sheet: str | None) -> Box:
    """`seats` is 0 for a shared pile."""
    check_word(name, "a pile")
    if not box.sheets:
        raise mistake('a pile holds the cards of a sheet. Declare that first: game.sheet("cards", "cards.csv").')
    check_seen_by(seen_by, bool(seats))
    if sheet is None and len(box.sheets) > 1:
        raise mistake(f'the game has several sheets. Say whose cards {name} holds, as in sheet="{box.sheets[0].name}".')
    number = 0 if sheet is None else _sheet_number(box, sheet)
    if refill is not None and (refill not in box.piles or (refill.sheet, refill.seats) != (number, seats)):
        raise mistake("refill must be an earlier pile of the same sheet, and per_seat if this one is.")
    refilling = refill.slot if refill else NO_SLOT
    pile = Pile(name=name, sheet=number, slot=box.slots, seats=seats, seen_by=seen_by, refill=refilling)
    box = checked(dataclasses.replace(box, piles=(*box.piles, pile)))
    if len(box.piles) > MOST_PILES or box.slots > MOST_SLOTS:
        raise mistake(f"a game declares at most {MOST_PILES} piles, and has at most {MOST_SLOTS} on the table.")
    return box


def _sheet_number(box: Box, name: str) -> int:
    names = [sheet.name for sheet in box.sheets]
    if name not in names:
        raise mistake(f'the game has no sheet "{name}". {suggestion(str(name), names)}')
    return names.index(name)


def with_counter(box: Box, name: str, kinds: object, per_seat: bool, on: object, seen_by: str, start: object) -> Box:
    check_table_name(box, name, "a counter")
    check_seen_by(seen_by, per_seat)
    if len(box.counters) == MOST_COUNTERS:
        raise mistake(f"a game has at most {MOST_COUNTERS} counters. Join some, as the kinds of one.")
    if on is not None and on not in box.boards:
        raise mistake(f'the game has no board "{on}". Declare it first. {suggestion(str(on), box.boards)}')
    listed = () if kinds is None else tuple(in_order(kinds, "kinds"))
    if kinds is not None and not (listed and all(isinstance(each, str | enum.Enum) for each in listed)):
        raise mistake('kinds are a list of names, such as ["wood", "clay"], or an Enum.')
    if len(listed) > MOST_COUNTER_KINDS or _repeated(listed):
        raise mistake(f"a counter has at most {MOST_COUNTER_KINDS} kinds, and each is listed once.")
    counter = Counter(
        name=name,
        number=len(box.counters),
        seen_by=seen_by,
        per_seat=per_seat,
        board=str(on or ""),
        kinds=listed,
        start=_start(start, listed),
    )
    return checked(dataclasses.replace(box, counters=(*box.counters, counter)))


def _start(start: Any, kinds: Sequence[Hashable]) -> float | tuple[float, ...]:
    if kinds and isinstance(start, Mapping):
        for kind in (each for each in start if each not in kinds):
            raise mistake(f"start names {kind!r}, which is no kind. {suggestion(str(kind), map(words_for, kinds))}")
        start = [start.get(kind, 0) for kind in kinds]
    is_by_kind = bool(kinds) and isinstance(start, Iterable) and not isinstance(start, str)
    values = [plain_number(each) for each in (start if is_by_kind else [start])]
    known = [each + 0 for each in values if each is not None and abs(each) <= LARGEST_SETTING]
    if len(known) != len(values) or (is_by_kind and len(known) != len(kinds)):
        raise mistake(
            f"start is a number within ±{LARGEST_SETTING:,}, or one for each kind. To start from a setting, begin the "
            "rules with a line such as `table.coins[:] = rules.coins`."
        )
    if any(isinstance(each, float) for each in known):
        known = [float(each) for each in known]
    return tuple(known) if is_by_kind else known[0]


def with_shown(box: Box, fields: Mapping[str, Any]) -> Box:
    for name, function in fields.items():
        check_word(name, "a field")
        if not callable(function):
            raise mistake(f"a field is worked out by a function, as in {name}=lambda table, rules, seat: table.pot.")
    shown = (ViewField(name, function, "_worked_out") for name, function in fields.items())
    return checked(dataclasses.replace(box, shown=(*box.shown, *shown)))


def with_points(box: Box) -> Box:
    """For rules that call `table.gain`. It stays as it is if `points` already means something."""
    own = [name for choice in box.choices.values() for name in getattr(choice.view, "_fields", ())]
    if f"others_{POINTS}" in own or any(each.name == POINTS for each in box.components):
        return box
    points = Counter(name=POINTS, number=len(box.counters), per_seat=True)
    return dataclasses.replace(box, counters=(*box.counters, points))


def with_dice(box: Box, name: str, count: object, faces: object, seats: int, seen_by: str) -> Box:
    """`seats` is 0 for shared dice."""
    check_table_name(box, name, "a set of dice")
    check_seen_by(seen_by, bool(seats))
    if len(box.dice) == MOST_DICE_SETS:
        raise mistake(f"a game has at most {MOST_DICE_SETS} sets of dice. Roll others with table.roll(6).")
    if not 1 <= (dice := as_whole(count) or 0) <= MOST_DICE:
        raise mistake(f'a set has 1 to {MOST_DICE} dice, as in game.dice("dice", 5).')
    highest = as_whole(faces)
    sides = in_order(faces, "faces") if highest is None else range(1, min(highest, MOST_FACES + 1) + 1)
    sides = [each if isinstance(each, str | enum.Enum) else plain_number(each) for each in sides]
    if not 1 <= len(sides) <= MOST_FACES or None in sides:
        raise mistake(f'a die has 1 to {MOST_FACES} faces. Give their count, or list them, as in [1, 1, 2, "skull"].')
    different = tuple(dict.fromkeys(sides))
    places = tuple(map(different.index, sides))
    made = Dice(
        name=name, number=len(box.dice), count=dice, faces=different, sides=places, seats=seats, seen_by=seen_by
    )
    return checked(dataclasses.replace(box, dice=(*box.dice, made)))


def with_decision(
    box: Box, name: str, view: Any, options: Any, seats: int, *, may_pass: bool, several: bool, **asked: Any
) -> Box:
    """`seats` are those of the largest table, and `asked` are further fields of the `Choice`."""
    if not isinstance(name, str) or not name.strip():
        raise mistake('a decision needs a name, as in game.decision("move", options=["roll", "hold"]).')
    if len(box.choices) == MOST_DECISIONS:
        raise mistake(f"a game has at most {MOST_DECISIONS} decisions. Merge some.")
    given_view, view = view, None if view is None else _view_class(view)
    whole = _option_class(options, several) if isinstance(options, Mapping) and _has_parts(options) else None
    if whole and (asked["shown"] or asked["takes_highest"]):
        raise mistake("shown and highest are not for a decision in parts. List its whole options instead.")
    questions = {f"{name}.{part}": each for part, each in options.items()} if whole else {name: options}
    for taken in {name, *questions} & {*box.choices, *(each.name for each in box.questions)}:
        raise mistake(f'there is already a decision called "{taken}". Rename one.')
    parts = []
    for place, (question, each) in enumerate(questions.items()):
        passing = DONE if several else PASS if may_pass and not place else ""
        part = _read_options(box, each, seats)
        part = dataclasses.replace(part, name=question, number=len(box.questions) + place, place=place, passing=passing)
        part = dataclasses.replace(part, keeps_order=asked["takes_highest"])
        if part.count + bool(passing) > MOST_OPTIONS:
            raise mistake(f'a decision has at most {MOST_OPTIONS:,} options, counting "{passing}". Ask it in parts.')
        parts.append(part)
    choice = Choice(
        name=name,
        number=len(box.choices),
        parts=tuple(parts),
        view=view,
        given_view=given_view,
        option=whole,
        is_several=several,
        **asked,
    )
    return checked(dataclasses.replace(box, choices={**box.choices, name: choice}))


def _view_class(given: Any) -> Any:
    """A dataclass stands for a NamedTuple with the same fields and methods."""
    if isinstance(given, type) and issubclass(given, tuple) and hasattr(given, "_fields"):
        return given
    fields = dataclasses.fields(given) if isinstance(given, type) and dataclasses.is_dataclass(given) else ()
    if not fields or any(each.name.startswith("_") for each in fields):
        raise mistake(
            "a decision's view is a NamedTuple or a dataclass, with no field that starts with _. Put any other object "
            "in one, as in `class View(NamedTuple): state: State`, and pass View(state) to table.choose."
        )
    return view_class(given, [(each.name, each.type) for each in fields])


def _has_parts(options: Mapping[Any, Any]) -> bool:
    """Any other dict, such as one of prices, stands for its keys."""
    return any(isinstance(each, Iterable | Counter) for each in options.values())


def _option_class(parts: Mapping[Any, Any], several: bool) -> Any:
    if several:
        raise mistake("a decision is in parts or of several options, not both. Ask for one at a time, in a loop.")
    if len(parts) > MOST_DECISION_PARTS:
        raise mistake(f"a decision has at most {MOST_DECISION_PARTS} parts. Ask for the rest in another.")
    for name in parts:
        check_word(name, "a part")
    return collections.namedtuple("Option", parts)


def _read_options(box: Box, options: Any, seats: int) -> Part:
    if isinstance(options, str):
        return _of_setting(box, options, seats)
    if isinstance(options, Counter | Dice):
        return _of_stock(box, options)
    if isinstance(options, Pile):
        return _of_piles(box, [options])
    count = as_whole(options)
    given = options if count is None else range(count)
    listed: Sequence[Any] = given if isinstance(given, range) else in_order(given, "options")
    if not 1 <= (count := len(listed[: MOST_OPTIONS + 1])) <= MOST_OPTIONS:
        problem = "more. Ask it in parts, with a dict of options" if count else "none"
        raise mistake(f"a decision has 1 to {MOST_OPTIONS:,} options, and this has {problem}.")
    if any(isinstance(each, Pile) for each in listed):
        return _of_piles(box, listed)
    return _of_values(listed)


def _of_values(values: Sequence[Any]) -> Part:
    names = tuple(map(words_for, values))
    if isinstance(values, range):
        return Part(names=names, values=values, is_numbered=values == range(len(values)))
    if all(isinstance(each, str) and not isinstance(each, enum.Enum) for each in values):
        return Part(names=names, values=named(names), is_numbered=True)
    if any(isinstance(each, float) and math.isnan(each) for each in values):
        raise mistake("an option cannot be NaN.")
    return Part(names=_told_apart(names), values=tuple(values))


def _told_apart(names: Sequence[str]) -> tuple[str, ...]:
    met: collections.Counter[str] = collections.Counter()
    return tuple(met.update([name]) or (f"{name} #{met[name]}" if met[name] > 1 else name) for name in names)


def _of_setting(box: Box, name: str, seats: int) -> Part:
    sheets, boards = [each.name for each in box.sheets], box.boards
    if name == PLAYERS:
        steps = tuple(f"{step} seat{'s' * (step > 1)} on" for step in range(1, max(2, seats)))
        return Part(among=PLAYERS, names=steps, values=range(len(steps)), is_numbered=True)
    if name in sheets:
        return _of_sheet(box, sheets.index(name))
    if name in boards:
        return Part(among=SPACES, setting=name)
    if any(each.name == name for each in box.components):
        raise mistake(f"write options={name} without quotes, for what was returned when {name} was declared.")
    if not sheets and not boards:
        raise mistake('options must be a list of names, such as ["first", "second"].')
    raise mistake(f'the game has no sheet or board "{name}". {suggestion(name, [*sheets, *boards, PLAYERS])}')


def _of_stock(box: Box, stock: Counter | Dice) -> Part:
    if stock not in (*box.counters, *box.dice):
        raise mistake(f"write options={stock.name}, with no [seat]. Each seat then chooses from its own.")
    if stock.seen_by == NOBODY:
        raise mistake(f"nobody sees {stock.name}, so nobody can choose from it. List the options instead.")
    if isinstance(stock, Dice):
        return Part(names=tuple(map(words_for, stock.faces)), values=stock.faces, stock=stock)
    if not stock.kinds or stock.board:
        cure = f'options="{stock.board}" for a space' if stock.board else "options=range(...) for an amount"
        raise mistake(f"only a counter with kinds and on no board can be chosen from. Write {cure}.")
    return dataclasses.replace(_of_values(stock.kinds), stock=stock)


def _of_piles(box: Box, piles: Sequence[Any]) -> Part:
    if not all(isinstance(each, Pile) for each in piles) or len({each.sheet for each in piles}) > 1 or _repeated(piles):
        raise mistake("to choose among several piles, list only piles, each once and all of one sheet.")
    for pile in piles:
        if pile not in box.piles:
            raise mistake(f"write options={pile.name}, with no [seat]. Each seat then chooses from its own.")
        if pile.seen_by == NOBODY:
            raise mistake(f"nobody sees {pile.name}, so nobody can choose from it. Draw to a pile that they see.")
    return dataclasses.replace(_of_sheet(box, piles[0].sheet), piles=tuple(piles))


def _of_sheet(box: Box, number: int) -> Part:
    return Part(among=CARDS, setting=box.sheets[number].name, sheet=number, price=box.sheets[number].price or "")


def _repeated(names: Iterable[Hashable]) -> list[Hashable]:
    return [name for name, count in collections.Counter(names).items() if count > 1]
