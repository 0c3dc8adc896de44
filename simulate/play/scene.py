"""A table as plain data for drawing: the box, which anyone may look through, and what one seat sees of the game.

Piles are read as views read them, so a person is shown no more than a strategy is. Reading uses no luck.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import fold
from tabletop_balance.simulate.events import Event, Replay, Thing
from tabletop_balance.simulate.game.boards import Board, Grid
from tabletop_balance.simulate.game.box import ALL, CARDS, OWNER, PLAYERS, Choice, Counter, Dice, Part, Pile
from tabletop_balance.simulate.game.cards.narrator import PILE_SENTENCES
from tabletop_balance.simulate.game.narrator import SENTENCES
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.game.values import seat_after
from tabletop_balance.simulate.game.words import in_words, shown, words_for
from tabletop_balance.simulate.play.staging import Fact, Staging, question_of
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_values import AMOUNTS, Column, Rows

Data = dict[str, Any]
# The columns that are printed on a card though the game does not read them. Any other may hold the designer's notes.
_PRINTED = ("text", "card text", "rules", "rules text", "ability", "effect", "description", "flavour", "flavor")
_ROLLS = "roll", "roll other die"
_MOST_CELLS, _MOST_ROLLED, _LAYOUT_STEPS = 400, 12, 200


def box_of(table: Table, setting: Setting) -> Data:
    """The faces of all cards, and the boards without their pieces."""
    box, rules = table._design.box, table._inputs.rules
    sheets = {each.name: each.sheet for each in table._design.options if each.sheet}
    return {
        "cards": [
            _faces(getattr(rules, each.name), each.columns, each.price, setting.rules[each.name]) for each in box.sheets
        ],
        "boards": {
            name: _board(getattr(rules, name), getattr(sheets.get(name), "columns", ()), setting.rules[name])
            for name in box.boards
        },
    }


def _faces(rows: Rows, columns: Sequence[Column], price: str | None, sheet: Any) -> list[Data | None]:
    """By number. A value of 0 is left off, as it is on a printed card."""
    faces: list[Data | None] = [None]
    texts = _texts(sheet, {fold(in_words(each.name)) for each in columns})
    parts = {part for each in columns for part in each.parts}
    for row in rows.all:
        face: Data = {"name": rows.name[row], "kinds": [], "figures": [], "text": texts.get(rows.name[row], "")}
        for column in (each for each in columns if each.name not in parts):
            value = getattr(rows, column.name)[row]
            if column.words:
                face["kinds"] += [[in_words(column.name), in_words(value.name)]] * bool(value)
            elif column.kind == AMOUNTS:
                pairs = zip(map(words_for, column.resources), np.asarray(value).tolist(), strict=True)
                amounts = [pair for pair in pairs if pair[1]]
                face["figures"] += [[in_words(column.name), amounts]] * bool(amounts)
            elif column.name == price:
                face["price"] = shown(value)
            elif value:
                face["figures"].append([in_words(column.name), "" if column.kind == "bool" else shown(value)])
        faces.append(face)
    return faces


def _texts(sheet: Any, read: set[str]) -> dict[str, str]:
    if not isinstance(sheet, Mapping) or "whole" not in sheet:
        return {}
    whole = sheet["whole"]
    places = [at for at, each in enumerate(whole["headings"]) if fold(each) in _PRINTED and fold(each) not in read]
    rows = (whole["rows"][line] for line in whole["lines"])
    texts = ("\n".join(row[at] for at in places if at < len(row) and row[at]) for row in rows)
    return {card["name"]: text for card, text in zip(sheet["content"], texts, strict=True) if text}


def _board(board: Board, columns: Sequence[Column], sheet: Any) -> Data:
    """Places are in units of one space, from the top left."""
    drawn: Data = {
        "shape": "list",
        "spaces": _faces(board, [each for each in columns if each.name not in ("x", "y")], None, sheet),
    }
    borders = [[space, int(other)] for space in board.all for other in board.neighbours(space) if space < other]
    if isinstance(board, Grid):
        is_hex = len(board.directions) == 6
        drawn["shape"] = "hex" if is_hex else "square"
        places = np.column_stack([board.x + is_hex * board.y / 2, board.y * (0.75**0.5 if is_hex else 1)])[1:]
    elif borders:
        drawn |= {"shape": "map", "borders": borders}
        places = _spread(board, {each.name for each in columns} >= {"x", "y"})
    else:
        return drawn
    return drawn | {"places": [None, *(places - places.min(0)).round(3).tolist()]}


def _spread(board: Board, has_places: bool) -> NDArray[np.float64]:
    """Where a map's spaces lie, with the nearest two one unit apart.

    Unless its sheet says, distances on the page follow those on the map: stress majorization (Gansner, Koren and
    North, 2004), from classical multidimensional scaling.
    """
    count = len(board)
    if has_places:
        places = np.column_stack([board.x, board.y])[1:].astype(float)
    else:
        steps = board._distances[1:, 1:].astype(float)
        steps = np.minimum(steps, steps[steps < count].max() + 1)  # Islands lie just beyond the farthest space.
        centring = np.eye(count) - 1 / count
        spreads, axes = np.linalg.eigh(-centring @ steps**2 @ centring / 2)
        places = axes[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0))
        places += np.random.default_rng(0).normal(0, 0.05, places.shape)  # It parts spaces with the same neighbours.
        weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
        inverse = np.linalg.pinv(np.diag(weights.sum(1)) - weights)
        for _ in range(_LAYOUT_STEPS):
            pulls = weights * steps / np.maximum(_gaps(places), 1e-9)
            places = inverse @ (np.diag(pulls.sum(1)) - pulls) @ places
        places = _parted(places)
    nearest = (_gaps(places) + np.diag(np.full(count, np.inf))).min(1)
    return np.asarray(places / (max(nearest.min(), np.median(nearest) / 2) or 1))


def _parted(places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Pushes apart the spaces that crowd each other, and lays the map's long side across the page."""
    for _ in range(_LAYOUT_STEPS):
        gaps = np.maximum(_gaps(places), 1e-9)
        pushes = np.maximum(1 - gaps, 0) / gaps
        places = places + (pushes[..., None] * (places[:, None] - places)).sum(1) / 4
    return np.asarray(places @ np.linalg.svd(places - places.mean(0), full_matrices=False)[2].T)


