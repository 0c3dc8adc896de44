"""The rules of the dice game Vudù. Where the rulebook is silent, the manual lists what they assume.

pieces.py declares the settings, cards and decisions, and habits.py holds what players do without being asked. The decks
are stand-ins, and not the published cards.

balance sweep rules.py --players 4 --strategy chaser
"""

from tabletop_balance.simulate.games.voodoo import habits
from tabletop_balance.simulate.games.voodoo.dice import (
    DRAW_COST,
    FEWEST_DICE,
    NO_DICE,
    after_paying,
    faces_of,
    how_many,
    in_words,
    lacking,
    matching,
    one_die,
    rolled,
)
from tabletop_balance.simulate.games.voodoo.pieces import (
    CURSE,
    GAIN,
    NOBODY,
    NOTHING,
    REROLL,
    TAKE,
    TURN_A_DIE,
    WARD,
    Asking,
    Casting,
    Lying,
    Rules,
    State,
    Table,
    Use,
    aim,
    artifact_pile,
    borne,
    cast,
    curse_pile,
    draw,
    game,
    hand,
    held,
    keep,
    permanent_pile,
    roll,
    spent,
    use,
    victim,
)

OPENING_SIZE = 2
EFFECTS_TOLD = ("a free reroll", "turn a die", "gain points", "take points", "end a curse")


@game.rules
def play(table: Table, rules: Rules) -> object:
    state = set_up(table, rules)
    while not state.is_over and state.turn < rules.max_turns:
        table.count("turns")
        table.say("\nTurn {}, {:seat}:", state.turn + 1, state.seat, seen_by="all")
        roll_phase(table, rules, state)
        action_phase(table, rules, state)
        break_curses(table, rules, state)
        is_last_seat = state.seat == table.players - 1
        state.is_over |= state.is_last_round and is_last_seat
        state.turn, state.seat = state.turn + 1, 0 if is_last_seat else state.seat + 1
    table.say(ending_told(table, state), seen_by="all")
    return table.highest() if state.is_over else table.unfinished()


def set_up(table: Table, rules: Rules) -> State:
    state = table.state = State(table.players)
    barred = table.prepared.barred
    table.say("Set-up:", seen_by="all")
    state.barred = table.below(table.players) if barred == habits.RANDOM_SEAT else barred
    if state.barred != NOBODY:
        table.say("  {:Seat} may not reroll.", state.barred, seen_by="all")
    for pile in (curse_pile, artifact_pile, permanent_pile):
        table.fill(pile)
        table.shuffle(pile)
    for seat in range(table.players):
        while table.prepared.size[curse := table.top(curse_pile)] != OPENING_SIZE:
            table.move(curse, curse_pile, curse_pile, under=True)
        draw_curse(table, rules, seat)
        score(table, rules, state, seat, table.prepared.start[seat], "head start")
    return state


# Rolling.


def roll_phase(table: Table, rules: Rules, state: State) -> None:
    state.rerolls = 0
    roll_dice(table, state, NO_DICE, dice_for_turn(table, rules, state))
    if habits.dice_after_reroll(table, state) > 0 and state.seat != state.barred:
        aim_and_roll_on(table, rules, state)
    table.count("rerolls", state.rerolls)
    table.count("dice_left", how_many(state.dice))
    mend_roll(table, rules, state)


def dice_for_turn(table: Table, rules: Rules, state: State) -> int:
    """Each permanent curse that is broken costs a die."""
    dice, permanent = int(rules.dice), table.stacked(borne[state.seat])
    place = next_broken(table, rules, 0, len(permanent))
    while place < len(permanent) and dice > FEWEST_DICE:
        table.say(LOSES_A_DIE, state.seat, rules.permanent.name[permanent[place]], seen_by="all")
        dice, place = dice - 1, next_broken(table, rules, place + 1, len(permanent))
    return dice


def aim_and_roll_on(table: Table, rules: Rules, state: State) -> None:
    """A player says what to roll for, and keeps dice to suit by habit. A person picks them by hand."""
    seat, prepared, curses = state.seat, table.prepared, table.stacked(hand[state.seat])
    if prepared.learns_aim[seat]:
        chosen = table.choose(aim, seat, Asking(), among=range(len(habits.DRAW_WORTHS))) if len(curses) else 0
        roll_on(table, rules, state, habits.Balancing(habits.DRAW_WORTHS[chosen]))
        return
    if table.asks(keep, seat):
        roll_on_by_hand(table, state)
        return
    first = habits.take_aim(table, rules, state, curses) if len(curses) > prepared.aims_beyond[seat] else 0
    curse = curses[first] if len(curses) else 0
    chasing = habits.Chasing(prepared.cost[curse], prepared.size[curse])
    if prepared.planned[seat] and curse:
        roll_on(table, rules, state, habits.planning(table, rules, state, curses, first, chasing))
    else:
        roll_on(table, rules, state, chasing)


