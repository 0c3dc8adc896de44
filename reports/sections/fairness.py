"""A finding and a section for each kind of estimate in a run: the table, teams, characters, setups and seats."""

from collections.abc import Callable
from dataclasses import dataclass

from tabletop_balance.analysis.results.rows import swappable
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, TEAM, Rate, SettingResult, tags_of
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.analysis.results.targets import target_of
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import WRONG, Block, Finding, Section
from tabletop_balance.reports.sections import evidence, pairings, play, proof, standings, verdicts
from tabletop_balance.reports.sections.play import Playbook, Results
from tabletop_balance.reports.sections.standings import Rates, is_unfair, lead_of, rates_by, results_of
from tabletop_balance.reports.wording import counted, in_units, joined, plural, singular, who
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE, TEAMS
from tabletop_balance.simulate.errors import listing

LEAVE_IT = "Leave it."
COMMON = "Do not count on the strongest play: most other styles of play show the same gap."
_MOST_STYLES = 2


def yes_if_fair(rates: Rates) -> str:
    if not (unfair := standings.unfair_tables(rates)):
        return "Yes." if standings.are_fair(rates) else ""
    return "No." if len(unfair) == len(results_of(rates)) else "Not always."


def yes_if_overpowered(rates: Rates) -> str:
    seen = {rate.verdict for rate in rates}
    if OVERPOWERED not in seen:
        return "No." if UNDECIDED not in seen else ""
    if UNDERPOWERED in seen:
        return "It depends."
    return "Sometimes." if FAIR in seen else "At least sometimes." if UNDECIDED in seen else "Yes."


def _first_wins(rates: Rates) -> str:
    return yes_if_overpowered([rate for rate in rates if rate.name == "1"])


def _who_helps(rates: Rates) -> str:
    strong = results_of([rate for rate in rates if rate.verdict == OVERPOWERED])
    leaders = [max(rates_by([result], rates[0].by), key=lambda rate: rate.excess) for result in strong]
    if len({rate.name for rate in leaders}) > 1:
        return "It depends."
    if leaders:
        best = max(leaders, key=lambda rate: rate.excess)
        level = [each.name for each in rates_by([best.result], best.by) if each.gap.high >= best.gap.low]
        return f"{listing(level, 'or')} does."
    if any(map(is_unfair, rates)):
        return "None is shown to be ahead."
    return "None stands out." if standings.are_fair(rates) else ""


