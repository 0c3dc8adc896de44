"""The dice game's entry, and its side studies."""

from collections.abc import Iterator, Sequence
from typing import Any

from tabletop_balance._catalog.entry import Entry, Experiment, typical_size
from tabletop_balance.reports.voodoo.chapter import chapter
from tabletop_balance.reports.voodoo.playbook import PLAYBOOK
from tabletop_balance.simulate.games.voodoo.decks import STAND_IN_FOLDER
from tabletop_balance.simulate.games.voodoo.game import VOODOO
from tabletop_balance.simulate.options import Rules
from tabletop_balance.strategies import voodoo


def _experiments(sizes: Sequence[int], rules: Rules) -> Iterator[Experiment]:
    size, planner = typical_size(sizes), {"strategy": "planner"}
    variants: dict[str, dict[str, Any]] = {f"{dice} dice": {"dice": dice} for dice in sorted({4, 5, 6, rules["dice"]})}
    variants |= {f"break_chance {chance}": {"break_chance": chance} for chance in (0, 0.2)}
    variants |= {
        f"no {deck}": {key: "none"} for key, deck in (("artifacts", "artifacts"), ("permanent", "permanent curses"))
    }
    for variant, changes in variants.items():
        name = "dice" if "dice" in changes else "assumption"
        cases = [("discard", "none"), ("none", "none"), ("discard", "random")]
        if name == "dice":
            cases.append(("free", "none"))
        for reroll, barred in cases:
            case = {"reroll": reroll, "no_reroll": barred}
            yield Experiment(name, size, planner, changes | case, {"variant": variant, **case})


ENTRY = Entry(
    game=VOODOO,
    library=voodoo.LIBRARY,
    typical={"strategy": "chaser"},
    table_sizes=range(3, 7),
    styles=[{"strategy": name} for name in ("settler", "chaser", "planner")],
    games=200_000,
    experiments=_experiments,
    levers=("equal_turns=off,on", "start.*=0..2"),
    chapter=chapter,
    playbook=PLAYBOOK,
    aliases=("vudu", "vudù"),
    starter_files=sorted(STAND_IN_FOLDER.glob("*.csv")),
)
