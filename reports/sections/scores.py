"""Scores: the questions of a game played for one, their spread, the winning margin, and the game's length."""

import math
from collections.abc import Iterator, Sequence

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, SettingResult
from tabletop_balance.analysis.results.scores import Edge, quantiles
from tabletop_balance.analysis.results.statistics import FAIR, UNDECIDED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Bars, Block, Chart, Dots, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import difficulty, play, standings, verdicts
from tabletop_balance.reports.wording import amount, figure, hundredths, joined, sentence
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.histogram import Histogram
from tabletop_balance.simulate.tallies import LENGTHS, MARGINS, SCORES

_MOST_TOLD, _MOST_ROWS = 4, 24
_DECILES = (0.1, 0.5, 0.9)


def digits_of(results: Sequence[SettingResult]) -> int:
    """Decimals for average scores."""
    return wording.digits_for((each.scores[-1].scale / 10 for each in results if each.scores), 1)


def solo(results: Sequence[SettingResult]) -> Section | None:
    if not (alone := [result for result in results if result.kind == SCORE]):
        return None
    question = "What does a lone player score?"
    if not (scored := [result for result in alone if result.scores]):
        how = "Return table.highest([points]) from the rules, or give the game a target with cooperative=(0.4, 0.6)."
        answer = Answer(question, f"Unknown: no game ended with a score. {how}")
        return Section("The solo score", [answer.reading], [answer])
    notes = play.basis(scored), verdicts.unfinished_note(alone)
    answer = Answer(question, joined(averages(scored), *notes), verdicts.coverage(alone))
    name_of, digits, best = wording.namer(scored), digits_of(scored), _ranked(scored)[0]
    rows = [
        [
            name_of(each) or each.setting.style,
            figure(each.achievement.value, digits),
            wording.interval(each.achievement, 1, digits),
            *map(amount, each.scores[-1].deciles),
        ]
        for each in wording.ends(_ranked(scored), _MOST_ROWS)
    ]
    header = ["Setting", "Average", "Interval", "Lowest tenth", "Median", "Highest tenth"]
    chart = _histogram(
        best, SCORES, "solo-scores", "Score", f"At least eight games in ten score {_middle(best, SCORES)}"
    )
    return Section(
        "The solo score", [answer.reading, chart, TextTable(header, rows, "All are in scores.csv.")], [answer]
    )


def _ranked(results: Sequence[SettingResult]) -> list[SettingResult]:
    return sorted(results, key=lambda each: -each.achievement.value)


def averages(results: Sequence[SettingResult]) -> str:
    name_of, digits = wording.namer(results), digits_of(results)
    best = _ranked(play.quotable(results))[0]
    others = [each for each in wording.ends(_ranked(results), _MOST_TOLD) if each is not best]
    where = f" with {name_of(best)}" if others else ""
    rest = "; ".join(f"{figure(each.achievement.value, digits)} with {name_of(each)}" for each in others)
    return joined(
        f"{figure(best.achievement.value, digits)} on average ({wording.interval(best.achievement, 1, digits)}){where},"
        f" and {_middle(best, SCORES)} in at least eight games of ten.",
        f"The average is {rest}." if rest else "",
    )


def edges(results: Sequence[SettingResult]) -> list[tuple[SettingResult, str, Edge]]:
    """Each character's edge in the games played for a score, the worst first."""
    found = [(t, each.name, each.edge) for t in results if t.kind == SCORE for each in t.scores if each.edge]
    return sorted(found, key=lambda each: (each[2].verdict not in standings.UNFAIR, -_size(each[2])))


def _size(edge: Edge) -> float:
    return 0.0 if math.isnan(edge.gap.value) else abs(edge.gap.value) / edge.scale


