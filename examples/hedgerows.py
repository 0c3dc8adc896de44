"""Hedgerows: tiles on a hex grid. Lay out a valley together, and settle your wardens in its largest stretches.

A tile is a wood, a meadow, a pond or a field. One starts in the middle, and three lie face up. On your turn:

1. Lay one of the three on an empty space beside a tile. It scores its points for each neighbour of the terrain that
   it likes. Then turn up another.
2. You may settle one of your three wardens on it, unless its stretch already has a warden. A stretch is all the tiles
   of one terrain that are joined together. Stretches may grow together later.

When 36 tiles have been laid, each stretch scores 2 a tile for whoever alone has the most wardens in it. The most points
win. A tie goes to whoever has the most wardens left.

balance sweep examples/hedgerows.py
"""

import tabletop_balance as tb

TERRAINS = ["wood", "meadow", "pond", "field"]

game = tb.Game("Hedgerows", players=[2, 3, 4], settings={"turns": 36, "per_tile": 2})
game.sheet("tiles", "hedgerows.csv", columns={"terrain": TERRAINS, "likes": TERRAINS, "points": int})
game.grid("valley", 9, 9, shape="hexagon")
bag = game.pile("bag", seen_by="nobody")
row = game.pile("row", seen_by="all")
landscape = game.pile("landscape", seen_by="all")
game.counter("land", on="valley", kinds=TERRAINS)
game.counter("wardens", on="valley", per_seat=True)
game.counter("reserve", per_seat=True, start=3)
lay = game.decision("lay", options={"tile": row, "space": "valley"})
settle = game.decision("settle", options="valley", may_pass=True)


def open_spaces(valley, land):
    empty = [space for space in valley.all if not land[space].any()]
    return [space for space in empty if any(land[near].any() for near in valley.neighbours(space))]


def harmony(rules, land, tile, space):
    liked = sum(land[near, rules.tiles.likes[tile]] for near in rules.valley.neighbours(space))
    return liked * rules.tiles.points[tile]


def stretch_at(valley, land, space):
    return valley.group(space, land[:, land[space].argmax()])


def take_turn(table, rules, seat):
    spaces = open_spaces(rules.valley, table.land)
    tile, space = table.choose(lay, seat, among=[(tile, space) for tile in table.cards(row) for space in spaces])
    table.move(tile, row, landscape)
    table.land[space, rules.tiles.terrain[tile]] = 1
    table.gain(seat, harmony(rules, table.land, tile, space), "neighbours")
    table.draw(bag, row)
    is_taken = any(table.wardens[:, each].any() for each in stretch_at(rules.valley, table.land, space))
    if table.reserve[seat] and not is_taken and table.choose(settle, seat, among=[space]):
        table.reserve[seat] -= 1
        table.wardens[seat, space] += 1


@game.rules
def play(table, rules):
    seats, valley = range(table.players), rules.valley
    table.fill(bag)
    table.shuffle(bag)
    table.land[valley.at(4, 4), rules.tiles.terrain[table.draw(bag, landscape)]] = 1
    table.draw(bag, row, 3)
    for turn in range(rules.turns):
        table.say(f"\nTurn {turn + 1}:", seen_by="all")
        take_turn(table, rules, turn % table.players)
    for terrain in range(len(TERRAINS)):
        for stretch in valley.groups(table.land[:, terrain]):
            keeper = table.majority([sum(table.wardens[seat, space] for space in stretch) for seat in seats])
            if keeper is not None:
                table.gain(keeper, rules.per_tile * len(stretch), "stretches")
    return table.highest([(table.points[seat], table.reserve[seat]) for seat in seats])


def standing(view, stretch):
    """1 if the seat has the most wardens in these spaces, -1 if a rival has more, and otherwise 0."""
    mine = sum(view.wardens[space] for space in stretch)
    theirs = max(sum(wardens[space] for space in stretch) for wardens in view.others_wardens)
    return 1 if mine > theirs else -1 if mine < theirs else 0


@lay(highest=True)
def ranger(view, option, rules):
    """Lays the tile that scores most, counting its own stretches for it and its rivals' against it."""
    tile, space = option
    terrain = view.land[:, rules.tiles.terrain[tile]]
    joined, before = [space], 0
    for near in rules.valley.neighbours(space):
        if terrain[near] and near not in joined:
            stretch = rules.valley.group(near, terrain)
            joined.extend(stretch)
            before += standing(view, stretch) * len(stretch)
    is_free = not any(view.wardens[each] or view.others_wardens[:, each].any() for each in joined)
    after = (0.7 if is_free and view.reserve else standing(view, joined)) * len(joined)
    return harmony(rules, view.land, tile, space) + rules.per_tile * (after - before)


@settle(highest=True)
def ranger(view, option, rules):
    if not option:
        return 0
    # A lone tile is worth a warden early, while it can still grow, and at the very end.
    turns_left = (rules.turns - view.landscape_size) // rules.players
    is_alone = len(stretch_at(rules.valley, view.land, option)) == 1
    return -1 if is_alone and view.landscape_size >= 8 and turns_left >= view.reserve else 1
