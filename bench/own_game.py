"""A designer's own game against OpenSpiel's C++ version of it."""

from pathlib import Path

import tabletop_balance as tb
from bench.timing import figure, race, ratio, skipped, speed_of

_PIG = Path(__file__).parent.parent / "examples" / "pig.py"
_GAMES, _THEIR_GAMES = 2_000_000, 100_000


def pig() -> None:
    """Two-player Pig to 100 with random play, by the decision, on one core"""
    try:
        import pyspiel
    except ImportError:
        skipped("OpenSpiel", "open_spiel is not installed")
        return

    def ours() -> tb.Results:
        return tb.sweep(_PIG, players=2, strategy="random", games=_GAMES, threads=1)

    game = pyspiel.load_game("pig", {"players": 2, "winscore": 100})
    bots = [pyspiel.make_uniform_random_bot(player, player + 1) for player in range(2)]

    def theirs() -> None:
        for seed in range(_THEIR_GAMES):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    their_decisions = 0
    for seed in range(_THEIR_GAMES):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        their_decisions += sum(step.player >= 0 for step in state.full_history())
    our_decisions = _GAMES * ours().measures.set_index("measure").value["decisions"]
    speeds = race({"ours": speed_of(ours, our_decisions), "theirs": speed_of(theirs, their_decisions)})
    figure("decisions a game, ours and theirs", f"{our_decisions / _GAMES:.0f}, {their_decisions / _THEIR_GAMES:.0f}")
    figure("decisions a second", f"{speeds['ours'] / 1e6:.0f} million")
    ratio("against OpenSpiel's evaluate_bots", speeds["ours"] / speeds["theirs"], least=20)
