"""The memory in which a designer's game is played and counted."""

import numpy as np

from tabletop_balance.simulate.game.limits import (
    MOST_CHARACTERS,
    MOST_DECISIONS,
    MOST_MEASURES,
    MOST_OPTIONS,
    MOST_PARTS,
    MOST_PLAYERS,
    MOST_TAGS,
    MOST_TEAMS,
)

# A measure's square is summed in two halves, and a score's as three products of its halves.
HALF, SCORE_HALF = 31, 20
MOST_GAMES_AT_ONCE = 2**22  # For which those sums fit in 64 bits.
# Each histogram is a hash table. The kernel stops when one is nearly full, and goes on with wider bins.
SCORE_BINS, MARGIN_BINS, LENGTH_BINS = range(3)
BIN_BITS = 9
BINS, NEARLY_FULL = 2**BIN_BITS, 400
IN_DRAWS, IN_DECISIONS = -1, -2  # A game's length, where no measure gives it.
GO_ON, WENT_WRONG, IS_FULL = range(3)  # What comes of counting a game.
_ROWS = MOST_PLAYERS + MOST_CHARACTERS  # The table's seats, and straight after them the characters.

# What changes with every roll and decision. It lives on the stack, so that the compiler can keep it in registers. An
# array that is indexed by a variable would prevent that, and belongs in STATE.
IN_PLAY = np.dtype(
    [
        ("stream", np.int64, (4,)),
        ("choices", np.int64),  # The state of the generator by which strategies pick.
        *[(name, np.int64) for name in ("state", "players", "allowed", "all_zero", "asked")],  # `state` is an address.
        ("piles", np.int64),  # So is this. For a decision over cards, `allowed` is the address of its `OFFER`.
        ("seat", np.int64),  # The one that is being asked.
        ("edges", np.float64, (MOST_OPTIONS,)),
        ("totals", np.float64, (MOST_MEASURES,)),
    ],
    align=True,
)
STATE = np.dtype(
    [
        ("key", np.int64, (3,)),
        *[(name, np.int64) for name in ("players", "characters", "open_count", "reseat")],
        *[(name, np.int64) for name in ("rules", "counts", "piles", "finish")],  # Addresses.
        # Of the design. `length` is a measure's number, IN_DRAWS or IN_DECISIONS.
        *[(name, np.int64) for name in ("measures", "length", "counts_cast")],
        *[(name, np.int64) for name in ("teams", "is_cooperative", "is_for_score")],
        *[(name, np.int64, (MOST_CHARACTERS,)) for name in ("lineup", "open_places", "seats", "dealt")],
        # Addresses of code and parameters: for this game's seats, and as set by seat and by character (0 if not).
        *[(name, np.int64, (MOST_DECISIONS, MOST_PLAYERS, 2)) for name in ("strategy", "seat_strategy")],
        ("character_strategy", np.int64, (MOST_DECISIONS, MOST_CHARACTERS, 2)),
        # In an arena: the address of the memory that is told the rewards, and the score of an unfinished solo game.
        ("learner", np.int64),
        ("no_score", np.float64),
        # The game in play. `winners`, `joined` and `scored` have a bit for each seat.
        *[(name, np.int64) for name in ("number", "all_zero", "result", "first_draw", "draws", "winners", "sharing")],
        *[(name, np.int64) for name in ("joined", "scored", "is_ranked", "asked")],
        ("totals", np.float64, (MOST_MEASURES,)),
        *[(name, np.int64, (size,)) for name, size in (("team", MOST_PLAYERS), ("team_size", MOST_TEAMS))],
        # As given to `table.score` and to `table.highest`.
        *[(name, np.float64, (MOST_PLAYERS,)) for name in ("scores", "ranked")],
        # The parts of split measures, and a list of those that this game has added to.
        ("parts", np.float64, (MOST_PARTS,)),
        ("touched_count", np.int64),
        *[(name, np.int64, (MOST_PARTS,)) for name in ("touched", "is_touched")],
        # The tags met so far: each one's key, a game that gave it, and a bit for each seat that has it in this game.
        ("tag_count", np.int64),
        *[(name, np.int64, (MOST_TAGS,)) for name in ("tag_keys", "tag_games", "tagged")],
    ],
    align=True,
)
# Large, but blank at the start, so the pages that a game does not use cost nothing.
COUNTS = np.dtype(
    [
        *[(name, np.int64) for name in ("games", "finished", "shared", "is_full")],
        ("outcomes", np.int64, (MOST_PLAYERS, MOST_CHARACTERS, MOST_PLAYERS + 1)),
        # The measures, and from MOST_MEASURES on their parts.
        ("sums", np.int64, (MOST_MEASURES + MOST_PARTS, 3)),
        # What rounding to thousandths left: its sum, then in halves the sums of its square and of it times the rest.
        ("finer", np.int64, (MOST_MEASURES + MOST_PARTS, 5)),
        ("appearances", np.int64, (MOST_CHARACTERS,)),
        ("team_wins", np.int64, (2**MOST_TEAMS, MOST_TEAMS)),
        ("team_outcomes", np.int64, (MOST_PLAYERS, MOST_CHARACTERS, MOST_TEAMS, MOST_TEAMS)),
        ("team_sizes", np.int64, (MOST_TEAMS,) * 3),
        ("team_company", np.int64, (_ROWS, *(MOST_TEAMS,) * 3)),
        ("tag_sums", np.int64, (MOST_TAGS, 6)),
        ("tag_teams", np.int64, (MOST_TAGS, MOST_TEAMS)),
        ("score_sums", np.int64, (_ROWS, 5)),
        *[(name, np.int64, (3,)) for name in ("widths", "bins_used")],
        ("bin_keys", np.int64, (3, BINS)),  # Twice the bin's number plus 1, so that 0 is a free place.
        ("bins", np.int64, (3, _ROWS, BINS)),
    ],
    align=True,
)
