"""How a game plays: the race for the lead, the ways to score, who beats whom, its choices and its table sizes."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tabletop_balance.analysis.results.run import Rate, Run, SettingResult
from tabletop_balance.analysis.results.story import Deficit, choices_of, deficits_of, matchups_of, race_of, sources_of
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    PLAYERS,
    WRONG,
    Block,
    Chart,
    Dots,
    Finding,
    Panel,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.sections import evidence, observed, play, standings
from tabletop_balance.reports.sections.observed import Observed
from tabletop_balance.reports.sections.play import Playbook, Results
from tabletop_balance.reports.wording import counted, figure, hundredths, joined, players_of
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.ensemble import HALF_TRAINED, TRAINED

# A lead snowballs if it wins the second half this much more often than chance. A smaller edge comes with any game in
# which players differ a little.
_SNOWBALL = 0.1
# A matchup is told from this far off what the two's strengths suggest, since that model is itself only rough.
_LOPSIDED = 0.05
_LUCKY_RACES = 40_000
_MOST_DEFICITS = 7


def section(run: Run, results: Results, playbook: Playbook) -> Section | None:
    """Under the strongest play, with the rules as printed. Only learned players tell what they expect."""
    best = play.as_printed(playbook.strongest(results))
    seen = {result: each for each in run.observations if (result := run.everything[each.setting]) in results}
    race = list(_race(best))
    blocks = [
        *race,
        *observed.suspense(seen, best, snowballs=any(isinstance(each, Finding) and each.size for each in race)),
        *_choices(best, seen),
        *_luck(play.as_printed(results)),
        *_sources(best),
        *observed.plans(seen, best),
        *observed.combos(seen),
        *_matchups(best),
        *_sizes(best),
        *_by_size(best, seen),
    ]
    return Section("How it plays", blocks) if blocks else None


def _where(result: SettingResult) -> str:
    return f"That is with {wording.size_and_mode(result)}."


@functools.cache
def _lucky_comebacks(players: int) -> float:
    """How often the last at halfway wins a long race of pure luck."""
    first, second = np.random.default_rng(0).normal(size=(2, _LUCKY_RACES, players))
    return float((first.argmin(axis=1) == (first + second).argmax(axis=1)).mean())


def _race(results: Results) -> Iterator[Block]:
    if not (races := {each: race for each in results if "snowball" in (race := race_of(each))}):
        return

    def excess(result: SettingResult) -> float:
        return races[result]["snowball"].low - 1 / result.setting.players

    snowballing = [each for each in races if excess(each) > _SNOWBALL]
    result = max(snowballing, key=excess) if snowballing else play.example(list(races))
    race, players = races[result], result.setting.players
    is_open = race["snowball"].high - 1 / players > _SNOWBALL
    answer = (
        f"{'Yes.' if snowballing else 'That is not shown.' if is_open else 'No.'} The leader at halfway also scores "
        f"the most after it in {hundredths(race['snowball'].value, 0)} games in 100; chance would give "
        f"{hundredths(1 / players, 0)} with {players} players."
    )
    told = {
        "lead_changes": "The lead changes {} times a game.",
        "runaway": "One player leads alone from halfway on in {} games in 100.",
        "comeback": "The last at halfway wins {} games in 100; in a long race of pure luck it would be about "
        f"{hundredths(_lucky_comebacks(players), 0)}.",
    }
    changes = [text.format(_race_figure(race[name].value, name)) for name, text in told.items() if name in race]
    finding = Finding("Does the leader run away?", answer, joined(*changes), caveat=play.basis([result]))
    if snowballing:
        sizes = {each.setting.players for each in snowballing}
        only = f"It snowballs only with {players_of(sizes, 'or')}." * (
            len(sizes) < len({t.setting.players for t in races})
        )
        unfair = "A seat or a character that is too strong has the same effect, so mend that first."
        advice = "Let early points buy less, or give those who trail a way back."
        finding = replace(
            finding,
            changes=joined(finding.changes, only),
            advice=joined(unfair * any(map(standings.is_unfair, result.rates)), advice),
            size=1.0,  # What it costs is suspense, and no wins.
            fact=(WRONG, "an early lead snowballs"),
        )
    yield finding
    if len(deficits := deficits_of(result, _MOST_DEFICITS)) > 1:
        rows = [["Wins in 100", *(hundredths(each.wins, 0) for each in deficits)]]
        caption = f"With {wording.size_and_mode(result)}. Every setting is in comebacks.csv."
        yield TextTable(["Points behind at halfway", *map(_behind, deficits)], rows, caption)


def _behind(deficit: Deficit) -> str:
    if math.isinf(deficit.up_to):
        return f"Over {deficit.above:,}"
    return f"Up to {deficit.up_to:,}" if deficit.up_to else "None"


def _race_figure(value: float, name: str) -> str:
    return figure(value) if name == "lead_changes" else hundredths(value, 0)


def _sources(results: Results) -> Iterator[Block]:
    if not (having := [each for each in results if len(sources_of(each)) > 1]):
        return
    result = play.example(having)
    sources, is_alone = sources_of(result), result.kind == SCORE
    gained = sum(each.winners.value for each in sources if each.winners.value > 0)
    if not gained:
        return
    top, digits = sources[0], wording.digits_for([gained / 10], 1)
    whose = "the points" if is_alone else "the winners' points"
    title = f"“{top.name}” gives {hundredths(top.winners.value / gained, 0)} in 100 of {whose}"
    gaps = {each: each.winners.value - each.others.value for each in sources if each.winners.low > each.others.high}
    decides = ""
    if gaps:
        most = max(gaps, key=gaps.__getitem__)
        won, lost = (figure(each.value, digits) for each in (most.winners, most.others))
        decides = f"What sets winners apart most is “{most.name}”: they get {won} from it, and the others {lost}."
    yield Finding(f"Where do {whose} come from?", joined(f"{title}.", decides), _where(result))
    points = [
        Point.of(each.name, estimate, kind="" if is_alone else kind)
        for each in sources[: evidence.MOST_ROWS]
        for kind, estimate in (("winners", each.winners), ("the others", each.others))
        if not math.isnan(estimate.value)
    ]
    caption = f"For {wording.situation(result)}. Winners do well in most things, so this need not be why they win."
    plot = Dots([Panel("", points)], "Average points for one player")
    yield Chart(f"{wording.slug(result.game.name)}-sources", title, plot, f"{caption} All are in sources.csv.")


def _matchups(results: Results) -> Iterator[Block]:
    """Two characters alone cannot differ from their records."""
    every = {result: pairs for result in results if len(pairs := matchups_of(result)) > 2}
    if not every:
        return
    edges = {
        (result, pair): pair.share.low - max(pair.expected, 0.5) - result.slack
        for result, pairs in every.items()
        for pair in pairs
    }
    question, limit = "Does any character beat another in particular?", max(_LOPSIDED, results[0].margin)
    if not (found := sorted((each for each in edges if edges[each] > limit), key=lambda each: -edges[each])):
        yield Finding(question, "That is not shown. Each does about as well against any one as against all.")
        return
    (result, lead), pairs = found[0], every[found[0][0]]
    title = f"{lead.winner} beats {lead.loser} in {hundredths(lead.share.value, 0)} of 100 games that one of them wins"
    more = [f"{pair.winner} beats {pair.loser}" for table, pair in found[1:] if table is result]
    yield Finding(
        question,
        f"Yes. {title}; their records suggest {hundredths(lead.expected, 0)}.",
        joined(f"Likewise {wording.few(more)}." if more else "", _where(result)),
        caveat=play.basis([result]),
        advice="If that is not meant, weaken what gives the winner its edge in this matchup. If it is meant, deal the "
        "characters at random, or have them chosen in secret.",
        risk=100 * edges[found[0]],
    )
    names, cells = result.setting.cast, {(pair.winner, pair.loser): pair.share for pair in pairs}
    grid = [[cells.get((row, column)) for column in names] for row in names]
    plot = evidence.heat(
        names, names, grid, 100, "Against", "Character", "Wins in 100, of those that one of the two wins"
    )
    caption = f"For {wording.situation(result)}. Every setting is in matchups.csv."
    yield Chart(f"{wording.slug(result.game.name)}-matchups", title, replace(plot, fair=50), caption)


def _choices(results: Results, seen: Observed) -> Iterator[Block]:
    """A built-in game does not count its forced decisions."""
    measured = {result: each.stakes for result, each in seen.items() if each.stakes}
    if not (having := list(measured) or [each for each in results if choices_of(each)[1]]):
        return
    question, result = "How many decisions are real choices?", play.example(having)
    forced, asked = choices_of(result)
    count = f"Each player makes about {figure(asked * (1 - forced), 0 if asked >= 10 else 1)} choices a game."
    rest = f"In {hundredths(forced, 0 if forced >= 0.01 else 1)} decisions in 100 there is only one option."
    counts = joined(count, rest if forced else "No decision is forced.") if asked else ""
    if not (stakes := measured.get(result)):
        yield Finding(question, counts, _where(result))
        return
    real = round(100 * stakes.real)
    cost = f"a pick at random costs about {observed.amount(result, stakes.cost, 1)}"
    idle = "does about as well as a careful one: the options are much alike, or it is a pure guess."
    told = f"Of 100 decisions with several options, {real} matter: there {cost}. In the rest it {idle}"
    if real == 100:
        told = f"The decisions with several options matter throughout: {cost}."
    yield Finding(question, joined(counts, told if real else f"A pick at random {idle}"), _where(result))


def _luck(results: Results) -> Iterator[Block]:
    """As if some of the games went to the better player, and lots were drawn for the rest."""
    found = {each: steps for each in results if each.record and (steps := play.skill_of(each.record))}
    if not found:
        return
    result = play.example(list(found))
    trained, random = (each.value for each in found[result])
    gain = max(0.0, trained - random)
    if result.kind == SCORE:
        if not result.scores:
            return
        spread = observed.amount(result, result.scores[-1].deviation)
        answer = f"Practice adds {observed.amount(result, gain)}, and luck moves one game by about {spread} either way."
    elif result.kind == COOPERATIVE:
        answer = (
            f"Skill turns {hundredths(gain, 0)} games in 100 from lost to won. Another {hundredths(random, 0)} are won "
            "even by choosing at random, and the rest are lost even with practice."
        )
    else:
        skill = _settled(trained, random)
        answer = (
            f"When one practised player meets others who choose at random, skill settles {skill} games in 100, and "
            f"luck the other {100 - skill}."
        )
        assert result.record
        ahead, level = (play.rung(result.record, each, HALF_TRAINED) for each in (TRAINED, HALF_TRAINED))
        if ahead and level:
            answer += f" Against players with a little practice, skill settles {_settled(ahead.value, level.value)}."
    yield Finding("How much is skill, and how much luck?", answer, _where(result))


def _settled(better: float, usual: float) -> int:
    return round(100 * max(0.0, better - usual) / max(1 - usual, 1e-9))


def _widest(results: Results) -> Rate | None:
    rates = [rate for result in results for rate in standings.judged(result.estimates) if rate.games and rate.verdict]
    return max(rates, key=lambda rate: (standings.is_unfair(rate), _gap(rate)), default=None)


def _gap(rate: Rate, value: float | None = None) -> float:
    """From the fair share, or outside the target."""
    return max(abs((rate.value if value is None else value) - rate.fair) - rate.margin * bool(rate.band), 0)


def _sizes(results: Results) -> Iterator[Block]:
    """A size is among the best unless it shows a flaw that is clearly larger than another size's widest gap."""
    tables = wording.grouped(results, lambda result: result.setting.players)
    widest = {size: rate for size, own in sorted(tables.items()) if (rate := _widest(own))}
    if len(widest) < 2:
        return
    least = min(max(_gap(rate, rate.low), _gap(rate, rate.high)) for rate in widest.values())
    worse = {
        size: rate
        for size, rate in widest.items()
        if standings.is_unfair(rate) and min(_gap(rate, rate.low), _gap(rate, rate.high)) > least + rate.result.margin
    }
    best, flawed = [size for size in widest if size not in worse], any(map(standings.is_unfair, widest.values()))
    answer = f"They are alike: {'none is clearly fairer than another' if flawed else 'none shows a flaw'}."
    if worse:
        worst = max(worse.values(), key=_gap)
        there = f"With {counted(worst.result.setting.players, 'player')}, {wording.who(worst)} {wording.wins(worst)}."
        still = "Every size shows a flaw." * all(map(standings.is_unfair, widest.values()))
        answer = joined(f"It is fairest with {players_of(best, 'or')}.", there, still)
    yield Finding(
        "Which table sizes play best?", answer, fact=(PLAYERS, f"fairest with {listing(best, 'or')}") if worse else None
    )


def _by_size(results: Results, seen: Observed) -> Iterator[Block]:
    names = {"lead_changes": "Lead changes", "comeback": "Comebacks", "runaway": "Runaways", "snowball": "Snowballs"}
    cells: dict[int, dict[str, str]] = {}
    for size, own in wording.grouped(results, lambda result: result.setting.players).items():
        if "snowball" in (race := race_of(play.example(own))):
            cells[size] = {names[name]: _race_figure(each.value, name) for name, each in race.items()}
    for result, suspense in observed.calibrated(seen).items():
        cells.setdefault(result.setting.players, {}).update(observed.suspense_columns(suspense))
    if len(cells) > 1:
        header = list(dict.fromkeys(name for each in cells.values() for name in each))
        rows = [[str(size), *(cells[size].get(name, wording.NO_FIGURE) for name in header)] for size in sorted(cells)]
        yield TextTable(["Players", *header], rows, "Changes are times a game, and other counts are games in 100.")
