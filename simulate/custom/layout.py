"""The memory in which a designer's game is played."""

import numpy as np

from tabletop_balance.simulate.custom.table import MOST_OPTIONS, MOST_PLAYERS

MOST_CHARACTERS, MOST_DECISIONS, MOST_MEASURES = 64, 32, 64
# A square is summed in two halves, which 64 bits can hold for any chunk of games.
HALF = 31

TABLE = np.dtype(
    [
        ("stream", np.int64, (4,)),
        ("key", np.int64, (3,)),
        *[(name, np.int64) for name in ("players", "characters", "open_count", "reseat", "rules")],
        *[(name, np.int64) for name in ("allowed", "all_zero", "result", "shared", "finished")],
        *[(name, np.int64, (MOST_CHARACTERS,)) for name in ("lineup", "open_places", "seats", "dealt")],
        ("edges", np.float64, (MOST_OPTIONS,)),
        ("totals", np.float64, (MOST_MEASURES,)),
        # Addresses of code and parameters: for this game's seats, and as set by seat and by character (0 if not).
        *[(name, np.int64, (MOST_DECISIONS, MOST_PLAYERS, 2)) for name in ("strategy", "seat_strategy")],
        ("character_strategy", np.int64, (MOST_DECISIONS, MOST_CHARACTERS, 2)),
        ("sums", np.int64, (MOST_MEASURES, 3)),
        ("outcomes", np.int64, (MOST_PLAYERS, MOST_CHARACTERS, MOST_PLAYERS + 1)),
    ],
    align=True,
)
