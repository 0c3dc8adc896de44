"""The card game's sections, in reading order."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import CHARACTER, SettingResult
from tabletop_balance.reports.document import Section
from tabletop_balance.reports.escalpo import feel, findings, killer, preferences, zeca
from tabletop_balance.reports.escalpo.playbook import PLAYBOOK
from tabletop_balance.reports.sections import fairness, whatifs
from tabletop_balance.reports.sections import usual_findings as usual
from tabletop_balance.reports.sections.findings import with_findings


def chapter(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> list[Section | None]:
    about_zeca = zeca.section(results, experiments)
    characters = fairness.characters(results, covered=zeca.ZECA if about_zeca else None)
    if characters and characters.answers[0].headline:
        characters = usual.equals(characters, CHARACTER, results, PLAYBOOK)
    return [
        with_findings(about_zeca, findings.about_zeca(results)),
        characters,
        with_findings(killer.section(results), findings.killer_seat(results)),
        usual.what_ifs(whatifs.section(results)),
        with_findings(preferences.section(results, experiments), findings.preferred(results, experiments)),
        feel.modes(results, experiments),
        feel.section(results),
    ]
