"""Is Zeca overpowered, why, and how would a designer notice?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import CHARACTER, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import OVERPOWERED, playtests_needed
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Curves, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import common, evidence, fairness, standings, verdicts
from tabletop_balance.reports.sections.evidence import Mark
from tabletop_balance.reports.sections.fairness import Topic
from tabletop_balance.reports.sections.play import Playbook, is_learned
from tabletop_balance.reports.sections.standings import is_unfair
from tabletop_balance.reports.wording import grouped, hundredths, joined

ZECA = "Zeca"
_TOPIC = Topic(CHARACTER, ZECA, "Is Zeca overpowered?", fairness.yes_if_overpowered, ZECA)
_HABITS = {"forgetful": "forget that Zeca has a preferred action", "habit": "reach for their own preferred card"}
_WHY = {
    "forgetful": "A killer who forgets Zeca's stolen action does not aim at the very card that he favours.",
    "habit": "A killer who reaches for their own preferred card aims at the very card that Zeca has stolen.",
}
_WATCH = {
    "forgetful": "ask the killer after a round which action Zeca stole",
    "habit": "note how often killers open with their own preferred card",
}
_STEPS = 100


def section(
    results: Sequence[SettingResult], experiments: Sequence[SettingResult], playbook: Playbook
) -> Section | None:
    rates = _TOPIC.rates(results)
    if not any(rate.games for rate in rates):
        return None
    # Where nobody has a preferred action he is like anyone, and the section on all characters shows that.
    telling = [rate for rate in rates if rate.result.setting.rules["mode"] == "essential" or is_unfair(rate)]
    own = standings.judged(rates)
    finding = _finding(standings.results_of(telling or rates), playbook)
    blocks: list[Block] = [replace(finding, details=_TOPIC.details(results, playbook))]
    if len(telling) > 1:
        cases = [_case(rate, own) for rate in standings.extremes(own)]
        title = f"Zeca can be {' and '.join(cases)}" if len(cases) > 1 else ""
        blocks += evidence.blocks(telling, "zeca", title)[:1]
    blocks += [*_reasons(own), *_habits([each for each in experiments if each.setting.experiment == "habit"])]
    return Section(ZECA, blocks)


def _finding(results: Sequence[SettingResult], playbook: Playbook) -> Finding:
    found, (best, rest) = _TOPIC.finding(results, playbook), _TOPIC.split(results, playbook)
    habits = dict.fromkeys(filter(None, map(_habit_behind, standings.gaps_by_style(rest))))
    if habits and not found.target:
        first, watch = found.advice.partition(" At a real table")[0], ", and ".join(_WATCH[each] for each in habits)
        found = replace(found, advice=f"{first} At a real table, {watch}.")
    return replace(found, picture=_by_style(best, rest, playbook), is_asked=True)


def _by_style(best: Sequence[Rate], rest: Sequence[Rate], playbook: Playbook) -> Dots | None:
    """At the table that the finding speaks of: the strongest play, and each style that shows a gap."""
    if not (known := [rate for rate in (*best, *rest) if rate.games]):
        return None
    table = standings.lead_of([rate for rate in best if is_unfair(rate)] or known).result.table_key
    own = [rate for rate in known if rate.result.table_key == table]
    shown = sorted((r for r in own if r in best or is_unfair(r)), key=lambda rate: (rate not in best, -rate.excess))
    is_one = sum(rate in best for rate in shown) == 1 < len(own)
    marks = [Mark(r, "strongest play" if is_one and r in best else playbook.names(r.result)[1]) for r in shown or own]
    return evidence.dots(marks[: evidence.MOST_PICTURED], "Zeca's wins in 100")


def among_the_others(results: Sequence[SettingResult], playbook: Playbook, *, has_section: bool) -> Section:
    """All the characters. Zeca's gain is the others' loss, which is no news where he has a section of his own."""
    topic = Topic.of(CHARACTER, results[0])
    whole, rates = topic.section(results, playbook), topic.rates(results)
    if not has_section or _is_news(rates):
        return whole
    said = joined(topic.opening(rates), verdicts.in_full(rates))
    if any(map(is_unfair, rates)):
        other = max((rate for rate in rates if rate.name != ZECA), key=lambda rate: abs(rate.excess))
        rest = f"The furthest of the others {wording.wins(other, rates)}."
        said = f"{topic.opening(rates)} It is Zeca who stands out. {rest}"
    shown = whole.blocks[1:]
    if len(results) > 1:
        shown = [replace(each, is_printed=False) for each in shown if isinstance(each, Chart)]
    return Section(topic.title, [Finding(topic.question, said, verdicts.dependence(rates)), *shown])


def _is_news(rates: Sequence[Rate]) -> bool:
    """Whether anyone else stands out, other than by sharing what Zeca gains or loses."""
    if len(standings.judged(rates)) < len(rates):
        return True
    for result in standings.unfair_tables(rates):
        worst, *others = standings.worst_first(standings.rates_by([result], CHARACTER))
        if worst.name != ZECA or any(each.verdict == worst.verdict for each in others):
            return True
    return False


def _habit_behind(rate: Rate) -> str:
    """The built-in killer whose habit explains this gap, if one does."""
    killer, steals = _killer(rate.result), rate.result.setting.rules[f"preferred.{ZECA}"] == "steal"
    habit = killer["identity"].partition(":")[0] if steals and not killer["plugin_hash"] else ""
    return habit if habit in _WHY and (habit == "forgetful") == (rate.verdict == OVERPOWERED) else ""


def _case(rate: Rate, rates: Sequence[Rate]) -> str:
    """Blames the killers only where they are what sets this verdict apart."""
    killers = {_killer(each.result)["label"] for each in rates if each.verdict == rate.verdict}
    if len(killers) == 1 < len({_killer(each.result)["label"] for each in rates}):
        return f"{rate.verdict} against {killers.pop()}"
    setting = wording.namer(standings.results_of(rates), ["players"])(rate.result)
    return rate.verdict + (f' in the setting "{setting}"' if setting else "")


def _killer(result: SettingResult) -> dict[str, str]:
    return result.setting.strategies["killer"]


def _hit_rates(result: SettingResult) -> tuple[float, float]:
    """Zeca's, and the mean of the others'."""
    others = [
        value for name in result.setting.cast if name != ZECA for value in common.values([result], f"hit_rate.{name}")
    ]
    return result.measures[f"hit_rate.{ZECA}"].value, sum(others) / len(others)


def _reasons(rates: Sequence[Rate]) -> Iterator[Block]:
    stealing = [rate for rate in rates if rate.result.setting.rules[f"preferred.{ZECA}"] == "steal"]
    if any(standings.is_symmetric(rate.result, CHARACTER) for rate in stealing):
        yield (
            "The action that Zeca steals is the killer's, so no other survivor prefers it. Against a killer who treats "
            "all survivors' preferences alike, and ignores their own, he is therefore exactly as strong as anyone."
        )
    if any(is_learned(rate.result) for rate in stealing):
        yield (
            "A learned player knows when it is Zeca, and may then play in its own way. It tells its rivals apart by "
            "their cubes and cards, never by name, so it has no habit to help or harm him."
        )
    for rate in standings.extremes(rates):
        result = rate.result
        his, theirs = _hit_rates(result)
        changed = ", ".join(
            f"{name}={value}"
            for name, value in result.game.changed_rules(result.setting.rules).items()
            if name != "mode"
        )
        yield joined(
            f"He is most {rate.verdict} with {wording.situation(result)}.",
            f"These rules differ from the box: {changed}." if changed else "",
            f"He is hit on {hundredths(his, 0)} turns in 100, and the others on {hundredths(theirs, 0)}.",
            _WHY.get(_habit_behind(rate), "At the table, keep a tally of his cubes and theirs."),
            f"It would take {wording.about(playtests_needed(rate.value, rate.fair))} real games with Zeca, "
            "all played this way, to show the gap from wins alone.",
        )


def _mixed(by_count: Sequence[Rate], share: float, field: str = "value") -> float:
    """Zeca's rate when each player has the habit with chance `share`, from tables where 0, 1, 2… of them have it."""
    players = len(by_count) - 1
    chances = (math.comb(players, k) * share**k * (1 - share) ** (players - k) for k in range(players + 1))
    return float(sum(chance * getattr(rate, field) for chance, rate in zip(chances, by_count, strict=True)))


