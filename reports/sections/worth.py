"""Which cards and options are too strong or too weak, and what to change."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEAD, DEALT, DOMINANT, FINE, Card, card_in, cards_under
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import WRONG, Block, Chart, Dots, Finding, Panel, Section, TextTable
from tabletop_balance.reports.sections import play
from tabletop_balance.reports.sections.evidence import MOST_PICTURED
from tabletop_balance.reports.sections.fairness import LEAVE_IT
from tabletop_balance.reports.sections.rulings import (
    Ruling,
    Valued,
    as_played,
    axis_of,
    comparable,
    dots,
    figures,
    how_to_decide,
    interval_of,
    only,
    point_of,
    rulings,
    versions,
)
from tabletop_balance.reports.wording import few, joined, players_of
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.shell import command_line

# By whether it is a card, and by its verdict.
_CURES = {
    (True, DOMINANT): "Weaken {}",
    (True, DEAD): "Strengthen or drop {}",
    (False, DOMINANT): "Give players a reason not to choose {}",
    (False, DEAD): "Give players a reason to choose {}",
}
_MOST_CARDS, _MOST_ROWS = 3, 24

Versions = dict[str, list[Valued]]  # By label. Each table holds one card's rows.


def section(run: Run, game: str) -> Section | None:
    """It tells of a varied card in each version, and of all cards in the version nearest to the printed game."""
    valued = versions(run, game)
    blocks = list(_varied_cards(run, game, valued))
    has_cards = bool(blocks) or any(row.sheet for tables in valued for each in tables for row in each.valuation.rows)
    if whole := [tables for tables in valued if tables[0].valuation.is_whole]:
        blocks += _in_full(run, min(whole, key=_changes))
    return Section(f"What each {'card' if has_cards else 'option'} is worth", blocks) if blocks else None


def _changes(tables: Sequence[Valued]) -> int:
    return len(tables[0].result.game.changed_rules(tables[0].result.setting.rules))


def of_cards(tables: Sequence[Valued]) -> list[Valued]:
    return only(tables, lambda row: bool(row.sheet))


def _in_full(run: Run, tables: Sequence[Valued]) -> Iterator[Block]:
    """A named option is a move of the game, so it has a question of its own."""
    cards, options = of_cards(tables), only(tables, lambda row: not row.sheet)
    asked = [
        ("Which cards are too strong or too weak?", cards, basis(cards) if cards else ""),
        ("Is any option too strong or too weak?", options, "" if cards else basis(options)),
    ]
    for question, own, depends in (each for each in asked if each[1]):
        found = rulings(own)
        size = max((_size(each, run) for each in found if each.row.is_faulty), default=0.0)
        fact, caveat = (WRONG, _faults(found, brief=True)[0]) if size else None, doubt(own)
        finding = Finding(question, standing(own), depends, size=size, is_asked=own is cards, caveat=caveat, fact=fact)
        if own is cards or not cards or size:
            advice, command = _advice(run, own)
            finding = replace(finding, picture=dots(found[0].table if size else own[0]), advice=advice, command=command)
        yield finding
    yield from figures(tables)


def _size(ruling: Ruling, run: Run) -> float:
    """In wins per 100, or in percent of a score. A dead card costs no wins, but is worth a change."""
    margin, own, low = run.manifest.margin, ruling.table.valuation.margin, ruling.row.low
    return max(margin, low * margin / own if own else low)


def basis(tables: Sequence[Valued]) -> str:
    """Where they were valued, and what was left out."""
    result = tables[0].result
    where = wording.describe(result, result.setting.varied) if result.setting.varied else ""
    valued = f"They were valued with {players_of(each.players for each in tables)}{f', at {where}' * bool(where)}."
    return joined(valued, *_left_out(tables))


def doubt(tables: Sequence[Valued]) -> str:
    return play.outplayed_note([each.result for each in tables])


def _left_out(tables: Sequence[Valued]) -> Iterator[str]:
    valued, rules = {row.card for each in tables for row in each.valuation.rows}, tables[0].result.setting.rules
    sheets = {sheet for sheet, _ in valued if sheet}
    for sheet in rules if sheets else ():
        if not (missing := [name for name in cards_under(rules, sheet) if (sheet, name) not in valued]):
            continue
        if sheet in sheets:
            yield f"No table of this run uses {few(missing)}."
        else:
            yield f"The sheet “{sheet}” was not valued: no seat is dealt from it, or chooses from it."


def _are(found: Sequence[Ruling]) -> str:
    if len(found) > 2 and len({each.where for each in found}) == 1 and found[0].where:
        return f"{few([each.name for each in found])} (each {found[0].where}) are"
    return f"{few([each.label for each in found])} {'is' if len(found) == 1 else 'are'}"


def _faults(found: Sequence[Ruling], *, brief: bool = False) -> list[str]:
    states: dict[str, list[Ruling]] = {}
    for each in found:
        if each.row.is_faulty:
            states.setdefault(each.state, []).append(each)
    told = []
    for state, same in states.items():
        victims = same[0].row.victims if len(same) == 1 and not brief else ()
        told.append(f"{_are(same)} {state}{f': it crowds out {few(victims)}' if victims else ''}")
    return told


def standing(tables: Sequence[Valued]) -> str:
    found = rulings(tables)
    unsure, fine = ([each for each in found if each.row.verdict == verdict] for verdict in (UNDECIDED, FINE))
    told = [f"{each}." for each in _faults(found)]
    if not told and not unsure:
        return f"None of the {len(fine)}."
    told = told or ["None that we can show."]
    if len(unsure) == len(found) > 1:
        told.append(f"All {len(found)} are undecided." if len(found) > 2 else "Both are undecided.")
    elif unsure:
        told.append(f"{_are(unsure)} undecided.")
    if fine:
        told.append(f"The other {len(fine)} are fine." if len(fine) > 1 else f"{_are(fine)} fine.")
    upheld = {(each.name, each.row.verdict) for each in found}
    if lost := _faults([each for each in rulings(as_played(tables)) if (each.name, each.row.verdict) not in upheld]):
        told.append(f"Among players of this strength, {'; '.join(lost)}.")
    return " ".join(told)


def _advice(run: Run, tables: Sequence[Valued]) -> tuple[str, str]:
    """What to do, and the command for it."""
    found = rulings(tables)
    faulty = [each for each in found if each.row.is_faulty]
    mended = {row.card: row for each in tables for row in each.valuation.rows if row.repair}
    unmended = [each for each in faulty if each.row.card not in mended]
    waiting = {row.card for each in tables for row in each.valuation.rows if row.is_put_off}
    put_off, rest = ([each for each in unmended if (each.row.card in waiting) == wanted] for wanted in (True, False))
    told = []
    if mended:
        prices = [(each.name, each.price, each.suggested_price) for each in mended.values() if not each.edit]
        edits = [(each.name, *each.edit[:3]) for each in mended.values() if each.edit]
        told.append(f"{to_print(prices, edits, few)}.")
        told.append(f"Retested on fresh games, that mends {'it' if len(mended) == 1 else 'them'}.")
    if sought := [each for each in rest if each.row.cell or each.row.tried]:
        names = few(list(dict.fromkeys(each.name for each in sought)))
        columns = [column for each in sought for column in (*["price"] * bool(each.row.cell), *each.row.tried)]
        if any(each.is_outplayed for each in tables):
            told.append(f"Change {names}. These players are too easily beaten for a new price to be tested.")
        else:
            tried = listing(dict.fromkeys(columns), "or")
            told.append(f"No change of {tried} that we tried is shown to mend {names}: change the effect.")
    for verdict in (DOMINANT, DEAD):
        if untried := [each for each in rest if each not in sought and each.row.verdict == verdict]:
            cure = _CURES[bool(untried[0].row.sheet), verdict]
            told.append(f"{cure.format(few([each.label for each in untried]))}, and sweep again.")
    if not faulty:
        told.append(_patience([each for each in found if each.row.verdict == UNDECIDED], tables))
    if put_off:
        names = few(list(dict.fromkeys(each.name for each in put_off)))
        told.append(f"What mends {names} takes a longer search. To run it, and write the corrected sheet:")
    elif mended:
        told.append("To write the corrected sheet:")
    return joined(*told), _command(run, tables) if mended or put_off else ""


def to_print(
    prices: Sequence[tuple[str, object, object]],
    edits: Sequence[tuple[str, str, object, object]],
    listed: Callable[[Sequence[str]], str] = listing,
) -> str:
    """Each has a card's name, the column if it is not the price, the cell as it is, and the cell to print."""
    priced = listed([f"{name} at {shown(new)} (it is {shown(was)})" for name, was, new in prices])
    changed = listed(
        [
            f"{name}'s {column} to {str(shown(new)) or 'nothing'} (it is {shown(was)})"
            for name, column, was, new in edits
        ]
    )
    return wording.sentence("; ".join([f"price {priced}"] * bool(prices) + [f"change {changed}"] * bool(edits)))


