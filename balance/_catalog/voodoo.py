"""The dice game's entry, and its side studies."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tabletop_balance._catalog.entry import Entry, Experiment, typical_size
from tabletop_balance._catalog.shipped import has_weights, if_shipped
from tabletop_balance.reports.voodoo.chapter import PLAYBOOK, chapter
from tabletop_balance.simulate.games.voodoo.decks import STAND_IN_FOLDER, sheet_rows, stand_in
from tabletop_balance.simulate.games.voodoo.game import VOODOO, Voodoo
from tabletop_balance.simulate.games.voodoo.staging import DiceStaging
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.strategy import Strategy
from tabletop_balance.strategies import voodoo
from tabletop_balance.strategies.library import built_in

_RULES = STAND_IN_FOLDER.with_name("rules.py")
_LEARNED = {"strategy": LEARNED}
_REROLL_CASES = (("discard", "none"), ("none", "none"), ("discard", "random"))  # The rule, and who is barred from it.

# That tells a barred player's wins to within 0.7 in 100, and the gaps in question are of several.
_SHARE_FOR_PLANNERS = 1 / 4


def _library() -> list[Strategy]:
    library: list[Strategy] = []
    for each in vars(voodoo).values():
        if isinstance(each, Strategy):
            plural = "bullies" if each is voodoo.bully else f"{each.name}s"
            built_in(library, plural, *each.traits, name=each.name, **each.limits)(each)
    return library


def _copy(file: str) -> dict[str, str]:
    """The rules, the modules that they need and the players, under names that start like `file`. Then the decks."""
    start = re.sub(r"^(?=\d)", "game_", file.removesuffix(".py")) + "_"
    parts = {name: _RULES.with_stem(name) for name in ("pieces", "habits", "dice", "planner")}
    parts["players"] = Path(voodoo.__file__)
    package, ours = re.escape(Voodoo.__module__.rpartition(".")[0]), "|".join(parts)

    def renamed(module: Path) -> str:
        text = module.read_text("utf-8").replace("rules.py", file)
        text = re.sub(rf"from {package} import (\w+)", rf"import {start}\1 as \1", text)
        text = re.sub(rf"{package}\.", start, text)
        return re.sub(rf"\b({ours})\.py", rf"{start}\1.py", text)

    players = f"import {start}players  # noqa: F401  (It declares the strategies.)\n"
    main = re.sub(r"(?m)^(?=import )", players, renamed(_RULES), count=1)
    decks = {f"voodoo_{deck}.csv": _sheet(deck) for deck in ("curses", "artifacts", "permanent")}
    return {file: main, **{f"{start}{name}.py": renamed(module) for name, module in parts.items()}, **decks}


def _sheet(deck: str) -> str:
    cards = sheet_rows(deck, stand_in(deck)["content"])
    rows = [list(cards[0]), *([value or "" for value in card.values()] for card in cards)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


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
            columns = {"variant": variant, **case}
            yield Experiment(name, size, planner, changes | case, columns, share_unasked=_SHARE_FOR_PLANNERS)
    for dice in dict.fromkeys((rules["dice"], 4)):
        siblings = [
            Experiment("learned_dice", size, _LEARNED, {"dice": dice, **case}, {"variant": f"{dice} dice", **case})
            for reroll, barred in _REROLL_CASES
            for case in [{"reroll": reroll, "no_reroll": barred}]
        ]
        yield from if_shipped(VOODOO, rules, siblings)


ENTRY = Entry(
    game=VOODOO,
    staging=DiceStaging(),
    library=_library(),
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
    model=_RULES,
    copy=_copy,
)
