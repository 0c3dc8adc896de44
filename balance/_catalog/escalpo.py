"""The card game's entry, and its side studies."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tabletop_balance._catalog.entry import Entry, Experiment, typical_size
from tabletop_balance._catalog.shipped import has_weights, if_shipped
from tabletop_balance.reports.escalpo.chapter import PLAYBOOK, chapter
from tabletop_balance.reports.escalpo.last_killer import EARLIER_KILLERS, LAST_KILLER, SCORE_IGNORED, SURVIVORS
from tabletop_balance.simulate.characters import possible_cast
from tabletop_balance.simulate.games.escalpo.game import ESCALPO
from tabletop_balance.simulate.games.escalpo.options import CHARACTERS, KILLING_RULES, MODES, ZECA, names_in_box
from tabletop_balance.simulate.games.escalpo.rules import CARDS
from tabletop_balance.simulate.games.escalpo.rules import __file__ as RULES_FILE
from tabletop_balance.simulate.games.escalpo.staging import CardStaging
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.strategies.escalpo.players import LIBRARY, same_play

OPTIMAL = "optimal"
_LEARNED = dict.fromkeys(ESCALPO.roles, LEARNED)


def _experiments(sizes: Sequence[int], rules: Rules) -> Iterator[Experiment]:
    if rules["mode"] != "essential":
        return
    usual, size = {"survivor": "greedy:lean=3", "killer": "hunter:lean=3"}, typical_size(sizes)
    for players in sizes:
        if CHARACTERS[ZECA] in possible_cast(names_in_box(rules), players, rules):
            for habit in ("forgetful", "habit"):
                for count in range(players + 1):
                    seats = {f"killer@{seat + 1}": f"{habit}:lean=3" for seat in range(count)}
                    yield Experiment("habit", players, usual, seats, {"habit": habit, "killers_with_habit": count})
    for killer in ("random", "hunter:lean=3", "optimal"):
        for lean in (0, 1, 3, 10, 30):
            style, changes = usual | {"killer": killer}, {"survivor@1": f"greedy:lean={lean}"}
            yield Experiment("lean", size, style, changes, {"lean": lean})
    cast = possible_cast(names_in_box(rules), size, rules)
    having = [name for name in cast if rules[f"preferred.{name}"] in CARDS][:1]

    def with_and_without(style: Mapping[str, str]) -> list[Experiment]:
        return [
            Experiment("no_preference", size, style, {key: action}, {"character": name, "preferred": action})
            for name in having
            for key in [f"preferred.{name}"]
            for action in (rules[key], "none")
        ]

    yield from with_and_without(dict.fromkeys(usual, "random"))
    yield from with_and_without(usual)
    for killing in KILLING_RULES:
        yield Experiment("killing", size, usual, {"killing": killing}, {"killing": killing})
    yield from if_shipped(ESCALPO, rules, with_and_without(_LEARNED))
    yield from if_shipped(ESCALPO, rules, list(_ignoring_the_score(max(sizes))))


def _ignoring_the_score(players: int) -> Iterator[Experiment]:
    """Learned players, of whom some give way to `optimal`, which plays for cubes and never looks at the score."""
    seats = range(1, players + 1)
    groups = {
        LAST_KILLER: ("killer", seats[-1:]),
        EARLIER_KILLERS: ("killer", seats[:-1]),
        SURVIVORS: ("survivor", seats),
    }
    for name, (role, blind) in groups.items():
        # The other role too names both players, so that one compiled game serves all three tables.
        (other,) = set(ESCALPO.roles) - {role}
        style = {**_LEARNED, other: OPTIMAL}
        seated = {f"{role}@{seat}": OPTIMAL for seat in blind} | {f"{other}@{seat}": LEARNED for seat in seats}
        yield Experiment(SCORE_IGNORED, players, style, seated, {"ignored_by": name}, share=1 / 3)


_KILLERS = ("hunter:lean=3", "forgetful:lean=3", "habit:lean=3", "hunter:lean=3,focus=4")
# The last killer's edge is worth half a cube at a small table, and more at a large one.
_FAIR_SEATS = {"head_start.3": 0.5, "head_start.4": 0.5, "head_start.5": 1.5, "head_start.6": 1.5}
ENTRY = Entry(
    game=ESCALPO,
    staging=CardStaging(),
    library=LIBRARY,
    typical={"survivor": "greedy", "killer": "hunter"},
    table_sizes=range(3, 7),
    styles=[
        {"survivor": "random", "killer": "random"},
        *({"survivor": "greedy:lean=3", "killer": killer} for killer in _KILLERS),
        {"survivor": "optimal", "killer": "optimal"},
        _LEARNED,
    ],
    games=1_000_000,
    variants={"mode": MODES},
    same_play=same_play,
    experiments=_experiments,
    learns=partial(has_weights, ESCALPO),
    levers=("bonus.*=0..3", "start.*=0..2"),
    cures={"seats": _FAIR_SEATS},
    chapter=chapter,
    playbook=PLAYBOOK,
    summary="A card game of bluff: each in turn is the killer, and the rest try to escape.",
    solved=OPTIMAL,
    model=Path(RULES_FILE),
)
