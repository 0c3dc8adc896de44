"""Draws each kind of plot. Shape and lightness carry every meaning, so that colour is never needed."""

import itertools
import math
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from tabletop_balance.reports.document import Bars, Curves, Dots, Heat, Panel, Point, Scatter, tones_of
from tabletop_balance.reports.wording import grouped

INK, _BAND = "#1a1a1a", "#dcdcdc"
# Okabe and Ito's colours.
_BLUE, _RED, _GREEN, _AMBER, _PINK = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7"
_SERIES = [
    (_BLUE, "o", "-"),
    (_RED, "s", "--"),
    (INK, "^", "-."),
    (_GREEN, "D", ":"),
    (_AMBER, "v", "-"),
    (_PINK, "X", "--"),
]
_TONES = {
    "high": (_RED, "^"),
    "low": (_BLUE, "v"),
    "even": ("#555555", "o"),
    "open": ("white", "D"),
    "never": (INK, "X"),
    **{f"s{place}": series[:2] for place, series in enumerate(_SERIES)},
}
_MOST_TICKS = 14
_STEPS = [1, 2, 5, 10]
_HEIGHT, _NAMES_UP_THE_AXIS = 3.2, 15


def draw(plot: Dots | Curves | Scatter | Bars | Heat, figure: Figure) -> float:
    """Returns the height that it needs, in inches."""
    drawers: dict[type, Callable[[Any, Figure], float]] = {
        Dots: _dots,
        Curves: _curves,
        Scatter: _scatter,
        Bars: _bars,
        Heat: _heat,
    }
    return drawers[type(plot)](plot, figure)


def _fit(text: object, letters: int, lines: int = 1) -> str:
    wrapped = textwrap.wrap(str(text), letters, break_on_hyphens=False) or [""]
    return "\n".join(wrapped[:lines]) + ("…" if len(wrapped) > lines else "")


def _errors(points: Sequence[Point]) -> Any:
    return np.nan_to_num([[p.value - p.low for p in points], [p.high - p.value for p in points]]).clip(0)


def _fair_line(axes: Any, along: str, fair: float, plot: Dots | Curves) -> list[Any]:
    """Returns its entries for the legend."""
    entries: list[Any] = []
    if plot.line:
        getattr(axes, f"ax{along}line")(fair, color=INK, linewidth=0.9, linestyle=(0, (4, 2)), zorder=1)
        entries.append(Line2D([], [], color=INK, linewidth=0.9, linestyle=(0, (4, 2)), label=plot.line))
    if margin := plot.margin:
        getattr(axes, f"ax{along}span")(fair - margin, fair + margin, color=_BAND, linewidth=0, zorder=0)
        entries.append(Patch(color=_BAND, label=plot.band))
    return entries


