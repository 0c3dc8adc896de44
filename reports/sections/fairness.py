"""Are the teams, characters or seats equal? The answer, figure and table that every game's report has."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TEAM, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Dots, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import standings, verdicts
from tabletop_balance.reports.sections.standings import Group, extremes, is_unfair, rates_by, results_of, worst_first
from tabletop_balance.reports.sections.verdicts import undecided_note, unfair_note, unfinished_note, verdict_on
from tabletop_balance.reports.wording import hundredths, joined, sentence, wins
from tabletop_balance.simulate.ending import COOPERATIVE, TEAMS

__all__ = ["extremes", "is_unfair", "rates_by", "undecided_note", "unfair_note", "verdict_on", "worst_first"]

MOST_ROWS, _MOST_EXTREMES = 14, 4
WIN_AXIS = "Wins in 100"


def both_ends(rates: Sequence[Rate], count: int) -> list[Group]:
    """The furthest from fair, half of them above and half below, the highest first."""
    ranked = standings.groups(rates)
    above, below = ([each for each in ranked if (each.lead.excess > 0) == high] for high in (True, False))
    shown = above[: max(count // 2, count - len(below))] + below[: max(count // 2, count - len(above))]
    return sorted(shown, key=lambda each: -each.lead.excess)


def subject(rate: Rate) -> str:
    return verdicts.subject(Group(rate, [rate]))


def point(rate: Rate, position: object, note: str = "", *, from_fair: bool = False) -> Point:
    value, low, high = (100 * (each - (rate.fair if from_fair else 0)) for each in (rate.value, rate.low, rate.high))
    return Point(position, value, low, high, verdicts.standing(rate), note)


def _drawn(rates: Sequence[Rate]) -> list[Rate]:
    """Where styles and table sizes both differ, the size and mode with the widest gap stand for the rest."""
    results = results_of(rates)
    if not set(wording.differing_axes(results)) - {"players"} or len({each.setting.players for each in results}) == 1:
        return list(rates)
    worst = wording.size_and_mode(worst_first(rates)[0].result)
    return [rate for rate in rates if wording.size_and_mode(rate.result) == worst]


def rate_dots(rates: Sequence[Rate]) -> Dots:
    """One panel: everyone if there is one table, a row for each table if they fit, and else the extremes."""
    results, margin = results_of(rates), 100 * rates[0].result.margin
    row_of, names = wording.namer(results), dict.fromkeys(rate.name for rate in rates)
    # Where there are several fair shares, only the gaps can share a line.
    from_fair = len({round(rate.fair, 9) for rate in rates}) > 1 or rates[0].is_relative
    axis, line = "Wins in 100, above or below the fair share", "fair share"
    if results[0].kind == COOPERATIVE:
        axis, line = "Wins in 100 that the character adds", "as without them"
    if len(results if len(results) > 1 else names) > MOST_ROWS:
        points = [
            point(rate, f"{verdicts.subject(group)}: {row_of(rate.result)}".rstrip(": "), from_fair=True)
            for group in both_ends(rates, MOST_ROWS - 2)
            for rate in group.members
        ]
        return Dots([Panel("", points, 0)], axis, margin, line)
    points = []
    for result in results:
        own = [rate for rate in rates if rate.result is result]
        notes = {group.lead: _note(group) for group in standings.cases(own) if len(names) > 1}
        points += [
            point(rate, row_of(result), notes.get(rate, ""), from_fair=from_fair)
            if len(results) > 1
            else point(rate, subject(rate), from_fair=from_fair)
            for rate in own
        ]
    title = wording.size_and_mode(results[0]) if len(set(map(wording.size_and_mode, results))) == 1 else ""
    panel = Panel(title, points, 0 if from_fair else 100 * rates[0].fair)
    return Dots([panel], axis if from_fair else WIN_AXIS, margin, line)


def _undrawn(rates: Sequence[Rate]) -> str:
    if not (known := [rate for rate in rates if rate.games]):
        return ""
    gaps = " to ".join(hundredths(end(rate.excess for rate in known), sign=True) for end in (min, max))
    return f"At the other {wording.counted(len(results_of(rates)), 'table')}, gaps run from {gaps} wins in 100."


def _note(group: Group) -> str:
    return group.lead.name if len(group.members) == 1 or group.lead.by == SEAT else f"{len(group.members)} alike"


def rate_table(rates: Sequence[Rate]) -> TextTable:
    results = results_of(rates)
    name_of, several = wording.namer(results), len(results) > 1
    shown = both_ends(rates, _MOST_EXTREMES) if len(rates) > MOST_ROWS else [Group(rate, [rate]) for rate in rates]
    rows = [
        [
            verdicts.subject(group),
            *([name_of(group.lead.result)] if several else []),
            wording.span((rate.value for rate in group.members), scale=100),
            " to ".join(map(hundredths, (min(r.low for r in group.members), max(r.high for r in group.members)))),
            hundredths(group.lead.fair),
            " or ".join(dict.fromkeys(map(verdicts.standing, [group.lead, *group.members]))),
        ]
        for group in shown
    ]
    fair = "Without them" if results[0].kind == COOPERATIVE else "Fair"
    header = [sentence(rates[0].by), *(["Setting"] if several else []), "Wins in 100", "Interval", fair, "Verdict"]
    count = sum(len(group.members) for group in shown)
    rest = f"The furthest above and below fair: {count} of {len(rates):,}. All are in win_rates.csv."
    wider = "A verdict also allows for the unfinished games." if any(result.unfinished for result in results) else ""
    return TextTable(header, rows, joined(rest if count < len(rates) else "", wider))


def finding(rates: Sequence[Rate], everyone: str) -> str:
    if any(map(is_unfair, rates)):
        worst = standings.groups(rates)[0]
        name = f"At worst, {verdicts.name_of(worst)}" if len(results_of(rates)) > 1 else verdicts.subject(worst)
        if len(worst.members) > 1:
            return f"{name} is {'ahead' if worst.lead.excess > 0 else 'behind'}: the furthest {wins(worst.lead, rates)}"
        player = "'s player" if standings.is_mixed(worst.lead) else ""
        return f"{name}{player} {wins(worst.lead, rates)}"
    fair, is_blocked = sum(rate.verdict == FAIR for rate in rates), any(rate.is_blocked for rate in rates)
    if 0 < fair < len(rates):
        return f"Fair in {fair:,} of {len(rates):,} win rates, and otherwise undecided"
    if not fair and any(rate.is_outplayed for rate in rates):
        return "Undecided: the learned player can be outplayed"
    if not fair and any(rate.needs_effort for rate in rates):
        return "The trainings differ too much to tell who is fair"
    return f"{everyone} is fair" if fair else f"Too few games {'finish ' if is_blocked else ''}to tell who is fair"


def evidence(rates: Sequence[Rate], name: str, everyone: str, title: str = "") -> list[Block]:
    """The figure and the table."""
    if not any(rate.games for rate in rates):
        return ["No game finished, so there are no win rates."]
    first = rates[0].result
    caption = (
        f"Lines are intervals, often smaller than their dots. The band is the margin of {wording.margin_of(first)}."
    )
    title = title or finding(rates, everyone)
    drawn = _drawn(rates)
    caption = joined(caption, _undrawn([rate for rate in rates if rate not in drawn]))
    chart = Chart(f"{wording.slug(first.game.name)}-{name}", title, rate_dots(drawn), caption)
    return [chart, rate_table(rates)]


def seat_verdict(results: Sequence[SettingResult], opening: Callable[[Sequence[Rate]], str]) -> str:
    """`opening` gives the short answer, from those rates that speak of the game."""

    def answer(some: Sequence[SettingResult]) -> str:
        rates = rates_by(some, SEAT)
        own = standings.judged(rates)
        return joined(opening(own) if own else "", verdict_on(rates, "Every seat"))

    notes = verdicts.handicap_note(results), verdicts.seating_note(rates_by(results, SEAT))
    return joined(verdicts.told_in_order(results, answer, SEAT), *notes)


def _section(rates: Sequence[Rate], title: str, question: str, verdict: str, *, headline: bool = True) -> Section:
    by, results = rates[0].by, results_of(rates)
    answer = Answer(question, joined(verdict, unfinished_note(results)), verdicts.dependence(rates, by), headline)
    notes = [verdicts.symmetry_note(results, by), undecided_note(rates)] if extremes(rates) else []
    if results[0].kind == TEAMS and by != TEAM:
        notes.append(
            f"Fair is what the {by}'s teams would give it: how often their members win. So one that is always on "
            "the same team, with the same teammates, is fair whatever that team wins."
        )
    reading = joined(answer.reading, *(note for note in notes if note not in verdict))
    blocks = evidence(rates, f"{by}s", f"Every {by}")
    if not headline and len(results) > 1:
        reading, blocks = (
            answer.reading,
            [replace(each, is_printed=False) for each in blocks if isinstance(each, Chart)],
        )
    return Section(title, [reading, *blocks], [answer])


def _is_news(rates: Sequence[Rate], covered: str | None) -> bool:
    """Whether anyone else stands out, other than by sharing what `covered` gains or loses."""
    if covered is None or any(is_unfair(rate) and standings.is_mixed(rate) for rate in rates):
        return True
    for result in results_of([rate for rate in rates if is_unfair(rate)]):
        worst, *others = worst_first(rates_by([result], CHARACTER))
        if worst.name != covered or any(each.verdict == worst.verdict for each in others):
            return True
    return False


def characters(results: Sequence[SettingResult], covered: str | None = None) -> Section | None:
    """`covered` has a section of their own. Their gain is the others' loss, which is then no news by itself."""
    if not (rates := rates_by(results, CHARACTER)):
        return None
    verdict = verdicts.told_in_order(results, lambda some: _equal(some, covered), CHARACTER)
    verdict = joined(verdict, verdicts.seating_note(rates))
    return _section(rates, "Characters", "Are the characters equal?", verdict, headline=_is_news(rates, covered))


