"""Side studies that answer a report's questions: what a rule is worth, and what a verdict rests on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.characters import possible_cast
from tabletop_balance.simulate.games.escalpo.state import KILLING_RULES
from tabletop_balance.simulate.games.escalpo.view import CARDS, CHARACTERS, ZECA
from tabletop_balance.simulate.options import Rules

_TYPICAL_TABLE = 4


@dataclass(frozen=True)
class Experiment:
    name: str
    players: int
    style: Mapping[str, str]
    changes: Mapping[str, Any]
    columns: Mapping[str, Any]  # How it is told from its siblings in experiments.csv.


def none(_sizes: Sequence[int], _rules: Rules) -> Iterator[Experiment]:
    return iter(())


def typical_size(sizes: Sequence[int]) -> int:
    return min(sizes, key=lambda players: abs(players - _TYPICAL_TABLE))


def escalpo(sizes: Sequence[int], rules: Rules) -> Iterator[Experiment]:
    if rules["mode"] != "essential":
        return
    usual, table = {"survivor": "greedy:lean=3", "killer": "hunter:lean=3"}, typical_size(sizes)
    for players in sizes:
        if CHARACTERS[ZECA] in possible_cast(CHARACTERS, players, rules):
            for habit in ("forgetful", "habit"):
                for count in range(players + 1):
                    seats = {f"killer@{seat + 1}": f"{habit}:lean=3" for seat in range(count)}
                    yield Experiment("habit", players, usual, seats, {"habit": habit, "killers_with_habit": count})
    for killer in ("random", "hunter:lean=3", "optimal"):
        for lean in (0, 1, 3, 10, 30):
            style, changes = usual | {"killer": killer}, {"survivor@1": f"greedy:lean={lean}"}
            yield Experiment("lean", table, style, changes, {"lean": lean})
    cast = possible_cast(CHARACTERS, table, rules)
    for name in [name for name in cast if rules[f"preferred.{name}"] in CARDS][:1]:
        for style in (dict.fromkeys(usual, "random"), usual):
            for action in (rules[f"preferred.{name}"], "none"):
                columns = {"character": name, "preferred": action}
                yield Experiment("no_preference", table, style, {f"preferred.{name}": action}, columns)
    for killing in KILLING_RULES:
        yield Experiment("killing", table, usual, {"killing": killing}, {"killing": killing})


def voodoo(sizes: Sequence[int], rules: Rules) -> Iterator[Experiment]:
    table, planner = typical_size(sizes), {"strategy": "planner"}
    variants: dict[str, dict[str, Any]] = {f"{dice} dice": {"dice": dice} for dice in sorted({4, 5, 6, rules["dice"]})}
    variants |= {f"break_chance {chance}": {"break_chance": chance} for chance in (0, 0.2)}
    variants |= {
        f"no {deck}": {key: "none"} for key, deck in (("artifacts", "artifacts"), ("permanent", "permanent curses"))
    }
    for variant, changes in variants.items():
        name = "dice" if "dice" in changes else "assumption"
        cases = [("discard", "none"), ("none", "none"), ("discard", "random"), *[("free", "none")] * (name == "dice")]
        for reroll, barred in cases:
            case = {"reroll": reroll, "no_reroll": barred}
            yield Experiment(name, table, planner, changes | case, {"variant": variant, **case})