def _gaps(places: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(places[:, None] - places, axis=2))


def scene(table: Table, staging: Staging, seat: int | None, question: Question | None) -> Data:
    """What `seat` sees, or with None all there is. `question` is the one that waits, if any."""
    box, players = table._design.box, table.players
    is_asked = question is not None and seat in (None, question.seat)
    choice, part = question_of(table, question.decision) if question and is_asked else (None, None)
    things: list[Data] = []
    for owner in (None, *range(players)):
        sees = _Sight(seat, owner)
        things += [_pile(table, each, sees) for each in box.piles if _is_there(staging, each, each.seats, owner)]
        things += [_dice(table, each, sees) for each in box.dice if _is_there(staging, each, each.seats, owner)]
        for counter in box.counters:
            if _is_there(staging, counter, counter.per_seat, owner) and sees(counter.seen_by):
                things.append(_counter(table, counter, owner) | {"is_hand": counter.name in staging.hands})
        for dealt in box.setups:
            if _is_there(staging, dealt, dealt.setup.per_seat, owner) and sees(dealt.setup.seen_by):
                things.append(_fact(Fact(in_words(dealt.name), words_for(table._own_setup(dealt, owner or 0)), owner)))
    reader = seat if seat is not None else question.seat if question else 0
    things += map(_fact, staging.facts(table, reader, question))
    return {
        "characters": [each.name for each in characters(table, staging, seat)],
        "things": things,
        "question": _question(table, staging, choice, part, question) if question and choice and part else None,
    }


class _Sight:
    def __init__(self, seat: int | None, owner: int | None) -> None:
        self.seat, self.owner = seat, owner

    def __call__(self, seen_by: str) -> bool:
        return self.seat is None or seen_by == ALL or (seen_by == OWNER and self.seat == self.owner)


def _is_there(staging: Staging, component: Any, per_seat: int, owner: int | None) -> bool:
    return bool(per_seat) == (owner is not None) and component.name not in staging.unshown


def _thing(kind: str, name: str, owner: int | None, **rest: object) -> Data:
    return {"type": kind, "name": in_words(name), "seat": owner, **rest}


def _pile(table: Table, pile: Pile, sees: _Sight) -> Data:
    """Its cards come in the sheet's order, since even a seat that sees them may not know theirs."""
    stack, is_open = table._own_stack(pile, sees.owner or 0), sees(pile.seen_by)
    counts = stack.counts if is_open else np.maximum(stack.known[sees.seat] - stack.missed[sees.seat], 0)
    is_near = sees.seat is None or sees.owner in (None, sees.seat)
    return _thing(
        "pile",
        pile.name,
        sees.owner,
        sheet=pile.sheet,
        size=stack.size,
        is_open=is_open and pile.seen_by != "nobody",
        cards=[[card, int(counts[card])] for card in np.flatnonzero(counts).tolist()],
        top=stack.top_known(sees.seat or 0) if is_near else 0,
    )


def _dice(table: Table, dice: Dice, sees: _Sight) -> Data:
    faces = [words_for(each) if sees(dice.seen_by) else None for each in table._own_faces(dice, sees.owner or 0)]
    kinds = [name for name in map(words_for, dice.faces) if not name.lstrip("-").isdecimal()]
    return _thing("dice", dice.name, sees.owner, faces=faces, kinds=kinds)


