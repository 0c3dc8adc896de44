"""The sentences that say who is over- or underpowered, and what that rests on."""

import math
import re
from collections.abc import Callable, Sequence

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.reports import wording
from tabletop_balance.reports.sections import play, standings
from tabletop_balance.reports.sections.standings import Group, is_mixed, is_unfair, results_of
from tabletop_balance.reports.wording import counted, hundredths, joined, sentence, who, wins
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.options import ASSUMED

_WIDEST_QUOTED = 0.02  # An undecided rate with a wider interval is mostly luck.
_MOST_CASES, _MOST_NAMED = 4, 6
_OF_PLAYERS = {OVERPOWERED: "does better", UNDERPOWERED: "does worse"}


def standing(rate: Rate) -> str:
    """Its verdict, unless that would blame a seat or a character for its player."""
    return _OF_PLAYERS[rate.verdict] if is_unfair(rate) and is_mixed(rate) else rate.verdict


def name_of(group: Group) -> str:
    """It takes a verb in the singular."""
    lead, names = group.lead, [each.name for each in group.members]
    if len(names) == 1:
        return who(lead)
    if len(names) > 2 and len(others := group.others) == 1:
        return f"{'everyone' if lead.by == CHARACTER else f'every {lead.by}'} but {others[0].name}"
    if len(names) > _MOST_NAMED:
        return f"each of {len(names)} {lead.by}s"
    return f"each of {'seats ' if lead.by == SEAT else ''}{listing(names)}"


def subject(group: Group) -> str:
    """To open a sentence. A designer's own name keeps its case."""
    name = name_of(group)
    return name if name == group.lead.name else sentence(name)


def told_in_order(
    results: Sequence[SettingResult], answer: Callable[[Sequence[SettingResult]], str], by: str, name: str = ""
) -> str:
    """An answer about the rows of kind `by`, or one of them: the strongest play first, and the box first."""
    return play.leading(results, lambda some: printed_first(some, answer), play.verdicts_by(by, name))


def _stands_for(key: str, rule: str) -> bool:
    """A bare name stands for its value at every table size, and a cell such as `cards.Gold.cost` for its sheet."""
    return rule.partition(".")[0] == key or key.startswith(f"{rule}.")


def printed_first(results: Sequence[SettingResult], answer: Callable[[Sequence[SettingResult]], str]) -> str:
    """The answer for the game as it is, and then for the rules that were varied, so that neither blurs the other."""
    game = results[0].game
    meant = {
        key: [key] if key in game.options else [name for name in game.options if _stands_for(key, name)]
        for key in results[0].setting.varied
    }
    keys, rules = [key for key in meant if meant[key]], [name for names in meant.values() for name in names]
    changed = {result: game.changed_rules(result.setting.rules) for result in results} if keys else {}
    usual = [result for result in changed if changed[result].keys().isdisjoint(rules)]
    others = [result for result in changed if not changed[result].keys().isdisjoint(rules)]
    if not usual or not others:
        return answer(results)
    is_printed = all(changed[result].keys() <= {"mode"} for result in usual)
    is_printed &= all(game.options[name]["origin"] != ASSUMED for name in rules)
    before = "As printed" if is_printed else f"With the default {listing(keys)}"
    what_ifs = list(dict.fromkeys(wording.describe(result, keys) for result in others))
    after = what_ifs[0] if len(what_ifs) == 1 else f"other values of {listing(keys, 'or')}"
    return f"{before}: {answer(usual)} With {after}: {answer(others)}"


def verdict_on(rates: Sequence[Rate], everyone: str) -> str:
    """`everyone` is the subject for good news, such as `Every seat`."""
    own = standings.judged(rates)
    if len(own) == len(rates):
        return _verdict_on_game(rates, everyone)
    mixed = [rate for rate in rates if is_mixed(rate)]
    slots = (slot for t in results_of(mixed) for rate in t.rates for slot in standings.own_players(t, rate.name))
    return joined(
        f"Where all play alike: {_verdict_on_game(own, everyone)}" if own else "",
        _claims(mixed, rates),
        f"The players differ ({listing(dict.fromkeys(slots))}), so that is no verdict on the {rates[0].by}s.",
    )


