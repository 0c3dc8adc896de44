"""Millrace: an engine-builder. Work the river's mills for goods, spend them on more mills, and then on points.

Everyone starts with one of each good and three secret plans. Play ends with the round in which someone has 40 points.

balance sweep examples/millrace.py
"""

import numpy as np

import tabletop_balance as tb

GOODS = ["wood", "clay", "wool", "iron"]
PRICE = {good: f"cost_{good}" for good in GOODS}

settings = {"goal": 40, "wage": 2, "barn": 10, "rounds": 30, "head_start": 0}
game = tb.Game("Millrace", players=[2, 3, 4], settings=settings)
columns = {"kind": ["mill", "guild", "house"], "good": GOODS, "points": int}
game.sheet("cards", "millrace_buildings.csv", columns=columns, price=PRICE)
game.sheet("orders", "millrace_orders.csv", columns=["points"], price=PRICE)
deck = game.pile("deck", seen_by="nobody", sheet="cards")
market = game.pile("market", seen_by="all", sheet="cards")
plans = game.pile("plans", per_seat=True, seen_by="owner", sheet="cards")
town = game.pile("town", per_seat=True, seen_by="all", sheet="cards")
post = game.pile("post", seen_by="nobody", sheet="orders")
wharf = game.pile("wharf", seen_by="all", sheet="orders")
barge = game.pile("barge", seen_by="all", sheet="orders")
goods = game.counter("goods", kinds=GOODS, per_seat=True, start=1)
game.counter("mills", kinds=GOODS, per_seat=True)
work = game.decision("work", options=GOODS)
build = game.decision("build", options=[market, plans], may_pass=True)
ship = game.decision("ship", options=wharf, may_pass=True)
spoil = game.decision("spoil", options=goods)


def take_turn(table, rules, seat):
    cards, orders = rules.cards, rules.orders
    # 1. Work a good, and take your wage in it. Every mill of that good makes one for its owner, whoever that is.
    good = table.choose(work, seat)
    table.goods[seat, good] += rules.wage
    for owner in range(table.players):
        table.goods[owner, good] += table.mills[owner, good]
    # 2. You may build one card, from the market or from your secret plans.
    if card := table.choose(build, seat, budget=table.goods[seat]):
        table.goods[seat] -= cards.price[card]
        table.move(card, plans[seat] if table.copies(card, plans[seat]) else market, town[seat])
        table.draw(deck, market, 8 - table.size(market))
        table.gain(seat, cards.points[card], "buildings")
        if cards.mill[card]:
            table.mills[seat, cards.good[card]] += 1
        if cards.guild[card]:  # It scores 2 for each mill of its good that you have by now.
            table.gain(seat, 2 * table.mills[seat, cards.good[card]], "guilds")
    # 3. You may ship one order.
    if order := table.choose(ship, seat, budget=table.goods[seat]):
        table.goods[seat] -= orders.price[order]
        table.move(order, wharf, barge)
        table.draw(post, wharf)
        table.gain(seat, orders.points[order], "orders")
    # 4. What your barn cannot hold spoils.
    while table.goods[seat].sum() > rules.barn:
        table.goods[seat, table.choose(spoil, seat)] -= 1


@game.rules
def play(table, rules):
    for pile, row, count in ((deck, market, 8), (post, wharf, 3)):
        table.fill(pile)
        table.shuffle(pile)
        table.draw(pile, row, count)
    table.deal(deck, plans, 3)
    for seat in range(table.players):  # Each seat starts this many points ahead of the one before.
        table.points[seat] = seat * rules.head_start
    for number in range(1, rules.rounds + 1):
        table.say(f"\nRound {number}:", seen_by="all")
        for seat in range(table.players):
            take_turn(table, rules, seat)
        if table.points.max() >= rules.goal:
            break
    # The most points win. A tie goes to the most goods.
    return table.highest([(table.points[seat], table.goods[seat].sum()) for seat in range(table.players)])


def worth(view, rules, card):
    """In points. A mill is worth less as the end nears."""
    cards = rules.cards
    if cards.mill[card]:
        return cards.points[card] + 9 * max(0, 1 - max(view.points, view.others_points.max()) / rules.goal)
    return cards.points[card] + (2 * view.mills[cards.good[card]] if cards.guild[card] else 0)


@work(highest=True)
def miller(view, option, rules):
    """Builds mills early and points late, and works the good that brings a fine card nearest."""
    held, best = view.goods.copy(), 0.0
    held[option] += rules.wage + view.mills[option]
    for card in np.flatnonzero(view.market + view.plans):
        missing = np.maximum(rules.cards.price[card] - held, 0).sum()
        best = max(best, worth(view, rules, card) / (1 + missing))
    return best + 0.5 * view.mills[option] - 0.3 * view.others_mills[:, option].mean()


@build(highest=True)
def miller(view, option, rules):
    return worth(view, rules, option) - 0.4 * rules.cards.price[option].sum()


@ship(highest=True)
def miller(view, option, rules):
    return rules.orders.points[option] - (0.9 if view.mills.sum() < 4 else 0.4) * rules.orders.price[option].sum()


@spoil(highest=True)
def miller(view, option):
    return view.goods[option] + view.mills[option]
