"""How a learned player makes one decision, in words and pictures."""

import itertools
from collections.abc import Iterator, Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Curves, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.wording import amount, hundredths, joined
from tabletop_balance.simulate.ending import RIVALS, TEAMS
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.portrait import Habit, Situation, Threshold, Trend

_HEEDED, _IGNORED, _SELDOM, _OFTEN_OFFERED = 0.05, 0.01, 0.02, 0.01
_MOST_NAMED, _MOST_SERIES, _MOST_ROWS, _MOST_RUNS = 3, 6, 16, 6
_ALWAYS = 0.9
_CLEAR_SHIFT = 0.04  # Of the field's range.


def section(result: SettingResult, habit: Habit, number: int) -> Section:
    file = f"{wording.slug(result.game.name)}-decision-{number}"
    if habit.threshold:
        moods = _moods(result, habit.threshold)
        rule = _turning(habit.threshold, moods)
        charts = [_threshold_chart(habit.threshold, moods, file, rule)]
    elif habit.trend:
        rule = _by_field(habit, habit.trend)
        charts = [_trend_chart(habit, habit.trend, file)]
    else:
        rule, charts = joined(_commonest(habit), _favourites(habit)), []
    finding = Finding(f'How does it play "{habit.decision}"?', joined(rule, _shunned(habit), _heeds(habit)))
    how_often = (
        f"It has this choice {wording.figure(habit.per_game)} times a game, counting all players, and is all but sure "
        f"of it {hundredths(habit.sure, 0)} times in 100. Where it is not, the options are about as good, or it pays "
        "to be unpredictable."
    )
    blocks: list[Block] = [finding, joined(habit.note, how_often), *charts]
    if not charts or len(habit.options) > 2:
        blocks.append(_options_chart(habit, file))
    return Section(f"How it plays: {habit.decision}", [*blocks, *_situations(habit)])


def _name(option: str) -> str:
    return f"option {option}" if option.isdecimal() else f'"{option}"'


def _moods(result: SettingResult, rule: Threshold) -> list[str]:
    """What follows "when" for each group."""
    if rule.by or len(rule.groups) == 1:
        return [f"{rule.by or 'the outlook'} is {_between(*ends)}" for ends in rule.groups]
    words = ["behind", "level", "ahead"] if result.kind in (RIVALS, TEAMS) else ["doing badly", "so-so", "doing well"]
    return words if len(rule.groups) == len(words) else words[::2]


def _turning(rule: Threshold, moods: Sequence[str]) -> str:
    when = f"once {rule.field} reaches about" if rule.is_rising else f"when {rule.field} is down to about"
    least = _CLEAR_SHIFT * (rule.places[-1] - rule.places[0])
    shifts = [
        f"{'later' if (turn > rule.usual) == rule.is_rising else 'sooner'} when {mood} (at {amount(turn)})"
        for turn, mood in zip(rule.turns, moods, strict=True)
        if abs(turn - rule.usual) > least
    ]
    said = f"picks {_name(rule.option)} {when} {amount(rule.usual)}{': ' if shifts else ''}{', and '.join(shifts)}."
    return f"It {said}" if rule.share >= _ALWAYS else f"It {'mostly' if rule.share > 0.5 else 'often'} {said}"


def _threshold_chart(rule: Threshold, moods: Sequence[str], file: str, title: str) -> Chart:
    series = [
        Panel(
            f"When {mood}" if len(moods) > 1 else "",
            [Point.exact(_place(x), 100 * y, "") for x, y in zip(rule.places, chances, strict=True)],
        )
        for mood, chances in zip(moods, rule.chances, strict=True)
    ]
    caption = (
        f"Real situations, asked again with each value of {rule.field}. The choice turns on it in "
        f"{hundredths(rule.share, 0)} of 100, which are shown."
    )
    if not rule.by and len(moods) > 1:
        caption += " They are sorted into thirds by the player's own hopes."
    return Chart(file, title.rstrip("."), Curves(series, rule.field, f"Picks {_name(rule.option)}, in 100"), caption)


def _place(value: float) -> float:
    return int(value) if value == int(value) else value


def _between(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(map(amount, (low, high))))


def _top(shares: Sequence[float]) -> int:
    return max(range(len(shares)), key=shares.__getitem__)


def _by_field(habit: Habit, trend: Trend) -> str:
    runs = [
        (option, [ends for ends, _ in group])
        for option, group in itertools.groupby(zip(trend.ranges, trend.shares, strict=True), lambda each: _top(each[1]))
    ]
    if len(runs) == 1:
        shares = [each[runs[0][0]] for each in trend.shares]
        least, most = (trend.ranges[shares.index(end(shares))] for end in (min, max))
        return (
            f"Its favourite is {_name(habit.options[runs[0][0]])}: from {hundredths(min(shares), 0)} times in 100 "
            f"where {trend.field} is {_between(*least)}, to {hundredths(max(shares), 0)} where it is {_between(*most)}."
        )
    told = [
        f"{_name(habit.options[option])} at {_between(ranges[0][0], ranges[-1][1])}"
        for option, ranges in wording.ends(runs, _MOST_RUNS)
    ]
    return f"Its favourite goes by {trend.field}{', such as' if len(told) < len(runs) else ':'} {listing(told)}."


