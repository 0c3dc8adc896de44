"""The report of `balance learn`: how the training went, how strong the player is, and how it plays."""

from tabletop_balance.analysis.results.run import Run
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Document, Part, Section
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import difficulty, fairness, habits, method, skill
from tabletop_balance.simulate.ending import RIVALS, TEAMS
from tabletop_balance.simulate.learning.portrait import Habit


def document(run: Run) -> Document:
    (result,) = run.results
    record, found = result.record, [Habit.from_json(each) for each in run.manifest.habits]
    assert record
    strength, matters = Answer(*skill.strength([result])), Answer(*skill.matters(record))
    ladder = [skill.ladder_chart(result, record)] if skill.has_ladder(record) else []
    sections: list[Section | None] = [
        Section("The training", [skill.curve_chart(result, record)]),
        Section("Its strength", [strength.verdict, skill.gains_chart(result, record)], [strength]),
        Section("Skill", [matters.reading, *ladder], [matters]),
        *(habits.section(result, habit, number) for number, habit in enumerate(found, 1)),
        difficulty.section([result]),
        fairness.teams([result]),
        *([fairness.characters([result]), fairness.seats([result])] if result.kind in (RIVALS, TEAMS) else []),
    ]
    subtitle = (
        f"{len(record.curves)} trainings of {wording.counted(record.decisions, 'decision')} each, for "
        f"{wording.size_and_mode(result)}"
    )
    names = [*names_in(run), *(name for each in found for name in (each.decision, *each.options, *each.heeded))]
    parts = [Part(result.game.title, [section for section in sections if section]), method.part(run)]
    return Document("Learning report", subtitle, parts, names, files=short_names(run.manifest))
