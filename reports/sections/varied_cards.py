"""What a card is worth in each version of a study that varied it."""

from collections.abc import Iterator, Sequence

from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEALT, FINE, Card, card_in
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Dots, Finding, Panel, Section, TextTable
from tabletop_balance.reports.sections import learned_play
from tabletop_balance.reports.sections.claims import joined
from tabletop_balance.reports.sections.varied import MOST_LISTED
from tabletop_balance.reports.sections.worth_figures import axis_of, comparable, few, interval_of, point_of
from tabletop_balance.reports.sections.worth_rulings import Ruling, Valued, how_to_decide, players_of, rulings

_MOST_CARDS, _MOST_ROWS = 3, 24

Versions = dict[str, list[Valued]]  # By label. Each table holds one card's rows.


def sections(run: Run, game: str, versions: Sequence[Sequence[Valued]]) -> Iterator[Section]:
    results = [each for each in run.results if each.setting.game == game]
    cards = (card_in(key, each.setting.rules) for each in results for key in each.setting.varied)
    for number, card in enumerate(list(dict.fromkeys(filter(None, cards)))[:_MOST_CARDS], 1):
        question = f"Is {card[1]} too strong or too weak?"
        if valued := _versions_of(card, versions):
            yield _valued(question, valued, f"{wording.slug(game)}-worth-varied-{number}")
        elif advice := _how_to_value(run, results):
            answer = Answer(question, "Unknown: this run did not value it.")
            yield Section(
                "", [answer.reading], [answer], [Finding(question, answer.verdict, advice=advice, is_asked=True)]
            )


def _versions_of(card: Card, versions: Sequence[Sequence[Valued]]) -> Versions:
    found: Versions = {}
    for table in (each.only(lambda row: row.card == card) for tables in versions for each in tables):
        if table.valuation.rows:
            varied = table.result.setting.varied
            # The question names the card, so its own cells go by their columns.
            keys = (
                key.rpartition(".")[2] if card_in(key, table.result.setting.rules) == card else key for key in varied
            )
            label = ", ".join(f"{key}={value}" for key, value in zip(keys, varied.values(), strict=True))
            found.setdefault(label, []).append(table)
    return found


def _how_to_value(run: Run, results: Sequence[SettingResult]) -> str:
    if results[0].game.has_decisions and not any(each.setting.learned for each in results):
        return "To value it, sweep again with --strategy learned."
    return "To value it, sweep again without --no-experiments." * (run.manifest.study.get("experiments") is False)


def _valued(question: str, versions: Versions, file: str) -> Section:
    found = {label: rulings(tables) for label, tables in versions.items()}
    tables = [each for own in versions.values() for each in own]
    plot = _dots(versions, found)
    answer = Answer(
        question,
        _standing(found),
        joined(
            _trend(plot),
            f"It was valued with {players_of(each.players for each in tables)}.",
            learned_play.outplayed_note([each.result for each in tables]),
        ),
    )
    blocks: list[Block] = [answer.reading, _table(versions)]
    picture = None
    if plot:
        name = tables[0].valuation.rows[0].name
        blocks.insert(1, Chart(file, f"What {name} is worth in each version", _cut(plot, _MOST_ROWS)))
        picture = _cut(plot, MOST_LISTED)
    finding = Finding(question, answer.verdict, answer.depends, picture, _advice(found, tables), is_asked=True)
    return Section("", blocks, [answer], [finding])


def _standing(found: dict[str, list[Ruling]]) -> str:
    labels: dict[str, list[str]] = {}
    for label, own in found.items():
        for each in own:
            labels.setdefault(each.state, []).append(f"{label} ({each.where})" if each.where else label)
    return " ".join(f"It is {state} at {_some(each)}." for state, each in labels.items())


def _some(labels: Sequence[str], word: str = "and") -> str:
    return few([f"[{each}]" if ", " in each.partition(" (")[0] else each for each in labels], word)


def _advice(found: dict[str, list[Ruling]], tables: Sequence[Valued]) -> str:
    verdicts = {label: own[0].row.verdict for label, own in found.items()}
    if fine := [label for label, verdict in verdicts.items() if verdict == FINE]:
        return f"For this card's sake, you may print {_some(fine, 'or')}."
    if UNDECIDED in verdicts.values():
        return joined("No version is shown to be fine yet.", how_to_decide(tables))
    return "Print none of these. Vary it over other values."


def _dots(versions: Versions, found: dict[str, list[Ruling]]) -> Dots | None:
    """One kind of row at one table size: those that show its worst verdict."""
    lead = min((own[0] for own in found.values()), key=lambda each: (not each.row.is_faulty, each.table.players)).table
    if not (kind := comparable(lead)):
        return None
    points = [
        point_of(row, label, rulings([table])[0].row.verdict)
        for label, tables in versions.items()
        for table in tables
        for row in table.valuation.rows
        if (table.players, row.decision) == (lead.players, kind[0].decision)
    ]
    return Dots(
        [Panel("", points, 0)], axis_of(kind[0], lead), line="no gain" if kind[0].decision == DEALT else "no loss"
    )


def _cut(plot: Dots, most: int) -> Dots:
    return Dots([Panel("", wording.ends(plot.panels[0].points, most), 0)], plot.axis, line=plot.line)


def _trend(plot: Dots | None) -> str:
    if not plot:
        return ""
    points = wording.ends(plot.panels[0].points, MOST_LISTED)
    return f"{plot.axis}: {'; '.join(f'{wording.figure(each.value)} at {each.position}' for each in points)}."


def _table(versions: Versions) -> TextTable:
    rows = [
        [label, str(table.players), row.decision, interval_of(row.worth, row.low, row.high), row.verdict]
        for label, tables in versions.items()
        for table in tables
        for row in table.valuation.deciding
    ]
    caption = "Worth is what a seat loses without the card, over all the copies that it meets in a game."
    more = f"All {len(rows):,} rows are in worth.csv." * (len(rows) > _MOST_ROWS)
    header = ["Version", "Players", "Decision", "Worth", "Verdict"]
    return TextTable(header, rows[:_MOST_ROWS], joined(caption, more))
