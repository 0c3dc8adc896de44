"""Vudù's styles of play, the best first, in a publisher's words."""

from tabletop_balance.reports.sections.play import Playbook

PLAYBOOK = Playbook(
    ["planner", "chaser", "settler"],
    {
        "planner": ("players who plan each turn by its exact odds", "plans each turn"),
        "chaser": ("players who reroll for their nearest curse", "chases a curse"),
        "settler": ("players who never reroll", "never rerolls"),
    },
)
