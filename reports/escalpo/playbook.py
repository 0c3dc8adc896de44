"""The card game's styles of play, the best first, in a publisher's words."""

from tabletop_balance.reports.sections.play import Playbook

PLAYBOOK = Playbook(
    ["optimal optimal", "greedy hunter"],
    {
        "optimal optimal": ("players who cannot be outguessed", "unguessable"),
        "greedy hunter": ("killers who count cards", "counts cards"),
        "greedy forgetful": ("killers who forget which action Zeca stole", "killer forgets"),
        "greedy habit": ("killers who favour their own preferred card", "killer's own card"),
        "greedy hunter:focus=4": ("killers who go after the leader", "hunts the leader"),
    },
)