def _verdict_on_game(rates: Sequence[Rate], everyone: str) -> str:
    if not (known := [rate for rate in rates if rate.games]):
        return "Unknown: no game finished."
    if any(map(is_unfair, rates)):
        return _claims(rates, rates)
    furthest = max(known, key=lambda rate: abs(rate.excess))
    name = f"At the furthest, {who(furthest)}" if len(rates) > 1 else subject(Group(furthest, [furthest]))
    gap = f"{name} {wins(furthest, rates)}."
    if undecided := [rate for rate in rates if rate.verdict == UNDECIDED]:
        if all(rate.is_blocked for rate in undecided):
            return undecided_note(rates)
        if any(rate.is_outplayed for rate in undecided):
            return joined(as_played(rates), undecided_note([rate for rate in rates if not rate.is_outplayed]))
        is_known = furthest.high - furthest.low < _WIDEST_QUOTED
        return joined("Too close to call.", gap * is_known, undecided_note(rates))
    return f"{everyone} is fair, to within {wording.margin_of(furthest.result)}. {gap}"


def as_played(rates: Sequence[Rate]) -> str:
    """Where better players were found: the widest gap, as true of the players who were not."""
    known = [rate for rate in rates if rate.is_outplayed]
    furthest = max(known, key=lambda rate: (round(abs(rate.excess), 6), rate.excess))
    return f"Undecided. Among players of this strength, {who(furthest)} {wins(furthest, rates)}."


def _claims(rates: Sequence[Rate], among: Sequence[Rate]) -> str:
    """Where the settings disagree, each claim comes with its own."""
    found, turning = standings.cases(rates), standings.reversed_rates(rates)
    disagree = turning or len(found) > len(standings.extremes(rates))
    if not disagree and len(rates) == len(among):
        return " ".join(claim(group, rates, among) for group in found)
    told, setting_of = found[:_MOST_CASES], wording.namer(results_of(among))
    parts = [
        joined(
            f"With {setting_of(result) or result.setting.style}:",
            *(claim(group, group.members, ()) for group in told if group.lead.result is result),
        )
        for result in results_of([group.lead for group in told])
    ]
    said = {(rate.name, rate.verdict) for group in told for rate in group.shown}
    if rest := [who(rate) for rate in turning if (rate.name, rate.verdict) not in said]:
        parts.append(f"Depending on the setting, it goes either way for {listing(dict.fromkeys(rest))}.")
    untold = (rate for group in found[_MOST_CASES:] for rate in group.shown if who(rate) not in rest)
    if names := list(dict.fromkeys(map(who, untold))):
        parts.append(f"Other settings show gaps for {listing(names)}.")
    return " ".join(parts)


def claim(group: Group, rates: Sequence[Rate], among: Sequence[Rate]) -> str:
    lead, count, name = group.lead, len(group.members), subject(group)
    names = {each.name for each in group.members}
    always = all(other.verdict == lead.verdict for other in rates if other.name in names)
    figures = f"{'the furthest ' if count > 1 else ''}{wins(lead, among)}"
    if is_mixed(lead):
        labels = standings.own_players(lead.result, lead.name).values()
        player = ("'s player" if count == 1 else "") + (f" ({listing(labels)})" if labels else "")
        alike = len(group.shown) < count
        return f"{name}{player} {'fares about the same' if alike else standing(lead)}: {figures}."
    if (shown := len(group.shown)) < count:
        return (
            f"{name} fares about the same, and {shown} of the {count} {'is' if shown == 1 else 'are'} shown to be "
            f"{lead.verdict}: {figures}."
        )
    if count == 2:
        other = next(each for each in group.members if each is not lead)
        name, figures = f"{subject(Group(lead, [lead]))}, like {who(other)},", wins(lead, among)
    return f"{name} {'is' if always else 'can be'} {lead.verdict}: {figures}."


def unfair_note(rates: Sequence[Rate]) -> str:
    unfair = [rate for rate in rates if is_unfair(rate)]
    mixed = sum(map(is_mixed, unfair))
    own, total = len(unfair) - mixed, f"of {len(rates):,} win rates"
    return joined(
        f"{own:,} {total} are over- or underpowered." if own else "",
        f"{mixed:,} {total} are beyond the margin where the players differ, which may be their doing." if mixed else "",
    )


