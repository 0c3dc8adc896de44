"""The memory that a learned player's compiled code reads and writes."""

import numpy as np

WIDTH = 64  # Units in each of the two hidden layers. Weights are rows of this many numbers.
LINE = 16  # Numbers in a cache line.
MOST_OPTIONS, MOST_VIEW_NUMBERS = 1024, 2048
IDENTITY_INPUTS, INPUTS_PER_COLUMN = 3, 3  # The decision, the seat and the character; and at most.
# The first rows join the two hidden layers, and the next is the second layer's bias.
SECOND_BIAS = WIDTH
FURTHEST_AMOUNT = 8.0  # In spreads from the centre.
LEAST_LOGIT = -30.0  # Below the best option's.
# A table's entry for an option counts this many times, so that it learns as fast as the network around it.
TABLE_GAIN = 8.0
HASH_FACTOR = 0x2545F4914F6CDD1D

# How one number of a view becomes inputs, for one seat: see `Column`.
COLUMN = np.dtype(
    [
        *[(name, np.int32) for name in ("place", "row", "bins")],
        *[(name, np.float32) for name in ("usual", "low", "per_step", "step", "centre", "per_spread")],
    ],
    align=True,
)
INPUT = np.dtype([("row", np.int32), ("amount", np.float32)], align=True)
# `columns` and `keys` are addresses. `biases` and `table` count numbers into the weights, and `*_row` counts rows.
DECISION = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("numbers", "options", "first_option", "columns", "column_count", "binless_count", "activations_room"),
            *("bias_row", "output_row", "biases", "keys", "key_count", "table"),
        )
    ]
)
# The network's activations for one decision. The addresses follow one another, and all that they hold has 32 bits.
ACTIVATIONS = np.dtype(
    [
        *[(name, np.int64) for name in ("layers", "options", "logits", "chances", "inputs")],
        *[(name, np.int64) for name in ("option_count", "input_count", "entry")],
    ]
)


def activations_room(options: int, columns: int) -> int:
    """The most numbers that one decision's activations take, in whole cache lines."""
    return -(-(2 * WIDTH + 3 * (options + 1) + 2 * (IDENTITY_INPUTS + INPUTS_PER_COLUMN * columns)) // LINE) * LINE


# One recorded decision. `values` counts numbers into the rollout's values: the view, then 1 or 0 for each option.
# A rollout that is made for an update holds the activations there instead.
STEP = np.dtype(
    [
        *[(name, np.int32) for name in ("game", "values", "entry")],
        *[(name, np.int16) for name in ("decision", "seat", "character", "option", "option_count", "input_count")],
        # The option's chance without and with exploration, the reward expected, and how much better it went.
        *[(name, np.float32) for name in ("chance", "explored_chance", "expected", "advantage")],
        ("weight", np.float32),  # In an update. It is less where only moves made at random lead.
    ],
    align=True,
)
MEMORY = np.dtype(
    [
        *[(name, np.int64) for name in ("code", "weights", "decisions", "barred")],  # Addresses.
        *[(name, np.int64) for name in ("players", "all_options", "seat_row", "character_row")],
        *[(name, np.int64) for name in ("steps", "values", "rewards")],  # Addresses, or 0 if nothing is recorded.
        *[(name, np.int64) for name in ("first_game", "games", "step_count", "step_room", "value_count", "value_room")],
        ("is_for_update", np.int64),
        ("skips_unfinished", np.int64),  # Whether an unfinished game leaves its rewards as NaN, as in a measurement.
        ("exploration", np.float64),
    ]
)
# What one seat of one game meets after a decision, as the rollout is read backwards.
TRACE = np.dtype([("outlook", np.float64), ("likelihood", np.float64)])
UPDATE = np.dtype(
    [
        # Addresses: of a row for each row of the weights, of a number for each, and the same by seat and character.
        *[(name, np.int64) for name in ("weights", "gradient", "momentum", "squares", "average")],
        *[(name, np.int64) for name in ("decay", "pace", "amount_rows", "amounts")],
        *[(name, np.int64) for name in ("evidence", "leaders", "traces")],
        *[(name, np.int64) for name in ("rows", "members", "minibatches")],
        *[(name, np.float64) for name in ("rate", "entropy", "magnet", "gae_lambda", "value_weight", "averaging")],
        *[(name, np.float64) for name in ("reward_centre", "reward_spread", "advantage_scale", "unsettled")],
    ]
)
SCRATCH = np.dtype(
    [
        # First, so that the record's address is its own.
        ("activations", np.float32, (activations_room(MOST_OPTIONS, 2 * MOST_VIEW_NUMBERS + MOST_OPTIONS),)),
        ("values", np.float32, (MOST_VIEW_NUMBERS + MOST_OPTIONS,)),
    ],
    align=True,
)