def last_roll(events: Sequence[Event], seat: int) -> list[Data]:
    """Single dice do not stay on the table, so those that the seat saw last are shown in their place."""
    seen = (each for each in events if each.seen_by >> seat & 1)
    runs = [list(run) for is_roll, run in itertools.groupby(seen, lambda each: each.kind in _ROLLS) if is_roll]
    return [
        _thing("dice", "last roll", None, faces=[each.things[0].name for each in run[-_MOST_ROLLED:]])
        for run in runs[-1:]
    ]


def _counter(table: Table, counter: Counter, owner: int | None) -> Data:
    values = table._counters[counter.number]
    own = values[owner] if counter.per_seat else values if counter.labels else values[0]
    kinds = [in_words(words_for(each)) for each in counter.kinds]
    if counter.board:
        pieces = [[*at, own[tuple(at)].item()] for at in np.argwhere(own).tolist() if at[0]]
        return _thing("pieces", counter.name, owner, board=counter.board, kinds=kinds, pieces=pieces)
    return _thing("counter", counter.name, owner, kinds=kinds, amounts=np.atleast_1d(own).tolist())


def _fact(fact: Fact) -> Data:
    if fact.sides:
        return _thing("dice", fact.name, fact.seat, faces=fact.value, kinds=fact.sides)
    return _thing("fact", fact.name, fact.seat, rows=_rows(fact.value))


def _rows(value: object) -> list[list[str]]:
    """A list becomes a row of cells, and a list of lists a table."""

    def items(each: Any) -> list[Any] | None:
        is_list = type(each) in (list, tuple) or (isinstance(each, np.ndarray) and each.ndim > 0)
        return list(each) if is_list else None

    if not (outer := items(value)):
        return [["none" if outer == [] else shown(value)]]
    inner = [row for row in map(items, outer) if row]
    rows = inner if len(inner) == len(outer) else [outer]
    return [list(map(shown, row)) for row in rows] if sum(map(len, rows)) <= _MOST_CELLS else [[shown(value)]]


def _question(table: Table, staging: Staging, choice: Choice, part: Part, question: Question) -> Data:
    """`at` says where on the table the options lie, so that they can be clicked there."""
    labels, seat = option_labels(table, staging, question), question.seat
    options = [
        {"number": number, "label": labels[number], "passes": bool(part.passing) and number == part.nothing}
        for number in question.options
    ]
    at: Data = {"among": part.among}
    if part.among == CARDS:
        at |= {"sheet": part.sheet, "piles": [in_words(pile.name) for pile in part.piles]}
    elif part.is_from_setting:
        at["board"] = part.setting
    elif part.stock is not None:
        at["stock"] = in_words(part.stock.name)
    elif part.name in staging.dice_picked:
        at["stock"] = staging.dice_picked[part.name]
    for option in options if part.among == PLAYERS else ():
        option["seat"] = None if option["passes"] else seat_after(seat, option["number"], table.players)  # type: ignore[arg-type]
    return {
        "seat": seat,
        "prompt": staging.prompt(choice, part, question.view),
        "is_several": choice.is_several,
        "is_secret": question.is_secret,
        "chosen": list(_chosen(table, choice, question)),
        "options": options,
        "at": at,
    }


def option_labels(table: Table, staging: Staging, question: Question) -> dict[int, str]:
    _, part = question_of(table, question.decision)
    own = staging.labels(table, part, question)
    return {number: own.get(number) or _label(table, part, question.seat, number) for number in question.options}


def _label(table: Table, part: Part, seat: int, number: int) -> str:
    if part.among == PLAYERS and not (part.passing and number == part.nothing):
        return f"seat {seat_after(seat, number, table.players) + 1}"
    name = part.option_names(table._inputs.rules)[number]
    return name if part.is_from_setting else in_words(name)


def _chosen(table: Table, choice: Choice, question: Question) -> Iterator[Data]:
    """The picks or parts of this decision so far."""
    for place, value in enumerate(picks_so_far(choice, question)):
        part = choice.parts[0 if choice.is_several else place]
        is_numbered = part.is_from_setting or part.among == PLAYERS
        label = _label(table, part, question.seat, int(value)) if is_numbered else in_words(words_for(value))
        yield {"label": label, "of": part.setting, "number": int(value) if is_numbered else None}


def picks_so_far(choice: Choice, question: Question) -> Sequence[Any]:
    return question.view.chosen if choice.is_several or choice.option else ()


def characters(table: Table, staging: Staging, seat: int | None) -> list[Thing]:
    names = table._design.characters
    is_open = seat is None or staging.has_open_characters
    return [Thing(names[each] if is_open or at == seat else "") for at, each in enumerate(table._sheet.dealt) if names]


def lines(table: Table, staging: Staging, seat: int | None, events: Sequence[Event]) -> list[str]:
    """The table shows the view and who sits where, so the lines do not repeat them."""
    plain = [each._replace(facts={**each.facts, "sees": ""}) if "sees" in each.facts else each for each in events]
    story = Replay(SENTENCES | PILE_SENTENCES, characters(table, staging, seat), plain)
    seating = len(replace(story, events=[]).told(seat))
    return [line for line in story.told(seat)[seating:] if line.strip()]
