"""The memory that a learned player's compiled code reads and writes."""

import numpy as np

WIDTH = 64  # Units in each of the two hidden layers. Weights are rows of this many numbers.
MOST_OPTIONS, MOST_VIEW_NUMBERS = 1024, 2048
_MOST_INPUTS = 3 * (2 * MOST_VIEW_NUMBERS + MOST_OPTIONS) + 3
# The first rows join the two hidden layers, and the next is the second layer's bias.
SECOND_BIAS = WIDTH
FURTHEST_AMOUNT = 8.0  # In spreads from the centre.
LEAST_LOGIT = -30.0  # Below the best option's.
# A table's entry for an option counts this many times, so that it learns as fast as the network around it.
TABLE_GAIN = 8.0
HASH_FACTOR = 0x2545F4914F6CDD1D

# How one number of a view becomes inputs: see `Column`.
INPUT = np.dtype(
    [
        *[(name, np.int32) for name in ("place", "onward", "row", "knots")],
        *[(name, np.float32) for name in ("usual", "centre", "per_spread", "low", "per_step")],
    ],
    align=True,
)
# `inputs` and `keys` are addresses. `biases` and `table` count numbers into the weights, and `*_row` counts rows.
DECISION = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("numbers", "options", "first_option", "inputs", "input_count"),
            *("bias_row", "output_row", "biases", "keys", "key_count", "table"),
        )
    ]
)
# One recorded decision. `values` counts numbers into the record's values: the view, then 1 or 0 for each option.
STEP = np.dtype(
    [
        *[(name, np.int32) for name in ("game", "values")],
        *[(name, np.int16) for name in ("decision", "seat", "character", "option")],
        # The option's chance without and with exploration, the reward expected, and how much better it went.
        *[(name, np.float32) for name in ("chance", "explored_chance", "expected", "advantage")],
    ],
    align=True,
)
MEMORY = np.dtype(
    [
        *[(name, np.int64) for name in ("code", "weights", "decisions", "barred")],  # Addresses.
        *[(name, np.int64) for name in ("players", "all_options", "seat_row", "character_row")],
        *[(name, np.int64) for name in ("steps", "values", "rewards")],  # Addresses, or 0 if nothing is recorded.
        *[(name, np.int64) for name in ("first_game", "games", "step_count", "step_room", "value_count", "value_room")],
        ("exploration", np.float64),
    ]
)
# What one seat of one game meets after a decision, as the record is read backwards.
TRACE = np.dtype([("outlook", np.float64), ("likelihood", np.float64)])
LESSON = np.dtype(
    [
        # Addresses: of a row for each row of the weights, of a number for each, and the same by seat and character.
        *[(name, np.int64) for name in ("gradient", "momentum", "squares", "average", "decay", "pace")],
        *[(name, np.int64) for name in ("evidence", "leaders", "traces")],
        *[(name, np.int64) for name in ("rows", "members", "updates")],
        *[(name, np.float64) for name in ("rate", "entropy", "magnet", "foresight", "value_weight", "averaging")],
        *[(name, np.float64) for name in ("reward_centre", "reward_spread", "surprise", "unsettled")],
    ]
)
SCRATCH = np.dtype(
    [
        *[(name, np.float32, (WIDTH,)) for name in ("first", "second", "blame")],
        *[(name, np.int64) for name in ("input_count", "option_count", "entry")],
        *[(name, np.float64, (MOST_OPTIONS + 1,)) for name in ("logits", "chances", "pulls")],
        ("options", np.int64, (MOST_OPTIONS + 1,)),
        ("values", np.float32, (MOST_VIEW_NUMBERS + MOST_OPTIONS,)),
        ("rows", np.int32, (_MOST_INPUTS,)),
        ("amounts", np.float32, (_MOST_INPUTS,)),
    ],
    align=True,
)
