"""Escalpo: the card game "Por favor, não corte minha cabeça!".

Each player is the killer for one round, and a survivor in the others. On each turn all pick cards in secret. A survivor
whose card the killer picked too gives the killer a cube, and any other banks one. The most cubes win.

balance sweep rules.py --strategy greedy_hunter
"""

from enum import IntEnum
from typing import NamedTuple

import tabletop_balance as tb

CARDS = ("meditate", "canoe", "campfire", "food", "tent")
NO_CARD = -1
TURNS = 3
# What a character prefers: some cards, or to steal the killer's action, or to choose one each round.
Action = IntEnum("Action", [*CARDS, "steal", "choose"], start=0)
PREFERRED = {
    "Serena": [Action.meditate],
    "Bocão": [Action.food],
    "Zeca": [Action.steal],
    "Jaime": [Action.campfire],
    "Frederico": [Action.canoe],
    "Tati": [Action.tent],
}


class View(NamedTuple):
    """The table as it stands before anyone shows a card. Tuples hold one entry per seat, and seats count from 0."""

    turn: int  # 1, 2 or 3.
    round: int  # From 1.
    players: int
    seat: int  # Your own.
    killer: int  # The killer's seat.
    killer_cards: tuple[int, ...]  # How many cards the killer plays on turns 1, 2 and 3.
    character: int
    preferred: int  # Your preferred action this round, the first if you have several, or NO_CARD.
    score: int
    hand: tuple[bool, ...]  # hand[card] is True while you hold it.
    characters: tuple[int, ...]
    preferences: tuple[int, ...]
    scores: tuple[int, ...]  # Cubes now. Where they are secret, another's are only those that they started with.
    starting_scores: tuple[int, ...]  # Cubes when this round began.
    hits: tuple[int, ...]  # Cubes lost to the killer this round.
    hands: tuple[tuple[bool, ...], ...]  # hands[seat][card]: played cards lie face up, so anyone can tell.
    prefers: tuple[bool, ...]  # prefers[card] is True for each of your preferred actions.
    seat_prefers: tuple[tuple[bool, ...], ...]  # seat_prefers[seat][card]


game = tb.Game(
    "Escalpo",
    players=[3, 4, 5, 6],
    characters=list(PREFERRED),
    settings={
        "mode": tb.OneOf("essential", "intermediate", "basic"),
        "killer_cards": [1, 2, 3],  # On each turn.
        "preferred": PREFERRED,
        "bonus": dict.fromkeys(PREFERRED, 1),  # For escaping with a preferred action.
        "killing": tb.OneOf("off", "round", "survivor"),  # A cube for each of these that has a wipe-out.
        "start": [0, 0, 0, 0, 0, 0],  # Cubes for each seat. The printed game gives none.
        "next_killer": tb.OneOf("left", "lot", "trailing"),
        "head_start": 0.0,  # Cubes for all but the last seat, if killers go round to the left. Half a cube wins a tie.
        "ties_to_earlier": False,  # To the earlier killer, and not to whoever took more as the killer.
        "secret_cubes": False,
    },
    narrated=False,
)
game.counter("points", per_seat=True)  # Cubes.
game.counter("kills", per_seat=True)  # Those of them that were taken as the killer.
game.counter("lost", per_seat=True)  # Cubes given to this round's killer.
held = game.counter("held", kinds=CARDS, per_seat=True)  # Cards in hand.
hide = game.decision("survivor", View, options=held)
attack = game.decision("killer", View, options=held, several=True)
prefer = game.decision("prefer", View, options=held)


@game.rules
def play(table, rules):
    seats, screens = range(table.players), Screens(table.players)
    for seat in seats:
        table.gain(seat, rules.start[seat] + int(head_start(rules, seat)), "head start")
    if any(table.points):
        tell_cubes(table, "Starting cubes")
    killer_in = [0] * table.players  # By seat, the number of the round.
    for number in range(1, table.players + 1):
        killer = next_killer(table, rules, screens, [seat for seat in seats if not killer_in[seat]])
        killer_in[killer] = number
        table.say("\nRound {}: {:seat} is the killer.", number, killer, seen_by="all")
        play_round(table, rules, Round(table, rules, screens, number, killer))
        if not rules.secret_cubes:
            tell_cubes(table, "  Cubes")
    if rules.secret_cubes:
        screens.lift(table)
    # The most cubes win, then half a cube, and then the tie-break.
    ranks = [
        (table.points[seat], int(head_start(rules, seat) % 1 > 0), tie_break(rules, table.kills[seat], killer_in[seat]))
        for seat in seats
    ]
    table.say(ending(rules, ranks), *seats, seen_by="all")
    return table.highest(ranks)