@dataclass(frozen=True)
class Topic:
    """A question on the estimates of one kind."""

    by: str
    title: str
    question: str
    opening: Callable[[Rates], str] = yes_if_fair  # The answer in a word.
    only: str = ""  # The one whom it is about, if not all.

    @classmethod
    def of(cls, by: str, result: SettingResult) -> "Topic":
        title, ending = wording.sentence(plural(by)), result.kind
        if by == TABLE:
            return cls(by, "Difficulty", "How hard is it?", lambda _rates: "")
        if by == SEAT:
            return cls(by, title, "Does going first win?", _first_wins)
        if ending == SCORE:
            return cls(by, f"{title} alone", f"Do the {plural(by)} score alike when alone?")
        if any(each.name == by and not each.per_seat for each in result.game.setups):
            return cls(by, title, f"Is every {singular(by)} {'on target' if ending == COOPERATIVE else 'fair'}?")
        if ending == COOPERATIVE:
            return cls(by, title, f"Which {singular(by)} helps most?", _who_helps)
        return cls(by, title, f"Are the {plural(by)} {'balanced' if by == TEAM else 'equal'}?")

    def rates(self, results: Results) -> list[Rate]:
        return [rate for rate in rates_by(results, self.by) if self.only in ("", rate.name)]

    def split(self, results: Results, playbook: Playbook) -> tuple[list[Rate], list[Rate]]:
        """Without the what-ifs: the rates under the strongest play, and those under any other."""
        best = playbook.strongest(results)
        others = [each for each in play.as_printed(results) if each not in best]
        return self.rates(play.as_printed(best)), standings.judged(self.rates(others))

    def section(self, results: Results, playbook: Playbook) -> Section:
        rates, best = self.rates(results), play.as_printed(playbook.strongest(results))
        blocks: list[Block] = [self.finding(results, playbook), *filter(None, [_yardstick(rates[0], results)])]
        blocks += proof.blocks(self.by, results)
        return Section(self.title, [*blocks, *evidence.blocks(rates), *pairings.blocks(best, self.by)])

    def finding(self, results: Results, playbook: Playbook) -> Finding:
        results = results_of(self.rates(results))
        best, (rates, rest) = playbook.strongest(results), self.split(results, playbook)
        size = standings.gap_of(standings.judged(rates))
        # That most weaker players lose a co-operative game is only to be expected.
        is_common = not size and not rates[0].band and standings.is_common(rest)
        elsewhere = verdicts.verdict_on(rates).elsewhere
        caveat = joined(
            verdicts.handicap_note(best) if self.by == SEAT else "",
            verdicts.seating_note(rates),
            verdicts.unfinished_note(best),
            play.whose_play(results_of(rates), results),
        )
        # Without a gap under the strongest play, the sentences quote the widest under any other.
        players = _size(lead_of(rates if any(map(is_unfair, rates)) else [*rates, *filter(is_unfair, rest)]).result)
        found = Finding(
            self.question,
            joined(play.printed_first(best, self.answer), verdicts.target_note(rates)),
            joined(_other_styles(rates, rest, playbook), elsewhere or _other_tables(rates)),
            self.details(results, playbook),
            evidence.picture(rates, players),
            "" if size else COMMON if is_common else _advice(rates, rest, playbook),
            direction=_direction(lead_of(standings.judged(rates))) if size else "",
            size=size,
            risk=standings.gap_of(rest),
            target=target_of(self.by) if size or is_common else "",
            is_asked=self.by == TABLE,
            caveat=caveat,
            fact=(WRONG, verdicts.flaw(standings.judged(rates))) if size else None,
            players=players,
        )
        return proof.with_proof(found, self.by, results, self.opening(rates))

    def details(self, results: Results, playbook: Playbook) -> str:
        """The rest of the verdict, what weaker play shows, and in which settings."""
        results = results_of(self.rates(results))
        best, (rates, _) = playbook.strongest(results), self.split(results, playbook)

        def rest(some: Results) -> str:
            verdict = verdicts.verdict_on(self.rates(some))
            return joined(verdict.rest, "" if rates[0].result in some else verdict.elsewhere)

        return joined(
            play.printed_first(best, rest),
            verdicts.undecided_note(rates) if any(map(is_unfair, rates)) else "",  # Otherwise the advice says it.
            self._weaker_play(best, results),
            verdicts.dependence(self.rates(results)),
        )

    def answer(self, results: Results, *, in_full: bool = False) -> str:
        rates = self.rates(results)
        own = standings.judged(rates)
        said = verdicts.in_full(rates) if in_full else verdicts.verdict_on(rates).answer
        return joined(self.opening(own) if own else "", said)

    def _weaker_play(self, best: Results, results: Results) -> str:
        """The verdict under each style that shows what the strongest play at the same table does not."""
        shown = {(rate.result.table_key, rate.name, rate.verdict) for rate in self.rates(best)}
        styles = {
            rate.result.setting.style
            for rate in self.rates(results)
            if rate.verdict != UNDECIDED and (rate.result.table_key, rate.name, rate.verdict) not in shown
        }
        if not (others := [each for each in results if each.setting.style in styles and each not in best]):
            return ""
        said = play.printed_first(others, lambda some: self.answer(some, in_full=True))
        return joined(play.under(others, said), play.doubts(others))


def _yardstick(rate: Rate, results: Results) -> str:
    """What those of its kind are judged against, where that is no equal share."""
    one = singular(rate.by)
    if rate.is_relative and rate.result.kind == COOPERATIVE:
        how = f"The table's wins in the games with each {one} are set against its wins in the games without."
        return joined(how, _always_there(results) * (rate.by == CHARACTER))
    if rate.result.kind == TEAMS and standings.player_of(rate)[0] != TEAM:
        return (
            f"Fair is what the {one}'s teams would give it: how often their members win. So one that is always on the "
            "same team, with the same teammates, is fair whatever that team wins."
        )
    return ""


