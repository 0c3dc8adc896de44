"""The memory in which the kernel plays a block of games: one row per quantity, one column per game."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile import simd
from tabletop_balance.simulate.games.escalpo.measures import MEASURE_COUNT, MOST_CUBES, MOST_KILLS
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, DECISIONS, MOST_CHARACTERS, SEATS
from tabletop_balance.simulate.games.escalpo.rules import TURNS, View
from tabletop_balance.simulate.tallies import SUMS

State: TypeAlias = NDArray[np.void]  # As Python holds it: one record, whose address is `state.ctypes.data`.

# Small enough for a round's rows to stay in the first-level cache. Results do not depend on it.
BLOCK = 128
ACTION, ATTACK, PREFERENCE = range(len(DECISIONS))
KILLING_PER_ROUND, KILLING_PER_SURVIVOR = 1, 2
LEFT_TO_GAME = -1  # In place of an address, where a player has no way of their own to choose a preferred action.
_VECTOR_BYTES = 64


def finishes_shape(characters: int) -> tuple[int, int, int, int]:
    """Seat, winners, character, and cubes taken as the killer."""
    return SEATS, SEATS + 1, characters, MOST_KILLS + 1


def _rows(names: str, *shape: int, dtype: type = np.int16) -> list[tuple[str, type, tuple[int, ...]]]:
    return [(name, dtype, (*shape, BLOCK)) for name in names.split()]


LAYOUT = np.dtype(
    [
        # The games. A hand, an attack, a card that is played, `own_actions` and `prefers` have one bit per card.
        *_rows("stream", 4, dtype=np.int32),
        *_rows("weights", SEATS, CARD_COUNT, dtype=np.float32),
        *_rows("spare_weights", CARD_COUNT, dtype=np.float32),
        *_rows("attack", dtype=np.int32),
        # The killer's seat is the same in every game. As a row it compares into a mask, and not into a branch.
        *_rows("killer_seat", dtype=np.int8),
        *_rows("preferred prefers hand", SEATS, dtype=np.int8),
        *_rows("swapped_with"),
        *_rows("character", MOST_CHARACTERS),  # The seats, then the rest of the box.
        *_rows("own_action own_actions bonus played hits score starting_score kills", SEATS),
        *_rows("luck", TURNS * (CARD_COUNT + SEATS - 1), dtype=np.float32),  # For a round, or for the deal.
        # Notes that only the measures need.
        *_rows("times_hit won_among finish", SEATS),
        *_rows("turn_hits preferred_plays preferred_hits", TURNS),
        *_rows("wipeout_rounds leader lead_changes steady_leader halfway_last margin cubes_held counted"),
        ("recent_sums", np.int32, (MEASURE_COUNT, SUMS, simd.WIDTH // 2)),
        ("sums", np.int64, (MEASURE_COUNT, SUMS, simd.WIDTH // 2)),
        # The setting.
        ("key", np.int64, (3,)),
        *[(name, np.int64) for name in ("players", "cards_return", "killing", "has_choosers", "watched")],
        ("nothing", np.float32),  # Zero. Against a constant 0, a choice takes one more instruction.
        ("killer_cards", np.int64, (TURNS,)),
        ("start", np.int16, (SEATS,)),
        *[(name, np.int16, (MOST_CHARACTERS,)) for name in ("lineup", "printed_on")],
        # The deal. Each swap is of the last place in a stretch of `shuffled` with any place in that stretch.
        ("shuffled", np.int64, (MOST_CHARACTERS + SEATS,)),
        ("swaps", np.int64, (MOST_CHARACTERS + SEATS, 2)),
        ("swap_count", np.int64),
        # By decision: the addresses of each seat's loop and its parameters. Then characters, each with their own two.
        ("seat_strategy", np.int64, (len(DECISIONS), SEATS, 2)),
        ("singled_out", np.int64, (len(DECISIONS), MOST_CHARACTERS, 3)),
        ("singled_out_count", np.int64, (len(DECISIONS),)),
        ("is_steady", np.int64, (SEATS,)),  # Whether this survivor's weights last for a whole round.
        # The decision being made.
        *[(name, np.int64) for name in ("luck_used", "turn", "killer", "decision", "all_zero")],
        # The other tallies, and the choices of the first game if it is watched.
        ("out_of", np.int64, (MEASURE_COUNT,)),
        ("finishes", np.int64, (math.prod(finishes_shape(MOST_CHARACTERS)),)),
        ("margins", np.int64, (MOST_CUBES + 1,)),
        ("cubes", np.int64, (MOST_CUBES + 1,)),
        ("log_attack", np.int64, (SEATS, TURNS)),
        ("log_played", np.int64, (SEATS, TURNS, SEATS)),
        ("log_preferred", np.int64, (SEATS, SEATS)),
    ],
    align=True,
)


class Table:
    """The state as the kernel reads it, with the sizes that are compiled in."""

    def __init__(self, players: int, characters: int, address: simd.Value) -> None:
        self.players, self.characters, self.state = players, characters, simd.Record(LAYOUT, address)

    def survivors(self, killer: simd.Value) -> list[simd.Value]:
        return [place + (killer <= place) for place in range(self.players - 1)]

    def each_survivor(self, killer: simd.Value) -> Iterator[simd.Value]:
        """The same as a loop of the compiled code, for a long body."""
        return (place + (killer <= place) for place in simd.loop(0, self.players - 1))


def new_state(like: State | None = None) -> State:
    """A blank state or a copy of one, aligned for vector loads."""
    make = np.zeros if like is None else np.empty
    memory = make(LAYOUT.itemsize + _VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % _VECTOR_BYTES
    memory = memory[start : start + LAYOUT.itemsize]
    if like is not None:
        memory[:] = like.reshape(1).view(np.uint8)
    return memory.view(LAYOUT).reshape(())


def view_at(state: State, seat: int, game: int) -> View:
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
