"""Words that the sections of a playtest report share."""

from collections.abc import Sequence

from tabletop_balance.analysis.playtests.estimates import Rate
from tabletop_balance.analysis.results.run import SEAT, TABLE
from tabletop_balance.reports import wording
from tabletop_balance.simulate.errors import listing

MOST_ROWS = 16
_MOST_NAMED = 3
_OUT_OF_REACH = 10_000


def whole(share: float) -> str:
    return wording.hundredths(share, 0)


def who(by: str, name: str) -> str:
    return {SEAT: f"seat {name}", TABLE: "the table"}.get(by, name)


def subject(rate: Rate) -> str:
    return {SEAT: f"Seat {rate.name}", TABLE: "The table"}.get(rate.by, rate.name)


def at_size(rate: Rate, has_sizes: bool) -> str:
    return f" with {rate.size} players" if has_sizes and rate.size else ""


def interval(rate: Rate) -> str:
    digits = 1 if rate.high - rate.low < 0.04 else 0
    return f"{wording.hundredths(rate.low, digits)} to {wording.hundredths(rate.high, digits)}"


def more(plays: int | None) -> str:
    """For a cell of a table."""
    if plays is None:
        return wording.NO_FIGURE
    return f"{_OUT_OF_REACH:,}+" if plays > _OUT_OF_REACH else wording.about(plays).removeprefix("about ")


def more_plays(plays: int) -> str:
    if plays > _OUT_OF_REACH:
        return f"over {_OUT_OF_REACH:,} more plays"
    return f"{wording.about(plays)} more {'play' if plays == 1 else 'plays'}"


def some(names: Sequence[str], conjunction: str = "and") -> str:
    if len(names) <= _MOST_NAMED + 1:
        return listing(names, conjunction)
    return listing([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} others"], conjunction)
