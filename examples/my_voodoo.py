"""My Voodoo: the dice game Vudù, written out so that any rule can be changed.

The decks are stand-ins, not the published cards: voodoo_curses.csv, voodoo_artifacts.csv and voodoo_permanent.csv.
Where the rulebook is silent, this assumes what the built-in game does. To reroll or turn dice, a player names a curse
in hand, and keeps the dice that it needs.

balance sweep examples/my_voodoo.py --players 4 --strategy chaser
"""

from typing import NamedTuple

import numpy as np

import tabletop_balance as tb

FACES = ["skull", "pumpkin", "ghost", "crow", "bat", "wormwood"]
CURSE, ARTIFACT, NOTHING = range(3)
VICTIM, CARD, CASTER = range(3)
NOBODY = -1


class State(NamedTuple):
    """What lies on the table, besides the piles."""

    dice: np.ndarray  # How many show each face.
    points: np.ndarray
    target: np.ndarray  # 1 for the seat that holds the Target.
    casts: np.ndarray  # A row for each curse cast from this deck, the oldest first. Once it ends, its victim is NOBODY.


class View(NamedTuple):
    """What a player knows, besides the piles. `points` and `target` start with that player."""

    dice: np.ndarray
    dice_left: int
    missing: np.ndarray  # For each curse in hand, the ingredients that the dice lack.
    points: np.ndarray
    target: np.ndarray
    aimed: int  # The curse of this turn's last reroll, or 0.
    loss: int  # The dice that a reroll would cost, or when casting, those that are owed for stars.


game = tb.Game(
    "My Voodoo",
    players=[2, 3, 4, 5, 6],
    settings={
        "goal": 11,
        "dice": tb.Ranged(5, 2, 8),
        "reroll_cost": tb.Ranged(1, 1, 8),  # In dice. One must remain, so a cost of all the dice forbids rerolls.
        "free_rerolls": 0,
        "draw_cost": tb.Ranged(2, 1, 8),
        "break_chance": 0.05,  # That a player fails to obey a curse, in one turn.
        "permanent_every": tb.Ranged(3, 1, 20),  # Points. A player draws at most three.
        "max_turns": 1000,
    },
    measures={
        "turns": "Turns in a game, counting every player's.",
        "rerolls": "Rerolls in a game, without those by artifacts.",
        "casts": "Curses cast in a game.",
        "broken_curses": "Curses broken in a game.",
    },
)
game.sheet("curses", "voodoo_curses.csv", columns=[*FACES, "stars", "points", "penalty"])
effects = ["reroll", "turn", "gain", "take", "ward"]
game.sheet("artifacts", "voodoo_artifacts.csv", columns={"effect": effects, "amount": int})
game.sheet("permanent", "voodoo_permanent.csv")
ended = game.pile("ended", sheet="curses", seen_by="all")
curse_deck = game.pile("curse_deck", sheet="curses", seen_by="nobody", refill=ended)
hand = game.pile("hand", sheet="curses", per_seat=True, seen_by="owner")
lying = game.pile("lying", sheet="curses", per_seat=True, seen_by="all")
artifact_deck = game.pile("artifact_deck", sheet="artifacts", seen_by="nobody")
held = game.pile("held", sheet="artifacts", per_seat=True, seen_by="owner")
permanent_deck = game.pile("permanent_deck", sheet="permanent", seen_by="nobody")
borne = game.pile("borne", sheet="permanent", per_seat=True, seen_by="all")

reroll = game.decision("reroll", View, options=hand, may_pass=True)  # For which curse? To pass is to stop.
mend = game.decision("mend", View, options=hand)  # For which curse is an artifact to change the dice?
cast = game.decision("cast", View, options=hand, may_pass=True)
use = game.decision("use", View, options=held, may_pass=True)
draw = game.decision("draw", View, options=["curse", "artifact", "nothing"])
spend = game.decision("spend", View, options=FACES)
victim = game.decision("victim", View, options="players")


