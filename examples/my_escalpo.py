"""My Escalpo: the card game "Por favor, não corte minha cabeça!", written out so that any rule can be changed.

As it stands this is the essential mode. For intermediate, set preferences=off, and for basic also face_up=off.
Everyone holds the cards in escalpo_actions.csv.

balance sweep examples/my_escalpo.py --strategy greedy_hunter
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

NONE, MEDITATE, CANOE, CAMPFIRE, FOOD, TENT = range(6)  # Cards are numbered in the order of their sheet.
STEALS = -1
TURNS = 3
PREFERRED = {"Serena": MEDITATE, "Bocão": FOOD, "Zeca": STEALS, "Jaime": CAMPFIRE, "Frederico": CANOE, "Tati": TENT}


class View(NamedTuple):
    """What a player knows, besides the piles. Each array starts with that player, and goes round the table."""

    turn: int
    rounds_left: int
    killer: int  # A place in the arrays.
    preferred: np.ndarray
    cubes: np.ndarray  # As the round began.
    kills: np.ndarray
    hits: np.ndarray  # In this round.


game = tb.Game(
    "My Escalpo",
    players=[3, 4, 5, 6],
    characters=list(PREFERRED),
    settings={
        "face_up": True,  # A survivor's played cards stay out until the round ends.
        "preferences": True,
        "preferred": PREFERRED,
        "bonus": dict.fromkeys(PREFERRED, 1),
        "killer_cards": 1,  # On the first turn. Each later turn has one more.
        "killing": 0,  # "It's Time for a Killing": the most wipe-outs in a round that earn a cube each.
    },
    measures={
        "kills": "Cubes taken by killers.",
        "bonus_cubes": "Cubes for escaping with a preferred action.",
        "wipeouts": "Rounds in which some survivor loses all three cubes.",
        "cubes_used": "Cubes held by all players at the end.",
    },
)
game.sheet("actions", "escalpo_actions.csv")
hand = game.pile("hand", per_seat=True, seen_by="owner")
picked = game.pile("picked", per_seat=True, seen_by="owner")
played = game.pile("played", per_seat=True, seen_by="all")
hide = game.decision("hide", View, options=hand)
attack = game.decision("attack", View, options=hand)


@hide
def greedy_hunter(view, card, lean=3.0):
    """Leans to its preferred action as a survivor, and hunts those of the others as the killer."""
    return lean if card == view.preferred[0] else 1.0


@attack
def greedy_hunter(view, card, rules, hunt=3.0, focus=1.0):  # noqa: F811
    """Counts each survivor who holds the card: `hunt` times if they prefer it, and `focus` times if they lead."""
    weight, most = 0.0, max(view.cubes[1:])
    for other in range(1, len(view.cubes)):
        if view.others_played[other - 1, card] < rules.actions.qty[card]:
            weight += (hunt if card == view.preferred[other] else 1.0) * (focus if view.cubes[other] == most else 1.0)
    return weight


def seen_from(seat, values):
    turned = np.zeros(len(values), np.int64)
    for step in range(len(values)):
        turned[step] = values[(seat + step) % len(values)]
    return turned


def preferred_action(table, rules, seat, killer):
    card = rules.preferred[table.character(seat)]
    if card == STEALS:
        card = rules.preferred[table.character(killer)]
    return card if rules.preferences and card != STEALS else NONE


def play_round(table, rules, killer, cubes, kills):
    players = table.players
    preferred, hits, won = np.zeros(players, np.int64), np.zeros(players, np.int64), np.zeros(players, np.int64)
    for seat in range(players):
        preferred[seat] = preferred_action(table, rules, seat, killer)
    for turn in range(1, TURNS + 1):
        # Everyone picks in secret.
        for seat in range(players):
            known = seen_from(seat, preferred), seen_from(seat, cubes), seen_from(seat, kills), seen_from(seat, hits)
            view = View(turn, players - 1 - killer, (killer - seat) % players, *known)
            for _ in range(min(rules.killer_cards + turn - 1 if seat == killer else 1, table.size(hand[seat]))):
                card = table.choose(attack, seat, view) if seat == killer else table.choose(hide, seat, view)
                table.move(card, hand[seat], picked[seat])
        # All show their cards.
        table.move_all(picked[killer], played[killer])
        for seat in range(players):
            if seat == killer:
                continue
            card = table.top(picked[seat])
            table.move_all(picked[seat], played[seat])
            if table.copies(card, played[killer]):
                hits[seat] += 1
                won[killer] += 1
            else:
                bonus = rules.bonus[table.character(seat)] if card and card == preferred[seat] else 0
                won[seat] += 1 + bonus
                table.count("bonus_cubes", bonus)
        for seat in range(players):
            if seat == killer or turn == TURNS or not rules.face_up:
                table.move_all(played[seat], hand[seat])
    wiped_out = 0
    for seat in range(players):
        wiped_out += int(hits[seat] == TURNS)
    won[killer] += min(wiped_out, rules.killing)
    kills[killer] = won[killer]
    table.count("kills", won[killer])
    table.count("wipeouts", wiped_out > 0)
    for seat in range(players):
        cubes[seat] += won[seat]
        table.say("{:Seat} takes {} in this round, and has {}.", seat, won[seat], cubes[seat], seen_by="all")


@game.rules
def play(table, rules):
    cubes, kills = np.zeros(table.players, np.int64), np.zeros(table.players, np.int64)
    for seat in range(table.players):
        for card in rules.actions.all:
            table.add(card, hand[seat], rules.actions.qty[card])
    for killer in range(table.players):
        table.say("\nRound {}: {:seat} is the killer.", killer + 1, killer, seen_by="all")
        play_round(table, rules, killer, cubes, kills)
    ranks = np.zeros(table.players, np.int64)
    for seat in range(table.players):
        table.score(seat, cubes[seat])
        table.count("cubes_used", cubes[seat])
        ranks[seat] = 1000 * cubes[seat] + kills[seat]  # A tie goes to whoever took more as the killer.
    return table.highest(ranks)
