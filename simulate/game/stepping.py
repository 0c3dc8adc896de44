"""The steps of a pausable game, for compiled code. Each takes the `address` of a `CompiledGame`.

After `start` or `step`, `game_at(address)` tells what came of it. At a decision, `decision` is its number,
`in_play.seat` is who decides, `view_at` is the address of their view (for `value_at`), and `list_options` gives their
options. At the end, `share` gives each seat's part of the win, and the record at `in_play.state` holds the scores.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels import coroutines, rng
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import (
    address_of,
    address_of_copy,
    array_at,
    call_native,
    record_at,
)
from tabletop_balance.simulate.compile.kernels.regions import gather, scatter, total_bytes
from tabletop_balance.simulate.game.cards.state import OFFER, PILES
from tabletop_balance.simulate.game.compiled_luck import reseed_luck
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.game_loop import compiled_rules
from tabletop_balance.simulate.game.limits import LARGEST_MEASURE, MOST_DECISIONS, MOST_OPTIONS
from tabletop_balance.simulate.game.state import IN_PLAY, STATE
from tabletop_balance.simulate.game.winners import settle

# A game's status. REFUSED is only ever returned, by a step that could not be taken and so changed nothing.
UNSTARTED, PAUSED, ENDED, FAILED, OUT_OF_MEMORY, REFUSED = range(6)
OWN_CHOICE = -1  # In place of an option, it leaves the decision to the seat's strategy.
NO_CHOICE = -2  # The rules fail on it.
PROGRESS = ("status", "decision", "view_at", "taken", "returned")
GAME = np.dtype(
    [
        ("in_play", IN_PLAY),  # First, so that the table's address is the game's.
        *[(name, np.int64) for name in PROGRESS],
        # Addresses. `blank` is a saved game that has not started.
        *[(name, np.int64) for name in ("coroutine", "block", "regions", "blank", "moves")],
        ("is_over_cards", np.int64, (MOST_DECISIONS,)),
    ],
    align=True,
)

game_at, _state_at, _piles_at, _offer_at, _block_at = map(record_at, (GAME, STATE, PILES, OFFER, coroutines.BLOCK))
_words_at = array_at(np.int64)


def pausing_rules(design: Design, *, with_piles: bool) -> Callable[[int], int]:
    """The body of a game's coroutine."""
    pickers = {each.name: _pausing_picker(number) for number, each in enumerate(design.decisions)}
    set_up, play = compiled_rules(design, pickers, with_piles=with_piles)

    def run(address: int) -> int:
        game = game_at(address)
        state = _state_at(game.in_play.state)
        set_up(state, game.in_play, state.number)
        game.returned = state.result = play(game.in_play, state.rules)
        game.status = ENDED
        return 0

    return run


def _pausing_picker(decision: int) -> Callable[[Any, Any, int], int]:
    @inline
    def pick(in_play: Any, view: Any, _parameters: int) -> Any:
        game = game_at(address_of(in_play))
        game.status, game.decision, game.view_at = PAUSED, decision, address_of_copy(view)
        coroutines.pause()
        return game.taken

    return pick


@inline
def start(address: int, number: int) -> Any:
    """Plays the game of this number up to its first decision, and gives the status."""
    game = game_at(address)
    restore(address, game.blank)
    _state_at(game.in_play.state).number = number
    coroutines.begin(game.block, game.coroutine, address)
    return _status(game)


@inline
def step(address: int, option: int) -> Any:
    """Takes an option, which is then in `taken`, and gives the status at the next decision or the end."""
    game = game_at(address)
    if game.status != PAUSED or not (option == OWN_CHOICE or _is_offered(game, option)):
        return REFUSED
    game.taken = _own_choice(game) if option == OWN_CHOICE else option
    coroutines.resume(game.block)
    return _status(game)


@inline
def _own_choice(game: Any) -> Any:
    strategy, decision, seat = _state_at(game.in_play.state).strategy, game.decision, game.in_play.seat
    return call_native(strategy[decision, seat, 0], address_of(game), game.view_at, strategy[decision, seat, 1])


