"""The card game's sections, in reading order."""

from collections.abc import Sequence

from tabletop_balance.reports import fairness, whatifs
from tabletop_balance.reports.document import Section
from tabletop_balance.reports.escalpo import feel, killer, preferences, zeca
from tabletop_balance.simulate.results import CHARACTER, Played


def chapter(tables: Sequence[Played], experiments: Sequence[Played]) -> list[Section | None]:
    about_zeca = zeca.section(tables, experiments)
    # Zeca's gain is the others' loss, so the terminal names another character only if they stand out more than he does.
    worst = (fairness.worst_first(fairness.rates_by([table], CHARACTER))[0] for table in tables)
    others_matter = any(fairness.is_unfair(rate) and rate.name != zeca.ZECA for rate in worst)
    return [
        about_zeca,
        fairness.characters(tables, headline=others_matter or about_zeca is None),
        killer.section(tables),
        whatifs.section(tables),
        preferences.section(tables, experiments),
        feel.modes(tables, experiments),
        feel.section(tables),
    ]
