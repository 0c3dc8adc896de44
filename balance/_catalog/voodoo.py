"""The dice game's entry, and its side studies."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from tabletop_balance._catalog.entry import Entry, Experiment, typical_size
from tabletop_balance._catalog.shipped import has_weights, if_shipped
from tabletop_balance.reports.voodoo.chapter import PLAYBOOK, chapter
from tabletop_balance.simulate.games.voodoo.decks import STAND_IN_FOLDER
from tabletop_balance.simulate.games.voodoo.game import VOODOO
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.strategies import voodoo

_LEARNED = {"strategy": LEARNED}
_REROLL_CASES = (("discard", "none"), ("none", "none"), ("discard", "random"))  # The rule, and who is barred from it.


def _experiments(sizes: Sequence[int], rules: Rules) -> Iterator[Experiment]:
    size, planner = typical_size(sizes), {"strategy": "planner"}
    variants: dict[str, dict[str, Any]] = {f"{dice} dice": {"dice": dice} for dice in sorted({4, 5, 6, rules["dice"]})}
    variants |= {f"break_chance {chance}": {"break_chance": chance} for chance in (0, 0.2)}
    variants |= {
        f"no {deck}": {key: "none"} for key, deck in (("artifacts", "artifacts"), ("permanent", "permanent curses"))
    }
    for variant, changes in variants.items():
        name = "dice" if "dice" in changes else "assumption"
        cases = list(_REROLL_CASES)
        if name == "dice":
            cases.append(("free", "none"))
        for reroll, barred in cases:
            case = {"reroll": reroll, "no_reroll": barred}
            yield Experiment(name, size, planner, changes | case, {"variant": variant, **case})
    for dice in dict.fromkeys((rules["dice"], 4)):
        siblings = [
            Experiment("learned_dice", size, _LEARNED, {"dice": dice, **case}, {"variant": f"{dice} dice", **case})
            for reroll, barred in _REROLL_CASES
            for case in [{"reroll": reroll, "no_reroll": barred}]
        ]
        yield from if_shipped(VOODOO, rules, siblings)


ENTRY = Entry(
    game=VOODOO,
    library=voodoo.LIBRARY,
    typical={"strategy": "chaser"},
    table_sizes=range(3, 7),
    styles=[{"strategy": name} for name in ("settler", "chaser", "planner", LEARNED)],
    games=200_000,
    experiments=_experiments,
    learns=partial(has_weights, VOODOO),
    levers=("equal_turns=off,on", "start.*=0..2"),
    chapter=chapter,
    playbook=PLAYBOOK,
    summary="A dice game: roll ingredients, and cast curses on the others.",
    aliases=("vudu", "vudù"),
    starter_files=sorted(STAND_IN_FOLDER.glob("*.csv")),
)
