"""Draws named points with their intervals against a whole number, such as a price."""

from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tabletop_balance.reports.document import Point, Scatter
from tabletop_balance.reports.render.plots import INK, VERDICTS, errors, fit, legend

_HEIGHT, _NAMES_UP_THE_AXIS = 3.2, 15


def draw(plot: Scatter, figure: Figure) -> float:
    """Returns the height that it needs, in inches."""
    axes, entries = figure.subplots(), []
    columns: dict[Any, list[Point]] = defaultdict(list)
    for point in sorted(plot.points, key=lambda point: point.value):
        columns[point.position].append(point)
    across = max(columns) - min(columns) or 1
    # Points of one column stand a little apart, so that each interval can be seen.
    places = {
        id(point): x + (place - (len(points) - 1) / 2) * across * min(0.008, 0.05 / len(points))
        for x, points in columns.items()
        for place, point in enumerate(points)
    }
    for kind in dict.fromkeys(point.kind for point in plot.points):
        points, (colour, marker) = [each for each in plot.points if each.kind == kind], VERDICTS[kind]
        xs, ys = [places[id(each)] for each in points], [each.value for each in points]
        axes.errorbar(xs, ys, yerr=errors(points), linestyle="", ecolor=INK, elinewidth=0.8)
        entries += axes.plot(xs, ys, marker, color=colour, markeredgecolor=INK, markeredgewidth=0.6, label=kind)
    axes.axhline(0, color=INK, linewidth=0.9, linestyle=(0, (4, 2)), zorder=1)
    axes.set_xlim(min(columns) - 0.05 * across, max(columns) + 0.12 * across)
    bottom, top = axes.get_ylim()
    line = (top - bottom) / _NAMES_UP_THE_AXIS
    for points in columns.values():
        free, x = line / 2, places[id(points[-1])] + 0.012 * across
        for point in (each for each in points if each.note):
            y = max(point.value, free) if point.value > -line else point.value
            axes.text(x, y, fit(point.note, 14), fontsize=9, va="center")
            free = max(free, y + line)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    axes.set(xlabel=plot.x_axis, ylabel=fit(plot.y_axis, 30, 2))
    axes.grid(axis="y")
    return _HEIGHT + legend(figure, entries)
