"""Saltmarsh: worker placement. Send your family to the pans, the reeds and the sea, and fill the town's contracts.

Everyone starts with three workers and two of each good. In each of six rounds, players take turns to place a worker
on a spot that still has room. Pay the spot's cost, take what it gives, and do its action:

- sail: roll its dice, keep any, and roll the rest once more. Each fish is a fish, and pearls score 1, 3, 6, 10...
- deliver: pay for one of the four contracts on show, and score it.
- hire: gain a worker from the next round on, up to five.
- lead: go first in the next round. If nobody does, the first turn passes to the left.

Then the workers come home, and each eats a fish or costs 2 points. The most points win. A tie goes to the most coins.

balance sweep examples/saltmarsh.py
"""

import numpy as np

import tabletop_balance as tb

GOODS = ["fish", "salt", "reed", "coin"]
COST, GIVES = {good: f"cost_{good}" for good in GOODS}, {good: f"gives_{good}" for good in GOODS}

game = tb.Game("Saltmarsh", players=[2, 3, 4], settings={"rounds": 6, "hunger": 2, "most_workers": 5})
columns = {"action": ["sail", "deliver", "hire", "lead"], "room": int, "dice": int, "points": int}
game.board("spots", "saltmarsh_spots.csv", columns=columns | {"cost": COST, "gives": GIVES})
game.sheet("contracts", "saltmarsh_contracts.csv", columns=["points"], price=COST)
deck = game.pile("deck", seen_by="nobody")
offers = game.pile("offers", seen_by="all")
ledger = game.pile("ledger", seen_by="all")
game.counter("goods", kinds=GOODS, per_seat=True, start=2)
game.counter("family", per_seat=True, start=3)
game.counter("workers", on="spots", per_seat=True)
game.counter("round")
nets = game.dice("nets", 6, faces=["fish", "fish", "fish", "pearl", "weed", "weed"])
place = game.decision("place", options="spots")
keep = game.decision("keep", options=nets, several=True)
deliver = game.decision("deliver", options=offers, may_pass=True)


def is_open(table, rules, seat, spot):
    spots = rules.spots
    if spots.hire[spot] and table.family[seat] == rules.most_workers:
        return False
    return table.workers[:, spot].sum() < spots.room[spot] and (table.goods[seat] >= spots.cost[spot]).all()


def sail(table, seat, dice):
    table.roll(nets, count=dice)
    table.roll(nets, keep=table.choose(keep, seat, count=(0, dice)))
    pearls = table.nets.count("pearl")
    table.goods[seat, "fish"] += table.nets.count("fish")
    table.gain(seat, pearls * (pearls + 1) // 2, "pearls")


def place_worker(table, rules, seat):
    spots, contracts = rules.spots, rules.contracts
    spot = table.choose(place, seat, allowed=lambda spot: is_open(table, rules, seat, spot))
    table.workers[seat, spot] += 1
    table.goods[seat] += spots.gives[spot] - spots.cost[spot]
    table.gain(seat, spots.points[spot], "village work")
    if spots.sail[spot]:
        sail(table, seat, spots.dice[spot])
    elif spots.hire[spot]:
        table.family[seat] += 1
    elif spots.deliver[spot] and (contract := table.choose(deliver, seat, budget=table.goods[seat])):
        table.goods[seat] -= contracts.price[contract]
        table.gain(seat, contracts.points[contract], "contracts")
        table.move(contract, offers, ledger)
        table.draw(deck, offers)
    return spot


@game.rules
def play(table, rules):
    seats, first = range(table.players), 0
    table.fill(deck)
    table.shuffle(deck)
    table.draw(deck, offers, 4)
    for number in range(1, rules.rounds + 1):
        table.say(f"\nRound {number}:", seen_by="all")
        table.round = number
        order, workers = [(first + step) % table.players for step in seats], table.family.copy()
        first = order[1]
        for worker in range(workers.max()):
            for seat in order:
                if worker < workers[seat] and rules.spots.lead[place_worker(table, rules, seat)]:
                    first = seat
        table.workers[:] = 0
        for seat in seats:
            eaten = min(workers[seat], table.goods[seat, "fish"])
            table.goods[seat, "fish"] -= eaten
            table.gain(seat, -rules.hunger * (workers[seat] - eaten), "hunger")
    return table.highest([(table.points[seat], table.goods[seat, "coin"]) for seat in seats])


FISH = GOODS.index("fish")


def prospects(view, rules, goods):
    """What goods are worth in points: supper first, then a share of the contract that they bring nearest."""
    contracts, spare = rules.contracts, goods.copy()
    spare[FISH] = max(goods[FISH] - view.family, 0)
    worth = rules.hunger * (goods[FISH] - spare[FISH])
    if view.round == rules.rounds and view.workers.sum() + 1 >= view.family:
        return worth
    missing = [(card, np.maximum(contracts.price[card] - spare, 0).sum()) for card in np.flatnonzero(view.offers)]
    nearest = max([contracts.points[card] * 0.4 * 0.75**short for card, short in missing], default=0.0)
    return worth + nearest + 0.6 * np.minimum(spare, 5).sum()


@place(highest=True)
def fishwife(view, option, rules):
    """Grows its family early, keeps it fed, and gathers for the nearest good contract."""
    spots, contracts = rules.spots, rules.contracts
    goods, points = view.goods + spots.gives[option] - spots.cost[option], spots.points[option]
    if spots.sail[option]:
        goods[FISH] += spots.dice[option] // 2
        points += 0.35 * spots.dice[option]
    elif spots.hire[option]:
        points += 2 * (rules.rounds - view.round - 1)
    elif spots.deliver[option]:
        within_reach = [card for card in np.flatnonzero(view.offers) if (contracts.price[card] <= goods).all()]
        best = max(within_reach, key=lambda card: contracts.points[card], default=0)
        goods, points = goods - contracts.price[best], points + contracts.points[best]
    return points + prospects(view, rules, goods)


@keep(highest=True)
def fishwife(view, option):
    if option is None:
        return 0
    is_hungry = view.goods["fish"] < view.family + 3
    return 1 if option == "pearl" or (option == "fish" and is_hungry) else -1


@deliver(highest=True)
def fishwife(view, option, rules):
    return rules.contracts.points[option]
