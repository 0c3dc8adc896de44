"""The card game's sections, in reading order."""

from collections.abc import Sequence

from tabletop_balance.reports.document import Section
from tabletop_balance.reports.escalpo import feel, killer, preferences, zeca
from tabletop_balance.reports.sections import fairness, whatifs
from tabletop_balance.simulate.results.run import SettingResult


def chapter(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> list[Section | None]:
    about_zeca = zeca.section(results, experiments)
    return [
        about_zeca,
        fairness.characters(results, covered=zeca.ZECA if about_zeca else None),
        killer.section(results),
        whatifs.section(results),
        preferences.section(results, experiments),
        feel.modes(results, experiments),
        feel.section(results),
    ]
