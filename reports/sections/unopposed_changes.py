"""How a co-operative game's difficulty, or a solo score, differs between two runs."""

from collections.abc import Callable, Sequence

from tabletop_balance.analysis.results.comparison import Pair
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    Answer,
    Chart,
    Dots,
    Panel,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.sections import claims, fairness
from tabletop_balance.reports.sections.gauge import Gauge, is_known
from tabletop_balance.reports.wording import counted, sentence
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE


def section(pairs: Sequence[Pair], where: Callable[[Pair], str]) -> Section | None:
    if not (
        own := [pair for pair in pairs if pair.old.kind == pair.new.kind and pair.new.kind in (COOPERATIVE, SCORE)]
    ):
        return None
    gauge = Gauge.of([pair.new for pair in own])
    is_score = own[0].new.kind == SCORE
    title, question = ("Score", "Did the score move?") if is_score else ("Difficulty", "Is it easier or harder?")
    known = [pair for pair in own if is_known(pair.old) and is_known(pair.new)]
    changes = {pair: pair.change(pair.old.achievement, pair.new.achievement) for pair in known}
    ranked = sorted(known, key=lambda pair: (not pair.is_clear(changes[pair]), -abs(changes[pair].value)))
    said = []
    for word, sign in ((gauge.up, 1), (gauge.down, -1)):
        if moved := [pair for pair in ranked if pair.is_clear(changes[pair]) and sign * changes[pair].value > 0]:
            pair, change = moved[0], changes[moved[0]]
            count = (
                f" in {len(moved):,} of {len(own):,} settings, most of all with {where(pair)}" if len(own) > 1 else ""
            )
            said.append(
                f"{sentence(word)}{count}: {gauge.name} went from {gauge.figure(pair.old.achievement)} to "
                f"{gauge.figure(pair.new.achievement)}, a change of {gauge.figure(change, sign=True)} "
                f"({gauge.interval(change)})."
            )
    still = f"Nothing moved {gauge.name} by more than luck could"
    blind = f"In {counted(len(own) - len(known), 'setting')}, one run has too few finished games to compare."
    verdict = " ".join(said) or (f"{still}." if known else "Unknown.")
    unfinished = claims.unfinished_note([result for pair in known for result in (pair.old, pair.new)])
    answer = Answer(question, claims.joined(verdict, blind if len(known) < len(own) else "", unfinished))
    if not (shown := [pair for pair in known if pair in ranked[: fairness.MOST_ROWS]]):
        return Section(title, [answer.reading], [answer])
    points, rows = [], []
    for pair in shown:
        label, change = where(pair) or wording.size_and_mode(pair.new), changes[pair]
        points.append(Point.of(label, change, gauge.scale, "moved" if pair.is_clear(change) else "within luck"))
        figures = [gauge.figure(each.achievement) for each in (pair.old, pair.new)]
        verdicts = [] if is_score else [each.rates[0].verdict for each in (pair.old, pair.new)]
        rows.append([label, *figures, gauge.figure(change, sign=True), gauge.interval(change), *verdicts])
    plot = Dots([Panel("", points, 0)], f"Change in {gauge.name}", line="no change")
    finding = f"{sentence(gauge.name)} moved by up to {gauge.figure(changes[ranked[0]], sign=True)}" if said else still
    chart = Chart(f"{wording.slug(own[0].new.game.name)}-{title.lower()}-changes", finding, plot)
    header = [sentence(gauge.name), "Before", "After", "Change", "Interval", *([] if is_score else ["Was", "Now"])]
    return Section(title, [answer.reading, chart, TextTable(header, rows)], [answer])
