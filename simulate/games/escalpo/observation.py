"""In plain Python, the view that the compiled loop of `policy_loop.py` shows a strategy."""

from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT
from tabletop_balance.simulate.games.escalpo.view import View


def view_at(state: Record, seat: int, game: int) -> View:
    players, turn, killer = (int(state[name]) for name in ("players", "turn", "killer"))
    characters, preferences, scores, starting, hits, held, liked = (
        tuple(state[name][:players, game].tolist())
        for name in ("character", "preferred", "score", "starting_score", "hits", "hand", "prefers")
    )
    hands, prefers = tuple(map(_by_card, held)), tuple(map(_by_card, liked))
    moment = (turn, killer + 1, players, seat, killer, tuple(state["killer_cards"].tolist()))
    own = (characters[seat], preferences[seat], scores[seat], hands[seat])
    return View(*moment, *own, characters, preferences, scores, starting, hits, hands, prefers[seat], prefers)


def _by_card(cards: int) -> tuple[bool, ...]:
    return tuple(card in members(cards) for card in range(CARD_COUNT))