def sections(results: Results, playbook: Playbook) -> list[Section]:
    """For settings that all have one kind of ending."""
    kinds = dict.fromkeys(rate.by for result in results for rate in result.estimates if rate.by != SCORE)
    found = [Topic.of(by, results[0]).section(results, playbook) for by in kinds]
    if not any(result.kind == COOPERATIVE or (result.kind == SCORE and result.scores) for result in results):
        return found
    # Without rivals, one that is in every game has nothing to be set against.
    game, same = results[0].game, "Every game has the same ones, so there are no games without them to compare."
    dealt = {CHARACTER: _always_there(results)} if game.characters else {}
    for by, why in (dealt | {each.name: same for each in game.setups if each.per_seat}).items():
        if by not in kinds:
            topic, pairs = Topic.of(by, results[0]), pairings.blocks(play.as_printed(playbook.strongest(results)), by)
            found.append(Section(topic.title, [Finding(topic.question, f"That cannot be told. {why}"), *pairs]))
    return found


def _always_there(results: Results) -> str:
    always = {each: set(each.setting.cast) - set(swappable(each.game, each.setting)) for each in results}
    if not (fixed := [each for each in results if always[each]]):
        return ""
    names = dict.fromkeys(name for each in fixed for name in each.setting.cast if name in always[each])
    whom = "every character" if len(names) == len(results[0].game.characters) else listing(names, "or")
    verb = "is" if len({tuple(each.setting.cast) for each in fixed}) == 1 else "can be"
    sizes = wording.players_of(map(_size, fixed), "or")
    return f"With {sizes}, {whom} {verb} in every game, which leaves no games without them to compare."


def _size(result: SettingResult) -> int:
    return result.setting.players


def _mode(result: SettingResult) -> object:
    return result.setting.rules.get("mode")


def _other_tables(rates: Rates) -> str:
    """Where the gap under the strongest play shows, if not everywhere, or else how small it gets."""
    # A co-operative game's answer has named every table size.
    if rates[0].by == TABLE or not (unfair := standings.unfair_tables(rates)):
        return ""
    # A mode whose strongest play is another style says nothing of where this one's gap ends.
    every = [each for each in results_of(rates) if each.setting.style in {one.setting.style for one in unfair}]
    sizes, modes = set(map(_size, unfair)), dict.fromkeys(map(_mode, unfair))
    if limits := joined(
        f"with {wording.players_of(sizes, 'or')}" * (len(sizes) < len(set(map(_size, every)))),
        f"in {listing(modes, 'or')} mode" * (len(modes) < len(set(map(_mode, every)))),
    ):
        return f"A gap is shown only {limits}."
    lead = lead_of(rates)
    same = [rate for rate in rates if (rate.name, rate.verdict) == (lead.name, lead.verdict)]
    if not (others := [rate for rate in same if _size(rate.result) != _size(lead.result)]):
        return ""
    least = min(others, key=lambda rate: abs(rate.excess))
    return f"With {counted(_size(least.result), 'player')}, {who(least)} still {wording.wins(least)}."


def _other_styles(rates: Rates, rest: Rates, playbook: Playbook) -> str:
    """What other play does to the gap under the strongest, or else which gaps it opens."""
    if not rest:
        return ""
    if not any(map(is_unfair, rates)):
        return _gaps(rest, playbook) or "No other style of play that we tried shows a gap."
    lead = lead_of(rates)
    same = [each for each in rest if each.name == lead.name and each.result.table_key == lead.result.table_key]
    if not (same := [each for each in same if each.games]):
        return _gaps(rest, playbook)
    # Where the yardstick moves with the style too, only the gap from it can be compared.
    is_gap = lead.result.kind == SCORE or any(each.fair != lead.fair for each in same)
    figures = {each: each.unit * (each.excess if is_gap else each.value) for each in same}
    claim, digits = f"the gap of {who(lead)} is" if is_gap else f"{who(lead)} wins", wording.digits_of(lead, 0)
    # A co-operative game's answer has named every table size, so this says which is meant.
    size = f", at a table of {_size(lead.result)}" * (lead.by == TABLE and len(rates) > 1)
    if all(each.verdict == lead.verdict for each in same):
        return f"Other styles of play do not mend it: with them {claim} {wording.span(figures.values(), digits)}{size}."
    differing = sorted((each for each in same if each.verdict != lead.verdict), key=lambda each: each.excess)
    told = differing[:: 1 if lead.excess > 0 else -1][:_MOST_STYLES]
    parts = (f"{wording.figure(figures[each], digits)} with {playbook.players([each.result])}" for each in told)
    return f"How people play matters: {claim} {listing(parts)}{size}."


