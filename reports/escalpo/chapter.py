"""The card game's sections, in reading order."""

from tabletop_balance.reports.document import Section
from tabletop_balance.reports.escalpo import feel, killer, last_killer, preferences, zeca
from tabletop_balance.reports.sections import whatifs
from tabletop_balance.reports.sections.play import Playbook, Results

# The styles of play, the best first, in a publisher's words.
PLAYBOOK = Playbook(
    ["optimal optimal", "greedy hunter"],
    {
        "optimal optimal": ("players who cannot be outguessed", "unguessable"),
        "greedy hunter": ("killers who count cards", "counts cards"),
        "greedy forgetful": ("killers who forget which action Zeca stole", "killer forgets"),
        "greedy habit": ("killers who favour their own preferred card", "killer's own card"),
        "greedy hunter:focus=4": ("killers who go after the leader", "hunts the leader"),
    },
    last_killer.rule_to_print,
)


def chapter(results: Results, experiments: Results, playbook: Playbook) -> list[Section | None]:
    about_zeca = zeca.section(results, experiments, playbook)
    return [
        about_zeca,
        zeca.among_the_others(results, playbook, has_section=bool(about_zeca)),
        killer.section(results, experiments, playbook),
        whatifs.section(results),
        preferences.section(results, experiments, playbook),
        feel.modes(results, experiments),
        feel.section(results),
    ]