@inline
def _status(game: Any) -> Any:
    state = _state_at(game.in_play.state)
    if _block_at(game.block).heap.is_full:  # Even if the rules caught the error.
        game.status = OUT_OF_MEMORY
    elif game.status == ENDED and not (settle(state) and _has_measures_in_range(state, game.in_play)):
        game.status = FAILED
    return game.status


@inline
def _has_measures_in_range(state: Any, in_play: Any) -> bool:
    fits = True
    for measure in range(state.measures):
        fits &= abs(in_play.totals[measure]) <= LARGEST_MEASURE
    for place in range(state.touched_count):
        fits &= abs(state.parts[state.touched[place]]) <= LARGEST_MEASURE
    return fits


@inline
def _is_offered(game: Any, option: int) -> bool:
    if not game.is_over_cards[game.decision]:
        return 0 <= option < MOST_OPTIONS and game.in_play.allowed >> option & 1 == 1
    offer, found = _offer_at(game.in_play.allowed), False
    for place in range(offer.count):
        found |= offer.options[place] == option
    return found


@inline
def list_options(address: int, target: int) -> Any:
    """Writes the options of a paused game as 64-bit numbers, and gives their count. `OFFER` has room for them all."""
    game, words, count = game_at(address), _words_at(target), 0
    if game.is_over_cards[game.decision]:
        offer = _offer_at(game.in_play.allowed)
        for place in range(offer.count):
            words[place] = offer.options[place]
        return offer.count
    left, option = game.in_play.allowed, 0
    while left:
        words[count] = option
        count, left, option = count + (left & 1), left >> 1, option + 1
    return count


@inline
def share(address: int, seat: int) -> Any:
    """A seat's part of the win, in a game that has ended."""
    state = _state_at(game_at(address).in_play.state)
    return 1 / state.sharing if state.winners >> seat & 1 else 0.0


@inline
def reseed(address: int, seed: int) -> int:
    """Replaces all the luck to come, as `Luck.reseed` does."""
    in_play = game_at(address).in_play
    reseed_luck(in_play, _state_at(in_play.state).key, seed)
    if in_play.piles and _piles_at(in_play.piles).piles:
        _piles_at(in_play.piles).spare = rng.word(in_play)
    return 0


@inline
def saved_size(address: int) -> int:
    """In bytes. It changes as the game goes on."""
    return total_bytes(game_at(address).regions)


@inline
def save(address: int, target: int) -> int:
    """Writes `saved_size` bytes to `target`, and gives that number. Only the same `CompiledGame` can restore them."""
    return gather(game_at(address).regions, target)


@inline
def restore(address: int, source: int) -> int:
    return scatter(game_at(address).regions, source)


def rules_on_a_tape(design: Design, *, with_piles: bool) -> Callable[[int, int, int], None]:
    """`run(address, number, moves)` plays a game again without pausing, and passes on any error, to find its line.

    `moves` is the address of pairs of numbers: 1 and a seed, or 0 and an option. The last is 0 and NO_CHOICE.
    """
    pickers = {each.name: _picker_on_a_tape(number) for number, each in enumerate(design.decisions)}
    set_up, play = compiled_rules(design, pickers, with_piles=with_piles, raising=True)

    def run(address: int, number: int, moves: int) -> None:
        restore(address, game_at(address).blank)
        game = game_at(address)
        game.status, game.moves, state = FAILED, moves, _state_at(game.in_play.state)
        set_up(state, game.in_play, number)
        play(game.in_play, state.rules)

    return run


def _picker_on_a_tape(decision: int) -> Callable[[Any, Any, int], int]:
    @inline
    def pick(in_play: Any, view: Any, _parameters: int) -> Any:
        game = game_at(address_of(in_play))
        while _words_at(game.moves)[0]:
            reseed(address_of(in_play), _words_at(game.moves)[1])
            game.moves += 16
        game.decision, game.view_at, option = decision, address_of_copy(view), _words_at(game.moves)[1]
        game.moves += 0 if option == NO_CHOICE else 16
        return _own_choice(game) if option == OWN_CHOICE else option

    return pick