def _gaps(rest: Rates, playbook: Playbook) -> str:
    leads = standings.gaps_by_style(rest)
    told = leads[:_MOST_STYLES]
    # One that goes the other way matters more than a second that agrees.
    if reverse := [rate for rate in leads if rate.verdict != leads[0].verdict]:
        told = sorted([leads[0], reverse[0]], key=lambda rate: -rate.excess)
    said = [f"With {playbook.players([rate.result])}, {who(rate)} {wording.wins(rate, rest)}." for rate in told]
    if len({(rate.name, _size(rate.result), rate.fair) for rate in told}) < len(told):
        second = told[1]
        value = in_units(second, second.value, 0 if abs(second.excess) >= 0.04 else 1)
        said[1] = f"With {playbook.players([second.result])}, that is {value}."
    more = len(leads) - len(told)
    return joined(*said, f"{counted(more, 'more style shows', 'more styles show')} a gap." if more else "")


def _direction(rate: Rate) -> str:
    is_high, (by, _) = rate.excess > 0, standings.player_of(rate)
    if rate.band:
        setup = f" with {wording.shared_setup(rate) or who(rate)}" * (rate.by != TABLE)
        return f"Make the game {'harder' if is_high else 'easier'}{setup}."
    if by == SEAT:
        return f"Take some of the edge from {who(rate)}." if is_high else f"Give {who(rate)} a head start."
    return f"{'Weaken' if is_high else 'Strengthen'} {who(rate)}."


def _advice(rates: Rates, rest: Rates, playbook: Playbook) -> str:
    """Where the strongest play shows no flaw in the game."""
    by, results = rates[0].by, results_of(rates)
    if any(map(is_unfair, rates)):
        return "Change nothing on this evidence. Give everyone the same strategy to judge the game itself."
    if all(result.unfinished == result.games for result in results):
        return "Make the games end, as no game finished."
    watch = _watch(rest, playbook)
    if standings.in_doubt(rates):
        # The finding has already told of better players, and of the effort to try.
        longer = "Sweep again with players who have trained for longer." * any(rate.is_outplayed for rate in rates)
        waiting = verdicts.undecided_note([rate for rate in rates if not rate.is_outplayed])
        return joined("Change nothing yet.", longer, waiting, watch)
    if stronger := play.unseated_note(results, results_of(rest)):
        return joined("Change nothing yet.", stronger, watch)
    exact = f"With this play the {plural(by)} are exactly equal by symmetry." * any(
        r.verdict == UNDECIDED for r in rates
    )
    # What the rules tag, such as a start that is dealt, has not been judged, and "it" must not seem to cover that.
    leave = f"Leave the {plural(by)} as they are." if by != TABLE and any(map(tags_of, results)) else LEAVE_IT
    return joined(leave, exact, "" if rates[0].margin else verdicts.undecided_note(rates), watch)


def _watch(rest: Rates, playbook: Playbook) -> str:
    """What the gaps of weaker play mean for a real table."""
    if not (leads := standings.gaps_by_style(rest)):
        return ""
    if leads[0].band:
        return "Expect new players to lose more often." * any(rate.excess < 0 for rate in rest if is_unfair(rate))
    players = playbook.players([rate.result for rate in leads[:_MOST_STYLES]])
    return f"At a real table, watch for {'' if playbook.plain else 'play like that of '}{players}."
