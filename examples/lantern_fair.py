"""Lantern Fair: a draft. Over three nights, fill your street with stalls, and outshine the others in each colour.

Everyone starts with 4 coins. Each night, they take their stalls' income and are dealt six cards. All pick one in
secret, open it for its cost or sell it for 3 coins, and pass the rest on: to the left, but on the second night to the
right. The last card is discarded.

- A card scores its points when it opens.
- Each night the crowd favours two colours, which are known from dusk. Whoever alone has the most lanterns of a
  favoured colour at dawn scores 3 on the first night, 5 on the second and 7 on the third.
- At the end, each act scores 1 for each of your lanterns of its colour, and each set of all four colours scores 4.

The most points win. A tie goes to the most coins.

balance sweep examples/lantern_fair.py
"""

import tabletop_balance as tb

COLOURS = ["red", "gold", "green", "blue"]

game = tb.Game("Lantern Fair", players=[2, 3, 4, 5], settings={"prizes": [3, 5, 7], "rainbow": 4, "sale": 3})
columns = {"colour": COLOURS, "kind": ["stall", "act"], "cost": int, "lanterns": int, "points": int, "income": int}
game.sheet("cards", "lantern_fair.csv", columns=columns, price="cost")
deck = game.pile("deck", seen_by="nobody")
discard = game.pile("discard", seen_by="nobody")
hand = game.pile("hand", per_seat=True, seen_by="owner")
sleeve = game.pile("sleeve", per_seat=True, seen_by="owner")
street = game.pile("street", per_seat=True, seen_by="all")
game.counter("coins", per_seat=True, start=4)
game.counter("lanterns", kinds=COLOURS, per_seat=True)
game.counter("acts", kinds=COLOURS, per_seat=True)
game.counter("crowd", kinds=COLOURS)
game.counter("night")
pick = game.decision("pick", options=hand)
use = game.decision("use", options=["open", "sell"])


def pick_and_use(table, rules):
    cards = rules.cards
    picks = table.choose_all(pick)
    for seat, card in enumerate(picks):
        table.move(card, hand[seat], sleeve[seat])
    can_pay = [cards.cost[card] <= table.coins[seat] for seat, card in enumerate(picks)]
    uses = table.choose_all(use, allowed=lambda seat, way: way == "sell" or can_pay[seat])
    for seat, card in enumerate(picks):
        if uses[seat] == "sell":
            table.move(card, sleeve[seat], discard)
            table.coins[seat] += rules.sale
        else:
            table.move(card, sleeve[seat], street[seat])
            table.coins[seat] -= cards.cost[card]
            table.lanterns[seat, cards.colour[card]] += cards.lanterns[card]
            table.acts[seat, cards.colour[card]] += cards.act[card]
            table.gain(seat, cards.points[card], "stalls")


@game.rules
def play(table, rules):
    seats, colours = range(table.players), [0, 1, 2, 3]
    table.fill(deck)
    table.shuffle(deck)
    for prize in rules.prizes:
        table.say(f"\nNight {table.night + 1}:", seen_by="all")
        table.night += 1
        table.shuffle(colours)
        for place, colour in enumerate(colours):
            table.crowd[colour] = place < 2
        for seat in seats:
            table.coins[seat] += table.total(rules.cards.income, street[seat])
        table.deal(deck, hand, 6)
        for _ in range(5):
            pick_and_use(table, rules)
            table.pass_on(hand, step=-1 if table.night == 2 else 1)
        for seat in seats:
            table.move_all(hand[seat], discard)
        for colour in colours[:2]:
            if (brightest := table.majority(table.lanterns[:, colour])) is not None:
                table.gain(brightest, prize, "the crowd")
    for seat in seats:
        table.gain(seat, (table.acts[seat] * table.lanterns[seat]).sum(), "acts")
        table.gain(seat, rules.rainbow * table.lanterns[seat].min(), "sets")
    return table.highest([(table.points[seat], table.coins[seat]) for seat in seats])


def profit(view, rules, card):
    """What opening a card brings over selling it, in points. Coins are worth little on the last night."""
    cards, colour, nights_left = rules.cards, rules.cards.colour[card], len(rules.prizes) - view.night
    if cards.cost[card] > view.coins:
        return -1.0
    mine, rival = view.lanterns[colour], view.others_lanterns[:, colour].max()
    more = cards.lanterns[card]
    worth = cards.points[card] + more * (0.7 + view.acts[colour]) + cards.act[card] * (mine + more + nights_left)
    if more and mine == view.lanterns.min():
        worth += rules.rainbow / (view.lanterns == mine).sum()
    if more and mine <= rival + 1 and mine + more >= rival:
        worth += view.crowd[colour] * rules.prizes[view.night - 1] + 0.5 * nights_left
    coins = cards.income[card] * nights_left - cards.cost[card] - rules.sale
    return worth + coins * (0.75 if nights_left or view.hand_size > view.coins else 0.1)


@pick(highest=True)
def showman(view, option, rules):
    """Takes the card that adds most to its own street, and sells when coins are worth more."""
    return profit(view, rules, option)


@use
def showman(view, option, rules):
    return option == ("open" if profit(view, rules, view.sleeve_top) > 0 else "sell")
