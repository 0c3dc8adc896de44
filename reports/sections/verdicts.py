"""The one wording of each verdict on a set of estimates, whatever they are of, and of what it rests on."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, Average, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, ON_TARGET, OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.reports import wording
from tabletop_balance.reports.sections import play, standings
from tabletop_balance.reports.sections.standings import Group, Rates, is_mixed, is_unfair, results_of
from tabletop_balance.reports.wording import counted, hundredths, joined, plural, sentence, singular, who, wins
from tabletop_balance.simulate.errors import listing

_WIDEST_QUOTED = 0.02  # An undecided rate with a wider interval is mostly luck.
_MOST_CASES, _MOST_NAMED = 4, 6
_OF_PLAYERS = {OVERPOWERED: "does better", UNDERPOWERED: "does worse"}


class Verdict(NamedTuple):
    answer: str
    rest: str = ""  # What follows from it, or backs it up.
    elsewhere: str = ""  # What other table sizes show instead.


def standing(rate: Rate) -> str:
    """Its verdict, unless that would blame a seat or a character for its player."""
    return _OF_PLAYERS[rate.verdict] if is_unfair(rate) and is_mixed(rate) else rate.verdict


def name_of(group: Group) -> str:
    """It takes a verb in the singular."""
    lead, names = group.lead, [standings.player_of(each)[1] for each in group.members]
    if len(names) == 1:
        return who(lead)
    by, setup = standings.player_of(lead)[0], f" ({wording.shared_setup(lead)})" * bool(lead.within)
    if len(names) > 2 and len(others := group.others) == 1:
        everyone = "everyone" if by == CHARACTER else f"every {singular(by)}"
        return f"{everyone} but {standings.player_of(others[0])[1]}{setup}"
    if len(names) > _MOST_NAMED:
        return f"each of {len(names)} {plural(by)}{setup}"
    return f"each of {f'{plural(by)} ' * (by != CHARACTER)}{listing(names)}{setup}"


def subject(group: Group) -> str:
    return wording.subject(group.lead) if len(group.members) == 1 else sentence(name_of(group))


def _everyone(rates: Rates) -> str:
    return wording.subject(rates[0]) if len({rate.name for rate in rates}) == 1 else f"Every {singular(rates[0].by)}"


def _figure(rates: Rates) -> str:
    return "average score" if all(isinstance(rate, Average) for rate in rates) else "win rate"


def verdict_on(rates: Rates) -> Verdict:
    """`rates` are of one kind, such as seats, and may come from several settings."""
    if not any(rate.games for rate in rates):
        is_score = isinstance(rates[0], Average)
        return Verdict(f"Unknown: {'too few games ended with a score' if is_score else 'no game finished'}.")
    if rates[0].by == TABLE:
        return Verdict(_difficulty(rates))
    if len(own := standings.judged(rates)) < len(rates):
        return Verdict(_on_players(rates, own))
    if any(map(is_unfair, rates)):
        return _on_gaps(rates)
    if outplayed := [rate for rate in rates if rate.is_outplayed]:
        widest = max(outplayed, key=lambda rate: (round(abs(rate.excess), 6), rate.excess))
        return Verdict(f"Undecided. Among players of this strength, {who(widest)} {wins(widest, rates)}.")
    furthest = standings.lead_of([rate for rate in rates if rate.games])
    name = f"At the furthest, {who(furthest)}" if len(rates) > 1 else wording.subject(furthest)
    gap = f"{name} {wins(furthest, rates)}."
    if not (undecided := [rate for rate in rates if rate.verdict == UNDECIDED]):
        if furthest.band:
            return Verdict(f"{_everyone(rates)} is on target.", gap)
        fair = wording.all_fair(_everyone(rates), furthest.margin, is_score=isinstance(furthest, Average))
        return Verdict(f"{fair}.", gap)
    if all(rate.is_blocked for rate in undecided):
        return Verdict("Undecided.")
    return Verdict("Too close to call.", gap * (furthest.high - furthest.low < _WIDEST_QUOTED))


def in_full(rates: Rates) -> str:
    """The whole verdict, and where it finds no flaw, what keeps it open."""
    return joined(*verdict_on(rates), "" if any(map(is_unfair, rates)) else undecided_note(rates))


def _on_players(rates: Rates, own: Rates) -> str:
    mixed = [rate for rate in rates if is_mixed(rate)]
    slots = (slot for t in results_of(mixed) for rate in t.estimates for slot in standings.own_players(rate))
    return joined(
        f"Where all play alike: {in_full(own)}" if own else "",
        _by_setting(mixed, rates) if own else joined(*_on_gaps(mixed)),
        f"The players differ ({listing(dict.fromkeys(slots))}), so that is no verdict on the {plural(rates[0].by)}.",
    )


def _on_gaps(rates: Rates, among: Rates = ()) -> Verdict:
    """Where table sizes disagree, the answer keeps to that of the widest gap."""
    found, lead = standings.cases(rates), standings.lead_of(rates)
    if not standings.reversed_rates(rates) and len(found) <= len(standings.extremes(rates)):
        found.sort(key=lambda group: group.lead.verdict != lead.verdict)
        return Verdict(*(_claim(group, among or rates, among or rates) for group in found))
    others = [rate for rate in rates if rate.result.setting.players != lead.result.setting.players]
    if not others:
        return Verdict(_by_setting(rates, among or rates))
    own = _on_gaps([rate for rate in rates if rate not in others], rates)
    return own._replace(elsewhere=_by_setting(others, rates))


def _by_setting(rates: Rates, among: Rates) -> str:
    """Where the settings disagree, each claim comes with its own."""
    found, setting_of = standings.cases(rates), wording.namer(results_of(among))
    told = found[:_MOST_CASES]
    parts = [
        joined(f"With {setting_of(result) or result.setting.style}:", *(_claim(each, each.members, ()) for each in own))
        for result, own in wording.grouped(told, lambda group: group.lead.result).items()
    ]
    said = {(rate.name, rate.verdict) for group in told for rate in group.shown}
    if rest := [who(rate) for rate in standings.reversed_rates(rates) if (rate.name, rate.verdict) not in said]:
        parts.append(f"Depending on the setting, it goes either way for {listing(dict.fromkeys(rest))}.")
    untold = (rate for group in found[_MOST_CASES:] for rate in group.shown if who(rate) not in rest)
    if names := list(dict.fromkeys(map(who, untold))):
        parts.append(f"Other settings show gaps for {listing(names)}.")
    return " ".join(parts)


def _claim(group: Group, rates: Rates, among: Rates) -> str:
    lead, count, name = group.lead, len(group.members), subject(group)
    names = {each.name for each in group.members}
    always = all(other.verdict == lead.verdict for other in rates if other.name in names)
    figures = f"{'the furthest ' if count > 1 else ''}{wins(lead, among)}"
    if is_mixed(lead):
        labels = standings.own_players(lead).values()
        player = ("'s player" if count == 1 else "") + (f" ({listing(labels)})" if labels else "")
        alike = len(group.shown) < count
        return f"{name}{player} {'fares about the same' if alike else standing(lead)}: {figures}."
    if (shown := len(group.shown)) < count:
        some = f"{shown} of the {count} {'is' if shown == 1 else 'are'}"
        return f"{name} fares about the same, though only {some} shown to be {lead.verdict}: {figures}."
    if lead.band:
        name, figures = sentence(wording.shared_setup(lead)), f"the table {figures}"
    if count == 2:
        other = next(each for each in group.members if each is not lead)
        name, figures = f"{wording.subject(lead)}, like {who(other)},", wins(lead, among)
    return f"{name} {'is' if always else 'can be'} {lead.verdict}: {figures}."


def tracks(rates: Rates) -> dict[str, list[Rate]]:
    """The table sizes of each style, the one that wins most first."""
    name_of = wording.namer(results_of(rates), ["players"])
    by_size = sorted(rates, key=lambda rate: rate.result.setting.players)
    found = wording.grouped(by_size, lambda rate: name_of(rate.result))
    return dict(sorted(found.items(), key=lambda each: -sum(rate.excess for rate in each[1]) / len(each[1])))


def _difficulty(rates: Rates) -> str:
    """Each table size's verdict and wins, or the extremes if there are many settings."""
    results = results_of(rates)
    # The strongest play is one track, though its style may differ by table size.
    is_one_version = not wording.differing_axes(results, ["players", "style"])
    if is_one_version and len({each.setting.players for each in results}) == len(results):
        return f"{sentence(_by_size(rates))}."
    if len(found := tracks(rates)) <= _MOST_CASES:
        return " ".join(f"With {name}: {_by_size(each)}." for name, each in found.items())
    name_of = wording.namer(results)
    hardest, easiest = (end((rate for rate in rates if rate.games), key=lambda rate: rate.value) for end in (min, max))
    return (
        f"{tally(rates)}. The table wins from {hundredths(hardest.value)} games in 100 ({name_of(hardest.result)}) "
        f"to {hundredths(easiest.value)} ({name_of(easiest.result)})."
    )


