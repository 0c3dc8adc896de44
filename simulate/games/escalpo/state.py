"""The memory in which a block of card games is played: one row per quantity, one column per game."""

import ctypes
import math
from typing import Any

import numpy as np

from tabletop_balance.simulate.game import Measure
from tabletop_balance.simulate.games.escalpo.view import CARDS, CHARACTERS, TURNS
from tabletop_balance.simulate.tallies import SUMS

# Small enough for a round's rows to stay in the first-level cache. Results do not depend on it.
BLOCK = 128
SEATS = 6
CARD_COUNT = len(CARDS)
CHARACTER_COUNT = len(CHARACTERS)
FULL_HAND = (1 << CARD_COUNT) - 1
STEAL = -2
SURVIVOR_ROLE, KILLER_ROLE = 0, 1
KILLING_RULES = ("off", "round", "survivor")
KILLING_PER_ROUND, KILLING_PER_SURVIVOR = 1, 2
BOX_CUBES = 120
MOST_BONUS, MOST_START = 20, 50
MOST_CUBES = SEATS * ((SEATS - 1) * (TURNS + MOST_BONUS + 1) + MOST_START)
MOST_KILLS = (SEATS - 1) * (TURNS + 1)
FINISHES = (SEATS, SEATS + 1, CHARACTER_COUNT, MOST_KILLS + 1)  # Seat, winners, character, cubes taken as killer.
WHOLE_WIN = 60  # Divisible by any number of winners.

_GENERAL = [
    Measure("killer_cubes", "Cubes that the killer takes in a round."),
    Measure("survivor_cubes", "Cubes that one survivor banks in a round."),
    Measure("shared_win", "Games still tied after the tie-break.", is_rate=True),
    Measure("tie_before_tiebreak", "Games in which two or more players end with the most cubes.", is_rate=True),
    Measure("top_killer_win_rate", "Wins of the one player who took the most cubes as the killer.", is_rate=True),
    Measure("wipeout_rounds", "Rounds in which some survivor loses all three cubes.", is_rate=True),
    Measure("lead_changes", "Times in a game that a round ends with a new sole leader."),
    Measure("comeback", "Games won by someone who was last at the halfway point.", is_rate=True),
    Measure("runaway", "Games in which one player leads alone from the halfway point to the end.", is_rate=True),
    Measure("winning_margin", "Cubes between the first and the second player."),
    Measure("cubes_used", "Cubes held by all players at the end."),
    Measure("over_supply", f"Games that need more than the {BOX_CUBES} cubes in the box.", is_rate=True),
]
(
    KILLER_CUBES,
    SURVIVOR_CUBES,
    SHARED_WIN,
    TIE_BEFORE_TIEBREAK,
    TOP_KILLER_WIN_RATE,
    WIPEOUT_ROUNDS,
    LEAD_CHANGES,
    COMEBACK,
    RUNAWAY,
    WINNING_MARGIN,
    CUBES_USED,
    OVER_SUPPLY,
) = range(len(_GENERAL))
_BY_CHARACTER = [Measure(f"hit_rate.{name}", f"Turns in which {name} is hit.", is_rate=True) for name in CHARACTERS]
_TURNS = range(1, TURNS + 1)
_OF_PREFERENCES = [
    Measure("preferred_cubes", "Bonus cubes that one survivor takes in a round."),
    *(
        Measure(f"preferred_played.turn{n}", f"Survivors who play their preferred card on turn {n}.", True)
        for n in _TURNS
    ),
    *(Measure(f"preferred_hit_rate.turn{n}", f"Preferred cards hit on turn {n}.", True) for n in _TURNS),
    *(Measure(f"other_hit_rate.turn{n}", f"Other cards hit on turn {n}.", True) for n in _TURNS),
]
MEASURES = [*_GENERAL, *_BY_CHARACTER, *_OF_PREFERENCES]
HIT_RATE = len(_GENERAL)
PREFERRED_CUBES = HIT_RATE + CHARACTER_COUNT
PREFERRED_PLAYED, PREFERRED_HIT_RATE, OTHER_HIT_RATE = range(PREFERRED_CUBES + 1, len(MEASURES), TURNS)
MEASURE_COUNT = len(MEASURES)


def _rows(names: str, *shape: int, dtype: Any = np.int32) -> list[tuple[str, Any, tuple[int, ...]]]:
    return [(name, dtype, (*shape, BLOCK)) for name in names.split()]


TABLE = np.dtype(
    [
        # The games. A hand or an attack has one bit per card.
        *_rows("stream", 3),
        *_rows("weights spare_weights", CARD_COUNT, dtype=np.float32),
        # The killer's seat is the same in every game. As a row it compares into a mask, and not into a branch.
        *_rows("attack killer_seat"),
        *_rows("character own_action bonus preferred hand played hits score starting_score kills", SEATS),
        # Notes that only the measures need.
        *_rows("times_hit won_among finish", SEATS),
        *_rows("turn_hits preferred_plays preferred_hits", TURNS),
        *_rows("wipeout_rounds leader lead_changes steady_leader halfway_last margin cubes_held"),
        ("lane_sums", np.int32, (MEASURE_COUNT, SUMS, 16)),
        # The setting.
        ("key", np.int64, (3,)),
        *[(name, np.int64) for name in ("players", "cards_return", "killing", "open_count", "reseat", "watched")],
        ("killer_cards", np.int64, (TURNS,)),
        *[(name, np.int64, (SEATS,)) for name in ("start", "lineup", "open_places", "seats")],
        *[(name, np.int64, (CHARACTER_COUNT,)) for name in ("action_of", "bonus_of")],
        # Addresses of each strategy's loop and parameters, by role; 0 where a character has no strategy of its own.
        ("seat_strategy", np.int64, (2, SEATS, 2)),
        ("character_strategy", np.int64, (2, CHARACTER_COUNT, 2)),
        # The decision being made.
        *[(name, np.int64) for name in ("draws", "turn", "killer", "deciding", "faulty", "all_zero")],
        # The tallies, and the story of the first game if it is watched.
        ("out_of", np.int64, (MEASURE_COUNT,)),
        ("sums", np.int64, (MEASURE_COUNT, SUMS)),
        ("finishes", np.int64, (math.prod(FINISHES),)),
        ("margins", np.int64, (MOST_CUBES + 1,)),
        ("cubes", np.int64, (MOST_CUBES + 1,)),
        ("log_attack", np.int64, (SEATS, TURNS)),
        *[(name, np.int64, (SEATS, TURNS, SEATS)) for name in ("log_played", "log_preferred", "log_score")],
        ("log_round_score", np.int64, (SEATS, SEATS)),
    ],
    align=True,
)
_VECTOR_BYTES = 64


def new_table(like: Any = None) -> Any:
    """A blank table or a copy of one, aligned for vector loads. Its address is `table.ctypes.data`."""
    memory = np.zeros(TABLE.itemsize + _VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % _VECTOR_BYTES
    if like is not None:
        ctypes.memmove(memory.ctypes.data + start, like.ctypes.data, TABLE.itemsize)
    return memory[start : start + TABLE.itemsize].view(TABLE).reshape(())