# The rules.


@game.rules
def play(table, rules):
    seats, most_casts = table.players, rules.curses.qty.sum()
    casts = np.full((most_casts + 1, 3), NOBODY, np.int64)
    state = State(np.zeros(6, np.int64), np.zeros(seats, np.int64), np.zeros(seats, np.int64), casts)
    for deck in (curse_deck, artifact_deck, permanent_deck):
        table.fill(deck)
        table.shuffle(deck)
    for seat in range(seats):
        while size(rules, table.draw(curse_deck, hand[seat])) != 2:
            table.move(table.top(hand[seat]), hand[seat], curse_deck, under=True)
    for turn in range(rules.max_turns):
        table.count("turns")
        table.say("\nTurn {}, {:seat}:", turn + 1, turn % seats, seen_by="all")
        roll_phase(table, rules, state, turn % seats)
        action_phase(table, rules, state, turn % seats)
        break_curses(table, rules, state)
        if is_over(rules, state):
            return table.highest(state.points)
    return table.unfinished()


def dice_for_turn(table, rules, state, seat):
    lost = 0
    for _ in range(table.size(borne[seat])):
        lost += int(table.chance(rules.break_chance))
    return max(2, rules.dice - lost)


def roll_phase(table, rules, state, seat):
    roll(table, state, (0, 0, 0, 0, 0, 0), dice_for_turn(table, rules, state, seat))
    aimed, rerolls = 0, 0
    while table.size(hand[seat]):
        loss = 0 if rerolls < rules.free_rerolls else rules.reroll_cost
        left = state.dice.sum() - loss
        if left < 1:
            break
        allowed = no_cards(rules.curses)
        for card in table.cards(hand[seat]):
            allowed[card] = size(rules, card) <= left
        aimed = table.choose(reroll, seat, view_of(table, rules, state, seat, aimed, loss), allowed)
        if not aimed:
            break
        roll(table, state, cost(rules, aimed), left)
        rerolls += 1
    table.count("rerolls", rerolls)
    mend_roll(table, rules, state, seat)


def action_phase(table, rules, state, seat):
    while True:
        cast_curses(table, rules, state, seat)
        use_artifacts(table, rules, state, seat)
        if is_over(rules, state) or state.dice.sum() < rules.draw_cost:
            return
        allowed = (table.size(curse_deck) > 0 or state.casts[0, CARD] != NOBODY, table.size(artifact_deck) > 0, True)
        deck = table.choose(draw, seat, view_of(table, rules, state, seat, 0, 0), allowed)
        if deck == NOTHING:
            return
        spend_dice(table, rules, state, seat, rules.draw_cost)
        if deck == ARTIFACT:
            table.draw(artifact_deck, held[seat])
            continue
        if not table.size(curse_deck):  # All cast curses make the new deck, even those before victims.
            for row in range(cast_count(state)):
                end_curse(table, state, row)
                state.casts[row, CARD] = NOBODY
        table.draw(curse_deck, hand[seat])


def cast_curses(table, rules, state, seat):
    stars = 0  # Paid last, with the dice that no curse needed.
    while not is_over(rules, state):
        allowed = no_cards(rules.curses)
        for card in table.cards(hand[seat]):
            allowed[card] = not missing(rules, state.dice, card) and size(rules, card) <= state.dice.sum() - stars
        card = table.choose(cast, seat, view_of(table, rules, state, seat, 0, stars), allowed) if allowed.sum() else 0
        if not card:
            spend_dice(table, rules, state, seat, stars)
            return
        for face in range(6):
            state.dice[face] -= cost(rules, card)[face]
        stars += rules.curses.stars[card]
        cursed, row = table.choose(victim, seat, view_of(table, rules, state, seat, 0, 0)), cast_count(state)
        table.move(card, hand[seat], lying[cursed])
        state.casts[row, VICTIM], state.casts[row, CARD], state.casts[row, CASTER] = cursed, card, seat
        for other in range(table.players):
            state.target[other] = other == cursed
        table.count("casts")
        score(table, rules, state, seat, rules.curses.points[card])