def _by_size(rates: Rates) -> str:
    parts: list[str] = []
    by_size = sorted(rates, key=lambda rate: rate.result.setting.players)
    for verdict, alike in wording.grouped(by_size, lambda rate: rate.verdict).items():
        sizes = wording.players_of(rate.result.setting.players for rate in alike)
        figures = listing([_table_wins(rate) if rate.games else "unknown" for rate in alike])
        parts.append(f"{verdict} with {sizes} ({figures}{'' if parts else ' wins in 100'})")
    return "; ".join(parts)


def _table_wins(rate: Rate) -> str:
    """A range for what is mostly luck, and a decimal near the target's edges."""
    if rate.result.slack:  # The range is of better play, and the figure is true of these players.
        return hundredths(rate.value, 0)
    if wording.doubt(rate):
        return wording.interval(rate, digits=0)
    return hundredths(rate.value, 1 if abs(abs(rate.excess) - rate.margin) < 0.01 else 0)


def tally(rates: Rates) -> str:
    counts = Counter(rate.verdict for rate in rates).most_common()
    if len(counts) == 1:
        return sentence(counts[0][0]) + (" in every setting" if len(rates) > 1 else "")
    return sentence(listing(f"{verdict} in {counted(count, 'setting')}" for verdict, count in counts))


