"""The sections that any game's report can have."""
