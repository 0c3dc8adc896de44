"""Lays out a finding's small picture as bars, in shares of its width, for findings.typ to draw."""

import math
from typing import Any

from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Dots
from tabletop_balance.reports.render.html_rates import TONES

_FEWEST_MARGINS = 4  # The scale spans this many on each side, so that mere noise stays small.


def laid_out(plot: Dots) -> dict[str, Any] | None:
    """Bars run from the fair line, or from 0 where none is drawn."""
    (panel,) = plot.panels
    if not (points := [point for point in panel.points if not math.isnan(point.value)]):
        return None
    fair = panel.fair or 0.0
    base, reach = (fair, plot.margin * _FEWEST_MARGINS) if plot.line else (0.0, plot.margin)
    ends = [base, fair - reach, fair + reach, *(point.value for point in points)]
    low, width = min(ends), max(ends) - min(ends) or 1.0

    def at(value: float) -> float:
        return min(max((value - low) / width, 0), 1) if not math.isnan(value) else 0

    labels = list(dict.fromkeys(point.position for point in points))
    series = list(dict.fromkeys(point.kind for point in points)) if len(labels) < len(points) else []
    digits = 0 if width >= 10 else wording.digits_for([width], 1)
    rows = [
        {
            "label": str(label),
            "bars": [
                {
                    "at": at(point.value),
                    "reach": [at(point.low), at(point.high)] if at(point.high) - at(point.low) > 0.1 else None,
                    "text": wording.figure(point.value, digits, sign=panel.fair == 0),
                    "tone": f"series{series.index(point.kind) % 2}" if series else TONES.get(point.kind, "plain"),
                }
                for point in points
                if point.position == label
            ],
        }
        for label in labels
    ]
    if plot.line and panel.fair is not None:
        mark = f"{plot.line} {wording.figure(base, digits)}" if base else plot.line
    else:
        mark = f"{plot.band} {fair - plot.margin:g} to {fair + plot.margin:g}" if plot.margin else ""
    band = [at(fair - plot.margin), at(fair + plot.margin)]
    return {"title": plot.axis, "rows": rows, "base": at(base), "band": band, "mark": mark, "series": series}