def flaw(rates: Rates) -> str:
    """The widest gap, in a few words."""
    lead = standings.lead_of(rates)
    if lead.by == TABLE:
        sizes = {rate.result.setting.players for rate in rates if rate.verdict == lead.verdict}
        return f"it is {lead.verdict} with {wording.players_of(sizes, 'or')}"
    return f"{wording.shared_setup(lead) if lead.band else who(lead)} is {lead.verdict}"


def title(rates: Rates) -> str:
    """The verdict in the few words that a figure's title has room for."""
    first = rates[0]
    if first.by == TABLE:
        opening = "Too few games to tell" if first.verdict == UNDECIDED else sentence(first.verdict)
        return tally(rates) if len(rates) > 1 else f"{opening}: the table {wins(first)}"
    if any(map(is_unfair, rates)):
        worst = standings.groups(rates)[0]
        name = f"At worst, {name_of(worst)}" if len(results_of(rates)) > 1 else subject(worst)
        if len(worst.members) > 1:
            return f"{name} is {'ahead' if worst.lead.excess > 0 else 'behind'}: the furthest {wins(worst.lead, rates)}"
        player = "'s player" if is_mixed(worst.lead) else ""
        return f"{name}{player} {wins(worst.lead, rates)}"
    if fair := sum(standings.are_fair([rate]) for rate in rates):
        good = ON_TARGET if first.band else FAIR
        some = f"{sentence(good)} in {fair:,} of {len(rates):,} {_figure(rates)}s, and otherwise undecided"
        return some if fair < len(rates) else f"{_everyone(rates)} is {good}"
    if any(rate.is_outplayed for rate in rates):
        return "Undecided: the learned player can be outplayed"
    if any(rate.needs_effort for rate in rates):
        return "The trainings differ too much to tell who is fair"
    return f"Too few games {'finish ' * any(rate.is_blocked for rate in rates)}to tell who is fair"


def target_note(rates: Rates) -> str:
    return f"The target is {wording.band(rates[0])} wins in 100." if rates[0].by == TABLE else ""


def unfair_note(rates: Rates) -> str:
    unfair = [rate for rate in rates if is_unfair(rate)]
    mixed = sum(map(is_mixed, unfair))
    own, total = len(unfair) - mixed, f"of {len(rates):,} {_figure(rates)}s"
    return joined(
        f"{own:,} {total} are {'too easy or too hard' if rates[0].band else 'over- or underpowered'}." if own else "",
        f"{mixed:,} {total} are beyond the margin where the players differ, which may be their doing." if mixed else "",
    )


def _undecided(rates: Rates, more: str = "") -> str:
    return f"{counted(len(rates), f'{more}{_figure(rates)} is', f'{more}{_figure(rates)}s are')} undecided"


