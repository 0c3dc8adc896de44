"""The memory that a learned player's compiled code reads and writes."""

import numpy as np

WIDTH = 64  # Units in each of the two hidden layers. Weights are rows of this many numbers.
LINE = 16  # Numbers in a cache line.
MOST_OPTIONS, MOST_VIEW_NUMBERS = 1024, 2048
MOST_ITEMS, MOST_LOCAL_INPUTS = 2048, 12_288  # In all catalogues, and in one decision. Beyond that, less is read.
MOST_GROUP_INPUTS, MOST_MARKS = 4096, 15  # The part of those that tell of groups, and channels on a board that has any.
PER_SPACE = 0.25  # What a space adds to the size of its group.
IDENTITY_INPUTS, INPUTS_PER_COLUMN = 3, 3  # The decision, the seat and the character; and at most.
# The first rows join the two hidden layers, and the next is the second layer's bias.
SECOND_BIAS = WIDTH
# The rows of a decision's activations. The last three are there only if the player reads items.
FIRST_LAYER, SECOND_LAYER, CONTEXT, POOL, QUERY = range(5)
FURTHEST_AMOUNT = 8.0  # In spreads from the centre.
LEAST_LOGIT = -30.0  # Below the best option's.
# A table's entry for an option counts this many times, so that it learns as fast as the network around it.
TABLE_GAIN = 8.0
# An option's grade is a byte. It is 0, or says that it is allowed, that a teacher picks it, or finds it as good as any.
# A higher grade tells the gap to the teacher's best score: UNIT_GAP for a gap of 1, and more for each doubling.
ALLOWED, ADVISED, AS_GOOD = 1, 2, 3
UNIT_GAP, PER_DOUBLING = 128, 8
MOMENTUM, SQUARES = 0.9, 0.99  # What Adam's running means of the gradient and of its square keep at each step.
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
# How one number of a view is read, if it belongs to a channel. `local` and `near` are rows, or 0.
PLACE = np.dtype(
    [
        # If the number names an item, `row` and `item` are those of item 0, and `names` is how many there are.
        *[(name, np.int32) for name in ("row", "item", "names", "local", "bins", "near")],
        *[(name, np.float32) for name in ("per_unit", "per_spread")],
        # On a board: its channel's bit, and if that has groups, the first of the rows for those and half their count.
        *[(name, np.int32) for name in ("mark", "groups", "group_rows")],
    ],
    align=True,
)
# A card or a space. Its neighbours lie between two places in a list of all.
ITEM = np.dtype([*[(name, np.int32) for name in ("row", "first", "end")], ("share", np.float32)], align=True)
# An item in one decision: a bit for each of its units that is active, and how many inputs it has.
READING = np.dtype([("active", np.int64), ("inputs", np.int32), ("share", np.float32)], align=True)
# `places` has a PLACE for each number, and `linked` a bit for each that belongs to a channel.
# They, `columns` and both `keys` are addresses. `biases` and both tables count numbers into the weights.
# Each `*_row` counts rows, and is 0 if the network lacks that part.
DECISION = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("numbers", "options", "first_option", "columns", "column_count", "binless_count", "activations_room"),
            *("bias_row", "output_row", "advice_row", "biases", "keys", "key_count", "table"),
            *("own_keys", "own_key_count", "own_table"),
            *("places", "linked", "first_item", "offered_row", "query_row", "context_row", "pool_row"),
        )
    ]
)
# The network's activations for one decision. The addresses follow one another, and all that they hold has 32 bits.
ACTIVATIONS = np.dtype(
    [
        *[(name, np.int64) for name in ("layers", "options", "logits", "chances", "grades", "readings", "inputs")],
        # The items' inputs follow those of the first layer.
        *[(name, np.int64) for name in ("option_count", "reading_count", "input_count", "local_count", "entry")],
        ("is_heeding", np.int64),  # Whether `grades` has what the teacher says of each option.
    ]
)


