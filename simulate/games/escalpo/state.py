"""The memory in which a block of card games is played: one row per quantity, one column per game."""

import math

import numpy as np

from tabletop_balance.simulate.games.escalpo.measure_names import MEASURE_COUNT
from tabletop_balance.simulate.games.escalpo.view import CARDS, DECISIONS, MOST_CHARACTERS, TURNS
from tabletop_balance.simulate.tallies import SUMS

# Small enough for a round's rows to stay in the first-level cache. Results do not depend on it.
BLOCK = 128
SEATS = 6
CARD_COUNT = len(CARDS)
FULL_HAND = (1 << CARD_COUNT) - 1
STEAL, CHOOSE = -2, -3  # In place of a first preferred action.
ACTION, ATTACK, PREFERENCE = range(len(DECISIONS))
KILLING_RULES = ("off", "round", "survivor")
KILLING_PER_ROUND, KILLING_PER_SURVIVOR = 1, 2
MOST_BONUS, MOST_START = 20, 50
MOST_CUBES = SEATS * ((SEATS - 1) * (TURNS * (1 + MOST_BONUS) + 1) + MOST_START)
MOST_KILLS = (SEATS - 1) * (TURNS + 1)


def finishes_shape(characters: int) -> tuple[int, int, int, int]:
    """Seat, winners, character, and cubes taken as the killer."""
    return SEATS, SEATS + 1, characters, MOST_KILLS + 1


def _rows(names: str, *shape: int, dtype: type = np.int32) -> list[tuple[str, type, tuple[int, ...]]]:
    return [(name, dtype, (*shape, BLOCK)) for name in names.split()]


LAYOUT = np.dtype(
    [
        # The games. A hand, an attack, `own_actions` and `prefers` have one bit per card.
        *_rows("stream", 3),
        *_rows("luck", 2),  # Random words, for the deal and for a learned player.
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
        *[(name, np.int64) for name in ("draws", "turn", "killer", "decision", "deciding", "faulty", "all_zero")],
        # The tallies, and the story of the first game if it is watched.
        ("out_of", np.int64, (MEASURE_COUNT,)),
        ("sums", np.int64, (MEASURE_COUNT, SUMS)),
        ("finishes", np.int64, (math.prod(finishes_shape(MOST_CHARACTERS)),)),
        ("margins", np.int64, (MOST_CUBES + 1,)),
        ("cubes", np.int64, (MOST_CUBES + 1,)),
        ("log_attack", np.int64, (SEATS, TURNS)),
        *[(name, np.int64, (SEATS, TURNS, SEATS)) for name in ("log_played", "log_prefers", "log_score")],
        ("log_round_score", np.int64, (SEATS, SEATS)),
        # For learned players: the number of the block's first game, and the memory that is told who won.
        *[(name, np.int64) for name in ("first_game", "learner")],
    ],
    align=True,
)
