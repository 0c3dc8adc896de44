"""What can be done to piles. These functions run as they stand in plain play, and are also compiled.

`state` is a record of `PILES`, or in plain play the same fields on an object, and `luck.below(n)` draws a number.

A shuffle only marks a pile's cards as loose. Which of them lies at a place is decided when that place is drawn from
or looked at, by one step of a Fisher-Yates shuffle. So a saved game does not hold the order of its decks.
"""

from typing import Any

from tabletop_balance.simulate.game.cards.knowledge import learn_placed, note_move, note_move_of_all
from tabletop_balance.simulate.game.cards.state import LOOSE, NO_CARD, NO_SLOT, RANDOM_CARD, SHARED, UNUSED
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
        for place in range(width(state, slot) if state.is_sorted[slot] else state.size[slot]):
            state.counts[slot, place if state.is_sorted[slot] else state.cards[slot, place]] = 0
        for seat in range(state.players):
            state.missed[slot, seat] += state.size[slot]
        state.size[slot] = state.is_sorted[slot] = state.placed_by[slot] = state.shown_to[slot] = 0


def check_seat(state: Any, seat: int) -> None:
    if seat < 0 or seat >= state.players:
        raise PileError(_NO_SEAT)


def width(state: Any, slot: int) -> Any:
    """One more than the different cards that the slot can hold."""
    if state.sheet[slot] == UNUSED:
        raise PileError(_NO_SEAT)
    return state.width[state.sheet[slot]]


def spread(state: Any, slot: int) -> Any:
    """Makes sure that a pile's cards are laid out one by one, and gives their number."""
    if state.is_sorted[slot]:
        _spread_sorted(state, slot)
    return size(state, slot)


def _spread_sorted(state: Any, slot: int) -> None:
    place = state.is_sorted[slot] = 0
    for card in range(width(state, slot)):
        for _ in range(state.counts[slot, card]):
            state.cards[slot, place], state.placed[slot, place] = card, state.seen_by[slot]
            place += 1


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
    spread(state, target)


def _check_apart(state: Any, source: int, target: int) -> None:
    _check_pair(state, source, target)
    if source == target:
        raise PileError(_ONTO_ITSELF)


def _put(state: Any, card: int, slot: int, witnesses: int) -> None:
    place = state.size[slot]
    if place == MOST_CARDS:
        raise PileError(_FULL)
    state.cards[slot, place], state.placed[slot, place] = card, witnesses
    state.size[slot] = place + 1
    state.counts[slot, card] += 1
    state.placed_by[slot] |= witnesses
    state.shown_to[slot] = 0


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
    spread(state, slot)
    for _ in range(0 if card == NO_CARD else count):
        _put(state, card, slot, state.seen_by[slot])


def fill(state: Any, slot: int, only: Any) -> None:
    if only is not None:
        check_entries(only, width(state, slot))
    is_open = state.owner[slot] == SHARED and state.seen_by[slot] != 0
    state.is_sorted[slot] = spread(state, slot) == 0 and is_open
    for card in range(1, width(state, slot)):
        if only is not None and not only[card]:
            continue
        count = state.copies[state.sheet[slot], card]
        if state.is_sorted[slot]:
            state.counts[slot, card] = count
            state.size[slot] += count
            continue
        for _ in range(count):
            _put(
                state, card if state.owner[slot] == SHARED else _as_dealt(state, card, slot), slot, state.seen_by[slot]
            )


def shuffle(state: Any, slot: int) -> None:
    for place in range(spread(state, slot)):
        state.placed[slot, place] = place << LOOSE
    state.placed_by[slot] = 0


def _decide(state: Any, luck: Any, slot: int, place: int) -> Any:
    """Gives the card at a place. Those above it must be decided already."""
    loose = int(state.placed[slot, place]) >> LOOSE
    if loose:
        other = place - luck.below(loose + 1)
        state.cards[slot, place], state.cards[slot, other] = state.cards[slot, other], state.cards[slot, place]
        state.placed[slot, place] -= loose << LOOSE
    return int(state.cards[slot, place])


def decide_top(state: Any, luck: Any, slot: int, count: int) -> None:
    held = spread(state, slot)
    for depth in range(min(count, held)):
        _decide(state, luck, slot, held - 1 - depth)


def draw(state: Any, luck: Any, source: int, target: int, count: int) -> Any:
    """Gives the last card drawn, or none if the cards ran out first."""
    _check_apart(state, source, target)
    _check_count(count)
    spread(state, source)
    arrived = NO_CARD
    for _ in range(min(count, MOST_CARDS)):
        if state.size[source] == 0:
            if state.refill[source] == NO_SLOT or state.size[state.refill[source]] == 0:
                return NO_CARD
            move_all(state, luck, state.refill[source], source)
            shuffle(state, source)
            state.refills += 1
        place = state.size[source] - 1
        loose, witnesses = int(state.placed[source, place]) >> LOOSE, int(state.placed[source, place]) % (1 << LOOSE)
        found = place - luck.below(loose + 1) if loose else place  # As in `_decide`, with half of the swap.
        card = arrived = int(state.cards[source, found])
        state.cards[source, found] = state.cards[source, place]
        state.size[source], state.shown_to[source] = place, 0
        state.counts[source, card] -= 1
        if state.owner[source] == SHARED and state.owner[target] != SHARED:
            arrived = _as_dealt(state, card, target)
        witnesses |= state.seen_by[source] | state.seen_by[target]
        _put(state, arrived, target, witnesses)
        if state.tracks:
            note_move(state, card, arrived, source, target, witnesses)
    return arrived


