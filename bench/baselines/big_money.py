"""As much of Dominion, by Donald X. Vaccarino, as two simple players use: money, Provinces and the Smithy."""

from typing import NamedTuple

import tabletop_balance as tb


class Purse(NamedTuple):
    coins: int


game = tb.Game("Big Money", players=2, measures={"turns": "Turns of both players."})
game.sheet("cards", "big_money.csv", columns=["cost", "coins", "points", "draw"], price="cost")
supply = game.pile("supply", seen_by="all")
discard = game.pile("discard", per_seat=True, seen_by="all")
deck = game.pile("deck", per_seat=True, seen_by="nobody", refill=discard)
hand = game.pile("hand", per_seat=True, seen_by="owner")
buy = game.decision("buy", Purse, options=supply, may_pass=True)


def wanted(view, cards, smithies):
    coins = view.coins
    if coins >= 8:
        return cards["Province"]
    if coins >= 6 and view.supply[cards["Gold"]]:
        return cards["Gold"]
    if coins == 4 and smithies and view.supply[cards["Smithy"]]:
        return cards["Smithy"]
    return cards["Silver"] if coins >= 3 and view.supply[cards["Silver"]] else 0


@buy
def money(view, option, rules):
    """Buys a Province, or else Gold, or else Silver."""
    return option == wanted(view, rules.cards, False)


@buy
def smithy(view, option, rules):
    """The same, but buys a Smithy with exactly four coins."""
    return option == wanted(view, rules.cards, True)


@game.rules
def play(table, rules):
    cards = rules.cards
    table.fill(supply)
    for seat in range(2):
        table.add(cards["Copper"], discard[seat], 7)
        table.add(cards["Estate"], discard[seat], 3)
        table.draw(deck[seat], hand[seat], 5)
    lead, seat = 0, 1
    while table.copies(cards["Province"], supply):
        seat = 1 - seat
        if table.copies(cards["Smithy"], hand[seat]):
            table.draw(deck[seat], hand[seat], cards.draw[cards["Smithy"]])
        coins = table.total(cards.coins, hand[seat])
        card = table.choose(buy, seat, Purse(coins), budget=coins)
        table.move(card, supply, discard[seat])
        table.move_all(hand[seat], discard[seat])
        table.draw(deck[seat], hand[seat], 5)
        lead += cards.points[card] * (1 - 2 * seat)
        table.count("turns")
    # A tie goes to the player who has had fewer turns.
    return table.highest((2 * lead, 1 - seat))
