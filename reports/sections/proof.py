"""What is proved of a game that was solved, and how its verdict moves with skill."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tabletop_balance.analysis.results.run import SEAT, TABLE, TEAM, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, ON_TARGET, UNDECIDED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Dots, Finding, Panel, Point, TextTable
from tabletop_balance.reports.sections import play
from tabletop_balance.reports.sections.play import Results, is_learned, is_perfect
from tabletop_balance.reports.sections.standings import rates_by
from tabletop_balance.reports.wording import counted, hundredths, joined, who
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.ensemble import HALF_TRAINED, RANDOM

_SIDES = {RIVALS: SEAT, TEAMS: TEAM, COOPERATIVE: TABLE, SCORE: SCORE}
_MOST_TOLD, _MOST_SCRIPTS = 3, 3


class _Step(NamedTuple):
    """One side's wins or score, where all play with one degree of skill."""

    name: str
    phrase: str
    value: float
    rate: Rate | None = None  # A half-trained player has no table in the run, and so no verdict.


def with_proof(finding: Finding, by: str, results: Results, opening: str = "") -> Finding:
    """A finding on the sides, led by what is proved of them. `opening` is its answer in a word."""
    printed = play.as_printed(results)
    solved = [each for each in printed if is_perfect(each) and _SIDES[each.kind] == by]
    if not solved:
        return finding
    is_whole = len({each.table_key for each in results}) == 1
    name_of = wording.namer(printed, ["style"])
    claims = (_claim(each, "" if is_whole else name_of(each)) for each in solved[:_MOST_TOLD])
    proved = f"Proved: {'; '.join(claims)}."
    shown = next((each for each in solved if each.setting.players == finding.players), solved[0])
    steps = _steps(shown, printed)
    answer = joined(opening, proved, _standing(shown)) if is_whole else joined(proved, finding.answer)
    if len(steps) < 2:
        return replace(finding, answer=answer, is_asked=True)
    moves = _moves(steps, shown, "" if is_whole else name_of(shown))
    picture = _picture(steps) if by != SCORE else finding.picture
    return replace(
        finding, answer=joined(answer, moves), changes=finding.changes * (not is_whole), picture=picture, is_asked=True
    )


def blocks(by: str, results: Results) -> list[Block]:
    """A table of the steps of skill, for each table that was solved or whose self-play proves little."""
    printed = play.as_printed(results)
    tops = [each for each in play.strongest_play(printed) if is_perfect(each) or each.setting.is_deep]
    tables = (_table(top, _steps(top, printed)) for top in tops[:_MOST_TOLD] if _SIDES[top.kind] == by)
    return [table for table in tables if len(table.rows) > 1]


def _lead(result: SettingResult) -> Rate:
    """The side that is ahead, or else the first."""
    return max(rates_by([result], _SIDES[result.kind]), key=lambda rate: round(rate.excess, 9))


def _claim(result: SettingResult, where: str) -> str:
    proof, start = result.setting.proof, f"with {where}, " * bool(where)
    assert proof
    value, has_luck = proof["value"], proof["has_luck"]
    best = f"with best play{f' and {where}' * bool(where)},"
    if result.kind == SCORE:
        return f"{best} the {'average ' * has_luck}score is {wording.figure(value, 2 * (value != round(value)))}"
    if result.kind == COOPERATIVE:
        if value in (0, 1):
            return f"{start}the game can {'always' if value else 'never'} be won"
        return f"{best} the table wins {hundredths(value, 2)} games in 100"
    ahead, behind = map(who, rates_by([result], _SIDES[result.kind])[:: 1 if value >= 0.5 - 1e-9 else -1])
    if value in (0, 1):
        return f"{start}{ahead} can always win, whatever {behind} does"
    if not has_luck:
        return f"{best} it is always a draw"
    return f"{best} {ahead} wins {hundredths(max(value, 1 - value), 2)} games in 100" + (
        ", if an unfinished game counts as half" * bool(result.unfinished)
    )


