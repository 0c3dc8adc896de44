"""The `table` that rules are played on, in layers. It runs as it stands in plain play, and the same code is compiled.

Compiled, this code has no checks but those that it spells out, and a `raise` is a bare stop: the game is then played
again in plain Python for the message. Code under `if self._narrator:` is never compiled.
"""
