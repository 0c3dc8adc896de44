"""The memory in which the kernel plays a block of games: one row per quantity, one column per game."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.escalpo.measures import MEASURE_COUNT, MOST_CUBES, MOST_KILLS
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, DECISIONS, MOST_CHARACTERS, SEATS
from tabletop_balance.simulate.games.escalpo.rules import TURNS, View
from tabletop_balance.simulate.tallies import SUMS

Record: TypeAlias = NDArray[np.void]  # As Python holds it: one record, whose address is `state.ctypes.data`.
State: TypeAlias = Any  # The same as compiled code reads it, with the fields as attributes.

# Small enough for a round's rows to stay in the first-level cache. Results do not depend on it.
BLOCK = 128
ACTION, ATTACK, PREFERENCE = range(len(DECISIONS))
KILLING_PER_ROUND, KILLING_PER_SURVIVOR = 1, 2
LEFT_TO_GAME = -1  # In place of an address, where a player has no way of their own to choose a preferred action.
_VECTOR_BYTES = 64


def finishes_shape(characters: int) -> tuple[int, int, int, int]:
    """Seat, winners, character, and cubes taken as the killer."""
    return SEATS, SEATS + 1, characters, MOST_KILLS + 1


def _rows(names: str, *shape: int, dtype: type = np.int32) -> list[tuple[str, type, tuple[int, ...]]]:
    return [(name, dtype, (*shape, BLOCK)) for name in names.split()]


LAYOUT = np.dtype(
    [
        # The games. A hand, an attack, `own_actions` and `prefers` have one bit per card.
        *_rows("stream", 3),
        *_rows("luck"),  # Random numbers, for the deal.
        *_rows("weights spare_weights", CARD_COUNT, dtype=np.float32),
        *_rows("nothing", dtype=np.float32),  # Zeros. Against a constant 0, a choice takes one more instruction.
        # The killer's seat is the same in every game. As a row it compares into a mask, and not into a branch.
        *_rows("attack killer_seat"),
        *_rows("character", MOST_CHARACTERS),  # The seats, then the rest of the box.
        *_rows("own_action own_actions bonus preferred prefers hand played hits score starting_score kills", SEATS),
        # Notes that only the measures need.
        *_rows("times_hit won_among finish", SEATS),
        *_rows("turn_hits preferred_plays preferred_hits", TURNS),
        *_rows("wipeout_rounds leader lead_changes steady_leader halfway_last margin cubes_held"),
        ("lane_sums", np.int32, (MEASURE_COUNT, SUMS, 16)),
        # The setting.
        ("key", np.int64, (3,)),
        *[(name, np.int64) for name in ("players", "cards_return", "killing", "open_count", "reseat", "watched")],
        ("killer_cards", np.int64, (TURNS,)),
        *[(name, np.int64, (SEATS,)) for name in ("start", "seats")],
        *[(name, np.int64) for name in ("character_count", "has_choosers")],
        *[(name, np.int64, (MOST_CHARACTERS,)) for name in ("lineup", "open_places")],
        *[(name, np.int64, (MOST_CHARACTERS,)) for name in ("action_of", "actions_of", "bonus_of")],
        # Addresses of each strategy's loop and parameters, by decision; 0 where a character has no strategy of its own.
        ("seat_strategy", np.int64, (len(DECISIONS), SEATS, 2)),
        ("character_strategy", np.int64, (len(DECISIONS), MOST_CHARACTERS, 2)),
        # The decision being made.
        *[(name, np.int64) for name in ("draws", "turn", "killer", "decision", "faulty", "all_zero")],
        # The tallies, and the choices of the first game if it is watched.
        ("out_of", np.int64, (MEASURE_COUNT,)),
        ("sums", np.int64, (MEASURE_COUNT, SUMS)),
        ("finishes", np.int64, (math.prod(finishes_shape(MOST_CHARACTERS)),)),
        ("margins", np.int64, (MOST_CUBES + 1,)),
        ("cubes", np.int64, (MOST_CUBES + 1,)),
        ("log_attack", np.int64, (SEATS, TURNS)),
        ("log_played", np.int64, (SEATS, TURNS, SEATS)),
        ("log_preferred", np.int64, (SEATS, SEATS)),
    ],
    align=True,
)


def new_state(like: Record | None = None) -> Record:
    """A blank state or a copy of one, aligned for vector loads."""
    make = np.zeros if like is None else np.empty
    memory = make(LAYOUT.itemsize + _VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % _VECTOR_BYTES
    memory = memory[start : start + LAYOUT.itemsize]
    if like is not None:
        memory[:] = like.reshape(1).view(np.uint8)
    return memory.view(LAYOUT).reshape(())


def view_at(state: Record, seat: int, game: int) -> View:
    players, turn, killer = (int(state[name]) for name in ("players", "turn", "killer"))
    characters, preferences, scores, starting, hits, held, liked = (
        tuple(state[name][:players, game].tolist())
        for name in ("character", "preferred", "score", "starting_score", "hits", "hand", "prefers")
    )
    hands, prefers = tuple(map(_by_card, held)), tuple(map(_by_card, liked))
    moment = (turn, killer + 1, players, seat, killer, tuple(state["killer_cards"].tolist()))
    own = (characters[seat], preferences[seat], scores[seat], hands[seat])
    return View(*moment, *own, characters, preferences, scores, starting, hits, hands, prefers[seat], prefers)


def _by_card(cards: int) -> tuple[bool, ...]:
    return tuple(bool(cards >> card & 1) for card in range(CARD_COUNT))