def _standing(result: SettingResult) -> str:
    """The verdict, where the claim does not say it already."""
    assert result.setting.proof
    if result.kind == SCORE or (result.kind != COOPERATIVE and not result.setting.proof["has_luck"]):
        return ""
    lead = _lead(result)
    if lead.band:
        return f"That is {lead.verdict}, as the target is {wording.band(lead)}."
    gap = "within {} of" if lead.verdict == FAIR else "more than {} from"
    fair = f"That is {gap.format(wording.margin_of(result))} the fair {hundredths(lead.fair, 0)}."
    return fair if lead.verdict != UNDECIDED else ""


def _steps(top: SettingResult, results: Results) -> list[_Step]:
    """From random play up, for the side that is ahead at the `top`."""
    lead = _lead(top)

    def step(result: SettingResult, name: str, phrase: str) -> _Step:
        rate = next(each for each in rates_by([result], lead.by) if each.name == lead.name)
        return _Step(name, phrase, rate.unit * rate.value, rate)

    table = [
        each
        for each in results
        if each.table_key == top.table_key and len(each.setting.strategies) == 1 and each.unfinished < each.games
    ]
    written = [each for each in table if not (each.setting.learned or is_perfect(each))]
    random = [each for each in written if play.strategies(each) == [RANDOM]]
    scripts = [each for each in written if each not in random][:_MOST_SCRIPTS]
    steps = [step(each, "at random", "at random") for each in random]
    steps += [step(each, each.setting.style, f'with "{each.setting.style}"') for each in scripts]
    for learned in [each for each in table if is_learned(each)][:1]:
        steps += [*_half_trained(learned, lead), step(learned, "self-taught", "when self-taught")]
    return steps + [step(top, "perfect", "with best play")] * (is_perfect(top) and top in table)


def _half_trained(learned: SettingResult, lead: Rate) -> list[_Step]:
    rungs = (each for each in learned.record.ladder if each.player == each.table) if learned.record else ()
    reward = next((each.reward for each in rungs if each.player == HALF_TRAINED and each.reward.games), None)
    if not reward or lead.by == TEAM or (lead.by == SEAT and not reward.by_seat):
        return []
    value = reward.by_seat[int(lead.name) - 1] if lead.by == SEAT else reward.value
    return [_Step(HALF_TRAINED, "when half-trained", value * (1 if lead.by == SCORE else 100))]


def _moves(steps: Sequence[_Step], top: SettingResult, where: str) -> str:
    lead, start = _lead(top), f"How it moves with skill{f' ({where})' * bool(where)}"
    digits = wording.score_digits([top]) if lead.by == SCORE else int(abs(steps[-1].value - steps[0].value) < 10)
    figures = [wording.figure(each.value, digits) for each in steps]
    figures[0] += " games in 100" * (lead.by != SCORE)
    told = listing(f"{figure} {each.phrase}" for figure, each in zip(figures, steps, strict=True))
    if lead.by == SCORE:
        return f"{start}: the average is {told}."
    good = [each.phrase for each in steps if each.rate and each.rate.verdict in (FAIR, ON_TARGET)]
    is_off = lead.verdict not in (FAIR, ON_TARGET)
    word = ON_TARGET if lead.band else FAIR
    people = f"It is {word} {listing(good)}, so it may be {word} among people." if good and is_off else ""
    return joined(f"{start}: {who(lead)} wins {told}.", people)


def _picture(steps: Sequence[_Step]) -> Dots:
    last = steps[-1].rate
    assert last
    points = [
        Point(each.name, each.value, 100 * each.rate.low, 100 * each.rate.high, each.rate.verdict)
        for each in steps
        if each.rate
    ]
    plot = Dots([Panel("", points, 100 * last.fair)], f"Wins in 100 for {who(last)}", 100 * last.margin)
    return replace(plot, line="", band="target") if last.band else plot


def _table(top: SettingResult, steps: Sequence[_Step]) -> TextTable:
    lead, proof = _lead(top), top.setting.proof
    rows = [
        [wording.sentence(each.name), wording.figure(each.value), each.rate.verdict if each.rate else ""]
        for each in steps
    ]
    how = f"The last row is exact, from {counted(proof['positions'], 'position')}." if proof else "Nothing is proved."
    caption = f"How the verdict moves with skill, for {wording.size_and_mode(top)} who all play alike. {how}"
    return TextTable(["Play", f"Wins in 100 for {who(lead)}", "Verdict"], rows, caption)
