"""What Vudù's players do without being asked: which dice they keep, and which curses they are advised to cast."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo import planner
from tabletop_balance.simulate.games.voodoo.dice import (
    INGREDIENTS,
    MOST_DICE,
    NO_DICE,
    Rerolls,
    covers,
    how_many,
    in_words,
    lacking,
    matching,
    packed,
    rerolls_of,
    with_total,
)
from tabletop_balance.simulate.games.voodoo.pieces import (
    MOST_OFFERS,
    NOBODY,
    Asking,
    Curse,
    Rules,
    State,
    Table,
    aim,
    game,
    hand,
)
from tabletop_balance.simulate.games.voodoo.planner import FIRST_KEEP, STOP, UNSOLVED, Ending

# The trait of a player who keeps dice by the solved turn, given its parameters `worth` and `cards`.
PLANS, MOST_PLANNED = "plans the turn", 3
# A learned player's aim is what a draw is worth this turn, as a share of a curse's mean points.
DRAW_WORTHS = (0.0, 0.25, 0.5, 0.75)
RANDOM_SEAT = -2
MOST_PAYABLE = 10  # Of more curses that the dice pay for, the oldest are considered.
_WIN_IN_CURSES = 3  # To a learned player, reaching the goal counts as much as this many more curses.
_WIN_VALUE, _AGE_VALUE = 1e7, 1e-5  # To the others: far more than any points, and just enough to prefer an older curse.
_MOST_SETS = 64  # That a learned player rolls for.
# For solved turns. Only the pages in use take memory, and a turn that does not fit is solved each time.
_PLAN_BYTES = 100_000_000

Wholes = NDArray[np.int64]


class Prepared(NamedTuple):
    """What follows from a setting, and is worked out before play."""

    rerolls: Rerolls
    barred: int  # A seat, NOBODY or RANDOM_SEAT.
    start: Wholes  # By seat.
    permanent_at: Wholes  # In order, and then a score that nobody reaches.
    some_broken: NDArray[np.float64]  # By a number of curses, the chance that not all are obeyed in a turn.
    # By curse.
    cost: Wholes  # Its ingredients, without the stars.
    size: Wholes
    need: Wholes  # Both of those, `with_total`. Nobody can pay for curse 0.
    chance: NDArray[np.float64]  # Of paying it in a fresh turn.
    kind: Wholes  # From 1, and the same for curses that cost and score alike.
    kinds: int
    least_size: int
    mean_points: float
    # By seat.
    learns_aim: NDArray[np.bool_]
    planned: Wholes  # How many curses it plans for, or 0.
    aims_beyond: Wholes  # With no more curses in hand than this, its aim makes no difference.
    draw_worth: NDArray[np.float64]  # In points.
    hands: Wholes  # How many different ones it plans for.
    first_plan: Wholes
    plan_room: Wholes
    # Turns are solved when first needed. Each entry stands alone and every solver writes the same, so threads need no
    # lock, and no result depends on who came first.
    plans: NDArray[np.uint8]
    rolls: planner.Rolls


@functools.lru_cache(maxsize=2)
def _shared_plans(_key: object, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Neighbouring settings, such as two table sizes, share their solved turns."""
    return np.zeros(shape, np.uint8)


