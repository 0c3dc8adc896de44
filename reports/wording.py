"""How numbers and settings are put into words."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Protocol, TypeVar

from tabletop_balance.analysis.results.run import CHARACTER, TABLE, Average, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import Estimate, Figure
from tabletop_balance.analysis.results.targets import DIFFICULTY, by_of
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import fold, listing
from tabletop_balance.simulate.setting import Slot

Item = TypeVar("Item")
Key = TypeVar("Key")
NO_FIGURE = "–"
_MOST_LISTED, _MOST_DIGITS = 4, 12
_WIDEST_UNSAID = 0.05


class Named(Protocol):
    """A simulated rate, or one of real plays."""

    @property
    def by(self) -> str: ...
    @property
    def name(self) -> str: ...


def figure(value: float, digits: int = 1, *, sign: bool = False) -> str:
    if math.isnan(value):
        return NO_FIGURE
    return f"{round(value, digits) + 0.0:{'+' if sign else ''},.{digits}f}"


def amount(value: float) -> str:
    """With the decimals that it has, up to three."""
    return figure(value, 3).rstrip("0").rstrip(".")


def digits_for(values: Iterable[float], usual: int) -> int:
    """Decimals enough that the smallest of them, unless it is 0, shows two digits."""
    smallest = min((abs(value) for value in values if abs(value) > 0), default=1.0)
    return min(max(usual, 1 - math.floor(math.log10(smallest))), _MOST_DIGITS)


def hundredths(share: float, digits: int = 1, *, sign: bool = False) -> str:
    return figure(100 * share, digits, sign=sign)


def interval(estimate: Figure, scale: float = 100, digits: int = 1) -> str:
    if math.isnan(estimate.low):
        return NO_FIGURE
    return f"{figure(scale * estimate.low, digits)} to {figure(scale * estimate.high, digits)}"


def doubt(estimate: Rate | Estimate) -> str:
    """Follows a share that rests on too few games to be quoted bare."""
    is_rough = estimate.high - estimate.low > _WIDEST_UNSAID
    return f" (or anywhere from {interval(estimate, digits=0)})" if is_rough else ""


def span(values: Iterable[float], digits: int = 1, scale: float = 1) -> str:
    """`2.4 to 6.5`, or a single figure where they agree."""
    known = [scale * value for value in values if not math.isnan(value)] or [math.nan]
    return " to ".join(dict.fromkeys(figure(end(known), digits) for end in (min, max)))


def ends(ranked: Sequence[Item], most: int) -> list[Item]:
    """All of them if they fit, and else the first and the last few."""
    return list(ranked) if len(ranked) <= most else [*ranked[: most // 2], *ranked[-(most // 2) :]]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def few(names: Sequence[str], word: str = "and") -> str:
    """A list that stays short: `A, B, C, D and 3 others`."""
    if len(names) > _MOST_LISTED + 1:
        return listing([*names[:_MOST_LISTED], f"{len(names) - _MOST_LISTED:,} others"], word)
    return listing(names, word)


def players_of(sizes: Iterable[int], word: str = "and") -> str:
    counts = sorted(set(sizes))
    return f"{listing(counts, word)} player{'s' * (counts != [1])}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.15g} {noun if count == 1 else plural or noun + 's'}"


def about(count: float) -> str:
    """Rounded up to two digits."""
    if count > 10**12:
        return "more than a trillion"
    step = 10 ** max(0, len(str(int(count))) - 2)
    return f"about {math.ceil(count / step) * step:,}"


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", fold(text)).strip("-")[:40] or "game"


def noun(by: str) -> str:
    """A kind of estimate. A setup goes by the designer's own word, such as `start_region` or `objectives`."""
    return by.replace("_", " ")


def _is_plural(by: str) -> bool:
    return bool(re.search("[^sui]s$", by))


def singular(by: str) -> str:
    return f"deal of {noun(by)}" if _is_plural(by) else noun(by)


def plural(by: str) -> str:
    if _is_plural(by):
        return noun(by)
    return re.sub("(?<=[^aeiou])y$", "ie", noun(by)) + ("es" if by.endswith(("s", "x", "ch", "sh")) else "s")


def topic_of(target: str) -> str:
    """What a target of fairness is about. It follows `the`."""
    return target if target == DIFFICULTY else plural(by_of(target))


def _called(by: str, name: str) -> str:
    if by == CHARACTER or fold(name).startswith(f"{fold(noun(by))} "):
        return name
    return {TABLE: "the table", SCORE: "a lone player"}.get(by, f"{noun(by)} {name}")


def who(rate: Named) -> str:
    """A character goes by its name alone, as `Team Red` does, and anything else by its kind too: `seat 2`.

    Within a setup that all share, it is `seat 2 (board Desert)`.
    """
    if isinstance(rate, Rate) and rate.within:
        return f"{_called(*rate.within[1:])} ({shared_setup(rate)})"
    return _called(rate.by, rate.name)


def shared_setup(rate: Rate) -> str:
    return _called(rate.by, rate.within[0]) if rate.within else ""


def subject(rate: Named) -> str:
    """To open a sentence, or to label a row. A designer's own name keeps its case."""
    return name if (name := who(rate)) == rate.name else sentence(name)


def quantity(rate: Rate) -> str:
    return "the average score" if rate.by == SCORE else f"{who(rate)}'s wins in 100"


def score_digits(results: Sequence[SettingResult]) -> int:
    return digits_for((each.scores[-1].scale / 10 for each in results if each.scores), 1)


def digits_of(rate: Rate, usual: int = 1) -> int:
    """`usual` is for a win rate. A score takes as many decimals as its size calls for."""
    return score_digits([rate.result]) if isinstance(rate, Average) else usual


