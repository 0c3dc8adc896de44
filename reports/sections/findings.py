"""Page one's findings on win rates: the answer under the strongest play, what changes it, and a picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.run import SEAT, TABLE, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, UNDECIDED
from tabletop_balance.analysis.results.tags import tags_of
from tabletop_balance.analysis.results.targets import FAIRNESS
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Dots, Finding, Panel, Section
from tabletop_balance.reports.sections import fairness, play, standings, verdicts
from tabletop_balance.reports.sections.play import Playbook, table_of
from tabletop_balance.reports.sections.standings import is_unfair, rates_by, results_of
from tabletop_balance.reports.wording import counted, hundredths, joined
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.exploitability import exploiter

LEAVE_IT = "Leave it."
COMMON = "Do not count on the strongest play: most other styles agree on a gap."
MOST_ROWS = 6
_MOST_STYLES = 2
_GAINS = {TABLE: 1, SEAT: 4}  # How many times larger a loss must be to lead.
_TARGETS = {by: target for target, by in FAIRNESS.items()}


def with_findings(section: Section | None, *found: Finding | None) -> Section | None:
    return section and replace(section, findings=[*section.findings, *filter(None, found)])


def as_printed(results: Sequence[SettingResult]) -> list[SettingResult]:
    """Without the what-ifs, unless that leaves nothing."""

    def is_varied(result: SettingResult) -> bool:
        changed = result.game.changed_rules(result.setting.rules)
        return any(key in (name, name.partition(".")[0]) for name in changed for key in result.setting.varied)

    return [result for result in results if not is_varied(result)] or list(results)


def gap_of(rates: Sequence[Rate]) -> float:
    """The widest that is shown, in wins per 100: from the fair share, or outside the target."""
    return max((100 * (abs(r.excess) - r.margin * (r.by == TABLE)) for r in rates if is_unfair(r)), default=0.0)


def lead_of(rates: Sequence[Rate]) -> Rate:
    """The one to speak of. One's gain is the others' loss, so a gain leads unless a loss is far larger."""
    if not (unfair := [rate for rate in rates if is_unfair(rate)]):
        return max(rates, key=lambda rate: abs(rate.excess))
    return max(unfair, key=lambda rate: abs(rate.excess) * (_GAINS.get(rate.by, 1.5) if rate.excess > 0 else 1))


def whose_play(strongest: Sequence[SettingResult], results: Sequence[SettingResult]) -> str:
    return joined(play.why_not_learned(strongest, results), play.basis(strongest))


def what_would_settle(rates: Sequence[Rate]) -> str:
    """Beside `whose_play`, which has already told of better players and of the effort to try."""
    longer = "Sweep again with the longer training." * any(rate.is_outplayed for rate in rates)
    return joined(longer, verdicts.undecided_note([rate for rate in rates if not rate.is_outplayed]))


def unseated_note(strongest: Sequence[SettingResult], others: Sequence[SettingResult]) -> str:
    """Where a challenger, which has no table of its own, gains more than the strategy that the answer goes by."""
    tables = set(map(table_of, strongest))
    for result in (each for each in others if each.record and table_of(each) in tables):
        assert result.record
        if (gain := exploiter(result.record)) and gain.is_challenger:
            effort = play.more_effort([result])
            return f"A challenger gains still more on the learned player, so stronger play may differ: try {effort}."
    return ""


def picture_of(rates: Sequence[Rate]) -> Dots | None:
    """Everyone at the table where the gap is widest."""
    if not (known := [rate for rate in rates if rate.games]):
        return None
    lead = lead_of(known)
    own = [rate for rate in known if rate.result is lead.result]
    kept = wording.ends(sorted(own, key=lambda rate: -rate.excess), MOST_ROWS)
    from_fair = len({round(rate.fair, 9) for rate in own}) > 1
    points = [fairness.point(rate, fairness.subject(rate), from_fair=from_fair) for rate in own if rate in kept]
    axis = f"Wins in 100{' beyond fair' * from_fair}, with {counted(lead.result.setting.players, 'player')}"
    return Dots([Panel("", points, 0 if from_fair else 100 * lead.fair)], axis, 100 * lead.margin, "fair")


@dataclass(frozen=True)
class Fairness:
    """A question on whether seats, characters or teams are equal."""

    question: str
    by: str
    opening: Callable[[Sequence[Rate]], str]  # The answer in a word.
    playbook: Playbook
    only: str = ""  # The one whom it is about, if not all.

    def rates(self, results: Sequence[SettingResult]) -> list[Rate]:
        return [rate for rate in rates_by(results, self.by) if self.only in ("", rate.name)]

    def finding(self, results: Sequence[SettingResult]) -> Finding | None:
        if not (results := results_of(self.rates(results))):
            return None
        best = self.playbook.strongest(results)
        printed, others = as_printed(best), [each for each in as_printed(results) if each not in best]
        rates, rest = self.rates(printed), standings.judged(self.rates(others))
        notes = (
            verdicts.handicap_note(best) * (not self.only),
            verdicts.seating_note(rates),
            verdicts.unfinished_note(best),
        )
        size = gap_of(standings.judged(rates))
        is_common = not size and self._is_common(rest)
        return Finding(
            self.question,
            verdicts.printed_first(best, self._answer),
            joined(self._styles(rates, rest), self._tables(rates), *notes, whose_play(printed, results)),
            picture_of(rates),
            "" if size else COMMON if is_common else self._advice(rates, rest),
            size=size,
            risk=gap_of(rest),
            target=_TARGETS[self.by] if size or is_common else "",
        )

    def _is_common(self, rest: Sequence[Rate]) -> bool:
        """Whether several other styles, and most of them, show one and the same gap."""
        styles: dict[tuple[str, str], set[str]] = {}
        for rate in filter(is_unfair, rest):
            styles.setdefault((rate.name, rate.verdict), set()).add(rate.result.setting.style)
        most = max(map(len, styles.values()), default=0)
        return most > max(1, len(_styles_of(rest)) / 2)

    def _answer(self, results: Sequence[SettingResult]) -> str:
        rates, everyone = self.rates(results), self.only or f"Every {self.by}"
        own = standings.judged(rates)
        opening, seen = self.opening(own) if own else "", {rate.verdict for rate in rates}
        if seen == {FAIR}:
            within = counted(round(100 * rates[0].margin, 6), "win")
            return joined(opening, f"{everyone} is fair, to within {within} in 100.")
        if seen <= {FAIR, UNDECIDED} and any(rate.games for rate in rates):
            is_outplayed = any(rate.is_outplayed for rate in rates)
            return joined(opening, verdicts.as_played(rates) if is_outplayed else "Too close to call.")
        is_simple = not standings.reversed_rates(rates) and len(standings.cases(rates)) == len(
            standings.extremes(rates)
        )
        if len(own) == len(rates) and is_simple and any(map(is_unfair, rates)):
            lead = lead_of(rates)
            group = next(each for each in standings.cases(rates) if each.lead.verdict == lead.verdict)
            return joined(opening, verdicts.claim(group, rates, rates))
        return joined(opening, verdicts.verdict_on(rates, everyone))

    def _tables(self, rates: Sequence[Rate]) -> str:
        """Where the gap under the strongest play shows, if not everywhere."""
        unfair = results_of([rate for rate in rates if is_unfair(rate)])
        # A mode whose strongest play is another style says nothing of where this one's gap ends.
        every = [each for each in results_of(rates) if each.setting.style in {one.setting.style for one in unfair}]
        sizes, modes = ([*dict.fromkeys(map(trait, unfair))] for trait in (_size, _mode))
        limits = [
            f"with {listing(sizes, 'or')} player{'s' * (sizes != [1])}" * (len(sizes) < len(set(map(_size, every)))),
            f"in {listing(modes, 'or')} mode" * (len(modes) < len(set(map(_mode, every)))),
        ]
        if not unfair or any(limits):
            return f"A gap is shown only {joined(*limits)}." if unfair else ""
        lead = lead_of(rates)
        others = [
            r
            for r in rates
            if (r.name, r.verdict) == (lead.name, lead.verdict) and _size(r.result) != _size(lead.result)
        ]
        if not others:
            return ""
        least = min(others, key=lambda rate: abs(rate.excess))
        return f"With {counted(_size(least.result), 'player')}, {wording.who(least)} still {wording.wins(least)}."

    def _styles(self, rates: Sequence[Rate], rest: Sequence[Rate]) -> str:
        if not rest:
            return ""
        if not any(map(is_unfair, rates)):
            return self._gaps(rest) or "No other style of play that we tried shows a gap."
        lead = lead_of(rates)
        same = [each for each in rest if each.name == lead.name and table_of(each.result) == table_of(lead.result)]
        if not (same := [each for each in same if each.games]):
            return self._gaps(rest)
        # Where the yardstick moves with the style too, only the gap from it can be compared.
        is_gap = any(each.fair != lead.fair for each in same)
        figures = {each: each.excess if is_gap else each.value for each in same}
        claim = f"the gap of {wording.who(lead)} is" if is_gap else f"{wording.who(lead)} wins"
        if all(each.verdict == lead.verdict for each in same):
            return f"Other styles of play do not mend it: with them {claim} {wording.span(figures.values(), 0, 100)}."
        differing = sorted((each for each in same if each.verdict != lead.verdict), key=lambda each: each.excess)
        told = differing[:: 1 if lead.excess > 0 else -1][:_MOST_STYLES]
        parts = (f"{hundredths(figures[each], 0)} with {self.playbook.players([each.result])}" for each in told)
        return f"How people play matters: {claim} {listing(parts)}."

    def gaps_by_style(self, rest: Sequence[Rate]) -> list[Rate]:
        """The widest gap of each style, at one table size where they all have one."""
        unfair = [rate for rate in rest if is_unfair(rate)]
        styles = [[r for r in unfair if r.result.setting.style == style] for style in _styles_of(unfair)]
        size = _size(lead_of(unfair).result) if unfair else 0
        leads = [lead_of([rate for rate in each if _size(rate.result) == size] or each) for each in styles]
        return sorted(leads, key=lambda rate: -abs(rate.excess))

    def _gaps(self, rest: Sequence[Rate]) -> str:
        leads = self.gaps_by_style(rest)
        told = leads[:_MOST_STYLES]
        # One that goes the other way matters more than a second that agrees.
        if reverse := [rate for rate in leads if rate.verdict != leads[0].verdict]:
            told = sorted([leads[0], reverse[0]], key=lambda rate: -rate.excess)
        players = [self.playbook.players([rate.result]) for rate in told]
        said = [f"With {who}, {wording.who(r)} {wording.wins(r, rest)}." for who, r in zip(players, told, strict=True)]
        if len({(rate.name, _size(rate.result), rate.fair) for rate in told}) < len(told):
            digits = 0 if abs(told[1].excess) >= 0.04 else 1
            said[1] = f"With {players[1]}, that is {hundredths(told[1].value, digits)}."
        more = len(leads) - len(told)
        return joined(*said, f"{counted(more, 'more style shows', 'more styles show')} a gap." if more else "")

    def _advice(self, rates: Sequence[Rate], rest: Sequence[Rate]) -> str:
        if any(map(is_unfair, rates)):
            return "Change nothing on this evidence. Give everyone the same strategy to judge the game itself."
        if not any(rate.games for rate in rates):
            return "Make the games end, as no game finished."
        watch = ""
        if leads := self.gaps_by_style(rest):
            players = self.playbook.players([rate.result for rate in leads[:_MOST_STYLES]])
            watch = f"At a real table, watch for play like that of {players}." if not self.playbook.plain else ""
            watch = watch or f"At a real table, watch for {players}."
        if standings.in_doubt(rates):
            return joined("Change nothing yet.", what_would_settle(rates), watch)
        if stronger := unseated_note(results_of(rates), results_of(rest)):
            return joined("Change nothing yet.", stronger, watch)
        is_exact = any(rate.verdict == UNDECIDED for rate in rates)
        exact = f"With this play the {self.by}s are exactly equal by symmetry." * is_exact
        # What the rules tag, such as a start that is dealt, has not been judged, and "it" must not seem to cover that.
        leave = f"Leave the {self.by}s as they are." if any(map(tags_of, results_of(rates))) else LEAVE_IT
        return joined(leave, exact, "" if rates[0].margin else verdicts.undecided_note(rates), watch)


def _size(result: SettingResult) -> int:
    return result.setting.players


def _mode(result: SettingResult) -> object:
    return result.setting.rules.get("mode")


def _styles_of(rates: Sequence[Rate]) -> list[str]:
    return list(dict.fromkeys(rate.result.setting.style for rate in rates))


def yes_if_fair(rates: Sequence[Rate]) -> str:
    if not (unfair := results_of([rate for rate in rates if is_unfair(rate)])):
        return "Yes." if {rate.verdict for rate in rates} == {FAIR} else ""
    return "No." if len(unfair) == len(results_of(rates)) else "Not always."