def undecided_note(rates: Sequence[Rate]) -> str:
    undecided = [rate for rate in rates if rate.verdict == UNDECIDED]
    blocked = [rate for rate in undecided if rate.is_blocked]
    unsettled = [rate for rate in undecided if rate.needs_effort]
    outplayed = [rate for rate in undecided if rate.is_outplayed and not rate.is_blocked]
    waiting = [
        rate for rate in undecided if rate.games and not (rate.is_blocked or rate.needs_effort or rate.is_outplayed)
    ]
    notes = []
    if blocked:
        notes.append(
            f"{counted(len(blocked), 'win rate is', 'win rates are')} undecided because the unfinished games could "
            "change the verdict. More games will not help: more of them must finish."
        )
    for some, cause in ((unsettled, "the trainings differ"), (outplayed, "the learned player can be outplayed")):
        if some:
            notes.append(f"{counted(len(some), 'win rate is', 'win rates are')} undecided because {cause}.")
    if unsettled or outplayed:
        notes.append(more_effort(results_of([*unsettled, *outplayed])))
    return joined(*notes, _games_note(waiting, "more " if notes else ""))


def more_effort(results: Sequence[SettingResult]) -> str:
    return f"More effort would help, not more games: try {play.more_effort(results)}."


def _games_note(waiting: Sequence[Rate], more: str = "") -> str:
    if not waiting:
        return ""
    if not any(rate.margin for rate in waiting):
        return "With a margin of 0, no number of games can show that a win rate is fair. Raise --margin."
    # A rate that sits on the margin itself would take for ever, so the estimate is for the middle one.
    middle = sorted(waiting, key=lambda rate: rate.games_to_decide)[len(waiting) // 2]
    how_many = counted(len(waiting), f"{more}win rate is", f"{more}win rates are")
    if math.isinf(middle.games_to_decide) and middle.result.unfinished:
        return f"{how_many} undecided, and the unfinished games may keep it so however many are played."
    goal = "it" if len(waiting) == 1 else "most"
    return f"{how_many} undecided: {wording.about(middle.games_to_decide)} games a setting would decide {goal}."


def unfinished_note(results: Sequence[SettingResult]) -> str:
    worst = max((result.unfinished / result.games for result in results if result.games), default=0)
    if not worst:
        return ""
    share = f"up to {hundredths(worst)} in 100" if worst >= 0.001 else "fewer than 1 in 1,000"
    return f"Win rates count finished games only: {share} were unfinished."


def symmetry_note(results: Sequence[SettingResult], by: str) -> str:
    equal = sum(standings.is_symmetric(result, by) for result in results)
    other = "other " if any(map(is_unfair, standings.rates_by(results, by))) else ""
    some = f"In {counted(equal, f'{other}setting')}"
    where = "Here" if len(results) == 1 else "In every setting" if equal == len(results) else some
    return f"{where} the {by}s are exactly equal by symmetry, and any gap is luck." if equal else ""


def coverage(results: Sequence[SettingResult]) -> str:
    return wording.only_where([], results) if len(results) == 1 else f"This covers {len(results):,} settings."


def dependence(rates: Sequence[Rate], by: str) -> str:
    results, unfair = results_of(rates), results_of([rate for rate in rates if is_unfair(rate)])
    if not unfair:
        return joined(coverage(results), symmetry_note(results, by))
    unsure = len(standings.in_doubt(rates))
    return joined(wording.only_where(unfair, results), f"It is undecided in {unsure:,} more." if unsure else "")


def handicap_note(results: Sequence[SettingResult]) -> str:
    """Names what sets a seat apart, other than its place in the order."""
    keys = (key for t in results for key in (*t.setting.strategies, *t.game.changed_rules(t.setting.rules)))
    by_size = {name for each in results for name, option in each.game.options.items() if "players" in option}
    own = list(dict.fromkeys(key for key in keys if re.search(r"[@.]\d+$", key) and key not in by_size))
    return f"The seats differ in more than order here: see {listing(own)}." if own else ""


def seating_note(rates: Sequence[Rate]) -> str:
    is_tied = any(
        is_unfair(rate) and rate.by in (CHARACTER, SEAT) and standings.keeps_seats(rate.result) for rate in rates
    )
    return "With seating=listed, a seat's edge cannot be told from its character's." if is_tied else ""