def _equal(results: Sequence[SettingResult], covered: str | None) -> str:
    rates = rates_by(results, CHARACTER)
    own = standings.judged(rates)
    if not (unfair := results_of([rate for rate in own if is_unfair(rate)])):
        return joined("Yes." if {rate.verdict for rate in own} == {FAIR} else "", verdict_on(rates, "Every character"))
    opening = "No." if len(unfair) == len(results_of(own)) else "Not always."
    if _is_news(rates, covered):
        return f"{opening} {verdict_on(rates, 'Every character')}"
    other = max((rate for rate in rates if rate.name != covered), key=lambda rate: abs(rate.excess))
    return f"{opening} It is {covered} who stands out. The furthest of the others {wins(other, rates)}."


def teams(results: Sequence[SettingResult]) -> Section | None:
    if not (rates := rates_by(results, TEAM)):
        return None
    return _section(rates, "Teams", "Are the teams balanced?", verdicts.told_in_order(results, _balanced, TEAM))


def _balanced(results: Sequence[SettingResult]) -> str:
    rates = rates_by(results, TEAM)
    opening = "Yes." if {rate.verdict for rate in rates} == {FAIR} else ""
    if unfair := results_of([rate for rate in rates if is_unfair(rate)]):
        opening = "No." if len(unfair) == len(results) else "Not always."
    return joined(opening, verdict_on(rates, "Every team"))


def seats(results: Sequence[SettingResult]) -> Section:
    return _section(rates_by(results, SEAT), "Seats", "Does going first win?", seat_verdict(results, first_wins))


def first_wins(rates: Sequence[Rate]) -> str:
    verdicts = {rate.verdict for rate in rates if rate.name == "1"}
    if OVERPOWERED not in verdicts:
        return "No." if UNDECIDED not in verdicts else ""
    if UNDERPOWERED in verdicts:
        return "It depends."
    return "Sometimes." if FAIR in verdicts else "At least sometimes." if UNDECIDED in verdicts else "Yes."
