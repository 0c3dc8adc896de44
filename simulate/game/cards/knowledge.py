"""What each seat is sure of in the piles that it cannot see. Like `piles.py`, it runs both plainly and compiled.

That is a least number of copies of each card, which depends only on what the seat has witnessed.
"""

from typing import Any


def sure_of(state: Any, slot: int, seat: int, card: int) -> Any:
    """The copies that a seat knows to be in a slot which it cannot see."""
    return max(0, state.known[slot, seat, card] - state.missed[slot, seat])


def learn(state: Any, slot: int, seat: int, card: int, more: int) -> None:
    state.known[slot, seat, card] = state.missed[slot, seat] + max(0, sure_of(state, slot, seat, card) + more)


def learn_placed(state: Any, slot: int, seat: int) -> None:
    """A seat is sure of at least the cards whose places it knows."""
    held, found = state.size[slot], 0
    for place in range(held):
        is_known = state.placed[slot, place] >> seat & 1
        state.scratch[state.cards[slot, place]] += is_known
        found |= is_known
    for place in range(held):
        card = state.cards[slot, place]
        learn(state, slot, seat, card, max(0, state.scratch[card] - sure_of(state, slot, seat, card)))
        state.scratch[card] = 0
    state.placed_by[slot] = state.placed_by[slot] & ~(1 << seat) | found << seat


def note_move(state: Any, card: int, arrived: int, source: int, target: int, witnesses: int) -> None:
    """Whoever misses a card leaving a hidden pile is sure of one copy fewer of everything in it that it cannot place.

    The card has left the source already.
    """
    blind_to_source, blind_to_target = ~state.seen_by[source], ~state.seen_by[target]
    for seat in range(state.players):
        # Where a seat knew that the pile held no other card, it needs no look at this one.
        knows = (witnesses >> seat & 1) | (sure_of(state, source, seat, card) > state.size[source])
        if knows and blind_to_target >> seat & 1:
            learn(state, target, seat, arrived, 1)
        if not blind_to_source >> seat & 1:
            continue
        if knows:
            learn(state, source, seat, card, -1)
        else:
            state.missed[source, seat] += 1
        if state.placed_by[source] >> seat & 1:
            learn_placed(state, source, seat)


def note_move_of_all(state: Any, source: int, target: int) -> None:
    """What a seat knew of the cards goes with them."""
    for seat in range(state.players):
        for place in range(0 if state.seen_by[target] >> seat & 1 else state.size[source]):
            card = state.cards[source, place]
            if state.seen_by[source] >> seat & 1:
                learn(state, target, seat, card, 1)
            elif sure_of(state, source, seat, card):
                learn(state, target, seat, card, 1)
                learn(state, source, seat, card, -1)
        state.missed[source, seat] += state.size[source]
