"""Takes a card or option from one seat in a way that leaves every game without it exactly as it was.

A bar changes the seat's chances in every decision that offers the option. A probe lets the player pick as usual, and
has it pick again only if it took what is vetoed. So only the games in which it did have to be played a second time.
"""

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import record_at
from tabletop_balance.simulate.learning.layout import MEMORY

NOBODY = -1
PROBE = np.dtype(
    [
        ("seat", np.int64),  # The one that goes without, or NOBODY.
        *[(name, np.int64) for name in ("decision", "vetoed")],  # The second is the address of a byte for each option.
        *[(name, np.int64) for name in ("sheet", "card", "instead")],  # As in `Inputs.swapped`.
        ("wanted", np.int64),  # The address of a byte for each game of the batch, which is skipped at 0.
        # The address of bytes by [game, seat, sheet, card], which are set when that card is dealt. Then two lengths.
        *[(name, np.int64) for name in ("dealt", "sheets", "cards")],
    ]
)
_BYTE = np.dtype([("value", np.uint8)])


def is_skipped(address: int, game: int) -> bool:
    """`address` is that of the learner's `Memory`."""
    memory = record_at(MEMORY, address)
    if not memory.probe:
        return False
    wanted = int(record_at(PROBE, int(memory.probe)).wanted)
    return bool(record_at(_BYTE, wanted + game - int(memory.first_game)).value == 0)


def note_deal(address: int, game: int, seat: int, sheet: int, card: int) -> int:
    """Gives what the seat is dealt instead, or 0."""
    memory = record_at(MEMORY, address)
    if not memory.probe:
        return 0
    probe = record_at(PROBE, int(memory.probe))
    if probe.seat == NOBODY:
        row = ((game - memory.first_game) * memory.players + seat) * probe.sheets + sheet
        record_at(_BYTE, int(probe.dealt + row * probe.cards + card)).value = 1
    return int(probe.instead) if probe.seat == seat and probe.sheet == sheet and probe.card == card else 0
