"""Catches a strategy that changes what its view holds, which would change the game itself."""

import contextlib
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any

from tabletop_balance.simulate.compile.contents import Contents, parts_within
from tabletop_balance.simulate.compile.reach import is_ours
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.strategy import place_of


def watch_view(strategy: Snapshot, view: Any) -> Contents | None:
    """What the view holds now. None if there is nothing that the strategy could change."""
    parts = [] if is_ours(strategy.function.__globals__) else parts_within(view)
    return Contents(parts) if parts else None


def describe_change(before: Contents, strategy: Snapshot, calls: Iterable[tuple[Any, ...]]) -> str:
    """Asks the strategy again, to find the line after which the view was last as it should be."""
    place, is_intact = place_of(strategy.function), True

    def trace(frame: FrameType, _event: str, _value: object) -> Any:
        nonlocal place, is_intact
        if frame.f_code.co_filename not in strategy.files:
            return None
        if is_intact := not before.differs():
            place = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
        return trace

    before.restore()
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        for arguments in calls:
            with contextlib.suppress(Exception):
                strategy.function(*arguments)
            if not is_intact:
                break
    finally:
        sys.settrace(earlier)
    return (
        f"{place}: {strategy.function.__name__} changes what its view holds, and so the game itself. Work on a copy, "
        "such as sorted(cards) or list(cards)."
    )
