"""The limits of a designer's game, and the numbers in which its rules return a result."""

MOST_PLAYERS, MOST_CHARACTERS, MOST_TEAMS, MOST_SETUPS = 12, 64, 8, 8
MOST_DECISIONS, MOST_OPTIONS, MOST_DECISION_PARTS, MOST_TUPLES = 32, 1024, 8, 100_000
MOST_MEASURES, MOST_PARTS, MOST_TAGS, MOST_SOURCES = 64, 1024, 64, 64
MOST_SHEETS, MOST_PILES, MOST_SLOTS = 8, 24, 128
MOST_COUNTERS, MOST_COUNTER_KINDS = 32, 64
MOST_DICE_SETS, MOST_DICE, MOST_FACES = 16, 100, 100
MOST_DRAWS, MOST_SIDES = 1_000_000, 1_000_000
LARGEST_MEASURE, LARGEST_SCORE, LARGEST_SETTING = 10**6, 10**9, 10**9
SUREST = 1 + 1e-9  # Chances that add up to 1 can come to a hair more.

# Among rivals a result is a seat, or WINNERS with a bit for each winner. WINNERS alone is an unfinished game.
WINNERS = 1 << 40
# Otherwise it is TOGETHER plus the winning team, or plus 1 if the table won.
TOGETHER = 1 << 41