def _patience(unsure: Sequence[Ruling], tables: Sequence[Valued]) -> str:
    if not unsure:
        return LEAVE_IT
    unmet = [each.name for each in unsure if not each.row.offered]
    check = f"{few(unmet)} never came up: check that the rules can deal or offer {'them' if unmet[1:] else 'it'}."
    return joined("Change none yet.", check * bool(unmet), how_to_decide(tables) * (len(unmet) < len(unsure)))


def _command(run: Run, tables: Sequence[Valued]) -> str:
    manifest, setting = run.manifest, tables[0].result.setting
    if "from Python>" in manifest.command:
        return 'tb.tune(..., target="cards")'
    words = ["balance", "tune", manifest.study["game"], "--target", "cards"]
    words += ["--players", ",".join(str(each.players) for each in tables)] * ("players" in manifest.study)
    words += ["--strategy", setting.strategies["strategy"]["spec"]] * ("strategy" in manifest.study)
    for key, value in {**manifest.study.get("set", {}), **setting.varied}.items():
        words += ["--set", f"{key}={shown(value)}"]
    words += ["--seed", manifest.seed, "--margin", f"{manifest.margin:g}"]
    elsewhere = re.match(r"cd .*? && ", manifest.command)
    return (elsewhere[0] if elsewhere else "") + command_line(*map(str, words))


