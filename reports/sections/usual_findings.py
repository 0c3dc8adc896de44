"""The findings that any game can have."""

from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.targets import DIFFICULTY
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Dots, Finding, Panel, Point, Section
from tabletop_balance.reports.sections import difficulty, fairness, measures, scores, verdicts
from tabletop_balance.reports.sections.findings import (
    LEAVE_IT,
    MOST_ROWS,
    Fairness,
    as_printed,
    gap_of,
    unseated_note,
    what_would_settle,
    whose_play,
    with_findings,
    yes_if_fair,
)
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.reports.sections.standings import UNFAIR, is_unfair, rates_by
from tabletop_balance.reports.wording import counted, joined
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE

_MOST_STYLES, _MOST_WHAT_IFS = 2, 2


def seats(results: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    section = fairness.seats(results)
    return with_findings(section, Fairness(_question(section), SEAT, fairness.first_wins, playbook).finding(results))


def equals(section: Section | None, by: str, results: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    """Adds the finding on whether the characters, or the teams, are equal."""
    if not section:
        return None
    opening = (lambda _rates: "") if results[0].kind == COOPERATIVE else yes_if_fair
    return with_findings(section, Fairness(_question(section), by, opening, playbook).finding(results))


def _question(section: Section) -> str:
    return section.answers[0].question


def how_hard(results: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    if not (section := difficulty.section(results)):
        return None
    best = playbook.strongest(results)
    rates, others = rates_by(as_printed(best), TABLE), [each for each in as_printed(results) if each not in best]
    rest = [rate for rate in rates_by(others, TABLE) if rate.games]
    styles: dict[str, list[float]] = {}
    for rate in sorted(rest, key=lambda each: -each.value):
        styles.setdefault(playbook.players([rate.result]), []).append(rate.value)
    told = [
        f"With {name}, the table wins {wording.span(styles[name], 0, 100)} in 100."
        for name in wording.ends(list(styles), _MOST_STYLES)
    ]
    advice = LEAVE_IT + " Expect new players to lose more often." * any(r.excess < 0 and is_unfair(r) for r in rest)
    if any(rate.verdict == UNDECIDED for rate in rates):
        advice = joined("Change nothing yet.", what_would_settle(rates))
    elif stronger := unseated_note(best, others):
        advice = joined("Change nothing yet.", stronger)
    name_of, size = wording.namer(as_printed(best), ["style"]), gap_of(rates)
    points = [
        fairness.point(rate, name_of(rate.result) or counted(rate.result.setting.players, "player"))
        for rate in wording.ends([rate for rate in rates if rate.games], MOST_ROWS)
    ]
    picture = Dots(
        [Panel("", points, 100 * rates[0].fair)], difficulty.WIN_AXIS, 100 * rates[0].margin, "", band="target"
    )
    finding = Finding(
        _question(section),
        joined(verdicts.printed_first(best, difficulty.in_short), difficulty.target(rates[0])),
        joined(*told, verdicts.unfinished_note(best), whose_play(best, results)),
        picture if points else None,
        "" if size else advice,
        size=size,
        risk=gap_of(rest),
        target=DIFFICULTY if size else "",
        is_asked=True,
    )
    return with_findings(section, finding)


def solo(results: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    if not (section := scores.solo(results)):
        return None
    if not (scored := [result for result in results if result.kind == SCORE and result.scores]):
        answer, _, how = section.answers[0].verdict.partition(". ")
        return with_findings(section, Finding(_question(section), f"{answer}.", advice=how, is_asked=True))
    best, digits = playbook.strongest(as_printed(scored)), scores.digits_of(scored)
    ranked = sorted(as_printed(scored), key=lambda each: -each.achievement.value)
    others = [
        f"With {playbook.players([each])}, the average is {wording.figure(each.achievement.value, digits)}."
        for each in wording.ends([each for each in ranked if each not in best], _MOST_STYLES)
    ]
    name_of = wording.namer(ranked)
    points = [
        Point.of(name_of(each) or each.setting.style, each.achievement) for each in wording.ends(ranked, MOST_ROWS)
    ]
    low, middle, high = map(wording.amount, best[0].scores[-1].deciles)
    finding = Finding(
        _question(section),
        scores.averages(best),
        joined(*others, verdicts.unfinished_note(best), whose_play(best, scored)),
        Dots([Panel("", points)], "Average score"),
        f"For a table of ranks: with {playbook.players(best[:1])}, about one game in ten scores {low} or less, half "
        f"reach {middle}, and about one in ten reaches {high}. Nothing proves that a person cannot score more.",
        is_asked=True,
    )
    return with_findings(section, finding)


def solo_characters(results: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    section = scores.characters(results)
    best = playbook.strongest(as_printed([result for result in results if result.kind == SCORE and result.scores]))
    if not section or not (edges := scores.edges(best)):
        return section
    gaps = [100 * abs(edge.gap.value) / edge.scale for _, _, edge in edges if edge.verdict in UNFAIR]
    points = [Point.of(name, edge.gap, kind=edge.verdict) for result, name, edge in edges if result is edges[0][0]]
    is_open = any(edge.verdict == UNDECIDED for _, _, edge in edges)
    cure = (
        "train the learned player for longer" if any(edge.needs_effort for _, _, edge in edges) else "play more games"
    )
    finding = Finding(
        _question(section),
        scores.verdict_on(best),
        whose_play(best, results),
        picture=Dots([Panel("", points[:MOST_ROWS], 0)], "Average score, beyond the others'", line="the others"),
        advice="" if gaps else f"Change nothing yet: {cure}." if is_open else LEAVE_IT,
        size=max(gaps, default=0.0),
        target=f"{CHARACTER}s" if gaps else "",
    )
    return with_findings(section, finding)


def what_ifs(section: Section | None) -> Section | None:
    """The designer asked these, so they are on page one."""
    advice = (
        "The tables of what-ifs give what was measured at each value. Confirm your choice on another --seed before you "
        "print it."
    )
    found = (
        [Finding(each.question, each.verdict, each.depends, is_asked=True) for each in section.answers]
        if section
        else []
    )
    found = [
        replace(each, advice=advice if not place else "Choose its value likewise.") for place, each in enumerate(found)
    ]
    return with_findings(section, *found[:_MOST_WHAT_IFS])


def tagged(section: Section | None, results: Sequence[SettingResult]) -> Section | None:
    if not (section and section.answers):
        return section
    answer = section.answers[0]
    claim, _, rest = answer.verdict.partition(measures.CAVEAT)
    advice = (
        "Tags get no verdict, so this has not been judged. If it is dealt before play, make it a character. Otherwise "
        "make it a setting, and vary it."
    )
    changes = joined(measures.CAVEAT + rest, answer.depends)
    finding = Finding(answer.question, claim.strip(), changes, advice=advice, risk=100 * measures.widest_gap(results))
    return with_findings(section, finding)