@game.prepare
def prepare(rules: Rules, setting: Any) -> Prepared:
    curses, rerolls, barred = rules.curses, rerolls_of(setting.rules), setting.rules["no_reroll"]
    costs = [packed(getattr(curses, name)[curse] for name in INGREDIENTS) for curse in range(len(curses) + 1)]
    sizes = [how_many(cost) + int(stars) for cost, stars in zip(costs, curses.stars, strict=True)]
    rule = {"dice": rules.dice, "reroll_cost": rerolls.cost, "free_rerolls": rerolls.free}
    chances = [0.0] + [float(tb.odds(in_words(costs[curse], curses.stars[curse]), **rule)) for curse in curses.all]
    faces = list(zip(costs, sizes, curses.points.tolist(), strict=True))
    kinds = {face: kind for kind, face in enumerate(dict.fromkeys(faces))}
    most = max(curses.qty.sum(), rules.permanent.qty.sum())
    some_broken = itertools.accumulate([rules.break_chance] * most, lambda p, q: p + q - p * q, initial=0.0)

    players = [setting.player("strategy", seat) for seat in range(rules.players)]
    learns_aim = [bool(player.policies[aim.name].learned) for player in players]
    may_stray = [bool(player.plugin_hash or player.learned) for player in players]  # And roll on against advice.
    styles = [
        (int(player.parameters["cards"]), float(player.parameters["worth"])) if PLANS in player.traits else (0, 0.0)
        for player in players
    ]
    styles = [(0, 0.0) if learns else style for learns, style in zip(learns_aim, styles, strict=True)]
    rolls = planner.all_rolls(rules.dice)
    plan = (rerolls.free + 1, len(rolls.dice))
    rooms, slots = {}, 0
    for cards, worth in sorted(set(styles)):
        room = min(len(kinds) ** cards << cards, _PLAN_BYTES // (plan[0] * plan[1]) - slots) if cards else 0
        rooms[cards, worth], slots = (slots, room), slots + room
    key = (tuple(kinds), rules.dice, rerolls, tuple(rooms.items()))

    return Prepared(
        rerolls=rerolls,
        barred={"none": NOBODY, "random": RANDOM_SEAT}.get(barred) or int(barred) - 1,
        start=np.array([setting.rules[f"start.{seat + 1}"] for seat in range(rules.players)], np.int64),
        permanent_at=np.array([*sorted(setting.rules["permanent_at"]), 2**62], np.int64),
        some_broken=np.array(list(some_broken)),
        cost=np.array(costs, np.int64),
        size=np.array(sizes, np.int64),
        need=np.array([with_total(NO_DICE, MOST_DICE + 1), *map(with_total, costs[1:], sizes[1:])], np.int64),
        chance=np.array(chances),
        kind=np.array([kinds[face] for face in faces], np.int64),
        kinds=len(kinds),
        least_size=min(sizes[1:]),
        mean_points=float(curses.points @ curses.qty / curses.qty.sum()) or 1.0,
        learns_aim=np.array(learns_aim),
        planned=np.array([cards for cards, _ in styles], np.int64),
        aims_beyond=np.array(
            [1 if strays else max(cards, 1) for strays, (cards, _) in zip(may_stray, styles, strict=True)]
        ),
        draw_worth=np.array([worth for _, worth in styles]),
        hands=np.array([len(kinds) ** cards for cards, _ in styles], np.int64),
        first_plan=np.array([rooms[style][0] for style in styles], np.int64),
        plan_room=np.array([rooms[style][1] for style in styles], np.int64),
        plans=_shared_plans(key, (slots, *plan)),
        rolls=rolls,
    )


# Curses in hand.


def is_paid(table: Table, curse: int, dice: int) -> bool:
    return covers(with_total(dice, how_many(dice)), table.prepared.need[curse])


def missing_from(table: Table, curse: int, dice: int) -> int:
    return how_many(lacking(table.prepared.cost[curse], dice))


def nearest_curse(table: Table, rules: Rules, state: State, least_missing: int) -> int:
    """Of those that the dice are enough for, or else 0. Ties go to points, then to age."""
    nearest, best = 0, (-MOST_DICE - 1, 0)
    for curse in table.stacked(hand[state.seat]):
        missing = missing_from(table, curse, state.dice)
        merit = (-missing, rules.curses.points[curse])
        if table.prepared.size[curse] <= how_many(state.dice) and missing >= least_missing and merit > best:
            nearest, best = curse, merit
    return nearest


def points_to_win(table: Table, rules: Rules, state: State) -> int:
    needed = rules.goal
    if state.is_last_round:
        for other in range(table.players):
            needed = max(needed, table.points[other] + (other != state.seat))
    return int(needed - table.points[state.seat])


def reroll_cost(table: Table, state: State) -> int:
    rule = table.prepared.rerolls
    return 0 if state.rerolls < rule.free else int(rule.cost)


def dice_after_reroll(table: Table, state: State) -> int:
    return how_many(state.dice) - reroll_cost(table, state)


class CurseSet(NamedTuple):
    places: int = 0  # A bit for each member's place in some list of curses.
    cost: int = NO_DICE
    size: int = 0
    points: int = 0
    age: float = 0.0  # Larger for a set with older curses.

    def plus(self, table: Table, rules: Rules, curse: int, place: int) -> "CurseSet":
        bit, prepared = 1 << min(place, MOST_PAYABLE), table.prepared
        cost, size, points = prepared.cost[curse], prepared.size[curse], rules.curses.points[curse]
        return CurseSet(
            self.places | bit, self.cost + cost, self.size + size, self.points + points, self.age + _AGE_VALUE / bit
        )

    def ending(self, needed: int) -> Ending:
        """As a written player values it, who needs so many points."""
        return Ending(
            self.cost, self.size, _WIN_VALUE * ((self.points >= needed) & (needed > 0)) + self.points + self.age
        )

    def members(self, curses: Sequence[int]) -> Iterator[int]:
        for place in range(min(len(curses), MOST_PAYABLE)):
            if self.places >> place & 1:
                yield curses[place]


def sets_of(table: Table, rules: Rules, curses: Sequence[int], dice: int, most: int = MOST_OFFERS) -> list[CurseSet]:
    """Those that so many dice are enough for, the empty one first."""
    sets = [CurseSet()]
    for place, curse in enumerate(curses):
        for each in range(len(sets)):
            larger = sets[each].plus(table, rules, curse, place)
            if larger.size <= dice and len(sets) < most:
                sets.append(larger)
    return sets


def best_casting(table: Table, rules: Rules, state: State, sets: Sequence[CurseSet]) -> int:
    """The place of the set that scores most. A planner counts its spare dice too."""
    needed, draw_worth = points_to_win(table, rules, state), table.prepared.draw_worth[state.seat]
    best, best_value = 0, -1.0
    for place, each in enumerate(sets):
        value = planner.with_draws(each.ending(needed), how_many(state.dice), draw_worth)
        best, best_value = place if value > best_value else best, max(value, best_value)
    return best


def is_worth_casting(table: Table, rules: Rules, state: State, curse: int) -> bool:
    if not table.prepared.draw_worth[state.seat]:
        return True
    return best_casting(table, rules, state, (CurseSet(), CurseSet().plus(table, rules, curse, 0))) == 1


def take_aim(table: Table, rules: Rules, state: State, curses: Sequence[int]) -> int:
    """The place of the curse that the player scores highest. Ties go to points, then to age."""
    if len(curses) != 2:
        return aim_among_many(table, rules, state, curses) if len(curses) > 2 else 0
    # The usual case, which needs no list.
    first = int(rules.curses.points[curses[1]] > rules.curses.points[curses[0]])
    pair = _as_aim(table, rules, state, curses[first]), _as_aim(table, rules, state, curses[1 - first])
    return first ^ int(table.choose(aim, state.seat, Asking(pair), among=range(2)))


def aim_among_many(table: Table, rules: Rules, state: State, curses: Sequence[int]) -> int:
    points = rules.curses.points
    places = sorted(range(min(len(curses), MOST_OFFERS)), key=lambda place: -points[curses[place]])
    offers = [_as_aim(table, rules, state, curses[place]) for place in places]
    return int(places[table.choose(aim, state.seat, Asking(offers), among=range(len(offers)))])


def _as_aim(table: Table, rules: Rules, state: State, curse: int) -> Curse:
    size, missing = table.prepared.size[curse], missing_from(table, curse, state.dice)
    in_reach = (size <= dice_after_reroll(table, state)) | (size <= how_many(state.dice)) & (missing == 0)
    return Curse(rules.curses.points[curse], size, missing, in_reach, table.prepared.chance[curse])


# Three ways of keeping dice. Each is asked before a reroll that would leave `after` dice.


class Advice(NamedTuple):
    keep: int
    promising: bool  # Whether to reroll at all.
    outlook: Any = ()  # What a learned player is shown of it.


class Chasing(NamedTuple):
    """Keeps the dice that one curse needs, until it is paid or out of reach."""

    cost: int
    size: int

    def advise(self, _table: Table, _rules: Rules, state: State, after: int) -> Advice:
        keep = matching(self.cost, state.dice)
        return Advice(keep * (how_many(keep) < after), (keep != self.cost) & (self.size <= after))


class Planning(NamedTuple):
    """Keeps the dice that are exactly best for a few curses."""

    curses: Sequence[int]  # The oldest first.
    moves: planner.Moves
    chasing: Chasing  # For a player who rolls on against advice.

    def advise(self, table: Table, rules: Rules, state: State, after: int) -> Advice:
        prepared, roll = table.prepared, planner.number_of(state.dice)
        taken = min(state.rerolls, prepared.rerolls.free)
        if self.moves[taken, roll] == UNSOLVED:
            solve_plan(table, rules, state, self)
        move = int(self.moves[taken, roll])
        keep = planner.part_of(prepared.rolls, roll, max(move - FIRST_KEEP, 0))
        return Advice(keep if move != STOP else self.chasing.advise(table, rules, state, after).keep, move != STOP)


def solve_plan(table: Table, rules: Rules, state: State, plan: Planning) -> None:
    prepared, needed = table.prepared, points_to_win(table, rules, state)
    endings = [each.ending(needed) for each in sets_of(table, rules, plan.curses, rules.dice)]
    planner.solve(prepared.rolls, prepared.rerolls, endings, prepared.draw_worth[state.seat], rules.dice, plan.moves)


def planning(table: Table, rules: Rules, state: State, curses: Any, first: int, chasing: Chasing) -> Planning:
    """`first` is the place of the curse that is aimed at. A larger hand than it plans for is narrowed down."""
    prepared, seat = table.prepared, state.seat
    if len(curses) > prepared.planned[seat]:
        curses = narrowed(table, rules, state, curses, first)
    slot = plan_slot(table, rules, seat, curses, points_to_win(table, rules, state))
    if slot < prepared.plan_room[seat]:
        return Planning(curses, prepared.plans[prepared.first_plan[seat] + slot], chasing)
    return Planning(curses, np.zeros(prepared.plans.shape[1:], np.uint8), chasing)


def narrowed(table: Table, rules: Rules, state: State, curses: Any, first: int) -> Any:
    others = [place for place in range(len(curses)) if place != first]
    for _ in range(table.prepared.planned[state.seat] - 1):
        offered = _at(curses, others)
        others.pop(aim_among_many(table, rules, state, offered) if len(offered) > 1 else 0)
    return _at(curses, [place for place in range(len(curses)) if place not in others])


def plan_slot(table: Table, rules: Rules, seat: int, curses: Any, needed: int) -> int:
    """Among a seat's plans. One depends only on its curses, one or more, and on how many sets of them would win."""
    prepared, slot, points = table.prepared, 0, 0
    for place in range(prepared.planned[seat]):  # Always as many laps, which the processor can foresee.
        curse = curses[min(place, len(curses) - 1)] * (place < len(curses))
        slot, points = slot * prepared.kinds + prepared.kind[curse], points + rules.curses.points[curse]
    winning = 0
    for members in range(1, 1 << len(curses) if 0 < needed <= points else 0):
        size = points = 0
        for place, curse in enumerate(curses):
            is_member = members >> place & 1
            size, points = size + prepared.size[curse] * is_member, points + rules.curses.points[curse] * is_member
        winning += (size <= rules.dice) & (points >= needed)
    return int(slot + winning * prepared.hands[seat])


def _at(curses: Any, places: list[int]) -> Any:
    return np.array([curses[place] for place in places])


class Outlook(NamedTuple):
    gain: float  # From one more reroll, in points.
    hopeful: bool  # Some curse could be paid after it.
    points_paid: int  # By the dice as they are.
    draw_worth: float


class Balancing(NamedTuple):
    """Keeps the dice that are exactly best for the whole hand. Its aim is a balance between points and draws."""

    draw_worth: float

    def advise(self, table: Table, rules: Rules, state: State, after: int) -> Advice:
        prepared, count, needed = table.prepared, how_many(state.dice), points_to_win(table, rules, state)
        rolls, mean = prepared.rolls, prepared.mean_points
        endings, stopping, points_paid, hopeful = [], 0.0, 0, False
        for each in sets_of(table, rules, table.stacked(hand[state.seat]), count, _MOST_SETS):
            ending = Ending(each.cost, each.size, each.points + mean * _WIN_IN_CURSES * (0 < needed <= each.points))
            endings.append(ending)
            hopeful = hopeful or 0 < each.size <= after
            if lacking(each.cost, state.dice) == 0:
                stopping = max(stopping, planner.with_draws(ending, count, mean * self.draw_worth))
                points_paid = max(points_paid, each.points)
        keep, gain = NO_DICE, 0.0
        if hopeful:
            later = Rerolls(prepared.rerolls.cost, max(0, prepared.rerolls.free - state.rerolls - 1))
            moves, roll = np.zeros((later.free + 1, rolls.first[after + 1]), np.uint8), planner.number_of(state.dice)
            values = planner.solve(rolls, later, endings, mean * self.draw_worth, after, moves)
            place, best = planner.best_keep(rolls, planner.value_keeps(rolls, values, after), roll, after)
            keep, gain = planner.part_of(rolls, roll, place), best - stopping
        return Advice(keep, gain > 0, (Outlook(gain, hopeful, points_paid, self.draw_worth),))


Habit = Chasing | Planning | Balancing
