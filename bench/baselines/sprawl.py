"""A game of fixed length in which every turn goes through all the cards and all the spaces, in the usual ways."""

from collections import Counter, deque

import tabletop_balance as tb

game = tb.Game("Sprawl", players=2, settings={"turns": 8})
game.sheet("cards", "../../examples/market.csv", columns=["cost", "points"], price="cost")
game.grid("field", 10, 10)
deck = game.pile("deck", seen_by="nobody")
market = game.pile("market", seen_by="all")
hand = game.pile("hand", per_seat=True, seen_by="owner")
game.counter("stones", on="field")
buy = game.decision("buy", options=market, may_pass=True)
scrap = game.decision("scrap", options=market, several=True)
place = game.decision("place", options="field", may_pass=True)


def steps_from(field, start):
    steps, waiting = {start: 0}, deque([start])
    while waiting:
        space = waiting.popleft()
        for near in field.neighbours(space):
            if near not in steps:
                steps[near] = steps[space] + 1
                waiting.append(near)
    return steps


@game.rules
def play(table, rules):
    field = rules.field
    table.fill(deck)
    table.shuffle(deck)
    table.draw(deck, market, table.size(deck) // 2)
    for turn in range(rules.turns):
        seat, copies = turn % 2, Counter(table.cards(market))
        card = table.choose(buy, seat, budget=5)
        table.move(card, market, hand[seat])
        table.gain(seat, rules.cards.points[card] * copies[card], "cards")
        for each in table.choose(scrap, seat, among=table.cards(market), count=2):
            table.move(each, market, deck, under=True)
        empty = {(field.x[space], field.y[space]) for space in field.all if not table.stones[space]}
        free = [space for space in field.all if (field.x[space], field.y[space]) in empty]
        if space := table.choose(place, seat, among=free):
            table.stones[space] = seat + 1
            table.gain(seat, max(steps_from(field, space).values()), "reach")
            table.gain(seat, len(field.groups(table.stones)), "groups")
    return table.highest()


@buy
def rambler(view, option, rules):
    return 1 + rules.cards.points[option] * view.market[option]


@scrap
def rambler(view, option, rules):
    return 1 + rules.cards.cost[option]


@place
def rambler(view, option, rules):
    return 1 + sum(view.stones[near] for near in rules.field.neighbours(option))
