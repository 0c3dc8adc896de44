"""The events of a card game, from the kernel's own log. A turn's cards are shown together, so everyone sees each."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.events import EVERYONE, Event, Replay, Thing, seats_said
from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.games.escalpo.state import CHOOSE, STEAL
from tabletop_balance.simulate.games.escalpo.view import CARDS, TURNS

_SENTENCES = {
    "head starts": "Starting cubes: {standings:said}.",
    "round": "\nRound {round}: {seat:seat} is the killer.",
    "steal": "  {seat:Seat} steals {things} as {things:a preferred action|preferred actions}.",
    "prefer": "  {seat:Seat} chooses {things} as {things:a preferred action|preferred actions}.",
    "attack": "  Turn {turn}: {seat:seat} attacks {cards}.",
    "escape": "    {seat:Seat} plays {card} and banks {cubes}.",
    "hit": "    {seat:Seat} plays {card} and gives {killer:seat} a cube.",
    "killing": "  It's Time for a Killing: {seat:seat} takes {cubes} from the supply.",
    "standings": "  Cubes: {standings:said}.",
    "tie": "\nA tie goes to whoever took more cubes as the killer: {standings:said}.",
    "win": "\n{winners:said} wins with {cubes}.",
    "shared win": "\n{winners:said} share the win with {cubes}.",
}


def replay_of(state: Record, characters: Sequence[str]) -> Replay:
    players = int(state["players"])
    scores = state["start"][:players]
    events = [_event("head starts", standings=_standings(scores))] if scores.any() else []
    for killer in range(players):
        events += [_event("round", round=killer + 1, seat=killer), *_round(state, killer, scores)]
        scores = state["log_round_score"][killer, :players]
        events.append(_event("standings", standings=_standings(scores)))
    seated = [Thing(characters[character]) for character in state["character"][:players, 0]]
    return Replay(_SENTENCES, seated, [*events, *_ending(state, scores)])


def _round(state: Record, killer: int, scores: NDArray[np.int64]) -> Iterator[Event]:
    survivors = [seat for seat in range(int(state["players"])) if seat != killer]
    preferred = [members(cards) for cards in state["log_prefers"][killer, 0].tolist()]
    for seat in survivors:
        kind = {STEAL: "steal", CHOOSE: "prefer"}.get(int(state["own_action"][seat, 0]))
        if kind and preferred[seat]:
            yield Event(kind, EVERYONE, {"seat": seat}, [Thing(CARDS[card]) for card in preferred[seat]])
    for turn in range(TURNS):
        attack = [CARDS[card] for card in members(int(state["log_attack"][killer, turn]))]
        yield _event("attack", turn=turn + 1, seat=killer, cards=listing(attack) or "nothing")
        before, scores = scores, state["log_score"][killer, turn]
        for seat in survivors:
            card, banked = state["log_played"][killer, turn, seat], scores[seat] - before[seat]
            action = f"{CARDS[card]} (preferred)" if card in preferred[seat] else CARDS[card]
            if banked:
                yield _event("escape", seat=seat, card=action, cubes=_cubes(banked))
            else:
                yield _event("hit", seat=seat, card=action, killer=killer)
    if reward := state["log_round_score"][killer, killer] - scores[killer]:
        yield _event("killing", seat=killer, cubes=_cubes(reward))


def _ending(state: Record, scores: NDArray[np.int64]) -> Iterator[Event]:
    leaders = np.flatnonzero(scores == scores.max()).tolist()
    if len(leaders) > 1:
        yield _event("tie", standings=_standings(state["kills"][:, 0], leaders))
    winners = [seat for seat in leaders if state["won_among"][seat, 0]]
    yield _event("shared win" if winners[1:] else "win", winners=seats_said(winners), cubes=_cubes(scores.max()))


def _event(kind: str, **facts: object) -> Event:
    return Event(kind, EVERYONE, facts)


def _standings(cubes: NDArray[np.int64], seats: Sequence[int] = ()) -> str:
    return ", ".join(f"{{{seat}:seat}} {cubes[seat]}" for seat in seats or range(len(cubes)))


def _cubes(count: int) -> str:
    return "a cube" if count == 1 else f"{count} cubes"
