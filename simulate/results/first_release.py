"""What the first release wrote in the words of its own games. Stored folders and users' scripts rely on them."""

# Every CSV file has a column for each of these roles, whichever game it is about.
ROLE_COLUMNS = ("survivor", "killer", "strategy")
REPRICED_DECK = "curses-repriced.csv"