def _varied_cards(run: Run, game: str, versions: Sequence[Sequence[Valued]]) -> Iterator[Block]:
    results = [each for each in run.results if each.setting.game == game]
    cards = (card_in(key, each.setting.rules) for each in results for key in each.setting.varied)
    for number, card in enumerate(list(dict.fromkeys(filter(None, cards)))[:_MOST_CARDS], 1):
        question = f"Is {card[1]} too strong or too weak?"
        if valued := _versions_of(card, versions):
            yield from _valued(question, valued, f"{wording.slug(game)}-worth-varied-{number}")
        elif advice := _how_to_value(run, results):
            yield Finding(question, "Unknown: this run did not value it.", advice=advice, is_asked=True)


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


def _valued(question: str, versions: Versions, file: str) -> Iterator[Block]:
    found = {label: rulings(tables) for label, tables in versions.items()}
    tables = [each for own in versions.values() for each in own]
    plot = _dots(versions, found)
    changes = joined(_trend(plot), f"It was valued with {players_of(each.players for each in tables)}.")
    picture, advice = plot and _cut(plot, MOST_PICTURED), _to_print(found, tables)
    yield Finding(
        question, _by_version(found), changes, picture=picture, advice=advice, is_asked=True, caveat=doubt(tables)
    )
    if plot:
        yield Chart(file, f"What {tables[0].valuation.rows[0].name} is worth in each version", _cut(plot, _MOST_ROWS))
    yield _version_table(versions)


def _by_version(found: dict[str, list[Ruling]]) -> str:
    labels: dict[str, list[str]] = {}
    for label, own in found.items():
        for each in own:
            labels.setdefault(each.state, []).append(f"{label} ({each.where})" if each.where else label)
    return " ".join(f"It is {state} at {_some(each)}." for state, each in labels.items())


def _some(labels: Sequence[str], word: str = "and") -> str:
    return few([f"[{each}]" if ", " in each.partition(" (")[0] else each for each in labels], word)


def _to_print(found: dict[str, list[Ruling]], tables: Sequence[Valued]) -> str:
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
    points = wording.ends(plot.panels[0].points, MOST_PICTURED)
    return f"{plot.axis}: {'; '.join(f'{wording.figure(each.value)} at {each.position}' for each in points)}."


def _version_table(versions: Versions) -> TextTable:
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