def roll_on(table: Table, rules: Rules, state: State, habit: habits.Habit) -> None:
    """As often as you like, discard a die to reroll any of the others."""
    count = how_many(state.dice)
    while (count := count - habits.reroll_cost(table, state)) > 0:
        advice = habit.advise(table, rules, state, count)
        if not table.choose(roll, state.seat, Asking(advice.outlook, advice.promising)):
            return
        state.rerolls += 1
        reroll(table, state, advice.keep, count)


def roll_on_by_hand(table: Table, state: State) -> None:
    while (after := habits.dice_after_reroll(table, state)) > 0 and table.choose(roll, state.seat, Asking()):
        state.rerolls += 1
        reroll(table, state, kept_by_hand(table, state, after), after)


def kept_by_hand(table: Table, state: State, count: int) -> int:
    """Of `count` dice, at least one is rolled."""
    faces = table.choose(keep, state.seat, Asking(), among=faces_of(state.dice), count=(0, count - 1))
    return sum(one_die(face) for face in faces)


def reroll(table: Table, state: State, kept: int, count: int) -> None:
    table.say(keep_told(kept, how_many(state.dice) - count), state.seat, seen_by="all")
    roll_dice(table, state, kept, count)


def roll_dice(table: Table, state: State, kept: int, count: int) -> None:
    """Leaves `count` dice in play: those kept, and the rest rolled."""
    state.dice = kept + rolled(table, count - how_many(kept))
    table.say("  The dice show {}.", in_words(state.dice), seen_by="all")


# Acting.


def action_phase(table: Table, rules: Rules, state: State) -> None:
    while True:
        cast_curses(table, rules, state)
        use_artifacts(table, rules, state)
        if state.is_over or how_many(state.dice) < DRAW_COST:
            return
        curses, artifacts = table.size(curse_pile) + table.size(spent), table.size(artifact_pile)
        if curses and artifacts:
            deck = table.choose(draw, state.seat, Asking())
        else:
            deck = table.choose(draw, state.seat, Asking(), allowed=(True, curses > 0, artifacts > 0))
        if deck == NOTHING:
            return
        state.dice = after_paying(table, state.dice, DRAW_COST)
        if deck == CURSE:
            if not table.size(curse_pile):
                end_all_curses(table, state)
            draw_curse(table, rules, state.seat)
        else:
            draw_artifact(table, rules, state.seat)


def draw_curse(table: Table, rules: Rules, seat: int) -> None:
    curse = table.draw(curse_pile, hand[seat])
    table.say(
        "  {:Seat} draws the curse {}.", seat, curse_told(table, rules, curse), seen_by=seat, otherwise=DRAWS_A_CURSE
    )


def draw_artifact(table: Table, rules: Rules, seat: int) -> None:
    artifact = table.draw(artifact_pile, held[seat])
    table.effects[seat, effect_of(rules, artifact)] += 1
    table.say(
        "  {:Seat} draws the artifact {}.",
        seat,
        artifact_told(rules, artifact),
        seen_by=seat,
        otherwise=DRAWS_AN_ARTIFACT,
    )


def end_all_curses(table: Table, state: State) -> None:
    table.say("  The cast curses are shuffled into a new deck, and all of them end.", seen_by="all")
    for lying in state.lying:
        lying.clear()


def cast_curses(table: Table, rules: Rules, state: State) -> None:
    """Any that the dice pay for together, the oldest first. Stars are paid last, with dice that no curse needed."""
    curses, count, last = table.stacked(hand[state.seat]), 0, 0
    if (len(curses) == 0) | (how_many(state.dice) < table.prepared.least_size):
        return
    for place in range(max(len(curses), 2)):  # Nearly always two laps, which the processor can foresee.
        curse = curses[min(place, len(curses) - 1)] * (place < len(curses))
        is_paid = habits.is_paid(table, curse, state.dice)
        count, last = count + is_paid, curse if is_paid else last
    if count == 0:
        return
    if count == 1 and not table.asks(cast, state.seat):  # The usual case, which needs no list.
        stars = cast_curse(table, rules, state, last) if habits.is_worth_casting(table, rules, state, last) else 0
    else:
        stars = cast_several(table, rules, state)
    if stars and not state.is_over:
        state.dice = after_paying(table, state.dice, stars)


def cast_several(table: Table, rules: Rules, state: State) -> int:
    curses = curses_to_cast(table, rules, state)
    return sum(cast_curse(table, rules, state, curse) for curse in curses if not state.is_over)


