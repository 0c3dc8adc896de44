"""The memory in which one game of Vudù is played. Dice and costs are packed: one byte for each ingredient."""

from collections.abc import Iterable

import numpy as np

from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.measure_names import MEASURES
from tabletop_balance.simulate.games.voodoo.rerolls import MOST_FREE_REROLLS
from tabletop_balance.simulate.games.voodoo.view import DECISIONS, EFFECTS
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS, MOST_KINDS
from tabletop_balance.simulate.tallies import SUMS

SEATS = 6
MOST_TURNS, MOST_THRESHOLDS, MOST_PLANNED = 10_000, 10, 3
RING = 1 << MOST_CARDS.bit_length()  # A deck is a ring, so that cards can go under it.
ROLLS = 3003  # Ways to show up to eight dice.
# Bounds the search for a set of curses to cast. The oldest payable ones are considered.
MOST_CANDIDATES = 10
MOST_SETS = 64  # The same for the sets that a learned player rolls for.
AIM, ROLL, DRAW, VICTIM, CAST, USE = range(len(DECISIONS))
RANDOM_SEAT = -2


def _fields(names: str, *shape: int, dtype: type = np.int64) -> list[tuple[str, type, tuple[int, ...]]]:
    return [(name, dtype, shape) for name in names.split()]


_PILE = np.dtype([*_fields("top count"), *_fields("cards", RING, dtype=np.int16)], align=True)

LAYOUT = np.dtype(
    [
        # The game.
        *_fields("stream", 4),
        *_fields("turn seat dice count rerolls promising robbing target barred permanent_left last_round over winners"),
        *_fields("score hand_size artifact_count lying_count permanent thresholds_reached last_attacker", SEATS),
        *_fields("holding", SEATS, len(EFFECTS)),  # Artifacts, counted by their effect.
        *_fields("total_rerolls total_dice total_casts total_broken cast_count"),
        *_fields("aimed planned", MOST_PLANNED),
        *_fields("aimed_count plan"),
        # The decision being made.
        *_fields("option_count faulty all_zero"),
        *_fields("advised candidates use_effect use_points use_missing"),
        *_fields("payable", MOST_CANDIDATES + 1),  # Places in hand.
        *_fields("showing", FACES),
        *_fields("my_curses my_penalties", SEATS),
        *_fields("cursed_by", SEATS * SEATS),
        *_fields("effects", len(EFFECTS)),
        # For learned players: the game's number, the memory that is told who won, and what `outlook.py` finds.
        *_fields("game learner hopeful best_kept points_paid"),
        *_fields("draw_worth reroll_gain mean_points", dtype=np.float64),
        *_fields("advisers", SEATS),  # The address of the code that finds it, where a seat's aim is learned.
        # The setting.
        *_fields("key", 3),
        *_fields("players full_dice goal max_turns equal_turns no_reroll threshold_count permanent_cards"),
        *_fields("reroll_cost free_rerolls curse_cards artifact_cards plan_kinds plan_length"),
        *_fields("break_chance", dtype=np.float64),
        *_fields("start planned_cards", SEATS),
        *_fields("worth", SEATS, dtype=np.float64),
        *_fields("thresholds", MOST_THRESHOLDS),
        *_fields("seat_strategy", len(DECISIONS), SEATS, 2),  # Addresses of each decision's code and parameters.
        *_fields("plans plan_slots", SEATS),  # Each planner's solved turns: their address, and how many fit.
        *_fields("roll_number roll_shows roll_more roll_fewer roll_keeps first_keep"),  # Addresses: see `rolls.py`.
        *_fields("spare_plan_address log"),
        *_fields("log_size logged"),
        *_fields("first_roll", 10),
        *_fields("cost size points penalty plan_kind effect amount", MOST_KINDS),
        *_fields("chance", MOST_KINDS, dtype=np.float64),
        *_fields("all_curses all_artifacts", RING, dtype=np.int16),
        # Cards.
        ("curse_deck", _PILE),
        ("artifact_deck", _PILE),
        *_fields("cast_cards", RING, dtype=np.int16),
        *_fields("hand artifacts lying lying_caster", SEATS, RING, dtype=np.int16),
        # Room to work.
        *_fields("options missing in_reach", RING),
        *_fields("weights", RING, dtype=np.float64),
        *_fields("value stopping expected best", ROLLS, dtype=np.float64),
        *_fields("best_keep", ROLLS),
        *_fields("set_count has_values"),
        *_fields("set_cost set_size set_points", MOST_SETS),
        *_fields("spare_plan", (MOST_FREE_REROLLS + 1) * ROLLS, dtype=np.uint8),
        # The tallies.
        *_fields("sums", len(MEASURES), SUMS),
        *_fields("outcomes", SEATS, 1, SEATS + 1),
        *_fields("times_drawn times_cast times_dead", MOST_KINDS),
        *_fields("lengths", MOST_TURNS + 1),
    ],
    align=True,
)


def pack_dice(counts: Iterable[int]) -> int:
    return sum(int(count) << 8 * face for face, count in enumerate(counts))


def unpack_dice(dice: int) -> tuple[int, ...]:
    return tuple(dice >> 8 * face & 0xFF for face in range(FACES))
