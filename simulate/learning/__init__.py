"""A player that teaches itself any game. It knows a game only by `shape.py` and `memory.py`."""