def curses_to_cast(table: Table, rules: Rules, state: State) -> list[int]:
    payable = [curse for curse in table.stacked(hand[state.seat]) if habits.is_paid(table, curse, state.dice)]
    sets = habits.sets_of(table, rules, payable[: habits.MOST_PAYABLE], how_many(state.dice))
    sets = [each for each in sets if lacking(each.cost, state.dice) == 0]
    place = habits.best_casting(table, rules, state, sets)
    if table.asks(cast, state.seat):
        offers = [casting(table, rules, payable, each, other == place) for other, each in enumerate(sets)]
        place = table.choose(cast, state.seat, Asking(offers), among=range(len(offers)))
    return list(sets[place].members(payable))


def casting(table: Table, rules: Rules, payable: list[int], chosen: habits.CurseSet, advised: bool) -> Casting:
    count, penalty, chance = 0, 0, 1.0
    for curse in chosen.members(payable):
        count, penalty = count + 1, penalty + rules.curses.penalty[curse]
        chance = min(chance, table.prepared.chance[curse])
    return Casting(count, chosen.points, chosen.size, penalty, chance, advised)


def cast_curse(table: Table, rules: Rules, state: State, curse: int) -> int:
    """Gives the stars that are still to be paid."""
    seat = state.seat
    table.move(curse, hand[seat], spent)
    state.dice -= table.prepared.cost[curse]
    cursed = table.choose(victim, seat, Asking())
    state.lying[cursed].append(Lying(curse, seat))
    state.target, table.last_attacker[cursed] = cursed, seat
    table.count("casts")
    table.say(CASTS, seat, curse_told(table, rules, curse), cursed, seen_by="all")
    score(table, rules, state, seat, rules.curses.points[curse], "curses")
    return int(rules.curses.stars[curse])


# Artifacts.


def mend_roll(table: Table, rules: Rules, state: State) -> None:
    """For the nearest unpaid curse: turn dice if that pays it, or else reroll. Advised while no curse is paid."""
    seat = state.seat
    while table.effects[seat, TURN_A_DIE] | table.effects[seat, REROLL]:
        curse = habits.nearest_curse(table, rules, state, least_missing=0)
        advised = habits.missing_from(table, curse, state.dice) > 0
        if not advised:
            curse = habits.nearest_curse(table, rules, state, least_missing=1) if table.asks(use, seat) else 0
        if not curse:
            return
        cost, points = table.prepared.cost[curse], rules.curses.points[curse]
        missing = habits.missing_from(table, curse, state.dice)
        if missing <= table.effects[seat, TURN_A_DIE] and uses(
            table, rules, state, TURN_A_DIE, points, advised, missing
        ):
            for _ in range(missing):
                use_up(table, rules, seat, oldest_artifact(table, rules, seat, TURN_A_DIE))
            state.dice = cost + after_paying(table, lacking(state.dice, cost), missing)
            table.say("  The dice are turned to {}.", in_words(state.dice), seen_by="all")
            return
        if not table.effects[seat, REROLL] or not uses(table, rules, state, REROLL, points, advised, missing):
            return
        use_up(table, rules, seat, oldest_artifact(table, rules, seat, REROLL))
        count = how_many(state.dice)
        kept = kept_by_hand(table, state, count) if table.asks(keep, seat) else matching(cost, state.dice)
        reroll(table, state, kept, count)


def use_artifacts(table: Table, rules: Rules, state: State) -> None:
    """The oldest first. Each is advised as soon as it does something, and a ward only while curses bind its holder."""
    seat = state.seat
    may_ward = (state.target == seat) | table.asks(use, seat)
    if table.effects[seat, GAIN] | table.effects[seat, TAKE] | table.effects[seat, WARD] * may_ward:
        use_each_artifact(table, rules, state)


def use_each_artifact(table: Table, rules: Rules, state: State) -> None:
    seat = state.seat
    for artifact in list(table.stacked(held[seat])):
        effect, amount = effect_of(rules, artifact), rules.artifacts.amount[artifact]
        if state.is_over:
            return
        if effect == GAIN and uses(table, rules, state, GAIN, amount, True):
            use_up(table, rules, seat, artifact)
            score(table, rules, state, seat, amount, "artifacts")
        elif (
            effect == TAKE and sum(table.points) > table.points[seat] and uses(table, rules, state, TAKE, amount, True)
        ):
            rob(table, rules, state, artifact)
        elif effect == WARD and state.lying[seat]:
            curse = state.lying[seat][0].curse
            if uses(table, rules, state, WARD, rules.curses.penalty[curse], state.target == seat):
                use_up(table, rules, seat, artifact)
                state.lying[seat].pop(0)
                table.say("  {:Seat} is rid of {}.", seat, curse_told(table, rules, curse), seen_by="all")


def uses(table: Table, rules: Rules, state: State, effect: int, points: int, advised: bool, missing: int = 0) -> bool:
    if not table.asks(use, state.seat):
        return advised
    offers = Use(False, effect, points, missing, not advised), Use(True, effect, points, missing, advised)
    return bool(table.choose(use, state.seat, Asking(offers)))


