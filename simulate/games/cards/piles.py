"""What can be done to piles. These functions run as they stand in plain play, and are also compiled.

`state` is a record of `PILES`, or in plain play the same fields on an object, and `luck.below(n)` draws a number.
"""

from typing import Any

from tabletop_balance.simulate.games.cards.state import NO_CARD, NO_SLOT, RANDOM_CARD, SHARED, UNUSED
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS


class PileError(Exception):
    """Its text has places for the arguments of the call, which plain play fills in."""


_NO_SEAT = "there is no such seat. With {players} players, seats are 0 to {last}"
_NO_SUCH_CARD = "there is no card {number} for this pile. Cards are numbered from 1 in the order of their sheet"
_OTHER_SHEET = "{source} and {target} hold cards of different sheets"
_ONTO_ITSELF = "cards cannot go from {source} to the same pile"
_ABSENT = "there is no {card} in {source}. Check first with table.copies(card, pile)"
_FULL = f"a pile holds at most {MOST_CARDS:,} cards"
_NEGATIVE = "a number of cards cannot be negative. Write max(0, ...)"
_BY_CARD = "this takes an entry for each card, as a column of the pile's own sheet has"


def begin(state: Any, word: int) -> None:
    """Empties every pile. `word` is luck for swaps, so that they leave the rest of the game's luck as it was."""
    state.spare = word
    for slot in range(state.slots):
        for place in range(state.size[slot]):
            state.counts[slot, state.cards[slot, place]] = 0
        for seat in range(state.players):
            state.missed[slot, seat] += state.size[slot]
        state.size[slot] = 0


def check_seat(state: Any, seat: int) -> None:
    if seat < 0 or seat >= state.players:
        raise PileError(_NO_SEAT)


def width(state: Any, slot: int) -> Any:
    """One more than the different cards that the slot can hold."""
    if state.sheet[slot] == UNUSED:
        raise PileError(_NO_SEAT)
    return state.width[state.sheet[slot]]


def check_entries(entries: Any, wanted: int) -> None:
    if len(entries) != wanted:
        raise PileError(_BY_CARD)


def _check_card(state: Any, card: int, slot: int) -> None:
    if card < 0 or card >= width(state, slot):
        raise PileError(_NO_SUCH_CARD)


def _check_count(count: int) -> None:
    if count < 0:
        raise PileError(_NEGATIVE)


def _check_pair(state: Any, source: int, target: int) -> None:
    if state.sheet[source] == UNUSED or state.sheet[target] == UNUSED:
        raise PileError(_NO_SEAT)
    if state.sheet[source] != state.sheet[target]:
        raise PileError(_OTHER_SHEET)
    if source == target:
        raise PileError(_ONTO_ITSELF)


def sure_of(state: Any, slot: int, seat: int, card: int) -> Any:
    """The copies that a seat knows to be in a slot which it cannot see."""
    return max(0, state.known[slot, seat, card] - state.missed[slot, seat])


def _learn(state: Any, slot: int, seat: int, card: int, more: int) -> None:
    state.known[slot, seat, card] = state.missed[slot, seat] + max(0, sure_of(state, slot, seat, card) + more)


def _put(state: Any, card: int, slot: int, witnesses: int) -> None:
    place = state.size[slot]
    if place == MOST_CARDS:
        raise PileError(_FULL)
    state.cards[slot, place], state.placed[slot, place] = card, witnesses
    state.size[slot] = place + 1
    state.counts[slot, card] += 1


def _note_move(state: Any, card: int, arrived: int, source: int, target: int, witnesses: int) -> None:
    """Whoever misses a card leaving a hidden pile is sure of one copy fewer of everything in it."""
    blind_to_source, blind_to_target = ~state.seen_by[source], ~state.seen_by[target]
    for seat in range(state.players):
        if not witnesses >> seat & 1:
            state.missed[source, seat] += 1
            continue
        if blind_to_source >> seat & 1:
            _learn(state, source, seat, card, -1)
        if blind_to_target >> seat & 1:
            _learn(state, target, seat, arrived, 1)


def _as_dealt(state: Any, card: int, slot: int) -> Any:
    """Counts a card that a seat gets by no choice of its own, and gives the card that takes its place."""
    sheet, seat = state.sheet[slot], state.owner[slot]
    state.dealt[sheet, seat, card] += 1
    if not state.has_swaps or state.swapped[sheet, seat, card] == NO_CARD:
        return card
    if state.swapped[sheet, seat, card] != RANDOM_CARD:
        return state.swapped[sheet, seat, card]
    others = -state.copies[sheet, card]
    for other in range(state.width[sheet]):
        others += state.copies[sheet, other]
    state.spare = (state.spare * 1_664_525 + 1_013_904_223) & 0xFFFFFFFF
    left = state.spare * others >> 32
    for other in range(state.width[sheet]):
        left -= 0 if other == card else state.copies[sheet, other]
        if left < 0:
            return other
    return card


def add(state: Any, card: int, slot: int, count: int) -> None:
    _check_card(state, card, slot)
    _check_count(count)
    for _ in range(0 if card == NO_CARD else count):
        _put(state, card, slot, state.seen_by[slot])


def fill(state: Any, slot: int, only: Any) -> None:
    if only is not None:
        check_entries(only, width(state, slot))
    for card in range(1, width(state, slot)):
        if only is not None and not only[card]:
            continue
        for _ in range(state.copies[state.sheet[slot], card]):
            _put(
                state, card if state.owner[slot] == SHARED else _as_dealt(state, card, slot), slot, state.seen_by[slot]
            )


