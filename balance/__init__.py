"""A Monte Carlo balance analyzer for tabletop games."""

import lazy_loader

# The names in __init__.pyi, each loaded on first use, so that `balance --help` and `balance odds` start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
