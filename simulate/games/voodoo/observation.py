"""Builds what a Vudù strategy sees. These run compiled in a game, and as plain Python to explain a fault."""

from collections.abc import Callable

from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.view import Curse, View


def view_of(state: State, shows_dice: bool) -> View:
    """Unpacking the dice is skipped for a strategy that never looks at them."""
    seat, players = state.seat, state.players
    if shows_dice:
        for face in range(FACES):
            state.showing[face] = (state.dice >> 8 * face) & 0xFF
    return View(
        seat,
        players,
        (state.turn - 1) // players + 1,
        state.goal,
        state.score[seat],
        state.hand_size[seat],
        state.artifact_count[seat],
        state.count,
        state.showing[:FACES],
        state.rerolls,
        state.promising != 0,
        state.robbing != 0,
        state.target,
        state.last_attacker[seat],
        state.curse_deck.count + state.cast_count,
        state.artifact_deck.count,
        state.score[:players],
        state.hand_size[:players],
        state.lying_count[:players],
    )


def _curse(state: State, place: int) -> Curse:
    curse = state.options[place]
    in_reach = state.in_reach[place] != 0
    return Curse(state.points[curse], state.size[curse], state.missing[place], in_reach, state.chance[curse])


def _yes_or_no(state: State, place: int) -> bool:
    return state.options[place] != 0


def _number(state: State, place: int) -> int:
    return state.options[place]


OPTION_OF: dict[str, Callable[[State, int], object]] = {
    "aim": _curse,
    "roll": _yes_or_no,
    "draw": _number,
    "victim": _number,
}