def activations_room(options: int, columns: int, items: int, local_inputs: int) -> int:
    """The most numbers that one decision's activations take, in whole cache lines."""
    inputs = IDENTITY_INPUTS + INPUTS_PER_COLUMN * columns + items + local_inputs
    return -(-(5 * WIDTH + 4 * (options + 1) + 4 * items + 2 * inputs) // LINE) * LINE


# One recorded decision. `values` counts numbers into the rollout's values: the view, then 1 or 0 for each option.
# A rollout that is made for an update holds the activations there instead.
STEP = np.dtype(
    [
        *[(name, np.int32) for name in ("game", "values", "entry")],
        *[(name, np.int16) for name in ("decision", "seat", "character", "option", "option_count", "input_count")],
        *[(name, np.int16) for name in ("reading_count", "advised")],  # The place of a teacher's option, or -1.
        # The option's chance without and with exploration, the reward expected, and how much better it went.
        *[(name, np.float32) for name in ("chance", "explored_chance", "expected", "advantage")],
        ("weight", np.float32),  # In an update. It is less where only moves made at random lead.
    ],
    align=True,
)
MEMORY = np.dtype(
    [
        *[(name, np.int64) for name in ("code", "weights", "decisions", "barred")],  # Addresses.
        *[(name, np.int64) for name in ("items", "neighbours")],  # Addresses too.
        *[(name, np.int64) for name in ("players", "all_options", "item_count", "seat_row", "character_row")],
        *[(name, np.int64) for name in ("steps", "values", "rewards")],  # Addresses, or 0 if nothing is recorded.
        *[(name, np.int64) for name in ("first_game", "games", "step_count", "step_room", "value_count", "value_room")],
        ("is_for_update", np.int64),
        ("wants_advice", np.int64),  # Whether the table is to ask its teacher.
        ("heeds_advice", np.int64),  # Whether the network is told the answer. Otherwise it serves only to be imitated.
        ("skips_unfinished", np.int64),  # Whether an unfinished game leaves its rewards as NaN, as in a measurement.
        ("exploration", np.float64),
        ("obedience", np.float64),  # The chance that it takes the advice.
        ("probe", np.int64),  # The address of a `PROBE`, or 0.
    ]
)
# What one seat of one game meets after a decision, as the rollout is read backwards.
TRACE = np.dtype([("outlook", np.float64), ("likelihood", np.float64)])
FOLD = np.dtype([(name, np.int64) for name in ("first", "count", "first_base", "bases", "shares")])
# Rows of the weights that `preconditioning.py` moves together. `padded` is their count in whole rows' widths.
MATRIX = np.dtype(
    [
        *[(name, np.int64) for name in ("count", "padded")],
        # Addresses: the rows' numbers; Adam's sums; and for each side, the gradient's covariance and its eigenvectors.
        *[(name, np.int64) for name in ("rows", "momentum", "squares", "left", "left_basis", "right", "right_basis")],
    ]
)
UPDATE = np.dtype(
    [
        # Addresses: of a row for each row of the weights, of a number for each, and the same by seat and character.
        *[(name, np.int64) for name in ("weights", "gradient", "momentum", "squares", "average")],
        *[(name, np.int64) for name in ("decay", "pace", "lone_rows", "lone_count")],  # Those are in no matrix.
        *[(name, np.int64) for name in ("evidence", "leaders", "traces")],
        *[(name, np.int64) for name in ("folds", "fold_count", "matrices", "matrix_count", "workspace")],
        *[(name, np.int64) for name in ("rows", "members", "steps")],
        *[(name, np.float64) for name in ("rate", "entropy", "magnet", "gae_lambda", "value_weight", "averaging")],
        *[(name, np.float64) for name in ("reward_centre", "reward_spread", "advantage_scale", "unsettled")],
        *[(name, np.float64) for name in ("imitation", "doubt")],
    ]
)
_MOST_ACTIVATIONS = activations_room(MOST_OPTIONS, 2 * MOST_VIEW_NUMBERS + MOST_OPTIONS, MOST_ITEMS, MOST_LOCAL_INPUTS)
SCRATCH = np.dtype(
    [
        # First, so that the record's address is its own.
        ("activations", np.float32, (_MOST_ACTIVATIONS,)),
        ("values", np.float32, (MOST_VIEW_NUMBERS + MOST_OPTIONS + WIDTH,)),
    ],
    align=True,
)