def verdict_on(results: Sequence[SettingResult]) -> str:
    if not (found := edges(results)):
        return "Unknown: no game ended with a score."
    name_of, digits = wording.namer(results), digits_of(results)
    said, within = [], f"{100 * results[0].margin:g}% of the score"
    for verdict in standings.UNFAIR:
        for result, name, edge in [each for each in found if each[2].verdict == verdict][:1]:
            always = all(other.verdict == verdict for _, who, other in found if who == name)
            where = f" with {name_of(result)}" if name_of(result) else ""
            own = figure(edge.others + edge.gap.value, digits)
            said.append(
                f"{name} {'is' if always else 'can be'} {verdict}: scores {own} on average{where}; the others score "
                f"{figure(edge.others, digits)}."
            )
            if alike := [who for t, who, other in found if t is result and other.verdict == verdict and who != name]:
                said.append(f"The same goes for {listing(alike)}{' there' if where else ''}.")
    if any(standings.has_own_players(result) for result, _, edge in found if edge.verdict in standings.UNFAIR):
        said.append("The players differ, so that may be their doing.")
    if waiting := sum(edge.verdict == UNDECIDED and not edge.needs_effort for _, _, edge in found):
        said.append(f"{waiting:,} of {len(found):,} average scores are too close to call: more games may tell.")
    if unsettled := [result for result, _, edge in found if edge.needs_effort]:
        how_many = f"{len(unsettled):,} of {len(found):,} average scores are"
        cause = (
            "the learned player can be outplayed" if any(each.slack for each in unsettled) else "the trainings differ"
        )
        said.append(f"{how_many} undecided because {cause}. {verdicts.more_effort(unsettled)}")
    return " ".join(said) or f"Every character is fair, to within {within}."


def _verdicts(result: SettingResult) -> dict[str, str]:
    return {name: edge.verdict for _, name, edge in edges([result])}


def _alike(results: Sequence[SettingResult]) -> str:
    verdicts = {edge.verdict for _, _, edge in edges(results)}
    return "Yes." if verdicts == {FAIR} else "" if verdicts.isdisjoint(standings.UNFAIR) else "No."