def _legend(figure: Figure, entries: Sequence[Any]) -> float:
    """Returns its height."""
    if not entries:
        return 0.0
    labels = [entry.get_label() for entry in entries]
    across = (
        len(labels) if sum(len(label) + 8 for label in labels) <= 110 else max(1, 100 // (max(map(len, labels)) + 8))
    )
    figure.legend(entries, labels, loc="outside lower center", ncols=across)
    return 0.24 * math.ceil(len(labels) / across)


def _looks(points: Sequence[Point]) -> dict[str, dict[str, Any]]:
    """How to mark each kind of point."""
    edge = {"markeredgecolor": INK, "markeredgewidth": 0.6, "markersize": 7, "linestyle": ""}
    marks = {kind: _TONES[tone] for kind, tone in tones_of(points).items()}
    return {kind: {"markerfacecolor": colour, "marker": marker, **edge} for kind, (colour, marker) in marks.items()}


def _keys(looks: dict[str, dict[str, Any]]) -> list[Any]:
    return [Line2D([], [], label=kind, **look) for kind, look in looks.items() if kind]


def _dots(plot: Dots, figure: Figure) -> float:
    rows = {row: index for index, row in enumerate(dict.fromkeys(point.position for point in plot.points))}
    panels = figure.subplots(1, len(plot.panels), sharey=True, sharex=True, squeeze=False)[0]
    looks, lines = _looks(plot.points), []
    for axes, panel in zip(panels, plot.panels, strict=True):
        for kind, look in looks.items():
            if points := [point for point in panel.points if point.kind == kind and not math.isnan(point.value)]:
                places = [rows[point.position] for point in points]
                axes.errorbar([p.value for p in points], places, xerr=_errors(points), ecolor=INK, elinewidth=1, **look)
        if panel.fair is not None:
            lines = _fair_line(axes, "v", panel.fair, plot)
        _annotate(axes, panel, rows, len(plot.panels))
        axes.set_title(panel.title)
        axes.grid(axis="y")
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(8 if len(panels) == 1 else 3, steps=_STEPS))
    labels = [_fit(row, 38 if len(panels) > 1 else 52, 3) for row in rows]
    panels[0].set_yticks(range(len(rows)), labels, fontsize=9.5, linespacing=1)
    panels[0].set_ylim(len(rows) - 0.5, -0.7)
    for axes in panels:
        axes.set_xlabel(_fit(plot.axis, 60 // len(panels), 3), fontsize=10.5 if len(panels) == 1 else 9)
    pitch = 0.155 * max((label.count("\n") + 1 for label in labels), default=1) + 0.06
    return 1.1 + max(pitch, 0.27) * len(rows) + _legend(figure, _keys(looks) + lines)


def _annotate(axes: Any, panel: Panel, rows: dict[object, int], panels: int) -> None:
    noted = [point for point in panel.points if point.note]
    for point in noted:
        # Outward from the fair line, so that the two notes of one row never meet.
        side = 1 if point.value >= (panel.fair or 0) else -1
        place = (point.high if side > 0 else point.low), rows[point.position]
        text = _fit(point.note, 9 if panels > 2 else 18)
        axes.annotate(
            text,
            place,
            (6 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=8,
        )
    longest = min(max((len(point.note) for point in noted), default=0), 9 if panels > 2 else 18)
    share = min(0.36, (0.012 * longest + 0.02) * panels)
    axes.margins(x=max(0.1, share / (1 - 2 * share)))


def _curves(plot: Curves, figure: Figure) -> float:
    axes = figure.subplots()
    positions = list(dict.fromkeys(point.position for series in plot.series for point in series.points))
    numeric = all(isinstance(position, int | float) for position in positions)
    place: dict[Any, Any] = {position: position if numeric else index for index, position in enumerate(positions)}
    entries = []
    for series, (colour, marker, dashes) in zip(plot.series, itertools.cycle(_SERIES)):
        points = sorted(series.points, key=lambda point: place[point.position])
        look: dict[str, Any] = {
            "color": colour,
            "marker": marker,
            "linestyle": dashes,
            "markersize": 6 if len(points) < 30 else 2.5,
        }
        axes.errorbar(
            [place[p.position] for p in points], [p.value for p in points], yerr=_errors(points), elinewidth=0.8, **look
        )
        entries += [Line2D([], [], label=_fit(series.title, 90), **look)] if series.title else []
    if plot.fair is not None:
        entries += _fair_line(axes, "h", plot.fair, plot)
    if numeric:
        axes.xaxis.set_major_locator(
            MaxNLocator(10, steps=_STEPS, integer=all(isinstance(each, int) for each in positions))
        )
    else:
        _category_ticks(axes.xaxis, positions, 80)
    axes.set(xlabel=_fit(plot.x_axis, 90), ylabel=_fit(plot.y_axis, 36, 2))
    axes.grid(axis="y")
    return 2.7 + _legend(figure, entries)


def _category_ticks(axis: Any, names: Sequence[object], letters_across: int = 0) -> None:
    shown = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    axis.set_ticks(
        shown,
        [_fit(names[index], letters_across // len(shown) or 28, 4 if letters_across else 2) for index in shown],
        fontsize=9.5,
    )


def _bars(plot: Bars, figure: Figure) -> float:
    axes = figure.subplots()
    positions, step = np.array(plot.positions, float), plot.step
    axes.bar(positions, plot.heights, 0.8 * step, color=_BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(15, steps=_STEPS, integer=not (positions % 1).any(), min_n_ticks=1))
    axes.set(xlabel=plot.x_axis, ylabel=plot.y_axis, xlim=(positions[0] - 0.7 * step, positions[-1] + 0.7 * step))
    axes.grid(axis="y")
    return 2.2


def _heat(plot: Heat, figure: Figure) -> float:
    axes, values = figure.subplots(), np.array(plot.values, float)
    known = [*values[~np.isnan(values)], *plot.covers, *([] if plot.fair is None else [plot.fair])]
    edges = [np.arange(count + 1) - 0.5 for count in values.shape[::-1]]
    mesh = axes.pcolormesh(
        *edges,
        values,
        cmap="Blues",
        vmin=min(known),
        vmax=max(known) + 1e-9,
        edgecolors="white",
        linewidth=0.5 if values.size < 500 else 0,
    )
    scale = figure.colorbar(mesh, aspect=25)
    scale.set_label(_fit(plot.scale, 38, 3), fontsize=9.5)
    if plot.fair is not None:
        scale.ax.axhline(plot.fair, color=_RED, linewidth=3)
    if max(values.shape) <= _MOST_TICKS:
        for (row, column), value in np.ndenumerate(values):
            if not math.isnan(value):
                colour = "white" if value > min(known) + 0.6 * (max(known) - min(known)) else INK
                axes.text(
                    column,
                    row,
                    f"{value:.1f}\n±{plot.reaches[row][column]:.1f}",
                    ha="center",
                    va="center",
                    color=colour,
                    fontsize=8.5,
                )
    _category_ticks(axes.xaxis, plot.columns, 78)
    _category_ticks(axes.yaxis, plot.rows)
    axes.set(xlabel=_fit(plot.x_axis, 70), ylabel=_fit(plot.y_axis, 36, 2), ylim=(len(values) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return 1.5 + 0.42 * min(max(len(values), 5), _MOST_TICKS)


def _scatter(plot: Scatter, figure: Figure) -> float:
    """Named points with their intervals, against a whole number such as a price."""
    axes, looks = figure.subplots(), _looks(plot.points)
    columns: dict[Any, list[Point]] = grouped(sorted(plot.points, key=lambda p: p.value), lambda p: p.position)
    across = max(columns) - min(columns) or 1
    # Points of one column stand a little apart, so that each interval can be seen.
    places = {
        id(point): x + (place - (len(points) - 1) / 2) * across * min(0.008, 0.05 / len(points))
        for x, points in columns.items()
        for place, point in enumerate(points)
    }
    for kind, look in looks.items():
        points = [each for each in plot.points if each.kind == kind]
        xs, ys = [places[id(each)] for each in points], [each.value for each in points]
        axes.errorbar(xs, ys, yerr=_errors(points), ecolor=INK, elinewidth=0.8, **look)
    axes.axhline(0, color=INK, linewidth=0.9, linestyle=(0, (4, 2)), zorder=1)
    axes.set_xlim(min(columns) - 0.05 * across, max(columns) + 0.12 * across)
    bottom, top = axes.get_ylim()
    line = (top - bottom) / _NAMES_UP_THE_AXIS
    for points in columns.values():
        free, x = line / 2, places[id(points[-1])] + 0.012 * across
        for point in (each for each in points if each.note):
            y = max(point.value, free) if point.value > -line else point.value
            axes.text(x, y, _fit(point.note, 14), fontsize=9, va="center")
            free = max(free, y + line)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    axes.set(xlabel=plot.x_axis, ylabel=_fit(plot.y_axis, 30, 2))
    axes.grid(axis="y")
    return _HEIGHT + _legend(figure, _keys(looks))