def in_units(rate: Rate, value: float, digits: int = 1, *, sign: bool = False) -> str:
    """One of its figures, as wins in 100 or as a score."""
    return figure(rate.unit * value, digits_of(rate, digits), sign=sign)


def interval_in_units(rate: Rate, estimate: Estimate | None = None) -> str:
    return interval(estimate or rate, rate.unit, digits_of(rate))


def all_fair(everyone: str, margin: float, *, is_score: bool = False) -> str:
    points = round(100 * margin, 6)
    within = f"{points:g}% of the score" if is_score else f"{counted(points, 'win')} in 100"
    return f"{everyone} is fair, to within {within}"


def band(rate: Rate) -> str:
    return " to ".join(f"{100 * edge:g}" for edge in rate.band or ())


def wins(rate: Rate, among: Iterable[Rate] = ()) -> str:
    """`wins 41 games in 100; fair is 33`, with a decimal where whole numbers would blur the gap.

    It names the table size if any rate `among` which this one was chosen has another.
    """
    if isinstance(rate, Average):
        return f"scores {in_units(rate, rate.value)} on average; the others score {in_units(rate, rate.fair)}"
    digits = 0 if abs(rate.excess) >= 0.04 else 1
    players, fair = rate.result.setting.players, hundredths(rate.fair, digits)
    size = (
        f" with {counted(players, 'player')}" if any(each.result.setting.players != players for each in among) else ""
    )
    against = f"fair is {fair}{size}"
    if rate.band:
        against = f"the target is {band(rate)}{size}"
    elif rate.result.kind == COOPERATIVE:
        against = f"without {'them' if rate.by == CHARACTER else 'it'} the table wins {fair}{size}"
    won = hundredths(rate.value, digits)
    return f"wins {won} game{'s' if won != '1' else ''} in 100; {against}"


def margin_of(result: SettingResult) -> str:
    return counted(round(100 * result.margin, 6), "point")


def axes(result: SettingResult, without: Collection[str] = ()) -> dict[str, object]:
    """What can tell one setting of a game from another. The style leaves out any role that is in `without`."""
    setting, style = result.setting, result.setting.style
    if any(role in without and not Slot.parse(role).who for role in setting.strategies):
        kept = (slot for slot in setting.strategies if slot not in without and slot not in setting.varied)
        style = ", ".join(dict.fromkeys(setting.strategies[slot]["label"] for slot in kept if not Slot.parse(slot).who))
    every = {"mode": setting.rules.get("mode"), "players": setting.players, "style": style, **setting.varied}
    return {axis: value for axis, value in every.items() if axis not in without}


def axis_value(axis: str, value: object) -> str:
    players = "1 player" if value == 1 else f"{value} players"
    return {"mode": f"{value}", "players": players, "style": f"{value}"}.get(axis, f"{axis}={value}")


def differing_axes(results: Sequence[SettingResult], without: Collection[str] = ()) -> list[str]:
    described = [axes(result, without) for result in results]
    return [axis for axis in described[0] if len({each.get(axis) for each in described}) > 1]


def namer(results: Sequence[SettingResult], without: Collection[str] = ()) -> Callable[[SettingResult], str]:
    """Names a setting by just what sets it apart from the others."""
    shown = differing_axes(results, without)
    return lambda result: describe(result, shown, without)


def describe(result: SettingResult, only: Iterable[str] | None = None, without: Collection[str] = ()) -> str:
    values = axes(result, without)
    wanted = values if only is None else only
    return ", ".join(axis_value(axis, values[axis]) for axis in wanted if values.get(axis) is not None)


def size_and_mode(result: SettingResult) -> str:
    mode = result.setting.rules.get("mode")
    return counted(result.setting.players, "player") + (f" in {mode} mode" if mode else "")


def situation(result: SettingResult) -> str:
    """A setting as part of a sentence: `4 players in essential mode (greedy survivors, hunting killers)`."""
    details = ["style", *([] if result.setting.experiment else result.setting.varied)]
    return f"{size_and_mode(result)} ({describe(result, details)})"


def only_where(found: Sequence[SettingResult], results: Sequence[SettingResult]) -> str:
    """`A gap shows in 8 of 44 settings, only in essential mode.`"""
    if len(found) == len(results):
        return f"A gap shows in {'both' if len(results) == 2 else f'all {len(results):,}'} settings."
    everywhere = _values_by_trait(results)
    limits = [
        f"{trait[1]} {listing(values, 'or')} {'player' if values == [1] and trait[2] else trait[2]}".strip()
        for trait, values in _values_by_trait(found).items()
        if len(values) <= _MOST_LISTED and None not in values and len(values) < len(everywhere[trait])
    ]
    return f"A gap shows in {len(found):,} of {len(results):,} settings{', only ' if limits else ''}{listing(limits)}."


def _values_by_trait(results: Sequence[SettingResult]) -> dict[tuple[str, str, str], list[object]]:
    """The different values of each thing that can set settings apart, by its name and the words round it."""
    traits: dict[tuple[str, str, str], dict[object, None]] = {}
    for setting in (result.setting for result in results):
        own = {("mode", "in", "mode"): setting.rules.get("mode"), ("players", "with", "players"): setting.players}
        for role, player in setting.strategies.items():
            if not Slot.parse(role).who and not any(key.startswith(f"{role}.") for key in setting.varied):
                own[role, "with", ""] = player["label"]
        for key, value in setting.varied.items():
            own[key, f"where {key} is", ""] = value
        for trait, value in own.items():
            traits.setdefault(trait, {})[value] = None
    return {trait: list(values) for trait, values in traits.items()}
