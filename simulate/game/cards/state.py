"""The memory that holds a game's piles. A *slot* is a shared pile, or one seat's pile of a kind that each seat has."""

import numpy as np

from tabletop_balance.simulate.game.limits import MOST_DECISIONS, MOST_PLAYERS
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS, MOST_KINDS

MOST_SHEETS, MOST_COLUMNS, MOST_PILES, MOST_SLOTS = 8, 100, 24, 128
NO_CARD = 0
SHARED = NO_SLOT = UNUSED = -1
RANDOM_CARD = -1
LOOSE = MOST_PLAYERS
# Room for every card and for none. It is no power of two, so that the rows do not meet in the processor's cache.
_WIDTH = MOST_KINDS + 4

# The decision in hand: a byte for each of its `width` options, and a list of those allowed and not barred. A learned
# player reads the bytes and keeps to its bars by itself, so that a bar does not change what it sees.
OFFER = np.dtype(
    [
        *[(name, np.int64) for name in ("count", "width")],
        ("options", np.int64, (_WIDTH,)),
        ("edges", np.float64, (_WIDTH,)),
        ("allowed", np.uint8, (_WIDTH,)),
    ],
    align=True,
)
# Large, but blank at the start, so the pages that a game does not use cost nothing.
PILES = np.dtype(
    [
        ("offer", OFFER),
        *[(name, np.int64) for name in ("players", "slots", "piles", "spare", "refills", "has_swaps", "tracks")],
        # By slot. `sheet` is UNUSED for a seat that this table lacks, and `seen_by` has a bit for each seat.
        *[(name, np.int64, (MOST_SLOTS,)) for name in ("size", "seen_by", "sheet", "owner", "refill")],
        # By slot, a bit for each seat: those that may know where some card lies, and those just shown the top one.
        *[(name, np.int64, (MOST_SLOTS,)) for name in ("placed_by", "shown_to")],
        # A face-up pile that was only filled and picked from is in the sheet's order. Until that order is needed, it
        # is kept as `counts` alone, so that a large supply costs no more than a small one.
        ("is_sorted", np.int64, (MOST_SLOTS,)),
        ("first_slot", np.int64, (MOST_PILES,)),
        # Whether any strategy reads which cards are in its own pile, and in the others'. If none reads a hidden one,
        # `tracks` is 0, and what the seats know is not followed.
        ("is_read", np.int64, (MOST_PILES, 2)),
        ("width", np.int64, (MOST_SHEETS,)),
        *[(name, np.int64, (MOST_SHEETS, _WIDTH)) for name in ("copies", "price")],
        ("scratch", np.int64, (_WIDTH,)),
        # A seat is sure of `known - missed` copies of a card in a slot, where `missed` counts cards that left unseen.
        ("missed", np.int64, (MOST_SLOTS, MOST_PLAYERS)),
        ("known", np.int64, (MOST_SLOTS, MOST_PLAYERS, _WIDTH)),
        ("counts", np.int64, (MOST_SLOTS, _WIDTH)),
        # From the bottom up: each card, and a bit for each seat that knows it to lie there. From bit LOOSE on, `placed`
        # also counts the places just below that were shuffled with this one, and are still in no order.
        ("cards", np.uint16, (MOST_SLOTS, MOST_CARDS)),
        ("placed", np.int32, (MOST_SLOTS, MOST_CARDS)),
        ("seen", np.int64, (MOST_SLOTS * (_WIDTH + 2),)),
        ("barred", np.uint8, (MOST_DECISIONS, MOST_PLAYERS, _WIDTH)),
        ("swapped", np.int64, (MOST_SHEETS, MOST_PLAYERS, _WIDTH)),  # What the seat gets instead, if anything.
        ("choices", np.int64, (MOST_DECISIONS, MOST_PLAYERS, _WIDTH, 2)),  # Times offered and taken.
        ("dealt", np.int64, (MOST_SHEETS, MOST_PLAYERS, _WIDTH)),
    ],
    align=True,
)
