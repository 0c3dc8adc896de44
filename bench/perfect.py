"""The solver on games whose values are known, and what it costs to give up on those that are too large."""

import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from bench.timing import figure
from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder

_GAMES, _EXAMPLES = Path(__file__).parent / "learning" / "games", Path(__file__).parent.parent / "examples"
# Each file with its changed settings, and its value for the first seat. Kalah is drawn when the handicap is its lead.
_KNOWN: list[tuple[Path, dict[str, int], float]] = [
    (_GAMES / "noughts.py", {}, 0.5),
    (_GAMES / "shut_the_box.py", {}, 0.0714316),
    (_EXAMPLES / "pig_race.py", {}, 0.5305927),
    (_GAMES / "kalah.py", {"holes": 4, "seeds": 1, "handicap": 2}, 0.5),
    (_GAMES / "kalah.py", {"holes": 4, "seeds": 2, "handicap": 6}, 0.5),
    (_GAMES / "kalah.py", {"holes": 3, "seeds": 2, "handicap": 4}, 0.5),
    (_GAMES / "connect.py", {"width": 5}, 0.5),
    (_GAMES / "connect.py", {"width": 6}, 0.0),
]
_OTHERS: list[tuple[Path, dict[str, int]]] = [
    (_GAMES / "ur.py", {"pieces": 2}),
    (_GAMES / "ur.py", {}),
    (_GAMES / "connect.py", {"width": 7, "height": 6}),
    (_EXAMPLES / "pig.py", {}),
    (_EXAMPLES / "saltmarsh.py", {}),
]


def perfect() -> None:
    """The first seat's share with best play, as a default study finds it. Times are with compiling."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, BALANCE_CACHE_DIR=cache):
        for file, changes, known in _KNOWN:
            _attempt(file, changes, known)
        for file, changes in _OTHERS:
            _attempt(file, changes, None)


def _attempt(file: Path, changes: dict[str, int], known: float | None) -> None:
    builder, start = SettingBuilder(index.find(str(file), Path()), Path()), time.process_time()
    found = builder.game.solver(1).attempt(2, builder.rules(changes, 2), 1, lambda _share: None)
    result = f"{found.value:.7f} from {found.positions:,} positions" if found else "given up"
    is_right = found and known is not None and abs(found.value - known) < 1e-7
    goal = "" if known is None else f"  {'ok' if is_right else 'MISSED'}: {known}"
    label = " ".join([file.name, *(f"{name}={value}" for name, value in changes.items())])
    figure(label, f"{result}, {time.process_time() - start:.1f} s{goal}")
