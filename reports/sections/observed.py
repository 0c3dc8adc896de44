"""What watching the learned players showed: when a game is decided, its ways to win, and its pairs of cards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.observations import (
    DECIDED_AT,
    DOMINATES,
    FAILS,
    FAVOURITE_CHANGES,
    FAVOURITE_WINS,
    HOLDS,
    LAGS,
    NO_PLAN,
    OUTSIDER_WINS,
    POINTS,
    Observations,
    Plan,
    Suspense,
)
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.story import UNNAMED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import CLOSENESS, WRONG, Block, Chart, Dots, Finding, Panel, Point
from tabletop_balance.reports.sections import evidence, play, standings
from tabletop_balance.reports.sections.play import Results
from tabletop_balance.reports.wording import few, figure, hundredths, joined, players_of
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import listing

Observed = Mapping[SettingResult, Observations]

_TOO_EARLY = 0.5  # Of the game. A race of pure luck is decided after about three quarters.


def amount(result: SettingResult, reward: float, digits: int = 0) -> str:
    """A reward, or a difference of them, with its unit."""
    if result.kind == SCORE:
        return f"{figure(reward, wording.score_digits([result]))} in score"
    return f"{(said := hundredths(reward, digits))} win{'s' * (said != '1')} in 100"


def calibrated(observed: Observed) -> dict[SettingResult, Suspense]:
    return {result: each.suspense for result, each in observed.items() if each.suspense and each.suspense.figures}


def _is_trusted(result: SettingResult, best: Results) -> bool:
    """Whether page one may go by these learned players: nobody is stronger, or not by much."""
    return result in best or not result.slack


def suspense(observed: Observed, best: Results, *, snowballs: bool) -> Iterator[Finding]:
    """An early end is a fault of its own only where no snowball, seat or character accounts for it."""
    if not (told := calibrated(observed)):
        return
    early = [each for each in told if told[each].figures[DECIDED_AT].high < _TOO_EARLY]
    result = play.example(early or list(told))
    found, lucky = told[result].figures, told[result].by_luck
    answer = (
        f"{'Early. ' * bool(early)}With {wording.size_and_mode(result)}, it is as good as decided after "
        f"{hundredths(found[DECIDED_AT].value, 0)}% of its length, on average. For a race of pure luck that is "
        f"about {hundredths(lucky[DECIDED_AT], 0)}%."
    )
    times, upsets = f"{figure(found[FAVOURITE_CHANGES].value)} times a game", hundredths(found[OUTSIDER_WINS].value, 0)
    turns = f"The favourite changes {times}, and the least likely winner at halfway wins {upsets} games in 100"
    if result.kind == COOPERATIVE:
        turns = f"The outlook turns {times}, and {upsets} games in 100 end otherwise than it seemed at halfway"
    by_luck = f"{figure(lucky[FAVOURITE_CHANGES])} and {hundredths(lucky[OUTSIDER_WINS], 0)}"
    changes = f"{turns}; luck alone would give {by_luck}."
    details = (
        "Decided means that the favourite goes on to win nine games in ten, by the chances that the learned players "
        f"give themselves. On {told[result].games:,} fresh games those were off by "
        f"{hundredths(told[result].calibration_error)} points."
    )
    open_for = f"the result is open for {hundredths(found[DECIDED_AT].value, 0)}% of a game"
    fact = CLOSENESS, f"{open_for}, with {players_of([result.setting.players])}"
    finding = Finding("When is the game decided?", answer, changes, details, fact=fact, players=result.setting.players)
    rates = [rate for each in (result, *best) if each.table_key == result.table_key for rate in each.rates]
    if early and _is_trusted(result, best) and not snowballs and not any(map(standings.is_unfair, rates)):
        only = f"It is decided so early only with {players_of((each.setting.players for each in early), 'or')}."
        finding = replace(
            finding,
            changes=joined(changes, only * (len(early) < len(told))),
            advice="End the game sooner, put more at stake in its last rounds, or keep some of the score secret.",
            caveat=play.basis([result]),
            size=1.0,  # What it costs is suspense, and no wins.
            fact=(WRONG, "the game is decided early"),
        )
    yield finding


def suspense_columns(found: Suspense) -> dict[str, str]:
    """For a table of the sizes."""
    return {
        "Decided after (%)": hundredths(found.figures[DECIDED_AT].value, 0),
        "Favourite changes": figure(found.figures[FAVOURITE_CHANGES].value),
        "Halfway favourite wins": hundredths(found.figures[FAVOURITE_WINS].value, 0),
    }


def _aim(plan: Plan) -> str:
    return f"“{plan.name or UNNAMED}”" if plan.family == POINTS else f"{plan.name} cards"


def plans(observed: Observed, best: Results) -> Iterator[Block]:
    for result, seen in observed.items():
        if seen.plans:
            yield from _plans(result, seen.plans, is_trusted=_is_trusted(result, best))


def _plans(result: SettingResult, every: Sequence[Plan], *, is_trusted: bool) -> Iterator[Block]:
    question, where = "Is there more than one way to win?", f"With {wording.size_and_mode(result)}"
    if not (tried := [each for each in every if each.verdict != NO_PLAN]):
        alike = f"players who go for {few(list(map(_aim, every)), 'or')} all end up with much the same points"
        yield Finding(question, f"That is not shown. {where}, {alike}.")
        return
    top = next((each for each in tried if each.verdict == DOMINATES), None)
    scale, axis = (1, "Average score") if result.kind == SCORE else (100, evidence.WIN_AXIS)
    usual = amount(result, tried[0].usual)

    def dots(own: Sequence[Plan]) -> Dots:
        points = [Point.of(_aim(each).strip("“”"), each.reward, scale, each.verdict) for each in own]
        sized = f"{axis}, with {players_of([result.setting.players])}"
        return Dots([Panel("", points, scale * tried[0].usual)], sized, line="free play")

    method = "Each was trained to go for one thing, and then met the learned player."
    finding = Finding(question, _variety(tried, where), f"A player with a free hand gets {usual}.", method)
    title = "How each plan fares against players with a free hand"
    if top:
        family = [each for each in tried if each.family == top.family]
        others = [each for each in family if each.verdict == FAILS]
        gets = amount(result, max(each.reward.value for each in others))
        title = f"Only going for {_aim(top)} holds its own"
        answer = (
            f"No. {where}, going for {_aim(top)} gets {amount(result, top.reward.value)}, and going for "
            f"{few(list(map(_aim, others)), 'or')} {'at most ' * (len(others) > 1)}{gets}."
        )
        finding, tried = replace(finding, answer=answer, players=result.setting.players), family
        if is_trusted:
            nearest = _aim(max(others, key=lambda each: each.reward.value))
            cure = (
                f"Pay more for {nearest}, or less for" if top.family == POINTS else f"Strengthen {nearest}, or weaken"
            )
            finding = replace(
                finding,
                picture=replace(dots(family), line=""),  # Its bars then start at 0.
                advice=f"{cure} {_aim(top)}, and sweep again.",
                caveat=play.basis([result]),
                size=2.0,  # It costs no seat any wins, but leaves the players less to decide.
                fact=(WRONG, f"going for {_aim(top)} is the one way to win"),
            )
    yield finding
    name, caption = f"{wording.slug(result.game.name)}-plans", "Lines are intervals. All are in plans.csv."
    yield Chart(name, title, dots(tried), caption)


def _variety(tried: Sequence[Plan], where: str) -> str:
    states = {state: [_aim(each) for each in tried if each.verdict == state] for state in (HOLDS, LAGS, FAILS)}
    families = [each.family for each in tried if each.verdict == HOLDS]
    opening = "Yes." if len(set(families)) < len(families) else "No one plan is shown to dominate."
    told = "; ".join(f"going for {listing(aims, 'or')} {state}" for state, aims in states.items() if aims)
    return f"{opening if families else 'It takes a mix.'} {where}, {told}."


def combos(observed: Observed) -> Iterator[Finding]:
    """A pair that works together is often meant, so it stays off page one."""
    question = "Are any two cards worth far more together than apart?"
    for result, seen in ((result, seen) for result, seen in observed.items() if seen.combos):
        how = f"That is with {wording.size_and_mode(result)}. "
        how += f"Of {wording.counted(seen.pairs, 'pair')}, the likeliest were retested on fresh games."
        if not (found := [each for each in seen.combos if each.is_found]):
            yield Finding(question, "None that we can show.", how)
            continue
        top, more = found[0], [f"{each.first} with {each.second}" for each in found[1:]]
        apart = f"and {amount(result, top.apart)} apart" if top.apart > 0 else "and nothing apart"
        yield Finding(
            question,
            f"Yes. {top.first} and {top.second} add {amount(result, top.together)} together, {apart}.",
            joined(f"Likewise {listing(more)}." * bool(more), how),
            "If that is not meant, weaken the way in which these two cards help each other.",
        )