def undecided_note(rates: Rates) -> str:
    """How many are undecided, why, and what would settle them."""
    undecided = [rate for rate in rates if rate.verdict == UNDECIDED]
    blocked = [rate for rate in undecided if rate.is_blocked]
    unsettled = [rate for rate in undecided if rate.needs_effort]
    outplayed = [rate for rate in undecided if rate.is_outplayed and not rate.is_blocked]
    causes = {
        "the unfinished games could change the verdict. More games will not help: more of them must finish": blocked,
        "the trainings differ": unsettled,
        "the learned player can be outplayed": outplayed,
    }
    notes = [f"{_undecided(some)} because {cause}." for cause, some in causes.items() if some]
    if unsettled or outplayed:
        notes.append(more_effort(results_of([*unsettled, *outplayed])))
    explained = {*blocked, *unsettled, *outplayed}
    waiting = [rate for rate in undecided if rate not in explained and (rate.games or isinstance(rate, Average))]
    return joined(*notes, _games_note(waiting, "more " if notes else "") if waiting else "")


def more_effort(results: Sequence[SettingResult]) -> str:
    return f"More effort would help, not more games: try {play.more_effort(results)}."


def _games_note(waiting: Rates, more: str) -> str:
    if not any(rate.margin for rate in waiting):
        return f"With a margin of 0, no number of games can show that any {_figure(waiting)} is fair. Raise --margin."
    if isinstance(waiting[0], Average):
        return f"{_undecided(waiting, more)}: more games may tell."
    # A rate that sits on the margin itself would take for ever, so the estimate is for the middle one.
    middle = sorted(waiting, key=lambda rate: rate.games_to_decide)[len(waiting) // 2]
    if math.isinf(middle.games_to_decide) and middle.result.unfinished:
        return f"{_undecided(waiting, more)}, and the unfinished games may keep it so however many are played."
    goal = "it" if len(waiting) == 1 else "most"
    return f"{_undecided(waiting, more)}: {wording.about(middle.games_to_decide)} games a setting would decide {goal}."


def unfinished_note(results: Sequence[SettingResult]) -> str:
    worst = max((result.unfinished / result.games for result in results if result.games), default=0)
    if not worst:
        return ""
    share = f"up to {hundredths(worst)} in 100" if worst >= 0.001 else "fewer than 1 in 1,000"
    figures = "Win rates" if any(result.rates for result in results) else "Scores"
    return f"{figures} count finished games only: {share} were unfinished."


def coverage(results: Sequence[SettingResult]) -> str:
    if len(results) == 1:
        return f"This is for {wording.situation(results[0])}."
    return f"This covers {len(results):,} settings."


def dependence(rates: Rates) -> str:
    """In which settings a gap shows, is in doubt, or is impossible."""
    results, unfair, by = results_of(rates), standings.unfair_tables(rates), rates[0].by
    if by == TABLE:
        return coverage(results)
    unsure = len(standings.in_doubt(rates)) if len(results) > 1 else 0
    equal = sum(standings.is_symmetric(result, by) for result in results)
    some = f"In {counted(equal, 'other setting' if unfair else 'setting')}"
    where = "Here" if len(results) == 1 else "In every setting" if equal == len(results) else some
    return joined(
        wording.only_where(unfair, results) if unfair and len(results) > 1 else coverage(results),
        f"It is undecided in {unsure:,}{' more' if unfair else ''}." if unsure else "",
        f"{where} the {plural(by)} are exactly equal by symmetry, and any gap is luck." if equal else "",
    )


def handicap_note(results: Sequence[SettingResult]) -> str:
    """Names what sets a seat apart, other than its place in the order."""
    keys = (key for t in results for key in (*t.setting.strategies, *t.game.changed_rules(t.setting.rules)))
    by_size = {name for each in results for name, option in each.game.options.items() if "players" in option}
    own = list(dict.fromkeys(key for key in keys if re.search(r"[@.]\d+$", key) and key not in by_size))
    return f"The seats differ in more than order here: see {listing(own)}." if own else ""


def seating_note(rates: Rates) -> str:
    for rate in filter(is_unfair, rates):
        if (tied := standings.tied_to_seats(rate.result)) and rate.by in (SEAT, *tied):
            whose = listing((f"{singular(by)}'s" for by in tied), "or")
            return f"With seating=listed, a seat's edge cannot be told from its {whose}."
    return ""
