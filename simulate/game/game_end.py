"""What follows each game. It is compiled once for all designs, so that an edit to the rules has less to compile."""

from tabletop_balance.simulate.compile.kernels.memory import record_at
from tabletop_balance.simulate.game.measures import count_game
from tabletop_balance.simulate.game.state import COUNTS, GO_ON, IS_FULL, STATE, WENT_WRONG
from tabletop_balance.simulate.game.winners import report, settle

_state_at, _counts_at = record_at(STATE), record_at(COUNTS)


def finish(address: int, _second: int, _third: int) -> int:
    state = _state_at(address)
    counts = _counts_at(state.counts)
    if not settle(state):
        return WENT_WRONG
    if state.learner:
        report(state)
    elif not count_game(state, counts):
        return WENT_WRONG
    return IS_FULL if counts.is_full else GO_ON
