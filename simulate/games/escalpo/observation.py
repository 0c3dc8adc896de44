"""In plain Python, the view that the compiled loop of `policy_loop.py` shows a strategy."""

from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT
from tabletop_balance.simulate.games.escalpo.view import View


def view_at(state: Record, seat: int, game: int) -> View:
    players, turn, killer = (int(state[name]) for name in ("players", "turn", "killer"))
    characters, preferences, scores, starting, hits, held = (
        tuple(state[name][:players, game].tolist())
        for name in ("character", "preferred", "score", "starting_score", "hits", "hand")
    )
    hands = tuple(tuple(card in members(hand) for card in range(CARD_COUNT)) for hand in held)
    moment = (turn, killer + 1, players, seat, killer, tuple(state["killer_cards"].tolist()))
    own = (characters[seat], preferences[seat], scores[seat], hands[seat])
    return View(*moment, *own, characters, preferences, scores, starting, hits, hands)
