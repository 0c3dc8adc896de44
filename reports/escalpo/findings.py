"""The card game's three questions on page one: Zeca, the killer seat and preferred actions."""

from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED, difference
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Dots, Finding, Panel, Point
from tabletop_balance.reports.escalpo import preferences, zeca
from tabletop_balance.reports.escalpo.playbook import PLAYBOOK
from tabletop_balance.reports.escalpo.zeca import ZECA
from tabletop_balance.reports.sections import common, fairness
from tabletop_balance.reports.sections.findings import LEAVE_IT, MOST_ROWS, Fairness, as_printed, lead_of
from tabletop_balance.reports.sections.play import table_of
from tabletop_balance.reports.sections.standings import is_unfair
from tabletop_balance.reports.wording import counted, hundredths, joined

_NOTABLE_CUBES = 0.1


def about_zeca(results: Sequence[SettingResult]) -> Finding | None:
    question = Fairness(zeca.QUESTION, CHARACTER, _is_he, PLAYBOOK, ZECA)
    # Where nobody has a preferred action he is like anyone.
    telling = [rate.result for rate in question.rates(results) if zeca.is_telling(rate)] or results
    if not (found := question.finding(telling)):
        return None
    best = PLAYBOOK.strongest(as_printed(telling))
    leads = question.gaps_by_style(question.rates([each for each in as_printed(telling) if each not in best]))
    if not found.target and (watch := [zeca.WATCH[habit] for rate in leads if (habit := zeca.habit_behind(rate))]):
        first = found.advice.partition(" At a real table")[0]
        found = replace(found, advice=f"{first} At a real table, {', and '.join(dict.fromkeys(watch))}.")
    return replace(found, picture=_by_style(question.rates(as_printed(telling)), best), is_asked=True)


def _is_he(rates: Sequence[Rate]) -> str:
    verdicts = {rate.verdict for rate in rates}
    if OVERPOWERED not in verdicts:
        return "" if UNDECIDED in verdicts else "No."
    return (
        "Yes."
        if len(verdicts) == 1
        else "At least sometimes."
        if verdicts == {OVERPOWERED, UNDECIDED}
        else "Sometimes."
    )


def _by_style(rates: Sequence[Rate], best: Sequence[SettingResult]) -> Dots | None:
    if not (known := [rate for rate in rates if rate.games]):
        return None
    lead = lead_of([rate for rate in known if rate.result in best and is_unfair(rate)] or known)
    table = table_of(lead.result)
    own = [rate for rate in known if table_of(rate.result) == table]
    shown = [rate for rate in own if rate.result in best or is_unfair(rate)]
    shown.sort(key=lambda rate: (rate.result not in best, -rate.excess))
    is_one = sum(rate.result in best for rate in shown) == 1 < len(own)
    points = [
        fairness.point(rate, "strongest play" if is_one and rate.result in best else PLAYBOOK.names(rate.result)[1])
        for rate in shown[:MOST_ROWS]
    ]
    axis = f"Zeca's wins in 100, with {counted(lead.result.setting.players, 'player')}"
    return Dots([Panel("", points, 100 * lead.fair)], axis, 100 * lead.margin, "fair")


def killer_seat(results: Sequence[SettingResult]) -> Finding | None:
    best = PLAYBOOK.strongest(as_printed(results))
    usual = common.typical(best)
    killer, survivor = (wording.figure(usual.measures[f"{role}_cubes"].value) for role in ("killer", "survivor"))
    role = (
        f"With {usual.setting.players} players the killer takes {killer} cubes a round and a survivor {survivor}, but "
        "everyone is the killer once, in seat order."
    )
    question = Fairness("Is the killer seat overpowered?", SEAT, _is_it, PLAYBOOK)
    if not (found := question.finding(results)):
        return None
    best_rates = question.rates(best)
    rest = question.rates([each for each in as_printed(results) if each not in best])
    picture = found.picture
    if not found.size and (leads := question.gaps_by_style(rest)):
        picture = _seats_beside(leads[0], best_rates)
    return replace(found, changes=joined(role, found.changes), picture=picture, is_asked=True)


def _is_it(rates: Sequence[Rate]) -> str:
    if any(map(is_unfair, rates)):
        return "It matters who is the killer when."
    return "No." if {rate.verdict for rate in rates} == {FAIR} else ""


def _seats_beside(other: Rate, best: Sequence[Rate]) -> Dots | None:
    """The first and the last killer, under the strongest play and under the style that parts them most."""
    table, players = table_of(other.result), other.result.setting.players
    same = [rate.result for rate in best if table_of(rate.result) == table]
    styles = [*((each, "strongest play") for each in same[:1]), (other.result, PLAYBOOK.names(other.result)[1])]
    points = [
        replace(fairness.point(result.rate(SEAT, seat), label), kind=kind)
        for seat, label in ((1, "First killer"), (players, "Last killer"))
        for result, kind in styles
    ]
    return Dots(
        [Panel("", points, 100 * other.fair)], f"Wins in 100, with {players} players", 100 * other.margin, "fair"
    )


def preferred(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Finding | None:
    if not (essential := [result for result in results if "preferred_cubes" in result.measures]):
        return None
    result = common.typical(PLAYBOOK.strongest(as_printed(essential)))
    bonus, total = (wording.figure(result.measures[f"{kind}_cubes"].value, 1) for kind in ("preferred", "survivor"))
    answer = f"{bonus} of the {total} cubes that a survivor earns in a round, with {result.setting.players} players."
    same = [each for each in essential if each is not result and table_of(each) == table_of(result)]
    changes = _other_worth(result, same)
    advice = "Nothing here calls for a change. To see what a character loses without one, sweep with --experiments."
    points = [
        Point.of(label, result.measures[name])
        for label, name in (("All", "survivor_cubes"), ("Bonus", "preferred_cubes"))
    ]
    picture = Dots([Panel("", points)], f"A survivor's cubes a round, with {result.setting.players} players")
    if (pairs := preferences.with_and_without(experiments)) and all(rate.games for rate in pairs[-1]):
        having, lacking = pairs[-1]
        loss = (
            f"Without one, {having.name} wins {hundredths(lacking.value, 0)} games in 100{wording.doubt(lacking)}, not "
            f"{hundredths(having.value, 0)}{wording.doubt(having)}, with {PLAYBOOK.players([having.result])}."
        )
        matters = difference(having, lacking).low > having.margin
        changes = joined(changes, loss)
        advice = LEAVE_IT + (" Give any new character a preferred action too." if matters else "")
        points = [fairness.point(having, "With one"), fairness.point(lacking, "Without")]
        axis = f"{having.name}'s wins in 100, with {having.result.setting.players} players"
        picture = Dots([Panel("", points, 100 * having.fair)], axis, 100 * having.margin, "fair")
    return Finding(preferences.QUESTION, answer, changes, picture, advice, is_asked=True)


def _other_worth(best: SettingResult, others: Sequence[SettingResult]) -> str:
    """The style that clearly earns the most different bonus."""
    usual = best.measures["preferred_cubes"]
    gaps = {each: difference(each.measures["preferred_cubes"], usual) for each in others}
    if not (clear := [each for each, gap in gaps.items() if max(gap.low, -gap.high) > _NOTABLE_CUBES]):
        return ""
    other = max(clear, key=lambda each: abs(gaps[each].value))
    return f"It earns {wording.figure(other.measures['preferred_cubes'].value, 1)} with {PLAYBOOK.players([other])}."
