"""Writes a position of a played game as a test of `tb.position`, for the designer to finish."""

import enum
import pprint
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.game import position_values as values
from tabletop_balance.simulate.game.box import Choice, Dealt, Dice, Part, Pile
from tabletop_balance.simulate.game.cards.stack import Stack
from tabletop_balance.simulate.game.position import Position
from tabletop_balance.simulate.game.table.table import table_class
from tabletop_balance.simulate.game.words import words_for
from tabletop_balance.simulate.play.sitting import Sitting

_WIDTH = 110


@dataclass
class Script:
    """A game so far, in the words of `tb.position`."""

    dealt: dict[str, Any] = field(default_factory=dict)  # Characters and setups.
    rolls: list[Any] = field(default_factory=list)
    draws: dict[str, Any] = field(default_factory=dict)
    choices: list[Any] = field(default_factory=list)
    things: dict[str, Any] = field(default_factory=dict)  # As they then lie, with piles in the order of the alphabet.
    waiting: list[Any] = field(default_factory=list)  # The decision at which it stands and its seat, unless it is over.


def script_of(sitting: Sitting) -> Script:
    """Up to where the decision in hand begins."""
    script, design = Script(), sitting.match.design

    class Recording(table_class(design)):  # type: ignore[misc]
        _rolling: Dice | None = None

        def below(self, limit: int) -> int:
            script.rolls.append(number := super().below(limit))
            return int(number)

        def chance(self, probability: float) -> bool:
            script.rolls.append(happens := super().chance(probability))
            return bool(happens)

        def _roll_dice(self, dice: Dice, *rest: Any) -> Any:
            self._rolling = dice
            faces = super()._roll_dice(dice, *rest)
            self._rolling = None
            return faces

        def _die(self, sides: int) -> int:
            side, dice = super()._die(sides), self._rolling
            script.rolls.append(dice.faces[dice.sides[side]] if dice else side + 1)
            return int(side)

        def _draw(self, source: Pile, giver: Stack, taker: Stack) -> int:
            if card := super()._draw(source, giver, taker):
                drawn = script.draws.setdefault(source.name, [] if source.owner is None else {})
                own = drawn if source.owner is None else drawn.setdefault(source.owner, [])
                own.append(self._name(card, source))
            return int(card)

        def _ask(self, choice: Choice, part: Part, seat: int, own: Any, allowed: Any, so_far: Any, secret: bool) -> int:
            is_first = not (part.place or (choice.is_several and so_far.numbers))
            script.waiting = [choice.name, int(seat)]
            number = super()._ask(choice, part, seat, own, allowed, so_far, secret)
            script.waiting = []
            option, passes = values.option(self, part, seat, number), part.passing and number == part.nothing
            if not (choice.is_several or choice.option) or (choice.option and passes):
                script.choices.append(option)
            elif is_first:
                script.choices.append((option,) if choice.option else [option] * (not passes))
            elif not passes:
                script.choices[-1] += (option,) if choice.option else [option]
            return int(number)

    table = sitting.play_again(Recording, sitting.decision_start)
    things = values.components(table)
    script.dealt = {name: values.read(table, each) for name, each in things.items() if isinstance(each, Dealt)}
    if design.characters:
        script.dealt["characters"] = [design.characters[each] for each in table._sheet.dealt]
    script.things = {name: _sorted(values.read(table, each), each) for name, each in things.items()}
    return Script(*(_plain(each) for each in vars(script).values()))


def _sorted(value: Any, thing: values.Component) -> Any:
    if not isinstance(thing, Pile):
        return value
    return [sorted(each) for each in value] if thing.seats else sorted(value)


def _plain(value: Any) -> Any:
    """What can be written as a literal. A position knows anything else by its name."""
    if isinstance(value, Named | enum.Enum):
        return words_for(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    if isinstance(value, np.generic):
        return value.item()
    return value if value is None or isinstance(value, int | float | str) else words_for(value)


def has_arrived(position: Position, script: Script) -> bool:
    """Whether a position that has been played has come to the script's table."""
    things = values.components(position._table)
    waiting = [] if position.is_over else [position.question.decision, position.question.seat]
    return waiting == script.waiting and all(
        _plain(_sorted(position[name], things[name])) == held for name, held in script.things.items()
    )


def text_of(
    game: Path | str, folder: Path, arguments: Mapping[str, object], position: Position, note: str, told: Sequence[str]
) -> str:
    """`position` was made of the `arguments`, and has been played. `told` is what happened last.

    `game` is a file, or the name of a built-in game.
    """
    facts: dict[str, object] = {"at.winners()": position.winners()} if position.is_over else {}
    if not position.is_over:
        question = position.question
        facts |= {f"at.question.{name}": getattr(question, name) for name in ("decision", "seat", "options")}
        own = position._table._design.box.choices[question.decision].own_fields
        facts |= {f"at.question.view.{name}": getattr(question.view, name) for name, kind in own if kind}
    for name, thing in values.components(position._table).items():
        if not isinstance(thing, Pile):
            facts[f"at[{name!r}]"] = position[name]
        elif thing.seen_by != "nobody":
            places = (
                [f"at[{name!r}][{seat}]" for seat in range(position._table.players)]
                if thing.seats
                else [f"at[{name!r}]"]
            )
            held = _sorted(position[name], thing)
            facts |= zip((f"sorted({each})" for each in places), held if thing.seats else [held], strict=True)
    comments = [f"    # {line}" for each in told for line in _wrapped(each)]
    lines = [
        *(f"# {line}" for line in _wrapped(note or "A position that was not played by the rule.")),
        "from pathlib import Path\n\n" * isinstance(game, Path) + "import pytest\n\nimport tabletop_balance as tb\n",
        _naming(game, folder) + "\n\n",
        "def test_my_rule():\n    at = tb.position(\n        GAME,",
        *(f"        {name}={_literal(value, 12)}," for name, value in arguments.items()),
        "    )\n    at.play()",
        *["    # What happened last, with seats counted from 1:", *comments] * bool(comments),
        "\n    # What the rules give now, with seats counted from 0. Correct what is wrong, and delete the rest.",
        *(f"    assert {name} == {_literal(value, 8)}" for name, value in facts.items() if _plain(value) == value),
        '    pytest.fail("Write your rule above, and then delete this line.")',
    ]
    return "\n".join(lines) + "\n"


def _naming(game: Path | str, folder: Path) -> str:
    if isinstance(game, str):
        return f"# To mend the rule, run `balance init --like {game}`, and name that copy's file here.\nGAME = {game!r}"
    return f"GAME = {f'Path(__file__).with_name({game.name!r})' if game.parent == folder else f'Path({str(game)!r})'}"


def _wrapped(text: str) -> list[str]:
    """Nothing in it can end a comment, or declare the file's encoding."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable.replace("coding:", "coding :").replace("coding=", "coding ="), _WIDTH)


def _literal(value: object, indent: int) -> str:
    text = pprint.pformat(_plain(value), width=_WIDTH - 2 * indent, compact=True, sort_dicts=False)
    return text.replace("\n", "\n" + " " * indent)
