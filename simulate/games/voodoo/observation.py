"""Builds what a Vudù strategy sees. These run compiled in a game, and as plain Python to explain a fault."""

from collections.abc import Callable

from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.view import EFFECTS, Casting, Curse, Use, View

# Fields that take work, which is skipped for a strategy that never names them.
DICE_FIELDS = frozenset({"showing"})
CARD_FIELDS = frozenset({"my_curses", "my_penalties", "cursed_by", "effects"})
_EFFECT_COUNT = len(EFFECTS)


def count_cards(state: State) -> None:
    """Fills the CARD_FIELDS."""
    seat, players = state.seat, state.players
    for victim in range(players):
        state.my_penalties[victim] = 0
        for caster in range(players):
            state.cursed_by[victim * players + caster] = 0
        for place in range(state.lying_count[victim]):
            caster = state.lying_caster[victim, place]
            state.cursed_by[victim * players + caster] += 1
            if caster == seat:
                state.my_penalties[victim] += state.penalty[state.lying[victim, place]]
        state.my_curses[victim] = state.cursed_by[victim * players + seat]
    for effect in range(_EFFECT_COUNT):
        state.effects[effect] = state.holding[seat, effect]


def count_faces(state: State) -> None:
    """Fills the DICE_FIELDS."""
    for face in range(FACES):
        state.showing[face] = (state.dice >> 8 * face) & 0xFF


def view_of(state: State) -> View:
    seat, players = state.seat, state.players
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
        state.my_curses[:players],
        state.my_penalties[:players],
        state.cursed_by[: players * players],
        state.effects[:_EFFECT_COUNT],
    )


def _curse(state: State, place: int) -> Curse:
    curse = state.options[place]
    in_reach = state.in_reach[place] != 0
    return Curse(state.points[curse], state.size[curse], state.missing[place], in_reach, state.chance[curse])


def _casting(state: State, place: int) -> Casting:
    curses = points = size = penalty = 0
    subset, chance = state.options[place], 1.0
    for candidate in range(state.candidates):
        if subset >> candidate & 1:
            curse = state.hand[state.seat, state.payable[candidate]]
            curses, points, size = curses + 1, points + state.points[curse], size + state.size[curse]
            penalty, chance = penalty + state.penalty[curse], min(chance, state.chance[curse])
    return Casting(curses, points, size, penalty, chance, subset == state.advised)


def _use(state: State, place: int) -> Use:
    return Use(place != 0, state.use_effect, state.use_points, state.use_missing, place == state.advised)


def _yes_or_no(_state: State, place: int) -> bool:
    return place != 0


def _number(state: State, place: int) -> int:
    return state.options[place]


OPTION_OF: dict[str, Callable[[State, int], object]] = {
    "aim": _curse,
    "roll": _yes_or_no,
    "draw": _number,
    "victim": _number,
    "cast": _casting,
    "use": _use,
}