def shuffle(state: Any, luck: Any, slot: int) -> None:
    for last in range(size(state, slot)):
        other = luck.below(last + 1) if last else 0
        state.cards[slot, last], state.cards[slot, other] = state.cards[slot, other], state.cards[slot, last]
        state.placed[slot, last] = 0


def draw(state: Any, luck: Any, source: int, target: int, count: int) -> Any:
    """Gives the last card drawn, or none if the cards ran out first."""
    _check_pair(state, source, target)
    _check_count(count)
    arrived = NO_CARD
    for _ in range(min(count, MOST_CARDS)):
        if state.size[source] == 0:
            if state.refill[source] == NO_SLOT or state.size[state.refill[source]] == 0:
                return NO_CARD
            move_all(state, state.refill[source], source)
            shuffle(state, luck, source)
            state.refills += 1
        place = state.size[source] - 1
        card = arrived = int(state.cards[source, place])
        state.size[source] = place
        state.counts[source, card] -= 1
        if state.owner[source] == SHARED and state.owner[target] != SHARED:
            arrived = _as_dealt(state, card, target)
        witnesses = state.placed[source, place] | state.seen_by[source] | state.seen_by[target]
        _put(state, arrived, target, witnesses)
        if state.tracks:
            _note_move(state, card, arrived, source, target, witnesses)
    return arrived


def deal(state: Any, luck: Any, source: int, first: int, count: int) -> None:
    _check_count(count)
    for turn in range(min(count, MOST_CARDS) * state.players):
        draw(state, luck, source, first + turn % state.players, 1)


def move(state: Any, card: int, source: int, target: int, under: bool) -> None:
    _check_pair(state, source, target)
    _check_card(state, card, source)
    if card == NO_CARD:
        return
    if state.counts[source, card] == 0:
        raise PileError(_ABSENT)
    last = found = state.size[source] - 1
    while state.cards[source, found] != card:
        found -= 1
    for place in range(found, last):
        state.cards[source, place], state.placed[source, place] = (
            state.cards[source, place + 1],
            state.placed[source, place + 1],
        )
    if state.seen_by[source] != (1 << state.players) - 1:  # Where the card lay would tell of those around it.
        for place in range(last):
            state.placed[source, place] = state.placed[source, place] & state.seen_by[source]
    state.size[source] = last
    state.counts[source, card] -= 1
    witnesses = state.seen_by[source] | state.seen_by[target]
    _put(state, card, target, witnesses)
    if state.tracks:
        _note_move(state, card, card, source, target, witnesses)
    if under:
        for place in range(state.size[target] - 1, 0, -1):
            state.cards[target, place], state.placed[target, place] = (
                state.cards[target, place - 1],
                state.placed[target, place - 1],
            )
        state.cards[target, 0], state.placed[target, 0] = card, witnesses


def move_all(state: Any, source: int, target: int) -> None:
    _check_pair(state, source, target)
    count, below, witnesses = state.size[source], state.size[target], state.seen_by[target]
    if below + count > MOST_CARDS:
        raise PileError(_FULL)
    if state.tracks:
        _note_move_of_all(state, source, target)
    for place in range(count):
        card = state.cards[source, place]
        state.cards[target, below + place] = card
        state.placed[target, below + place] = state.placed[source, place] | witnesses
        state.counts[source, card] = 0
        state.counts[target, card] += 1
    state.size[source], state.size[target] = 0, below + count


def _note_move_of_all(state: Any, source: int, target: int) -> None:
    """What a seat knew of the cards goes with them."""
    for seat in range(state.players):
        for place in range(0 if state.seen_by[target] >> seat & 1 else state.size[source]):
            card = state.cards[source, place]
            if state.seen_by[source] >> seat & 1:
                _learn(state, target, seat, card, 1)
            elif sure_of(state, source, seat, card):
                _learn(state, target, seat, card, 1)
                _learn(state, source, seat, card, -1)
        state.missed[source, seat] += state.size[source]


def peek(state: Any, seat: int, slot: int, count: int) -> Any:
    """Shows a seat the top `count` cards, and gives the topmost."""
    check_seat(state, seat)
    _check_count(count)
    held = size(state, slot)
    for place in range(held):
        if place >= held - count:
            state.placed[slot, place] |= 1 << seat
        state.scratch[state.cards[slot, place]] += state.placed[slot, place] >> seat & 1
    for place in range(held):
        card = state.cards[slot, place]
        _learn(state, slot, seat, card, max(0, state.scratch[card] - sure_of(state, slot, seat, card)))
        state.scratch[card] = 0
    return top(state, slot, 0) if count else NO_CARD


def reveal(state: Any, slot: int, count: int) -> Any:
    card = NO_CARD
    for seat in range(state.players):
        card = peek(state, seat, slot, count)
    return card


def size(state: Any, slot: int) -> Any:
    width(state, slot)
    return state.size[slot]


def top(state: Any, slot: int, depth: int) -> Any:
    _check_count(depth)
    return int(state.cards[slot, state.size[slot] - 1 - depth]) if depth < size(state, slot) else NO_CARD


def copies(state: Any, card: int, slot: int) -> Any:
    _check_card(state, card, slot)
    return state.counts[slot, card]


def total(state: Any, column: Any, slot: int) -> Any:
    check_entries(column, width(state, slot))
    found = column[0] * 0
    for place in range(state.size[slot]):
        found += column[state.cards[slot, place]]
    return found