def rob(table: Table, rules: Rules, state: State, artifact: int) -> None:
    seat = state.seat
    robbed = table.choose(victim, seat, Asking(robbing=True), allowed=table.points > 0)
    use_up(table, rules, seat, artifact)
    taken = min(rules.artifacts.amount[artifact], table.points[robbed])
    table.gain(robbed, -taken, "robbed")
    table.last_attacker[robbed] = seat
    table.say("  {:Seat} loses {} and has {}.", robbed, points_told(taken), table.points[robbed], seen_by="all")
    score(table, rules, state, seat, taken, "artifacts")


def effect_of(rules: Rules, artifact: int) -> int:
    return int(rules.artifacts.effect[artifact]) - 1  # A sheet numbers its kinds from 1.


def oldest_artifact(table: Table, rules: Rules, seat: int, effect: int) -> int:
    return next(int(each) for each in table.stacked(held[seat]) if effect_of(rules, each) == effect)


def use_up(table: Table, rules: Rules, seat: int, artifact: int) -> None:
    table.move(artifact, held[seat], artifact_pile, under=True)
    table.effects[seat, effect_of(rules, artifact)] -= 1
    table.say("  {:Seat} uses {}.", seat, artifact_told(rules, artifact), seen_by="all")


# Scoring.


def break_curses(table: Table, rules: Rules, state: State) -> None:
    """Curses bind only the Target's holder. One that is broken ends, and its caster scores the penalty."""
    if state.target == NOBODY:
        return
    lying, place = state.lying[state.target], 0
    while not state.is_over and (place := next_broken(table, rules, place, len(lying))) < len(lying):
        curse, caster = lying.pop(place)
        table.count("broken_curses")
        table.say(BREAKS, state.target, curse_told(table, rules, curse), caster, seen_by="all")
        score(table, rules, state, caster, rules.curses.penalty[curse], "penalties")


def next_broken(table: Table, rules: Rules, place: int, count: int) -> int:
    """Each of `count` curses is broken with `break_chance`. Gives the first from `place` on, or else `count`.

    It first asks whether any is, which is quicker than asking of each.
    """
    some_broken = table.prepared.some_broken
    if not table.chance(some_broken[count - place]):
        return count
    while not table.chance(rules.break_chance / some_broken[count - place]):
        place += 1
    return place


def score(table: Table, rules: Rules, state: State, seat: int, points: int, why: str) -> None:
    table.gain(seat, points, why)
    if points:
        table.say("  {:Seat} scores {} and has {}.", seat, points_told(points), table.points[seat], seen_by="all")
    if table.points[seat] >= rules.goal:
        if not rules.equal_turns:
            state.is_over = True
            return
        state.is_last_round = True
    while table.points[seat] >= table.prepared.permanent_at[state.permanent_due[seat]]:
        state.permanent_due[seat] += 1
        if card := table.draw(permanent_pile, borne[seat]):
            table.say("  {:Seat} draws the permanent curse {}.", seat, rules.permanent.name[card], seen_by="all")


# The words of a replay.

CASTS = "  {:Seat} casts {} on {:seat}, who takes the Target."
LOSES_A_DIE = "  {:Seat} breaks the permanent curse {} and loses a die this turn."
BREAKS = "  {:Seat} breaks {}, cast by {:seat}."
DRAWS_A_CURSE, DRAWS_AN_ARTIFACT = "  {:Seat} draws a curse.", "  {:Seat} draws an artifact."


def points_told(points: int) -> str:
    return "1 point" if points == 1 else f"{points} points"


def curse_told(table: Table, rules: Rules, curse: int) -> str:
    cost = in_words(table.prepared.cost[curse], rules.curses.stars[curse])
    return f"{rules.curses.name[curse]} ({cost}; {points_told(rules.curses.points[curse])})"


def artifact_told(rules: Rules, artifact: int) -> str:
    return f"{rules.artifacts.name[artifact]} ({EFFECTS_TOLD[effect_of(rules, artifact)]})"


def keep_told(kept: int, discarded: int) -> str:
    discards = {0: "", 1: ", discards a die"}.get(discarded, f", discards {discarded} dice")
    return f"  {{:Seat}} keeps {in_words(kept)}{discards} and rerolls the rest."


def ending_told(table: Table, state: State) -> str:
    points = list(table.points)
    standings = ", ".join(f"seat {seat} has {each}" for seat, each in enumerate(points, 1))
    *others, last = (f"seat {seat}" for seat, each in enumerate(points, 1) if each == max(points))
    result = f"{', '.join(others)} and {last} share the win".capitalize() if others else f"{last} wins".capitalize()
    return f"\nPoints: {standings}.\n{result if state.is_over else 'The game stops unfinished at the turn cap'}."