def mend_roll(table, rules, state, seat):
    """Artifacts that reroll or turn dice."""
    artifacts = rules.artifacts
    while table.size(hand[seat]):
        allowed = no_cards(artifacts)
        for card in table.cards(held[seat]):
            allowed[card] = artifacts.reroll[card] or artifacts.turn[card]
        card = use_one(table, rules, state, seat, allowed)
        if not card:
            return
        curse = table.choose(mend, seat, view_of(table, rules, state, seat, 0, 0))
        if artifacts.reroll[card]:
            roll(table, state, cost(rules, curse), state.dice.sum())
        else:
            turn_die(table, rules, state, seat, curse)


def use_artifacts(table, rules, state, seat):
    """Artifacts that gain points, take points, or ward off the oldest curse that binds their holder."""
    artifacts = rules.artifacts
    while not is_over(rules, state):
        allowed, oldest = no_cards(artifacts), oldest_binding(state, seat)
        for card in table.cards(held[seat]):
            can_take = artifacts.take[card] and state.points.sum() > state.points[seat]
            allowed[card] = artifacts.gain[card] or can_take or (artifacts.ward[card] and oldest != NOBODY)
        card = use_one(table, rules, state, seat, allowed)
        if not card:
            return
        if artifacts.ward[card]:
            end_curse(table, state, oldest)
            continue
        points = artifacts.amount[card]
        if artifacts.take[card]:
            robbed = table.choose(victim, seat, view_of(table, rules, state, seat, 0, 0), above_zero(state.points))
            points = min(points, state.points[robbed])
            state.points[robbed] -= points
        score(table, rules, state, seat, points)


def use_one(table, rules, state, seat, allowed):
    card = table.choose(use, seat, view_of(table, rules, state, seat, 0, 0), allowed) if allowed.sum() else 0
    table.move(card, held[seat], artifact_deck, under=True)
    return card


def break_curses(table, rules, state):
    """Curses bind only the Target's holder. One that is broken ends, and its caster scores the penalty."""
    for row in range(cast_count(state)):
        cursed = state.casts[row, VICTIM]
        if cursed != NOBODY and state.target[cursed] and not is_over(rules, state) and table.chance(rules.break_chance):
            end_curse(table, state, row)
            table.count("broken_curses")
            score(table, rules, state, state.casts[row, CASTER], rules.curses.penalty[state.casts[row, CARD]])


