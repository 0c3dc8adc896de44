"""What `balance solve` prints."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.errors import listing


def paragraphs(rows: Iterable[dict[str, Any]], optimal: str) -> Iterator[str]:
    """Advice comes as soon as its row is solved. Rows where anyone plays other than `optimal` come last."""
    others = []
    for row in rows:
        if row["survivor"] == row["killer"] == optimal:
            yield "\n".join(_advice(row)) + "\n"
        else:
            others.append(row)
    yield _exploits(others)


def _cubes(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"


def _advice(row: dict[str, Any]) -> Iterator[str]:
    yield f"Optimal play with {row['players']} players, {row['mode']} mode"
    if row["ignores_killing"]:
        yield "  At a table this large, it plays as if there were no cube for a killing."
    if math.isnan(row["killer_cubes"]):
        yield "  Not measured: with the killing cube, this table has too many positions."
        return

    def by_turn(name: str) -> str:
        chances = (row[f"{name}.turn{turn}"] for turn in (1, 2, 3))
        return listing(
            f"{chance:.0%} on turn {turn}" for turn, chance in enumerate(chances, 1) if not math.isnan(chance)
        )

    if not math.isnan(row["preferred_played.turn1"]):
        yield f"  Survivors: while you hold your preferred card, play it {by_turn('preferred_played')}."
        yield f"  Killer: attack a preferred card that is still held {by_turn('preferred_attacked')}."
    elif row["mode"] == "basic":
        yield "  Nobody has a preferred card and all cards come back, so everyone picks evenly at random."
    else:
        yield "  Nobody has a preferred card. The killer favours cards that many hold, and survivors avoid those."
    yield f"  The killer takes {row['killer_cubes']:.2f} cubes a round, and a survivor {row['survivor_cubes']:.2f}."
    killer, survivor = (f"{row[f'{role}_gain']:.4f}" for role in ("killer", "survivor"))
    yield f"  A best response would gain {killer} cubes a round as the killer, and {survivor} as a survivor."


def _exploits(rows: Sequence[dict[str, Any]]) -> str:
    names = ("mode", "players", "survivor", "killer")
    figures = ("killer_cubes", "survivor_cubes", "killer_gain", "survivor_gain")
    cells = [[*(str(row[name]) for name in names), *(_cubes(row[name]) for name in figures)] for row in rows]
    header = [*names, "killer takes", "survivor banks", "killer could gain", "survivor could gain"]
    has_dash = any(math.isnan(row["killer_gain"]) for row in rows)
    unmeasured = "\nA dash means too many positions to measure." if has_dash else ""
    return f"How exploitable other play is, in cubes a round\n{columns(header, cells)}{unmeasured}" if rows else ""