def _mixed_point(by_count: Sequence[Rate], percent: int) -> Point:
    value, low, high = (100 * _mixed(by_count, percent / 100, field) for field in ("value", "low", "high"))
    return Point(percent, value, low, high)


def _tipping_share(by_count: Sequence[Rate]) -> float | None:
    """None unless he is fair without the habit and unfair with it."""
    if is_unfair(by_count[0]) or not is_unfair(by_count[-1]):
        return None
    fair, margin = by_count[0].fair, by_count[0].result.margin
    shares = (step / _STEPS for step in range(_STEPS + 1))
    return next(share for share in shares if abs(_mixed(by_count, share) - fair) > margin) or None


def _habits(experiments: Sequence[SettingResult]) -> Iterator[Block]:
    rates = (each.rate(CHARACTER, ZECA) for each in experiments)
    tracks = grouped(rates, lambda rate: (rate.result.setting.varied["habit"], rate.result.setting.players))
    tipping = {key: share for key, track in tracks.items() if (share := _tipping_share(track)) is not None}
    if not tipping:
        return
    (habit, players), share = min(tipping.items(), key=lambda each: each[1])
    title = f"With {players} players, Zeca is unfair once about {hundredths(share, 0)} players in 100 {_HABITS[habit]}"
    series = [
        Panel(
            f"Killers who {_HABITS[name]}",
            [_mixed_point(track, percent) for percent in range(0, 101, 10)],
        )
        for (name, size), track in tracks.items()
        if size == players
    ]
    plot = Curves(
        series, "Players in 100 who have the habit", "Zeca's wins in 100", 100 / players, 100 * experiments[0].margin
    )
    yield Chart("escalpo-zeca-habits", title, plot, "Survivors are greedy, and the other killers hunt.")
    sizes = sorted({size for _, size in tracks})

    def cell(name: object, size: int) -> str:
        if (name, size) not in tracks:
            return wording.NO_FIGURE
        share = hundredths(tipping[name, size], 0) if (name, size) in tipping else wording.NO_FIGURE
        return f"{share} ({hundredths(tracks[name, size][-1].value)})"

    names = dict.fromkeys(name for name, _ in tracks)
    rows = [[f"Killers {_HABITS[name]}", *(cell(name, size) for size in sizes)] for name in names]
    caption = (
        "Zeca is unfair once so many players in 100 have the habit, among hunting killers. In brackets are his wins in "
        "100 when all have it."
    )
    yield TextTable(["How common must a habit be?", *(f"{size} players" for size in sizes)], rows, caption)
