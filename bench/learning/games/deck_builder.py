"""A small deck-builder: a long game, whose rewards come late. Cards in hand play themselves, and one may be bought."""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

COPPER, SILVER, GOLD, ESTATE, DUCHY, PROVINCE, SCRIBE, MARKET, RUBBLE, PASS = range(10)
COST = np.array([0, 3, 6, 2, 5, 8, 5, 5, 2])
COINS = np.array([1, 2, 3, 0, 0, 0, 0, 1, 0])
POINTS = np.array([0, 0, 0, 1, 3, 6, 0, 0, 0])
DRAWS = np.array([0, 0, 0, 0, 0, 0, 2, 1, 0])
STOCK = np.array([40, 40, 30, 8, 8, 8, 10, 10, 10])
ROUNDS = 40


class View(NamedTuple):
    coins: int
    round: int
    lead: int
    owned: np.ndarray
    stock: np.ndarray


game = tb.Game("Deck-builder", players=2)
buy = game.decision("buy", View, options=PASS + 1)


@buy
def big_money(view, option):
    """Buys money and provinces, and lesser land near the end."""
    left = view.stock[PROVINCE]
    for card, wanted in ((PROVINCE, True), (DUCHY, left <= 4), (ESTATE, left <= 2), (GOLD, True), (SILVER, True)):
        if wanted and view.coins >= COST[card] and view.stock[card] > 0:
            return option == card
    return option == PASS


def play_hand(table, deck, owned):
    """The coins of five cards and those that they draw. An empty deck is refilled with all that is not in hand."""
    coins, left, held = 0, 5, np.zeros(PASS, np.int64)
    while left:
        if deck.sum() == 0:
            deck += owned - held
            if deck.sum() == 0:
                break
        card, place = 0, table.below(deck.sum())
        while place >= deck[card]:
            place -= deck[card]
            card += 1
        deck[card] -= 1
        held[card] += 1
        coins += COINS[card]
        left += DRAWS[card] - 1
    return coins


@game.rules
def play(table, rules):
    owned, decks = np.zeros((2, PASS), np.int64), np.zeros((2, PASS), np.int64)
    stock, scores, allowed = STOCK.copy(), np.zeros(2, np.int64), np.ones(PASS + 1, np.bool_)
    for seat in range(2):
        owned[seat, COPPER], owned[seat, ESTATE] = 7, 3
    for turn in range(2 * ROUNDS):
        seat = turn % 2
        coins = play_hand(table, decks[seat], owned[seat])
        for card in range(PASS):
            allowed[card] = COST[card] <= coins and stock[card] > 0
        view = View(coins, turn // 2, scores[seat] - scores[1 - seat], owned[seat], stock)
        card = table.choose(buy, seat, view, allowed)
        if card != PASS:
            stock[card] -= 1
            owned[seat, card] += 1
            scores[seat] += POINTS[card]
        if stock[PROVINCE] == 0:
            break
    return table.highest(scores)
