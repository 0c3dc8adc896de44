"""Equilibrium play as one flat table of numbers, and the function that reads it during a game.

The table starts with an index of the deals. Each deal has a header, which says how its cards and survivors map onto a
solved round. The solved rounds' weights follow, position by position. Nothing here branches on a game.
"""

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.games.common import as_bits
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, FULL_HAND, KILLER, MOST_CHARACTERS, SURVIVOR
from tabletop_balance.simulate.games.escalpo.rules import NO_CARD, TURNS, View
from tabletop_balance.simulate.options import Rules

Numbers = NDArray[np.float32]

# With more players there are too many positions to follow who has been hit, so the killing cube is left out.
_MOST_PLAYERS_FOR_KILLING = 4

_SITUATIONS = 2 * (FULL_HAND + 1)
# A header: each turn's first row; the cards' names; each character's place; what each one's situation adds to the row.
_NAMES_AT, _NAME_BITS = TURNS, 3
_PLACE_AT = _NAMES_AT + 1
_SITUATION_AT = _PLACE_AT + MOST_CHARACTERS
_HEADER = _SITUATION_AT + MOST_CHARACTERS * _SITUATIONS
# A deal's number: a bit for each character at the table, then the killer's character, then any chosen action.
_PER_KILLER = 1 << MOST_CHARACTERS
_PER_CHOICE = MOST_CHARACTERS * _PER_KILLER
# No deal has these numbers, so their places in the index hold where the rows start, which character chooses, and
# how many rows a position has: the killer's, or one for each survivor.
_ROWS_AT, _CHOOSER_AT, _STRIDE_AT = range(3)
# Places in the table are counted in headers, since a 32-bit float cannot hold a large whole number.
_INDEX_HEADERS = (CARD_COUNT + 1) * _PER_CHOICE // _HEADER + 1


def weight(view: View, card: int, table: Numbers) -> float:
    """Plays the equilibrium that `balance solve` finds."""
    # It is traced for a vector of games, with another `int`, which a helper would not have.
    deal, chooser = 0, int(table[_CHOOSER_AT])
    for seat in range(view.players):
        character = view.characters[seat]
        deal += (1 << character) + (seat == view.killer) * character * _PER_KILLER
        deal += (character == chooser) * (view.preferences[seat] - NO_CARD) * _PER_CHOICE
    header = int(table[deal]) * _HEADER
    position = table[header + view.turn - 1]
    for seat in range(view.players):
        hand, streak = view.hands[seat], view.hits[seat] == view.turn - 1
        situation = hand[0] + 2 * hand[1] + 4 * hand[2] + 8 * hand[3] + 16 * hand[4] + 32 * streak
        position += table[header + _SITUATION_AT + view.characters[seat] * _SITUATIONS + situation]
    row = int(position) * int(table[_STRIDE_AT]) + int(table[header + _PLACE_AT + view.character])
    name = int(table[header + _NAMES_AT]) >> _NAME_BITS * card & (1 << _NAME_BITS) - 1
    found: float = table[int(table[_ROWS_AT]) * _HEADER + row * CARD_COUNT + name]
    return found


def survivor_table(players: int, rules: Rules) -> Numbers:
    return _table(players, rules, SURVIVOR.role)


def killer_table(players: int, rules: Rules) -> Numbers:
    return _table(players, rules, KILLER.role)


def ignores_killing(players: int, rules: Rules) -> bool:
    return rules["killing"] not in (None, "off") and players > _MOST_PLAYERS_FOR_KILLING


def _table(players: int, rules: Rules, role: str) -> Numbers:
    from tabletop_balance.strategies.escalpo.solver.equilibrium import solve
    from tabletop_balance.strategies.escalpo.solver.positions import Positions, Round
    from tabletop_balance.strategies.escalpo.solver.rounds import RELABELLINGS, chooser_of, deals

    killing = "off" if ignores_killing(players, rules) else rules["killing"] or "off"
    index, headers = np.zeros(_INDEX_HEADERS * _HEADER, np.float32), list[Numbers]()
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
        number = as_bits([*deal.characters, deal.killer]) + deal.killer * _PER_KILLER
        index[number + (deal.chosen - NO_CARD) * _PER_CHOICE] = _INDEX_HEADERS + len(headers)
        headers.append(header := np.zeros(_HEADER, np.float32))
        header[:_NAMES_AT] = first_rows[game] + np.cumsum([0, *(turn.count for turn in turns[:-1])])
        header[_NAMES_AT] = sum(name << _NAME_BITS * card for card, name in enumerate(cards))
        renamed = every & ~FULL_HAND | sum((every >> card & 1) << new for card, new in enumerate(cards))
        for place, (_, character) in enumerate(seated):
            header[_PLACE_AT + character] = place
            # The size of a hand tells the turn, so one list serves all three.
            additions = sum(turn.digit[renamed] * turn.place_values[place] for turn in turns)
            header[_SITUATION_AT + character * _SITUATIONS :][:_SITUATIONS] = additions
    chooser = chooser_of(players, rules)
    index[_ROWS_AT], index[_CHOOSER_AT] = _INDEX_HEADERS + len(headers), -1 if chooser is None else chooser
    index[_STRIDE_AT] = 1 if role == KILLER.role else players - 1
    return np.concatenate([index, *headers, *(block.ravel() for block in blocks)])
