"""Rumour: hold two secret cards. Draw a third, and play one on a rival. Name a card in their hand, and you catch it.

When the deck runs out, the most value in hand and catch wins. The cards are in rumour.csv.

balance sweep examples/rumour.py
"""

from typing import NamedTuple

import tabletop_balance as tb


class Guess(NamedTuple):
    rival: int  # 0 is the next player, as in the view's others_hand.


game = tb.Game("Rumour", players=[2, 3, 4], measures={"catches": "Right guesses."})
columns = {"value": int, "guesses": int, "effect": ["look", "expose", "trade", "keep"]}
game.sheet("cards", "rumour.csv", columns=columns, plain="Gossip")
deck, discard = game.pile("deck", seen_by="nobody"), game.pile("discard", seen_by="all")
hand, catch = game.pile("hand", per_seat=True, seen_by="owner"), game.pile("catch", per_seat=True, seen_by="all")
aside = game.pile("aside", seen_by="nobody")
play_card = game.decision("play", options=hand)
aim = game.decision("aim", options="players")
guess = game.decision("guess", Guess, options="cards")


@play_card
def sleuth(view, option, rules):
    """Holds on to value."""
    cards = rules.cards
    return 4.0 ** (2 * cards.guesses[option] + 3 * cards.keep[option] - cards.value[option])


@guess
def sleuth(view, option, rules):
    """Names a card that it has seen, or else one of which many are unaccounted for."""
    shown = view.discard[option] + view.hand[option] + view.catch[option] + view.others_catch[:, option].sum()
    likely = 100 if view.others_hand[view.rival, option] else max(rules.cards.qty[option] - shown, 0)
    return 0.01 + (likely * rules.cards.value[option]) ** 2


@game.rules
def play(table, rules):
    cards, seat = rules.cards, 0
    table.fill(deck)
    table.shuffle(deck)
    table.deal(deck, hand, 2)
    while table.draw(deck, hand[seat]):
        card, rival = table.choose(play_card, seat), table.choose(aim, seat)
        table.move(card, hand[seat], catch[seat] if cards.keep[card] else discard)
        for _ in range(cards.guesses[card]):
            named = table.choose(guess, seat, Guess((rival - seat - 1) % table.players))
            table.say("{:Seat} asks {:seat} for {}.", seat, rival, cards.name[named], seen_by="all")
            if table.copies(named, hand[rival]):
                table.move(named, hand[rival], catch[seat])
                table.draw(deck, hand[rival])
                table.count("catches")
        if cards.look[card]:
            table.peek(seat, hand[rival])
        if cards.expose[card]:
            table.reveal(hand[rival])
        if cards.trade[card]:
            table.move_all(hand[seat], aside)
            table.move_all(hand[rival], hand[seat])
            table.move_all(aside, hand[rival])
        seat = (seat + 1) % table.players
    for seat in range(table.players):
        table.gain(seat, table.total(cards.value, hand[seat]), "the hand")
        table.gain(seat, table.total(cards.value, catch[seat]), "the catch")
    return table.highest()
