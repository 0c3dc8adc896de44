"""The columns of a run's tables. A game's settings become columns too, so none may have one of these names."""

# Every CSV file has a column for each of these roles, whichever game it is about.
ROLE_COLUMNS = ("survivor", "killer", "strategy")
SETTING_COLUMNS = ("game", "mode", "players", *ROLE_COLUMNS)
WIN_RATE_COLUMNS = ("by", "name", "games", "win_rate", "std_error", "low", "high", "fair", "verdict")
MEASURE_COLUMNS = ("measure", "value", "low", "high")
