"""Equilibrium play as one flat table of numbers, and the functions that read it during a game.

The table starts with a header for each deal, which says how that deal's cards and survivors map onto a solved round.
The solved rounds' weights follow, one row for each position.
"""

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT, CHARACTER_COUNT, FULL_HAND
from tabletop_balance.simulate.games.escalpo.view import KILLER, SURVIVOR, TURNS, View
from tabletop_balance.simulate.options import Rules

Numbers = NDArray[np.float32]

# With more players there are too many positions to follow who has been hit, so the killing cube is left out.
_MOST_PLAYERS_FOR_KILLING = 4

_SITUATIONS = 2 * (FULL_HAND + 1)
# A header: each turn's first row; each card's name; each character's place; what each one's situation adds to the row.
_CARD_AT = TURNS
_PLACE_AT = _CARD_AT + CARD_COUNT
_SITUATION_AT = _PLACE_AT + CHARACTER_COUNT
_HEADER = _SITUATION_AT + CHARACTER_COUNT * _SITUATIONS
_ROWS_AT = _HEADER * (CHARACTER_COUNT << CHARACTER_COUNT)


def _find(view: View, table: Numbers) -> tuple[int, int]:
    """Where this deal's header starts, and the row of this position."""
    deal = 0
    for seat in range(view.players):
        deal += view.characters[seat] << CHARACTER_COUNT if seat == view.killer else 1 << view.characters[seat]
    header = deal * _HEADER
    row = table[header + view.turn - 1]
    for seat in range(view.players):
        hand, streak = view.hands[seat], view.hits[seat] == view.turn - 1
        situation = hand[0] + 2 * hand[1] + 4 * hand[2] + 8 * hand[3] + 16 * hand[4] + 32 * streak
        row += table[header + _SITUATION_AT + view.characters[seat] * _SITUATIONS + situation]
    return header, int(row)


def survivor_weight(view: View, card: int, table: Numbers) -> float:
    header, row = _find(view, table)
    place = row * (view.players - 1) + int(table[header + _PLACE_AT + view.character])
    weight: float = table[_ROWS_AT + place * CARD_COUNT + int(table[header + _CARD_AT + card])]
    return weight


def killer_weight(view: View, card: int, table: Numbers) -> float:
    header, row = _find(view, table)
    weight: float = table[_ROWS_AT + row * CARD_COUNT + int(table[header + _CARD_AT + card])]
    return weight


def survivor_table(players: int, rules: Rules) -> Numbers:
    return _table(players, rules, SURVIVOR.role)


def killer_table(players: int, rules: Rules) -> Numbers:
    return _table(players, rules, KILLER.role)


def ignores_killing(players: int, rules: Rules) -> bool:
    return rules["killing"] not in (None, "off") and players > _MOST_PLAYERS_FOR_KILLING


def _table(players: int, rules: Rules, role: str) -> Numbers:
    from tabletop_balance.strategies.escalpo.solver.equilibrium import solve
    from tabletop_balance.strategies.escalpo.solver.positions import Positions, Round
    from tabletop_balance.strategies.escalpo.solver.rounds import RELABELLINGS, deals

    killing = "off" if ignores_killing(players, rules) else rules["killing"] or "off"
    headers = np.zeros((_ROWS_AT // _HEADER, _HEADER), np.float32)
    first_rows: dict[Round, int] = {}
    blocks: list[Numbers] = []
    every = np.arange(_SITUATIONS)
    for deal in deals(players, rules):
        cards = min(RELABELLINGS, key=lambda cards: sorted(each.relabelled(cards) for each in deal.survivors))
        seated = sorted(zip((each.relabelled(cards) for each in deal.survivors), deal.characters, strict=True))
        game = Round(tuple(kind for kind, _ in seated), rules["mode"] == "basic", tuple(rules["killer_cards"]), killing)
        if game not in first_rows:
            first_rows[game] = sum(map(len, blocks))
            blocks.append(solve(game).killer if role == KILLER.role else solve(game).survivors)
        turns = [Positions(game, turn) for turn in range(TURNS)]
        header = headers[(deal.killer << CHARACTER_COUNT) + sum(1 << each for each in deal.characters)]
        header[:_CARD_AT] = first_rows[game] + np.cumsum([0, *(turn.count for turn in turns[:-1])])
        header[_CARD_AT:_PLACE_AT] = cards
        renamed = every & ~FULL_HAND | sum((every >> card & 1) << new for card, new in enumerate(cards))
        for place, (_, character) in enumerate(seated):
            header[_PLACE_AT + character] = place
            # The size of a hand tells the turn, so one list serves all three.
            additions = sum(turn.digit[renamed] * turn.place_values[place] for turn in turns)
            header[_SITUATION_AT + character * _SITUATIONS :][:_SITUATIONS] = additions
    return np.concatenate([headers.ravel(), *(block.ravel() for block in blocks)])