def _trend_chart(habit: Habit, trend: Trend, file: str) -> Chart:
    ranked = sorted(range(len(habit.options)), key=lambda option: -max(each[option] for each in trend.shares))
    series = [
        Panel(
            wording.sentence(_name(habit.options[option])),
            [
                Point.exact(_between(*at), 100 * each[option], "")
                for at, each in zip(trend.ranges, trend.shares, strict=True)
            ],
        )
        for option in sorted(ranked[:_MOST_SERIES])
    ]
    caption = f"The {_MOST_SERIES} options that it picks most." if len(ranked) > _MOST_SERIES else ""
    return Chart(file, f"What it picks, by {trend.field}", Curves(series, trend.field, "Times in 100"), caption)


def _taken(habit: Habit) -> list[Point]:
    """Each option that is offered at all often, the most taken first, with the least and most of any training."""
    points = []
    for option, name in enumerate(habit.options):
        shares = [share for each in habit.taken if (share := each[option]) is not None]
        if shares and habit.offered[option] >= min(_OFTEN_OFFERED, max(habit.offered)):
            points.append(Point(_name(name), 100 * sum(shares) / len(shares), 100 * min(shares), 100 * max(shares)))
    return sorted(points, key=lambda point: -point.value)


def _favourites(habit: Habit) -> str:
    first, *others = _taken(habit)[: min(_MOST_NAMED, len(habit.options) - 1)]
    rest = "".join(f", then {each.position} ({each.value:.0f})" for each in others)
    return f"When it may, it picks {first.position} most ({first.value:.0f} times in 100){rest}."


def _shunned(habit: Habit) -> str:
    """Seldom beside what an even choice would give, and in every training."""
    even = 100 / sum(habit.offered)
    names = [str(each.position) for each in _taken(habit) if each.high < min(100 * _SELDOM, even / 10)]
    if not names:
        return ""
    told = listing(names, "or") if len(names) <= 2 * _MOST_NAMED else f"{len(names)} of the options"
    return f"It hardly ever picks {told}."


def _heeds(habit: Habit) -> str:
    if not habit.varies:
        return "Its view never changes, which may be too little to play from."
    ranked = sorted(habit.heeded, key=lambda name: -habit.heeded[name])
    heeded = [name for name in ranked[:_MOST_NAMED] if habit.heeded[name] >= _HEEDED]
    ignored = [name for name in ranked if habit.heeded[name] < _IGNORED]
    if not heeded:
        return "Nothing in its view sways it much."
    rest = f", and hardly at {listing(ignored, 'or')}" if 0 < len(ignored) <= _MOST_NAMED else ""
    return f"It looks most at {listing(heeded)}{rest}." if len(ranked) > 1 else ""


def _options_chart(habit: Habit, file: str) -> Chart:
    points = _taken(habit)
    shown = wording.ends(points, _MOST_ROWS)
    caption = joined(
        "Lines run from the training that takes it least to the one that takes it most. How often an option is taken "
        "says little of its worth.",
        f"The most and least taken of {len(points):,}. All are in choices.csv." if len(shown) < len(points) else "",
    )
    title = f"It picks {points[0].position} most readily"
    return Chart(f"{file}-options", title, Dots([Panel("", shown)], "Times in 100 that it is allowed"), caption)


def _view(situation: Situation) -> str:
    return ", ".join(f"{name} is {' '.join(map(amount, numbers))}" for name, numbers in situation.view.items())


def _picks(habit: Habit, situation: Situation) -> str:
    ranked = sorted(zip(situation.chances, habit.options, strict=True), key=lambda each: -each[0])[:_MOST_NAMED]
    return ", ".join(
        f"{_name(name)} ({hundredths(share, 0)})" for share, name in ranked if share >= min(_SELDOM, ranked[0][0])
    )


def _commonest(habit: Habit) -> str:
    if not habit.situations or not habit.varies:
        return ""
    usual = habit.situations[0]
    option = _top(usual.chances)
    return (
        f"In its commonest situation, where {_view(usual)}, its favourite is {_name(habit.options[option])} "
        f"({hundredths(usual.chances[option], 0)} times in 100)."
    )


def _situations(habit: Habit) -> Iterator[TextTable]:
    if len(habit.situations) > 1:
        rows = [[_view(each), hundredths(each.share), _picks(habit, each)] for each in habit.situations]
        yield TextTable(["The commonest situations", "Times in 100", "It picks (times in 100)"], rows)