def characters(results: Sequence[SettingResult]) -> Section | None:
    alone = [result for result in results if result.kind == SCORE and result.scores]
    if not alone or not alone[0].game.characters:
        return None
    question, found = "Do the characters score alike when alone?", edges(alone)
    if not found:
        answer = Answer(question, f"That cannot be told. {difficulty.always_there(alone)}")
        return Section("Characters alone", [answer.reading], [answer])
    verdict = play.leading(alone, lambda some: joined(_alike(some), verdict_on(some)), _verdicts)
    answer, opening = Answer(question, verdict, verdicts.coverage(alone)), _alike(alone)
    name_of = wording.namer(alone)
    points = [
        Point.of(f"{name}: {name_of(result)}".removesuffix(": "), edge.gap, kind=edge.verdict)
        for result, name, edge in sorted(found[: _MOST_ROWS // 2], key=lambda each: -each[2].gap.value)
    ]
    plot = Dots([Panel("", points, 0)], "Average score, above or below the other characters'", line="the others")
    title = "Every character scores alike" if opening == "Yes." else f"{found[0][1]} is furthest from the others"
    title = title if opening else "No character is shown to score differently"
    chart = Chart(f"{wording.slug(alone[0].game.name)}-solo-characters", title, plot, "All are in scores.csv.")
    return Section("Characters alone", [answer.reading, chart], [answer])


def _has_scores(result: SettingResult) -> bool:
    """Rules that give every seat the same score only to call a draw keep none."""
    return SCORES in result.tallies and len(Histogram.of(result.tallies[SCORES]).values) > 1


def _only_scored(result: SettingResult) -> str:
    """Where a game can also end without scores."""
    share = result.scores[-1].games / max(1, result.games - result.unfinished)
    return f"That counts only the {hundredths(share, 0)} games in 100 that end with scores." if share < 0.995 else ""


def spread(results: Sequence[SettingResult]) -> Section | None:
    scored = [result for result in results if _has_scores(result) and result.kind != SCORE]
    if not scored:
        return None
    result, digits = standings.example(scored), digits_of(scored)
    shown = [each for by in (SEAT, CHARACTER) for each in result.scores if each.by == by and each.games]
    labels = [f"Seat {each.name}" if each.by == SEAT else each.name for each in shown]
    points = [
        Point(label, each.deciles[1], each.deciles[0], each.deciles[2], each.by)
        for label, each in zip(labels, shown, strict=True)
    ]
    title = f"Average scores run from {wording.span((each.average.value for each in shown), digits)}"
    caption = f"For {wording.situation(result)}. A dot is the median, and its line holds at least eight games in ten."
    plot = Dots([Panel("", wording.ends(points, _MOST_ROWS))], "Score")
    rows = [
        [
            label,
            figure(each.average.value, digits),
            wording.interval(each.average, 1, digits),
            figure(each.deviation, digits),
        ]
        for label, each in zip(labels, shown, strict=True)
    ]
    blocks: list[Block] = [
        Chart(f"{wording.slug(result.game.name)}-scores", title, plot, joined(caption, _only_scored(result))),
        TextTable(["Who", "Average", "Interval", "Standard deviation"], rows, "Every setting is in scores.csv."),
    ]
    return Section("Scores", blocks)


def pace(results: Sequence[SettingResult]) -> Section | None:
    """How close and how long the games are."""
    blocks: list[Block] = []
    answers, unit = [], results[0].game.ending.length
    if close := [result for result in results if MARGINS in result.tallies and _has_scores(result)]:
        result = standings.example(close)
        median = amount(quantiles(Histogram.of(result.tallies[MARGINS]), 0, [0.5])[0])
        title = f"At least half of the games are won by {median} or less"
        verdict = joined(f"{title}, and at least eight in ten by {_middle(result, MARGINS)}.", _only_scored(result))
        answers.append(Answer("How close is it?", verdict, f"That is for {wording.situation(result)}.", False))
        blocks += [answers[-1].reading, _histogram(result, MARGINS, "margins", "Winning margin", title)]
    if timed := [
        each for each in results if LENGTHS in each.tallies and Histogram.of(each.tallies[LENGTHS]).values != [0]
    ]:
        result = standings.example(timed)
        is_fixed = len(Histogram.of(result.tallies[LENGTHS]).values) == 1
        title = f"{'All games' if is_fixed else 'At least eight games in ten'} take {_middle(result, LENGTHS)} {unit}"
        answers.append(Answer("How long is it?", f"{title}.", f"That is for {wording.situation(result)}.", False))
        blocks.append(answers[-1].reading)
        blocks += [] if is_fixed else [_histogram(result, LENGTHS, "lengths", sentence(unit), title)]
    if len(results) > 1 and blocks:
        blocks += _pace_table(results, unit)
    return Section("Winning margin and length" if close else "Length", blocks, answers) if blocks else None


def _pace_table(results: Sequence[SettingResult], unit: str) -> Iterator[TextTable]:
    titles = {MARGINS: "Winning margin", LENGTHS: sentence(unit)}
    keys = [
        key for key in titles if any(key in each.tallies and (key == LENGTHS or _has_scores(each)) for each in results)
    ]
    name_of = wording.namer(results)

    def cells(result: SettingResult, key: str) -> list[str]:
        if key not in result.tallies:
            return [wording.NO_FIGURE] * 2
        return [amount(quantiles(Histogram.of(result.tallies[key]), 0, [0.5])[0]), _middle(result, key)]

    rows = [[name_of(each), *(cell for key in keys for cell in cells(each, key))] for each in results[:_MOST_ROWS]]
    header = ["Setting", *(text for key in keys for text in (f"{titles[key]}: median", "Eight in ten"))]
    yield TextTable(header, rows, "Every setting is in histograms.csv.")


def _middle(result: SettingResult, key: str) -> str:
    low, _, high = quantiles(Histogram.of(result.tallies[key]), 0, _DECILES)
    return " to ".join(dict.fromkeys(map(amount, (low, high))))


def _histogram(result: SettingResult, key: str, name: str, axis: str, title: str) -> Chart:
    histogram = Histogram.of(result.tallies[key])
    counts = histogram.counts[:, 0].astype(float)
    # A rare far value would squeeze all the rest into one bar.
    low, high = quantiles(histogram, 0, (0.001, 0.999))
    middles = [value + histogram.width / 2 for value in histogram.values]
    kept = [(x, count / counts.sum()) for x, count in zip(middles, counts, strict=True) if low <= x <= high]
    plot = Bars([100 * share for _, share in kept], axis, "Games in 100", [x for x, _ in kept])
    rest = 1 - sum(share for _, share in kept)
    beyond = f"{hundredths(rest, 2)} games in 100 lie beyond the figure." if rest >= 5e-5 else ""
    return Chart(
        f"{wording.slug(result.game.name)}-{name}", title, plot, joined(f"For {wording.situation(result)}.", beyond)
    )
