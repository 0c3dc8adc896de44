"""Tells a card game in words, from the kernel's own log of it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.games.escalpo.state import CHOOSE, STEAL
from tabletop_balance.simulate.games.escalpo.view import CARDS, TURNS


def tell(state: Record, characters: Sequence[str]) -> list[str]:
    players = int(state["players"])
    names = [characters[character] for character in state["character"][:players, 0]]
    lines = ["; ".join(f"Seat {seat + 1}: {name}" for seat, name in enumerate(names)) + "."]
    scores = state["start"][:players]
    if scores.any():
        lines.append(f"Starting cubes: {_standings(names, scores)}.")
    for killer in range(players):
        lines += ["", f"Round {killer + 1}: {names[killer]} is the killer.", *_round(state, names, killer, scores)]
        scores = state["log_round_score"][killer, :players]
        lines.append(f"  Cubes: {_standings(names, scores)}.")
    return [*lines, "", _ending(state, names, scores)]


def _round(state: Record, names: list[str], killer: int, scores: NDArray[np.int64]) -> Iterator[str]:
    survivors = [seat for seat in range(len(names)) if seat != killer]
    preferred = [members(cards) for cards in state["log_prefers"][killer, 0].tolist()]
    for seat in survivors:
        verb = {STEAL: "steals", CHOOSE: "chooses"}.get(int(state["own_action"][seat, 0]))
        if verb and preferred[seat]:
            noun = "a preferred action" if len(preferred[seat]) == 1 else "preferred actions"
            yield f"  {names[seat]} {verb} {listing(CARDS[card] for card in preferred[seat])} as {noun}."
    for turn in range(TURNS):
        attack = [CARDS[card] for card in members(int(state["log_attack"][killer, turn]))]
        yield f"  Turn {turn + 1}: {names[killer]} attacks {listing(attack) or 'nothing'}."
        before, scores = scores, state["log_score"][killer, turn]
        for seat in survivors:
            card, banked = state["log_played"][killer, turn, seat], scores[seat] - before[seat]
            action = f"{CARDS[card]} (preferred)" if card in preferred[seat] else CARDS[card]
            outcome = f"banks {_cubes(banked)}" if banked else f"gives {names[killer]} a cube"
            yield f"    {names[seat]} plays {action} and {outcome}."
    if reward := state["log_round_score"][killer, killer] - scores[killer]:
        yield f"  It's Time for a Killing: {names[killer]} takes {_cubes(reward)} from the supply."


def _ending(state: Record, names: list[str], scores: NDArray[np.int64]) -> str:
    winners = [seat for seat in range(len(names)) if state["won_among"][seat, 0]]
    leaders = [seat for seat in range(len(names)) if scores[seat] == scores.max()]
    who = listing(names[seat] for seat in winners)
    result = f"{who} {'wins' if len(winners) == 1 else 'share the win'} with {_cubes(scores.max())}."
    if len(leaders) == 1:
        return result
    hauls = ", ".join(f"{names[seat]} {state['kills'][seat, 0]}" for seat in leaders)
    return f"A tie goes to whoever took more cubes as the killer: {hauls}. {result}"


def _standings(names: list[str], scores: NDArray[np.int64]) -> str:
    return ", ".join(f"{name} {score}" for name, score in zip(names, scores, strict=True))


def _cubes(count: int) -> str:
    return "a cube" if count == 1 else f"{count} cubes"
