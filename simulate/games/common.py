"""What the built-in games share."""

from collections.abc import Iterable

from tabletop_balance.simulate.options import WHAT_IF, Option, Rules, whole
from tabletop_balance.simulate.spec import Measure

# A win in whole numbers, so that up to six winners can share it exactly.
WHOLE_WIN = 60
SHARED_WIN = Measure("shared_win", "Finished games whose win is shared.", is_rate=True)


def start_options(seats: int, most: int, what: str) -> list[Option]:
    """`start.1` and so on: a head start for each seat, in `what`, such as "Points"."""
    return [
        Option(f"start.{seat}", 0, whole(0, most), WHAT_IF, f"{what} that this seat starts with.", seat=seat)
        for seat in range(1, seats + 1)
    ]


def head_starts(rules: Rules, seats: int) -> list[int]:
    return [rules[f"start.{seat + 1}"] or 0 for seat in range(seats)]


def as_bits(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))
