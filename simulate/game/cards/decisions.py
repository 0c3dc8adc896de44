"""What a seat sees and is offered when it decides. Like `piles.py`, it runs both as it stands and compiled."""

from typing import Any

from tabletop_balance.simulate.game.cards.knowledge import sure_of
from tabletop_balance.simulate.game.cards.piles import PileError, check_entries, check_seat
from tabletop_balance.simulate.game.cards.state import NO_CARD, NO_SLOT, SHARED

_NOTHING = "no option of `{decision}` is allowed. Ask only when there is a choice, or declare it with may_pass=True"
_NOT_TRUTH = "`allowed` holds True or False for each {entry}, not numbers: write counts > 0"
_BY_OPTION = "`allowed` needs True or False for each {entry}"


def look(state: Any, seat: int) -> None:
    """Writes all that a seat knows of the piles into `state.seen`, in the order of `Box.view_fields`."""
    at = 0
    for pile in range(state.piles):
        first = state.first_slot[pile]
        is_shared, width = state.owner[first] == SHARED, state.width[state.sheet[first]]
        own = first if is_shared else first + seat
        if state.is_read[pile, 0]:
            _look_at(state, seat, own, at, width)
        at += width
        state.seen[at] = state.size[own]
        state.seen[at + 1] = _top_seen(state, seat, own, width)
        at += 2
        others = 0 if is_shared else state.players - 1
        for step in range(others):
            slot = first + seat_after(state, seat, step)
            if state.is_read[pile, 1]:
                _look_at(state, seat, slot, at + step * width, width)
            state.seen[at + others * width + step] = state.size[slot]
        at += others * (width + 1)


def _top_seen(state: Any, seat: int, slot: int, width: int) -> Any:
    last = state.size[slot] - 1
    if not state.is_sorted[slot]:
        return state.cards[slot, last] if last >= 0 and state.placed[slot, last] >> seat & 1 else NO_CARD
    card = width - 1
    while card != NO_CARD and state.counts[slot, card] == 0:
        card -= 1
    return card


def _look_at(state: Any, seat: int, slot: int, at: int, width: int) -> None:
    if state.seen_by[slot] >> seat & 1:
        for card in range(width):
            state.seen[at + card] = state.counts[slot, card]
    else:
        for card in range(width):
            state.seen[at + card] = sure_of(state, slot, seat, card)


def seat_after(state: Any, seat: int, step: int) -> Any:
    """Step 0 is the next seat."""
    other = seat + 1 + step
    return other if other < state.players else other - state.players


def _is_allowed(allowed: Any, place: int) -> bool:
    if allowed is None:
        return True
    if allowed[place] != 0 and allowed[place] != 1:
        raise PileError(_NOT_TRUTH)
    return bool(allowed[place] == 1)


def _check_length(allowed: Any, wanted: int) -> None:
    if allowed is not None and len(allowed) != wanted:
        raise PileError(_BY_OPTION)


def offer_cards(state: Any, seat: int, sheet: int, first: int, may_pass: bool, allowed: Any, budget: Any) -> None:
    """The cards in the pile that starts at the slot `first`, or with no slot, all that this table uses."""
    check_seat(state, seat)
    offer, width = state.offer, state.width[sheet]
    slot = first if first == NO_SLOT or state.owner[first] == SHARED else first + seat
    if allowed is not None:
        check_entries(allowed, width)
    offer.width, offer.allowed[NO_CARD] = width, may_pass
    for card in range(1, width):
        is_offered = (state.copies[sheet, card] if slot == NO_SLOT else state.counts[slot, card]) > 0
        if budget is not None:
            is_offered &= state.price[sheet, card] <= budget
        offer.allowed[card] = is_offered & _is_allowed(allowed, card)


def offer_players(state: Any, seat: int, options: int, allowed: Any) -> None:
    check_seat(state, seat)
    _check_length(allowed, state.players)
    state.offer.width = options
    for step in range(options):
        state.offer.allowed[step] = step < state.players - 1 and _is_allowed(allowed, seat_after(state, seat, step))


def offer_named(state: Any, seat: int, options: int, allowed: Any) -> None:
    check_seat(state, seat)
    _check_length(allowed, options)
    state.offer.width = options
    for option in range(options):
        state.offer.allowed[option] = _is_allowed(allowed, option)


def list_offer(state: Any, decision: int, seat: int) -> None:
    """Lists what is allowed and not barred, unless that leaves nothing, and counts it as offered."""
    offer, free, count = state.offer, 0, 0
    for option in range(offer.width):
        free |= offer.allowed[option] > state.barred[decision, seat, option]
    for option in range(offer.width):
        is_listed = 1 if offer.allowed[option] > (state.barred[decision, seat, option] if free else 0) else 0
        offer.options[count] = option
        count += is_listed
        state.choices[decision, seat, option, 0] += is_listed
    if count == 0:
        raise PileError(_NOTHING)
    offer.count = count


def take(state: Any, decision: int, seat: int, option: int) -> None:
    state.choices[decision, seat, option, 1] += 1
    for pile in range(state.piles):  # The next card to leave its hand may be a secret choice.
        if state.owner[state.first_slot[pile]] != SHARED:
            state.shown_to[state.first_slot[pile] + seat] = 0
