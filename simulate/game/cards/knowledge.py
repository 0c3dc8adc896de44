"""What each seat is sure of in the piles that it cannot see.

That is a least number of copies of each card, which depends only on what the seat has witnessed.
"""

from tabletop_balance.simulate.game.cards.stack import Stack


def sure_of(stack: Stack, seat: int, card: int) -> int:
    """The copies that a seat knows to be in a stack which it cannot see."""
    return max(0, int(stack.known[seat, card]) - stack.missed[seat])


def learn(stack: Stack, seat: int, card: int, more: int) -> None:
    stack.known[seat, card] = stack.missed[seat] + max(0, sure_of(stack, seat, card) + more)


def learn_placed(stack: Stack, seat: int) -> None:
    """A seat is sure of at least the cards whose places it knows."""
    found = 0
    for more in (-1, 1):  # Taking them all away first leaves the larger of the two counts.
        for place in range(stack.size):
            if stack.placed[place] >> seat & 1:
                learn(stack, seat, stack.cards[place], more)
                found = 1
    stack.placed_by = stack.placed_by & ~(1 << seat) | found << seat


def learn_all(stack: Stack, seat: int) -> None:
    """For a seat that has seen a stack until now."""
    stack.missed[seat] = 0
    stack.known[seat] = stack.counts


def note_move(players: int, card: int, arrived: int, source: Stack, target: Stack, witnesses: int) -> None:
    """Whoever misses a card leaving a hidden pile is sure of one copy fewer of everything in it that it cannot place.

    The card has left the source already.
    """
    if source.seen_by & target.seen_by == (1 << players) - 1:
        return
    for seat in range(players):
        sees_source = source.seen_by >> seat & 1
        # Where a seat knew that the pile held no other card, it needs no look at this one.
        knows = witnesses >> seat & 1 == 1 or sure_of(source, seat, card) > source.size
        if knows and not target.seen_by >> seat & 1:
            learn(target, seat, arrived, 1)
        if sees_source:
            continue
        if knows:
            learn(source, seat, card, -1)
        else:
            source.missed[seat] += 1
        if source.placed_by >> seat & 1:
            learn_placed(source, seat)


def note_move_of_all(players: int, source: Stack, target: Stack) -> None:
    """What a seat knew of the cards goes with them."""
    for seat in range(players):
        sees_source = source.seen_by >> seat & 1
        if not target.seen_by >> seat & 1:
            for place in range(source.size):
                card = source.cards[place]
                if sees_source:
                    learn(target, seat, card, 1)
                elif sure_of(source, seat, card):
                    learn(target, seat, card, 1)
                    learn(source, seat, card, -1)
        if not sees_source:
            source.missed[seat] += source.size
