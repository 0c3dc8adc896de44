"""Fenmark: area control on a map. Spread out from your home, and hold the richest regions when the tithes fall due.

Each player is dealt a home, and starts with four troops there. The game lasts six rounds, and the first turn passes
to the left each round. On your turn:

1. Muster two troops in your home, or in a region that you control. You control it if you alone have the most there.
2. March up to twice. A march takes one to four troops from a region to a neighbouring one. If rivals are there, roll a
   die for each troop that marched. Each 5 or 6 sends one troop of the strongest rival back to its home.

After every second round comes a tithe: each region scores its value for whoever controls it. The most points win. A tie
goes to whoever controls the most regions.

balance sweep examples/fenmark.py
"""

import tabletop_balance as tb

game = tb.Game("Fenmark", players=[2, 3, 4], settings={"rounds": 6, "army": 4, "recruits": 2, "hits_on": 5})
game.board("map", "fenmark.csv", neighbours="borders", columns=["value"])
game.setup("home", ["Northwick", "Eastrey", "Saltby", "Southery", "Westmere", "Coldham"], per_seat=True)
game.counter("troops", on="map", per_seat=True)
game.counter("round")
muster = game.decision("muster", options="map")
march = game.decision("march", options={"source": "map", "target": "map", "troops": range(1, 5)}, may_pass=True)


def home_of(table, rules, seat):
    return rules.map[table.home[seat]]


def controls(table, seat, region):
    return table.majority(table.troops[:, region]) == seat


def marches(table, rules, seat):
    return [
        (source, target, troops)
        for source in rules.map.all
        for troops in range(1, min(table.troops[seat, source], 4) + 1)
        for target in rules.map.neighbours(source)
    ]


def skirmish(table, rules, seat, region, dice):
    rivals = [(seat + step) % table.players for step in range(1, table.players)]
    for _ in range(dice):
        rival = max(rivals, key=lambda rival: table.troops[rival, region])  # Of equals, the next to play.
        if table.troops[rival, region] and table.roll(6, seen_by="all") >= rules.hits_on:
            table.troops[rival, region] -= 1
            table.troops[rival, home_of(table, rules, rival)] += 1


def take_turn(table, rules, seat):
    home = home_of(table, rules, seat)
    region = table.choose(muster, seat, allowed=lambda region: region == home or controls(table, seat, region))
    table.troops[seat, region] += rules.recruits
    for _ in range(2):
        move = table.choose(march, seat, among=marches(table, rules, seat))
        if move is None:
            break
        table.troops[seat, move.source] -= move.troops
        table.troops[seat, move.target] += move.troops
        skirmish(table, rules, seat, move.target, move.troops)


@game.rules
def play(table, rules):
    seats = range(table.players)
    for seat in seats:
        table.troops[seat, home_of(table, rules, seat)] = rules.army
    for number in range(1, rules.rounds + 1):
        table.say(f"\nRound {number}:", seen_by="all")
        table.round = number
        for turn in seats:
            take_turn(table, rules, (number - 1 + turn) % table.players)
        if number % 2 == 0:
            for seat in seats:
                values = [rules.map.value[region] for region in rules.map.all if controls(table, seat, region)]
                table.gain(seat, sum(value for value in values if value >= 4), "the heartland")
                table.gain(seat, sum(value for value in values if value < 4), "the fens")
    regions = [sum(controls(table, seat, region) for region in rules.map.all) for seat in seats]
    return table.highest([(table.points[seat], regions[seat]) for seat in seats])


def hold(view, rules, region, more):
    """What a region is worth with `more` troops in it. A wide lead is safer, and a tie at least denies a rival."""
    mine, theirs = view.troops[region] + more, view.others_troops[:, region].max()
    if mine == 0:
        return 0.0
    lead = mine - theirs
    share = 1 - 0.3 / lead if lead > 0 else 0.4 / (1 - 2 * lead)
    # Spare troops are best placed beside a rich region that is still to be won.
    prizes = [
        rules.map.value[near]
        for near in rules.map.neighbours(region)
        if view.troops[near] <= view.others_troops[:, near].max()
    ]
    spare = min(max(lead - 1, 0), 3) if view.round < rules.rounds else 0
    return share * rules.map.value[region] + 0.15 * spare * max(prizes, default=0)


def change(view, rules, region, more):
    return hold(view, rules, region, more) - hold(view, rules, region, 0)


@muster(highest=True)
def reeve(view, option, rules):
    """Musters at the front, and makes the march that adds most to the value that it holds."""
    beside = max(change(view, rules, near, rules.recruits) for near in rules.map.neighbours(option))
    return change(view, rules, option, rules.recruits) + beside


@march(highest=True)
def reeve(view, option, rules):
    if option is None:
        return 0.0
    source, target, troops = option
    return change(view, rules, source, -troops) + change(view, rules, target, troops)
