"""The keys that a study varied, and their values in each setting."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from tabletop_balance.analysis.results.frames import setting_cells
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Chart, Curves, Panel, Point

MOST_CURVES, MOST_LISTED = 6, 6


def keys_of(result: SettingResult) -> list[str]:
    return [*result.setting.varied, *result.compared]


def value_of(result: SettingResult, key: str) -> Any:
    return result.setting.varied[key] if key in result.setting.varied else setting_cells(result.setting).get(key)


def values_of(results: Sequence[SettingResult], key: str) -> list[object]:
    return list(dict.fromkeys(value for result in results if (value := value_of(result, key)) is not None))


def file_of(result: SettingResult, key: str) -> str:
    return f"{wording.slug(result.game.name)}-vary-{keys_of(result).index(key) + 1}-{wording.slug(key)}"


def measure_curve(results: Sequence[SettingResult], key: str, context: str, name: str) -> Iterator[Chart]:
    """The first of the game's measures that clearly moves."""
    name_of = wording.namer(results, [key])
    track = [result for result in results if name_of(result) == context]
    for measure, about in results[0].game.measures.items():
        known = [
            result for result in track if measure in result.measures and not math.isnan(result.measures[measure].low)
        ]
        points = [Point.of(value_of(result, key), result.measures[measure]) for result in known]
        if points and max(p.low for p in points) - min(p.high for p in points) > max(p.high - p.low for p in points):
            least, most = (end(points, key=lambda point: point.value) for end in (min, max))
            digits = wording.digits_for([least.value, most.value, most.value - least.value], 2)
            ends = [f"{wording.figure(point.value, digits)} at {key}={point.position}" for point in (least, most)]
            title, caption = f"{measure} goes from {ends[0]} to {ends[1]}", f"For {context}." if context else ""
            plot = Curves([Panel("", points)], key, about["meaning"].rstrip(".") or measure)
            yield Chart(f"{name}-measure", title, plot, caption)
            return