def score(table, rules, state, seat, points):
    state.points[seat] += points
    table.say("{:Seat} scores {} and has {}.", seat, points, state.points[seat], seen_by="all")
    due = min(3, state.points[seat] // rules.permanent_every)
    table.draw(permanent_deck, borne[seat], max(0, due - table.size(borne[seat])))


def is_over(rules, state):
    return max(state.points) >= rules.goal


# Dice, curses and views.


def cost(rules, card):
    each = rules.curses
    return each.skull[card], each.pumpkin[card], each.ghost[card], each.crow[card], each.bat[card], each.wormwood[card]


def size(rules, card):
    return sum(cost(rules, card)) + rules.curses.stars[card]


def missing(rules, dice, card):
    needs, lacking = cost(rules, card), 0
    for face in range(6):
        lacking += max(0, needs[face] - dice[face])
    return lacking


def roll(table, state, needs, dice):
    """Keeps the dice that a curse needs, and rolls until there are this many dice."""
    for face in range(6):
        state.dice[face] = min(state.dice[face], needs[face])
    for _ in range(dice - state.dice.sum()):
        state.dice[table.roll(6) - 1] += 1


def turn_die(table, rules, state, seat, curse):
    """Turns a die that the curse does not need to a face that it lacks."""
    needs, kept, lacking = cost(rules, curse), np.zeros(6, np.int64), NOBODY
    for face in range(6):
        kept[face] = min(state.dice[face], needs[face])
        state.dice[face] -= kept[face]
        lacking = face if kept[face] < needs[face] else lacking
    if lacking != NOBODY and state.dice.sum():
        spend_dice(table, rules, state, seat, 1)
        kept[lacking] += 1
    for face in range(6):
        state.dice[face] += kept[face]


def spend_dice(table, rules, state, seat, dice):
    for _ in range(dice):
        state.dice[table.choose(spend, seat, view_of(table, rules, state, seat, 0, 0), above_zero(state.dice))] -= 1


def above_zero(numbers):
    truths = np.zeros(len(numbers), np.int64)
    for place in range(len(numbers)):
        truths[place] = numbers[place] > 0
    return truths


def cast_count(state):
    rows = 0
    while state.casts[rows, CARD] != NOBODY:
        rows += 1
    return rows


def oldest_binding(state, seat):
    for row in range(cast_count(state) if state.target[seat] else 0):
        if state.casts[row, VICTIM] == seat:
            return row
    return NOBODY


def end_curse(table, state, row):
    if state.casts[row, VICTIM] != NOBODY:
        table.move(state.casts[row, CARD], lying[state.casts[row, VICTIM]], ended)
        state.casts[row, VICTIM] = NOBODY


def no_cards(sheet):
    return np.zeros(len(sheet.qty), np.int64)


def view_of(table, rules, state, seat, aimed, loss):
    seats, lacking = table.players, no_cards(rules.curses)
    points, target = np.zeros(seats, np.int64), np.zeros(seats, np.int64)
    for step in range(seats):
        points[step], target[step] = state.points[(seat + step) % seats], state.target[(seat + step) % seats]
    for card in table.cards(hand[seat]):
        lacking[card] = missing(rules, state.dice, card)
    return View(state.dice, state.dice.sum(), lacking, points, target, aimed, loss)


# The built-in game's chaser. It leaves the victim open, so that one is picked at random.


def nearest(view, rules, owed):
    """The curse in reach that lacks the fewest ingredients. Ties go to more points, then to the older."""
    best, best_rank = 0, (0, 0, 0)
    for card in rules.curses.all:
        if view.hand[card] and size(rules, card) <= view.dice_left - (view.loss if view.missing[card] else owed):
            rank = (view.missing[card], -rules.curses.points[card], int(card == view.hand_top))
            if not best or rank < best_rank:
                best, best_rank = card, rank
    return best


@reroll
def chaser(view, card, rules):
    """Aims at the nearest curse, and rerolls until it is paid or out of reach."""
    aim = view.aimed if view.aimed else nearest(view, rules, 0)
    return card == (aim if view.missing[aim] and size(rules, aim) <= view.dice_left - view.loss else 0)


@mend
def chaser(view, card, rules):  # noqa: F811
    return card == nearest(view, rules, 0)


@cast
def chaser(view, card, rules):  # noqa: F811
    """The payable curse that scores most, and then the older."""
    return card == nearest(view, rules, view.loss)


@use
def chaser(view, card, rules):  # noqa: F811
    """Turns dice if that pays the nearest curse, and else rerolls for it. It uses the rest at once."""
    artifacts = rules.artifacts
    if not (artifacts.turn[card] or artifacts.reroll[card]):
        return 1.0 if card else 1e-12
    turns, lacking = 0, view.missing[nearest(view, rules, 0)]
    for each in artifacts.all:
        turns += view.held[each] if artifacts.turn[each] else 0
    return 1.0 if lacking and artifacts.turn[card] == (lacking <= turns) else 0.0


@draw
def chaser(view, deck):  # noqa: F811
    """A curse while it holds fewer than two, and else an artifact."""
    return (1e12 if view.hand_size < 2 else 0.0, 1.0, 1e-12)[deck]


@spend
def chaser(view, face):  # noqa: F811
    return view.dice[face] == max(view.dice)
