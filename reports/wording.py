"""How numbers and settings are put into words."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tabletop_balance.simulate.errors import fold, listing
from tabletop_balance.simulate.results import SEAT, Played, Rate
from tabletop_balance.simulate.statistics import Estimate

NO_FIGURE = "–"


def figure(value: float, digits: int = 1, *, sign: bool = False) -> str:
    if math.isnan(value):
        return NO_FIGURE
    return f"{round(value, digits) + 0.0:{'+' if sign else ''},.{digits}f}"


def hundredths(share: float, digits: int = 1, *, sign: bool = False) -> str:
    return figure(100 * share, digits, sign=sign)


def interval(estimate: Rate | Estimate, scale: float = 100, digits: int = 1) -> str:
    if math.isnan(estimate.low):
        return NO_FIGURE
    return f"{figure(scale * estimate.low, digits)} to {figure(scale * estimate.high, digits)}"


def span(values: Iterable[float], digits: int = 1, scale: float = 1) -> str:
    """`2.4 to 6.5`, or a single figure where they agree."""
    known = [scale * value for value in values if not math.isnan(value)] or [math.nan]
    return " to ".join(dict.fromkeys(figure(end(known), digits) for end in (min, max)))


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.10g} {noun if count == 1 else plural or noun + 's'}"


def about(count: float) -> str:
    """Rounded up to two digits."""
    if count > 10**12:
        return "more than a trillion"
    step = 10 ** max(0, len(str(int(count))) - 2)
    return f"about {math.ceil(count / step) * step:,}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", fold(text)).strip("-")[:40] or "game"


def who(rate: Rate) -> str:
    return f"seat {rate.name}" if rate.by == SEAT else rate.name


def wins(rate: Rate) -> str:
    """`wins 41 games in 100; fair is 33`, with a decimal where whole numbers would blur the gap."""
    digits = 0 if abs(rate.excess) >= 0.04 else 1
    return f"wins {hundredths(rate.value, digits)} games in 100; fair is {hundredths(rate.fair, digits)}"


def margin_of(table: Played) -> str:
    return counted(round(100 * table.margin, 6), "point")


def axes(table: Played) -> dict[str, Any]:
    """What can tell one table of a game from another."""
    setting = table.setting
    return {"mode": setting.rules.get("mode"), "players": setting.players, "style": setting.style, **setting.varied}


def axis_value(axis: str, value: Any) -> str:
    return {"mode": f"{value}", "players": f"{value} players", "style": f"{value}"}.get(axis, f"{axis}={value}")


def differing_axes(tables: Sequence[Played]) -> list[str]:
    described = [axes(table) for table in tables]
    return [axis for axis in described[0] if len({each.get(axis) for each in described}) > 1]


def namer(tables: Sequence[Played], without: Iterable[str] = ()) -> Callable[[Played], str]:
    """Names a table by just what sets it apart from the others."""
    shown = [axis for axis in differing_axes(tables) if axis not in without]
    return lambda table: describe(table, shown)


def describe(table: Played, only: Iterable[str] | None = None) -> str:
    values = axes(table)
    wanted = values if only is None else only
    return ", ".join(axis_value(axis, values[axis]) for axis in wanted if values.get(axis) is not None)


def only_where(found: Sequence[Played], tables: Sequence[Played]) -> str:
    """`It happens in 8 of 44 settings, only in essential mode.`"""
    if len(tables) == 1:
        return f"This is for one setting: {describe(tables[0])}."
    if len(found) == len(tables):
        return f"It happens in all {len(tables):,} settings."
    limits = []
    for axis in differing_axes(tables):
        values = list(dict.fromkeys(axes(table).get(axis) for table in found))
        if len(values) <= 4 and None not in values and len(values) < len({axes(table).get(axis) for table in tables}):
            either = "; or ".join(values) if axis == "style" else listing(values, "or")
            forms = {"mode": f"in {either} mode", "players": f"with {either} players", "style": f"with {either}"}
            limits.append("only " + forms.get(axis, f"where {axis} is {either}"))
    return ", ".join([f"It happens in {len(found):,} of {len(tables):,} settings", *limits]) + "."