def head_start(rules, seat):
    return rules.head_start if rules.next_killer == "left" and seat < rules.players - 1 else 0.0


def tie_break(rules, kills, killer_in):
    """The highest wins."""
    return -killer_in if rules.ties_to_earlier else kills


def next_killer(table, rules, screens, waiting):
    """One of those who have not been the killer. Of several who trail, it is the first in seat order."""
    if rules.next_killer == "lot":
        return waiting[table.below(len(waiting))]
    if rules.next_killer == "trailing":
        return min(waiting, key=lambda seat: table.points[seat] + screens.cubes[seat])
    return waiting[0]


class Screens:
    """Where cubes are secret, they lie here until the game ends."""

    def __init__(self, players):
        self.cubes, self.kills = [0] * players, [0] * players

    def lift(self, table):
        for seat in range(table.players):
            table.gain(seat, self.cubes[seat], "secret cubes")
            table.kills[seat] = self.kills[seat]
        tell_cubes(table, "\nAll show their cubes")


class Round:
    def __init__(self, table, rules, screens, number, killer):
        self.screens, self.number, self.killer = screens, number, killer
        self.survivors = [seat for seat in range(table.players) if seat != killer]
        self.starting_scores, self.starting_secrets = tuple(map(int, table.points)), list(screens.cubes)
        self.preferred = [preferred_actions(table, rules, seat, killer) for seat in range(table.players)]


def printed_on(table, rules, seat):
    """Only the essential mode uses what the characters prefer."""
    return rules.preferred[table.character(seat)] if rules.mode == "essential" else ()


def preferred_actions(table, rules, seat, killer):
    """A thief has what is printed on the killer's character."""
    owner = killer if Action.steal in printed_on(table, rules, seat) else seat
    return [int(card) for card in printed_on(table, rules, owner) if card < len(CARDS)]


def play_round(table, rules, this):
    table.held[:] = 1
    table.lost[:] = 0
    show_preferences(table, rules, this)
    for turn in range(1, TURNS + 1):
        play_turn(table, rules, this, turn)
    # "It's Time for a Killing": a cube from the supply for taking all three of a survivor's.
    wiped_out = sum(table.lost[seat] == TURNS for seat in this.survivors)
    if wiped_out and rules.mode == "essential" and rules.killing != "off":
        cubes = wiped_out if rules.killing == "survivor" else 1
        pay_killer(table, rules, this, cubes, "killings")
        tell_killing(table, this.killer, cubes)


def show_preferences(table, rules, this):
    choosers = [seat for seat in this.survivors if Action.choose in printed_on(table, rules, seat)]
    if choosers:
        chosen = table.choose_all(prefer, view=views(table, rules, this, 1), seats=choosers)
        for seat in choosers:
            this.preferred[seat].append(int(chosen[seat]))
    for seat in this.survivors:
        if seat in choosers or Action.steal in printed_on(table, rules, seat):
            tell_preference(table, seat, "chooses" if seat in choosers else "steals", this.preferred[seat])


def play_turn(table, rules, this, turn):
    # All pick in secret.
    killer, view = this.killer, views(table, rules, this, turn)
    attacked = table.choose(attack, killer, view(killer), count=rules.killer_cards[turn - 1])
    played = table.choose_all(hide, view=view, seats=this.survivors)

    # All show their cards.
    table.say("  Turn {}: {:seat} attacks {}.", turn, killer, in_words(attacked), seen_by="all")
    for seat in this.survivors:
        card, banked = played[seat], 0
        is_preferred = card in this.preferred[seat]
        if card in attacked:
            table.lost[seat] += 1
            pay_killer(table, rules, this, 1, "hits")
        else:
            bonus = rules.bonus[table.character(seat)] if is_preferred else 0
            pay(table, rules, this, seat, 1, "escapes")
            pay(table, rules, this, seat, bonus, "preferred actions")
            banked = 1 + bonus
        if rules.mode != "basic":
            table.held[seat, card] = 0  # It lies face up until the round ends.
        tell_play(table, seat, card, is_preferred, banked, killer)


def pay(table, rules, this, seat, cubes, why):
    if rules.secret_cubes:
        this.screens.cubes[seat] += cubes
    else:
        table.gain(seat, cubes, why)


def pay_killer(table, rules, this, cubes, why):
    pay(table, rules, this, this.killer, cubes, why)
    if rules.secret_cubes:
        this.screens.kills[this.killer] += cubes
    else:
        table.kills[this.killer] += cubes


