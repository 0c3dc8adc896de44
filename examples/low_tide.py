"""Low Tide: a trick-taker. Say how many tricks you will take, then take just so many, and the treasure in them.

There are four suits, from 1 to 11. In each deal:

1. Everyone gets ten cards, and one more is turned up. Its suit is trumps.
2. Everyone buries two of their cards in secret, and then all bid at once.
3. Eight tricks are played. Follow the suit that was led if you can. The highest trump wins the trick, or else the
   highest card of that suit. The winner leads the next trick. The first lead passes to the left each deal.

A trick scores 1, and the treasure in it: a 3 is worth 1 and a 6 is worth 2, but a 9 is a jellyfish and costs 2.
A bid that is met exactly scores 6. The most points win. A tie goes to whoever met the most bids.

balance sweep examples/low_tide.py
"""

import numpy as np

import tabletop_balance as tb

SUITS = ["shells", "gulls", "crabs", "stars"]
TRICKS = 8

game = tb.Game("Low Tide", players=[2, 3, 4], settings={"deals": {2: 4, 3: 3, 4: 4}, "exact": 6})
game.sheet("cards", "low_tide.csv", columns={"suit": SUITS, "rank": int, "treasure": int})
deck = game.pile("deck", seen_by="nobody")
hand = game.pile("hand", per_seat=True, seen_by="owner")
sand = game.pile("sand", per_seat=True, seen_by="owner")
trump = game.pile("trump", seen_by="all")
lead = game.pile("lead", seen_by="all")
trick = game.pile("trick", seen_by="all")
discard = game.pile("discard", seen_by="all")
game.counter("bid", per_seat=True)
game.counter("tricks", per_seat=True)
bury = game.decision("bury", options=hand, several=True)
bid = game.decision("bid", options=range(TRICKS + 1))
play_card = game.decision("play", options=hand)


def strength(cards, card, led, turned_up):
    if cards.suit[card] == cards.suit[turned_up]:
        return 100 + cards.rank[card]
    return cards.rank[card] if cards.suit[card] == cards.suit[led] else 0


def play_trick(table, cards, leader):
    """Gives the seat that wins it."""
    led = table.choose(play_card, leader)
    table.move(led, hand[leader], lead)
    played = [(leader, led)]
    for step in range(1, table.players):
        seat = (leader + step) % table.players
        of_the_suit = [card for card in table.cards(hand[seat]) if cards.suit[card] == cards.suit[led]]
        card = table.choose(play_card, seat, among=of_the_suit or table.cards(hand[seat]))
        table.move(card, hand[seat], trick)
        played.append((seat, card))
    winner, _ = max(played, key=lambda play: strength(cards, play[1], led, table.top(trump)))
    table.tricks[winner] += 1
    table.gain(winner, 1, "tricks")
    table.gain(winner, sum(cards.treasure[card] for _, card in played), "treasure")
    table.move_all(lead, discard)
    table.move_all(trick, discard)
    return winner


@game.rules
def play(table, rules):
    seats, bids_met = range(table.players), [0] * table.players
    table.fill(deck)
    for deal in range(rules.deals):
        table.say(f"\nDeal {deal + 1}:", seen_by="all")
        table.shuffle(deck)
        table.deal(deck, hand, TRICKS + 2)
        table.draw(deck, trump)
        for seat in seats:
            for card in table.choose(bury, seat, count=2):
                table.move(card, hand[seat], sand[seat])
        table.bid[:] = table.choose_all(bid)
        leader = deal % table.players
        for _ in range(TRICKS):
            leader = play_trick(table, rules.cards, leader)
        for seat in seats:
            if table.tricks[seat] == table.bid[seat]:
                table.gain(seat, rules.exact, "bids")
                bids_met[seat] += 1
            table.move_all(sand[seat], deck)
        table.move_all(discard, deck)
        table.move_all(trump, deck)
        table.tricks[:] = 0
        table.bid[:] = 0
    return table.highest([(table.points[seat], bids_met[seat]) for seat in seats])


def chance(view, rules, card):
    """Roughly how likely a card is to take a trick."""
    height = rules.cards.rank[card] / 11
    if rules.cards.suit[card] == rules.cards.suit[view.trump_top]:
        return 0.5 + 0.5 * height if rules.players == 2 else 0.2 + 0.8 * height**2
    return 0.6 * height ** (2 * rules.players - 3)


@bury(highest=True)
def beachcomber(view, option, rules):
    """Buries middling cards, bids what its hand is worth, wins tricks cheaply, and ducks once it has enough."""
    is_trump = rules.cards.suit[option] == rules.cards.suit[view.trump_top]
    return -10 if is_trump else -abs(rules.cards.rank[option] - 6)


@bid
def beachcomber(view, option, rules):
    return option == round(sum(chance(view, rules, card) for card in np.flatnonzero(view.hand)))


@play_card(highest=True)
def beachcomber(view, option, rules):
    cards, led, power = rules.cards, view.lead_top, chance(view, rules, option)
    on_table = np.flatnonzero(view.lead + view.trick)
    best = max([strength(cards, card, led, view.trump_top) for card in on_table], default=0)
    if led and strength(cards, option, led, view.trump_top) < best:
        wins = 0.0
    else:
        wins = 1.0 if len(on_table) == rules.players - 1 else 0.3 + 0.7 * power if led else power
    needed = view.bid - view.tricks
    for_bid = 4 if needed > 0 else -rules.exact if needed == 0 else 0
    treasure = cards.treasure[option] + sum(cards.treasure[card] for card in on_table)
    # A strong card is worth keeping while tricks are needed, and worth losing after that.
    return wins * (1 + for_bid) + (2 * wins - 1) * treasure / 2 + power * (2 if needed == 0 else -2)
