"""Chooses the control that suits a setting: a slider, a switch, a list or a sheet."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabletop_balance._api.workbench_records import CardSheet, Control, Value
from tabletop_balance._api.workbench_sheets import is_sheet
from tabletop_balance.simulate.options import Option, shown

_SHORT_RANGE = 12


def control(option: Option, printed: Any, table_sizes: Sequence[int], sheet: CardSheet | None) -> Control:
    sizes = [size for size in table_sizes if (option.seat or 0) <= size and option.players in (None, size)]
    by_size = dict.fromkeys(sizes, Path(shown(printed)).name if is_sheet(option) else for_page(printed))
    plain = Control(
        option.name, "text", option.help, option.origin, by_size, option.follows, option.needs, option.players
    )
    bounds, lengths = option.domain.bounds, option.domain.lengths
    if is_sheet(option):
        return dataclasses.replace(plain, kind="sheet", sheet=sheet)
    if isinstance(printed, bool):
        return dataclasses.replace(plain, kind="switch")
    if option.domain.choices:
        return dataclasses.replace(plain, kind="names" if lengths else "choice", choices=option.domain.choices)
    if bounds and (lengths is None or len(lengths) == 1):
        slider = _slider(max(printed) if lengths else printed, *bounds, is_declared=bool(option.limits))
        return dataclasses.replace(plain, kind="numbers" if lengths else "number", allowed=bounds, slider=slider)
    return plain


def for_page(value: Any) -> Value:
    plain: Value = value if isinstance(value, bool) else shown(value)
    return plain


def _slider(printed: float, low: float, high: float, *, is_declared: bool) -> tuple[float, float, float]:
    """From, to and step. It covers a range that the designer gave, and else the values near the printed one."""
    is_whole = isinstance(printed, int)
    if not is_declared and not (is_whole and high - low <= _SHORT_RANGE):
        reach = max(abs(printed), 5) if is_whole else 1 - printed if 0 <= printed < 1 else abs(printed)
        low, high = max(low, printed - reach if printed < 0 else 0), min(high, printed + reach)
    return low, high, 1 if is_whole else 10.0 ** math.floor(math.log10((high - low or 1) / 50))