def deal(state: Any, luck: Any, source: int, first: int, count: int) -> None:
    _check_count(count)
    for turn in range(min(count, MOST_CARDS) * state.players):
        draw(state, luck, source, first + turn % state.players, 1)


def move(state: Any, luck: Any, card: int, source: int, target: int, under: bool) -> None:
    _check_pair(state, source, target)
    _check_card(state, card, source)
    if card == NO_CARD:
        return
    if state.counts[source, card] == 0:
        raise PileError(_ABSENT)
    witnesses = state.seen_by[source] | state.seen_by[target]
    if not state.is_sorted[source]:
        witnesses |= _close_gap(state, luck, card, source)
    state.size[source] -= 1
    state.counts[source, card] -= 1
    _put(state, card, target, witnesses)
    if state.tracks and source != target:
        note_move(state, card, card, source, target, witnesses)
    if under:
        for place in range(state.size[target] - 1, 0, -1):
            state.cards[target, place] = state.cards[target, place - 1]
            state.placed[target, place] = state.placed[target, place - 1]
        state.cards[target, 0], state.placed[target, 0] = card, witnesses


def _close_gap(state: Any, luck: Any, card: int, slot: int) -> Any:
    """Moves down the cards above the topmost copy of `card`, and gives the seats that knew it by its place.

    All can see from where in a face-down pile a card is taken. An owner picks from a hand out of sight, so there the
    others can follow only a card that they were just shown.
    """
    last = found = state.size[slot] - 1
    while _decide(state, luck, slot, found) != card:
        found -= 1
    followers, seen_by = int(state.placed[slot, found]), state.seen_by[slot]
    for place in range(found, last):
        state.cards[slot, place] = state.cards[slot, place + 1]
        state.placed[slot, place] = state.placed[slot, place + 1]
    if seen_by:
        followers &= state.shown_to[slot] if found == last else 0
        for place in range(last):
            state.placed[slot, place] = state.placed[slot, place] & seen_by
    state.shown_to[slot] = 0
    return followers


def move_all(state: Any, luck: Any, source: int, target: int) -> None:
    _check_apart(state, source, target)
    count, below, witnesses = spread(state, source), state.size[target], state.seen_by[target]
    if below + count > MOST_CARDS:
        raise PileError(_FULL)
    if state.tracks:
        note_move_of_all(state, source, target)
    marks = 0
    for place in range(count):
        card = state.cards[source, place]
        state.cards[target, below + place] = card
        state.placed[target, below + place] = state.placed[source, place] | witnesses
        marks |= state.placed[source, place]
        state.counts[source, card] = 0
        state.counts[target, card] += 1
    state.size[source], state.size[target] = 0, below + count
    state.placed_by[target] |= state.placed_by[source]
    state.shown_to[target] = 0
    if witnesses and marks >> LOOSE:
        decide_top(state, luck, target, count)


def peek(state: Any, luck: Any, seat: int, slot: int, count: int) -> Any:
    """Shows a seat the top `count` cards, and gives the topmost."""
    check_seat(state, seat)
    _check_count(count)
    held = spread(state, slot)
    decide_top(state, luck, slot, count)
    for place in range(max(0, held - count), held):
        state.placed[slot, place] |= 1 << seat
    state.shown_to[slot] = state.shown_to[slot] & ~(1 << seat) | (count == 1) << seat
    learn_placed(state, slot, seat)
    return top(state, luck, slot, 0) if count else NO_CARD


def reveal(state: Any, luck: Any, slot: int, count: int) -> Any:
    card = NO_CARD
    for seat in range(state.players):
        card = peek(state, luck, seat, slot, count)
    return card


def size(state: Any, slot: int) -> Any:
    width(state, slot)
    return state.size[slot]


def top(state: Any, luck: Any, slot: int, depth: int) -> Any:
    _check_count(depth)
    place = spread(state, slot) - 1 - depth
    if place < 0:
        return NO_CARD
    # Only the place above it tells that the lowest card of a shuffle is still loose.
    if (state.placed[slot, place] | state.placed[slot, place + min(depth, 1)]) >> LOOSE:
        decide_top(state, luck, slot, depth + 1)
    return int(state.cards[slot, place])


def copies(state: Any, card: int, slot: int) -> Any:
    _check_card(state, card, slot)
    return state.counts[slot, card]


def total(state: Any, column: Any, slot: int) -> Any:
    check_entries(column, width(state, slot))
    found = column[0] * 0
    for place in range(spread(state, slot)):
        found += column[state.cards[slot, place]]
    return found
