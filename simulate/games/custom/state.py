"""The memory in which a designer's game is played."""

import numpy as np

from tabletop_balance.simulate.games.custom.plain_table import MOST_OPTIONS, MOST_PLAYERS

MOST_CHARACTERS, MOST_DECISIONS, MOST_MEASURES = 64, 32, 64
# A square is summed in two halves, which 64 bits can hold for any chunk of games.
HALF = 31

# What changes with every roll and decision. It lives on the stack, so that the compiler can keep it in registers.
IN_PLAY = np.dtype(
    [
        ("stream", np.int64, (4,)),
        *[(name, np.int64) for name in ("table", "players", "allowed", "all_zero")],  # `table` is an address.
        ("edges", np.float64, (MOST_OPTIONS,)),
        ("totals", np.float64, (MOST_MEASURES,)),
    ],
    align=True,
)
TABLE = np.dtype(
    [
        ("key", np.int64, (3,)),
        *[(name, np.int64) for name in ("players", "characters", "open_count", "reseat", "rules")],
        *[(name, np.int64) for name in ("all_zero", "result", "draws", "shared", "finished")],
        *[(name, np.int64, (MOST_CHARACTERS,)) for name in ("lineup", "open_places", "seats", "dealt")],
        # Addresses of code and parameters: for this game's seats, and as set by seat and by character (0 if not).
        *[(name, np.int64, (MOST_DECISIONS, MOST_PLAYERS, 2)) for name in ("strategy", "seat_strategy")],
        ("character_strategy", np.int64, (MOST_DECISIONS, MOST_CHARACTERS, 2)),
        ("sums", np.int64, (MOST_MEASURES, 3)),
        # What rounding to thousandths left: its sum, then in halves the sums of its square and of it times the rest.
        ("finer", np.int64, (MOST_MEASURES, 5)),
        ("outcomes", np.int64, (MOST_PLAYERS, MOST_CHARACTERS, MOST_PLAYERS + 1)),
    ],
    align=True,
)