def views(table, rules, this, turn):
    """A function that gives a seat's view of this turn."""
    seats, cards = range(table.players), range(len(CARDS))
    characters = tuple(int(table.character(seat)) for seat in seats)
    firsts = tuple(own[0] if own else NO_CARD for own in this.preferred)
    prefers = tuple(tuple(card in own for card in cards) for own in this.preferred)
    hands = tuple(tuple(map(bool, table.held[seat])) for seat in seats)
    scores, hits = tuple(map(int, table.points)), tuple(map(int, table.lost))

    def view(seat):
        moment = turn, this.number, table.players, seat, this.killer, rules.killer_cards
        now = with_own(scores, seat, this.screens.cubes[seat])
        before = with_own(this.starting_scores, seat, this.starting_secrets[seat])
        own = characters[seat], firsts[seat], now[seat], hands[seat]
        return View(*moment, *own, characters, firsts, now, before, hits, hands, prefers[seat], prefers)

    return view


def with_own(scores, seat, secret):
    return tuple(cubes + secret * (each == seat) for each, cubes in enumerate(scores)) if secret else scores


# A script, which makes all three decisions.


@hide
def greedy_hunter(view, card, lean=3.0):
    """Leans to its preferred action as a survivor, and hunts those of the others as the killer."""
    return lean if view.prefers[card] else 1.0


@attack
def greedy_hunter(view, card, hunt=3.0, focus=1.0):  # noqa: F811
    # Each survivor who holds the card counts: `hunt` times if they prefer it, and `focus` times if they lead.
    survivors = [seat for seat in range(view.players) if seat != view.killer]
    lead = max(view.starting_scores[seat] for seat in survivors)
    return sum(
        (hunt if view.seat_prefers[seat][card] else 1.0) * (focus if view.starting_scores[seat] == lead else 1.0)
        for seat in survivors
        if view.hands[seat][card]
    )


@prefer
def greedy_hunter(view, card):  # noqa: F811
    return unclaimed(view, card)


def unclaimed(view, card):
    """Whether no survivor prefers the card. If there is no such card, any will do."""

    def is_free(each):
        return not any(view.seat_prefers[seat][each] for seat in range(view.players) if seat != view.killer)

    return is_free(card) or not any(is_free(each) for each in range(len(CARDS)))


# The words of replays. In a line that is given all the seats, "{2:seat}" stands for the third one's name.


def tell_cubes(table, title):
    seats = range(table.players)
    table.say(f"{title}: {by_seat(table.points, seats)}.", *seats, seen_by="all")


def tell_preference(table, seat, verb, cards):
    if cards:
        what = "preferred actions" if len(cards) > 1 else "a preferred action"
        table.say("  {:Seat} {} {} as {}.", seat, verb, in_words(cards), what, seen_by="all")


def tell_play(table, seat, card, is_preferred, banked, killer):
    note = " (preferred)" if is_preferred else ""
    if banked:
        table.say("    {:Seat} plays {}{} and banks {}.", seat, CARDS[card], note, in_cubes(banked), seen_by="all")
    else:
        table.say("    {:Seat} plays {}{} and gives {:seat} a cube.", seat, CARDS[card], note, killer, seen_by="all")


def tell_killing(table, killer, cubes):
    table.say("  It's Time for a Killing: {:seat} takes {} from the supply.", killer, in_cubes(cubes), seen_by="all")


def ending(rules, ranks):
    best, tie = max(ranks), ""
    if any(rank[0] == best[0] and rank[1] < best[1] for rank in ranks):
        tie = "\nThe last killer loses a tie, since the others started with half a cube.\n"
    level = [seat for seat, rank in enumerate(ranks) if rank[:2] == best[:2]]
    if len(level) > 1:
        kills = by_seat([rank[2] for rank in ranks], level)
        how = "was the killer earlier" if rules.ties_to_earlier else f"took more cubes as the killer: {kills}"
        tie += f"\nA tie goes to whoever {how}.\n"
    first, *others = (seat for seat in level if ranks[seat] == best)
    winners = listed([f"{{{first}:Seat}}", *(f"{{{seat}:seat}}" for seat in others)])
    return f"{tie}\n{winners} {'share the win' if others else 'wins'} with {in_cubes(best[0])}."


def listed(words):
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def in_words(cards):
    return listed([CARDS[card] for card in sorted(cards)]) if cards else "nothing"


def in_cubes(count):
    return "a cube" if count == 1 else f"{count} cubes"


def by_seat(numbers, seats):
    return ", ".join(f"{{{seat}:seat}} {numbers[seat]}" for seat in seats)
