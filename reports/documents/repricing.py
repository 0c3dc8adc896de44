"""The report of `tune --target cards` for a game with a sheet."""

from tabletop_balance.analysis.results.worth import FINE
from tabletop_balance.reports.document import Answer, Document, Part, Section
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.documents.tuning import Finalist, Outcome
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import worth
from tabletop_balance.reports.sections.claims import joined
from tabletop_balance.reports.sections.worth_figures import figures
from tabletop_balance.reports.sections.worth_rulings import Valued, how_to_decide, rulings, versions
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.spreadsheets.writer import repriced_name


def document(outcome: Outcome) -> Document:
    before, after = outcome.finalists[0], outcome.chosen
    result = before.run.results[0]
    stages = {"Before": before, "After": after} if after.changes else {"As it is": before}
    answers = [Answer("What should change?", _advice(before, after), worth.basis(_cards(after)))]
    answers += [Answer(f"{title}:", worth.standing(_cards(each))) for title, each in stages.items()]
    sections = [Section("The proposal", [each.reading for each in answers], answers)]
    for title, each in stages.items():
        sections.append(Section(title, figures(_cards(each), "worth-after" if title == "After" else "worth")))
    subtitle = f"{counted(len(outcome.finalists), 'version')} of the sheet valued"
    return Document(
        "Tuning report",
        subtitle,
        [Part(result.game.title, sections)],
        names_in(before.run),
        files=short_names(before.run.manifest),
    )


def _advice(before: Finalist, after: Finalist) -> str:
    if not after.changes:
        found = rulings(_cards(before))
        if before.miss.failed and not any(each.is_outplayed for each in _cards(before)):
            return "No change of price is shown to help: change what the cards do."
        is_sure = all(each.row.verdict == FINE for each in found)
        return "Nothing." if is_sure else joined("No price can be advised yet.", how_to_decide(_cards(before)))
    rows = {each.cell: each for valuation in before.run.worth for each in valuation.rows}
    prices = listing(
        f"{rows[cell].name} at {price} (it is {rows[cell].price})" for cell, price in after.changes.items()
    )
    sheets, rules = dict.fromkeys(rows[cell].sheet for cell in after.changes), before.run.results[0].setting.rules
    files = listing(repriced_name(sheet, rules[sheet]) for sheet in sheets)
    left = " That does not mend every card." if after.miss.failed else ""
    return f"Price {prices}, as in {files}.{left}"


def _cards(finalist: Finalist) -> list[Valued]:
    return worth.of_cards(versions(finalist.run, finalist.run.results[0].setting.game)[0])
