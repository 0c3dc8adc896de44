"""The report of `tune --target cards` for a game with a sheet."""

from tabletop_balance.reports.document import Answer, Block, Document, Part, Section
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.documents.tuning import Finalist, Outcome
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import worth
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.spreadsheets.writer import repriced_name


def document(outcome: Outcome) -> Document:
    before, after = outcome.finalists[0], outcome.chosen
    result = before.run.results[0]
    table = f"The cards were valued with {counted(result.setting.players, 'player')}."
    stages = {"Before": before, "After": after} if after.changes else {"As it is": before}
    answers = [Answer("What should change?", _advice(before, after), table)]
    answers += [Answer(f"{title}:", worth.standing(each.run.worth[0])) for title, each in stages.items()]
    sections = [Section("The proposal", [each.reading for each in answers], answers)]
    sections += [Section(title, _blocks(each, title)) for title, each in stages.items()]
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
        return "No change of price helps: change what the cards do." if before.miss.failed else "Nothing."
    rows = {each.cell: each for each in before.run.worth[0].rows}
    prices = listing(
        f"{rows[cell].name} at {price} (it is {rows[cell].price})" for cell, price in after.changes.items()
    )
    sheets, rules = dict.fromkeys(rows[cell].sheet for cell in after.changes), before.run.results[0].setting.rules
    files = listing(repriced_name(sheet, rules[sheet]) for sheet in sheets)
    left = " That does not mend every card." if after.miss.failed else ""
    return f"Price {prices}, as in {files}.{left}"


def _blocks(finalist: Finalist, title: str) -> list[Block]:
    valuation, result = finalist.run.worth[0], finalist.run.results[0]
    name = "worth-after" if title == "After" else "worth"
    return [worth.chart(valuation, result, name), worth.worth_table(valuation, result)]
