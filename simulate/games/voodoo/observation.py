"""Builds what a Vudù strategy sees. These run compiled in a game, and as plain Python to explain a fault."""

from collections.abc import Callable
from typing import Any

from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.view import Curse, View


def view_of(table: Any, shows_dice: bool) -> View:
    """Unpacking the dice is skipped for a strategy that never looks at them."""
    seat, players = table.seat, table.players
    if shows_dice:
        for face in range(FACES):
            table.showing[face] = (table.dice >> 8 * face) & 0xFF
    return View(
        seat,
        players,
        (table.turn - 1) // players + 1,
        table.goal,
        table.score[seat],
        table.hand_size[seat],
        table.artifact_count[seat],
        table.count,
        table.showing[:FACES],
        table.rerolls,
        table.promising != 0,
        table.robbing != 0,
        table.target,
        table.last_attacker[seat],
        table.curse_deck.count + table.cast_count,
        table.artifact_deck.count,
        table.score[:players],
        table.hand_size[:players],
        table.lying_count[:players],
    )


def _curse(table: Any, place: int) -> Curse:
    curse = table.options[place]
    in_reach = table.in_reach[place] != 0
    return Curse(table.points[curse], table.size[curse], table.missing[place], in_reach, table.chance[curse])


def _yes_or_no(table: Any, place: int) -> Any:
    return table.options[place] != 0


def _number(table: Any, place: int) -> Any:
    return table.options[place]


OPTION_OF: dict[str, Callable[[Any, int], Any]] = {
    "aim": _curse,
    "roll": _yes_or_no,
    "draw": _number,
    "victim": _number,
}
