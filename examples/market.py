"""Market: a deck-builder. Draw a hand, buy one card with its coins, and own the most points when the market closes.

Its cards are in market.csv, where a new row is a new card. Everyone starts with Coppers and Huts.

balance sweep examples/market.py --vary cards.Gold.cost=5,6,7
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb


class Turn(NamedTuple):
    """What a buyer knows, besides what the piles show."""

    coins: int
    rounds_left: int
    lead: int


game = tb.Game("Market", players=[2, 3, 4], settings={"rounds": 14, "hand": 5}, measures={"buys": "Cards bought."})
game.sheet("cards", "market.csv", columns=["cost", "coins", "points", "draw"], price="cost", plain="Copper")
market = game.pile("market", seen_by="all")
discard = game.pile("discard", per_seat=True, seen_by="all")
deck = game.pile("deck", per_seat=True, seen_by="owner", refill=discard)
hand = game.pile("hand", per_seat=True, seen_by="owner")
buy = game.decision("buy", Turn, options=market, may_pass=True)


@buy
def thrifty(view, option, rules, patience=0.22):
    """Weighs a card's points against the coins that it will bring in the rounds left."""
    cards = rules.cards
    # A card that is drawn takes the place of another, which would have brought about a coin.
    income = cards.coins[option] + 1.2 * (cards.draw[option] - 1) if option else 0
    worth = cards.points[option] + patience * view.rounds_left * income
    return 20.0 ** min(worth, 20)


@game.rules
def play(table, rules):
    cards = rules.cards
    table.fill(market)
    points = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        table.add(cards["Copper"], deck[seat], 7)
        table.add(cards["Hut"], deck[seat], 3)
        table.shuffle(deck[seat])
        points[seat] = table.total(cards.points, deck[seat])
    for rounds_left in range(rules.rounds - 1, -1, -1):
        table.say("\nRound {}:", rules.rounds - rounds_left, seen_by="all")
        for seat in range(table.players):
            to_draw = rules.hand
            while to_draw > 0:
                to_draw += cards.draw[table.draw(deck[seat], hand[seat])] - 1
            coins = table.total(cards.coins, hand[seat])
            card = table.choose(buy, seat, Turn(coins, rounds_left, points[seat] - points.max()), budget=coins)
            table.move(card, market, discard[seat])
            table.move_all(hand[seat], discard[seat])
            points[seat] += cards.points[card]
            table.count("buys", card > 0)
    return table.highest(points)
