"""Scores: what a lone player gets, their spread, the winning margin, and the game's length."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, SettingResult
from tabletop_balance.analysis.results.scores import quantiles
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    CLOSENESS,
    LENGTH,
    Bars,
    Block,
    Chart,
    Dots,
    Finding,
    Panel,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.sections import evidence, play, proof, verdicts
from tabletop_balance.reports.sections.evidence import Mark
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.reports.wording import amount, figure, hundredths, joined, score_digits, sentence, subject
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.histogram import Histogram
from tabletop_balance.simulate.tallies import LENGTHS, MARGINS, SCORES

_MOST_STYLES, _MOST_TOLD, _MOST_ROWS = 2, 4, 24
_DECILES = (0.1, 0.5, 0.9)


def solo(alone: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    question = "What does a lone player score?"
    if not (scored := [result for result in alone if result.scores]):
        how = "Return table.highest([points]) from the rules, or give the game a target with cooperative=(0.4, 0.6)."
        unknown = Finding(question, "Unknown: no game ended with a score.", advice=how, is_asked=True)
        return Section("The solo score", [unknown]) if alone else None
    best, printed = playbook.strongest(play.as_printed(scored)), _ranked(play.as_printed(scored))
    name_of, digits, top = wording.namer(scored), score_digits(scored), _ranked(scored)[0]
    others = (
        f"With {playbook.players([each])}, the average is {figure(each.achievement.value, digits)}."
        for each in wording.ends([each for each in printed if each not in best], _MOST_STYLES)
    )
    row_of, pictured = wording.namer(printed), wording.ends(printed, evidence.MOST_PICTURED)
    low, middle, high = map(amount, best[0].scores[-1].deciles)
    finding = Finding(
        question,
        _averages(best),
        joined(*others),
        verdicts.coverage(alone),
        evidence.dots([Mark(each.estimates[0], row_of(each) or each.setting.style) for each in pictured]),
        f"For a table of ranks: with {playbook.players(best[:1])}, about one game in ten scores {low} or less, half "
        f"reach {middle}, and about one in ten reaches {high}."
        + " Nothing proves that a person cannot score more."
        * (not all(map(play.is_perfect, best))),
        is_asked=True,
        caveat=joined(verdicts.unfinished_note(best), play.whose_play(best, scored)),
    )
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
    chart = _histogram(top, SCORES, "solo-scores", "Score", f"At least eight games in ten score {_middle(top, SCORES)}")
    finding = proof.with_proof(finding, SCORE, scored)
    return Section("The solo score", [finding, chart, TextTable(header, rows, "All are in scores.csv.")])


def _ranked(results: Sequence[SettingResult]) -> list[SettingResult]:
    return sorted(results, key=lambda each: -each.achievement.value)


def _averages(results: Sequence[SettingResult]) -> str:
    name_of, digits = wording.namer(results), score_digits(results)
    best = _ranked(play.quotable(results))[0]
    others = [each for each in wording.ends(_ranked(results), _MOST_TOLD) if each is not best]
    where = f" with {name_of(best)}" if others else ""
    rest = "; ".join(f"{figure(each.achievement.value, digits)} with {name_of(each)}" for each in others)
    return joined(
        f"{figure(best.achievement.value, digits)} on average ({wording.interval(best.achievement, 1, digits)}){where},"
        f" and {_middle(best, SCORES)} in at least eight games of ten.",
        f"The average is {rest}." if rest else "",
    )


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
    result, digits = play.example(scored), score_digits(scored)
    shown = [each for by in (SEAT, CHARACTER) for each in result.scores if each.by == by and each.games]
    points = [Point(subject(each), each.deciles[1], each.deciles[0], each.deciles[2], each.by) for each in shown]
    averages = wording.span((each.average.value for each in shown), digits)
    title = f"Average scores run from {averages}" if " to " in averages else f"The average score is {averages}"
    caption = f"For {wording.situation(result)}. A dot is the median, and its line holds at least eight games in ten."
    plot = Dots([Panel("", wording.ends(points, _MOST_ROWS))], "Score")
    rows = [
        [
            subject(each),
            figure(each.average.value, digits),
            wording.interval(each.average, 1, digits),
            figure(each.deviation, digits),
        ]
        for each in shown
    ]
    blocks: list[Block] = [
        Chart(f"{wording.slug(result.game.name)}-scores", title, plot, joined(caption, _only_scored(result))),
        TextTable(["Who", "Average", "Interval", "Standard deviation"], rows, "Every setting is in scores.csv."),
    ]
    return Section("Scores", blocks)


def pace(results: Sequence[SettingResult], playbook: Playbook) -> Section | None:
    """How close and how long the games are."""
    blocks: list[Block] = []
    unit = results[0].game.ending.length
    if close := [result for result in results if MARGINS in result.tallies and _has_scores(result)]:
        result = play.example(playbook.strongest(close))
        median = amount(quantiles(Histogram.of(result.tallies[MARGINS]), 0, [0.5])[0])
        title = f"At least half of the games are won by {median} or less"
        verdict = joined(f"{title}, and at least eight in ten by {_middle(result, MARGINS)}.", _only_scored(result))
        usual = amount(round(result.scores[-1].average.value, score_digits([result]) - 1))
        won = f"half of the games are won by {median} or less, where a usual score is {usual}"
        fact = CLOSENESS, f"with {wording.size_and_mode(result)}, {won}"
        blocks.append(Finding("How close is it?", verdict, f"That is for {wording.situation(result)}.", fact=fact))
        blocks.append(_histogram(result, MARGINS, "margins", "Winning margin", title))
    if timed := [
        each for each in results if LENGTHS in each.tallies and Histogram.of(each.tallies[LENGTHS]).values != [0]
    ]:
        result = play.example(playbook.strongest(timed))
        is_fixed = len(Histogram.of(result.tallies[LENGTHS]).values) == 1
        length = f"{(middle := _middle(result, LENGTHS))} {unit.removesuffix('s') if middle == '1' else unit}"
        title = f"{'All games' if is_fixed else 'At least eight games in ten'} take {length}"
        fact = LENGTH, f"{'' if is_fixed else 'usually '}{length}, with {wording.size_and_mode(result)}"
        blocks.append(Finding("How long is it?", f"{title}.", f"That is for {wording.situation(result)}.", fact=fact))
        blocks += [] if is_fixed else [_histogram(result, LENGTHS, "lengths", sentence(unit), title)]
    if len(results) > 1 and blocks:
        blocks.append(_pace_table(results, unit))
    return Section("Winning margin and length" if close else "Length", blocks) if blocks else None


def _pace_table(results: Sequence[SettingResult], unit: str) -> TextTable:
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
    return TextTable(header, rows, "Every setting is in histograms.csv.")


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
    plot = Bars([x for x, _ in kept], [100 * share for _, share in kept], axis, "Games in 100")
    rest = 1 - sum(share for _, share in kept)
    beyond = f"{hundredths(rest, 2)} games in 100 lie beyond the figure." if rest >= 5e-5 else ""
    return Chart(
        f"{wording.slug(result.game.name)}-{name}", title, plot, joined(f"For {wording.situation(result)}.", beyond)
    )
