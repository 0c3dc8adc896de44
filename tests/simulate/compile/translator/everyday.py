"""Python as designers write it, which the tests load as a game's file. Each `case_` takes two small whole numbers."""

import bisect
import copy
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import operator
import statistics
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import Named, labelled


class Gem(enum.Enum):
    AMBER = "amber"
    JADE = "jade"
    GOLD = "gold"

    @property
    def is_wild(self):
        return self is Gem.GOLD

    def worth(self, count):
        return count * (3 if self.is_wild else 1)


class Suit(enum.IntEnum):
    CUPS = 1
    COINS = 2
    SWORDS = 5


@dataclass(frozen=True, order=True)
class Card:
    points: int
    name: str
    cost: dict = field(default_factory=dict, compare=False)

    def price(self, discount):
        return sum(max(0, count - discount) for count in self.cost.values())


class Spot(NamedTuple):
    x: int
    y: int = 4

    def distance(self, other):
        return abs(self.x - other.x) + abs(self.y - other.y)


@dataclass
class Player:
    coins: int = 3
    hand: list = field(default_factory=list)
    gems: Counter = field(default_factory=Counter)
    best: Card | None = None

    def __post_init__(self):
        self.spent = 0

    @property
    def points(self):
        return sum(card.points for card in self.hand)

    def buy(self, card):
        self.hand.append(card)
        self.coins -= card.price(1)
        if self.best is None or card > self.best:
            self.best = card


class Unit:
    moves = 1

    def __init__(self, strength):
        self.strength, self.wounds = strength, []

    def attack(self):
        return self.strength - len(self.wounds)

    def __len__(self):
        return self.strength

    def __add__(self, other):
        return Unit(self.strength + other.strength)

    @classmethod
    def weak(cls):
        return cls(1)


class Knight(Unit):
    moves = 2

    def __init__(self, strength):
        super().__init__(strength + 1)
        self.armour = 2

    def attack(self):
        return super().attack() + self.armour


CARDS = [Card(1, "Mill", {Gem.AMBER: 2}), Card(3, "Mine", {Gem.AMBER: 1, Gem.JADE: 4}), Card(0, "Hut"), Card(3, "Inn")]
PRICES = {"wood": 1, "ore": 2.5, "wool": 3}
ROADS = {"a": ["b", "c"], "b": ["a"], "c": ["a", "d"], "d": ["c"], "e": []}
BY_SIZE = {2: 4, 3: 5, 5: 7}
ACTIONS = [("take", (Gem.AMBER, Gem.JADE)), ("buy", CARDS[1]), ("pass", None), ("take", (Gem.GOLD,))]
GRID = np.arange(12).reshape(3, 4) * 7 % 5
OPTIONS = [Named(number, name) for number, name in enumerate(["roll", "hold", "pass"])]
RED = {"wood", "ore"}


def double(number):
    return 2 * number


def halve(number):
    return number / 2


EFFECTS = {"wood": double, "ore": halve, "wool": lambda number: -number}


@functools.cache
def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


def evens(limit):
    for number in range(limit):
        if number % 2 == 0:
            yield number
    yield from (100, 200)


def scaled(first, *rest, by=2):
    return (first + sum(rest)) * by


FIVEFOLD = functools.partial(scaled, by=5)


def case_numbers(a, b):
    return (
        a + b,
        a - 3 * b,
        a // 3,
        a % -4,
        -a // 2,
        a / 4,
        a**2,
        2 ** abs(b),
        a & b | 5 ^ a,
        ~a,
        a << 3,
        a >> 1,
        True + (a > b),
    )


def case_floats(a, b):
    x = a / 3
    return (
        x // 0.5,
        x % -0.7,
        round(x),
        round(x + 0.001, 2),
        int(x),
        math.floor(x),
        math.ceil(x),
        1.5**b,
        abs(x) ** 0.5,
        x**3,
        divmod(a, 3),
    )


def case_math(a, b):
    x = abs(a) + 1
    return (
        math.sqrt(x),
        math.log(x),
        math.exp(b),
        math.gcd(a, b),
        math.comb(x + 2, 2),
        math.hypot(a, b),
        x.bit_length(),
        x.bit_count(),
    )


def case_changing_types(a, b):
    x, best = 0, None
    for step in range(abs(a)):
        x += 0.5 if step % 2 else 1
        if best is None or step * b > best:
            best = step * b
    label = "few" if a < 2 else a
    return x, best, label, label == "few", a and b, a or None, 0 < a <= b < 9


def case_loops(a, b):
    found = []
    for i in range(a, b, 2 if a < b else -1):
        if i == 3:
            continue
        if i == 6:
            break
        found.append(i)
    else:
        found.append(99)
    while (a := a + 2) < 5:
        found += [a, a]
    return found


def case_lists(a, b):
    hand = [a, b, 3, *range(4)]
    hand.insert(b, 9)
    hand.remove(3)
    top = hand.pop()
    hand[0], hand[-1] = hand[-1], hand[0]
    del hand[1]
    first, *middle, last = hand
    hand[1:3] = [7]
    hand.reverse()
    return (
        hand,
        top,
        first,
        middle,
        last,
        hand[::-2],
        hand[a:b],
        hand.count(a),
        a in hand,
        [0] * a + hand[:1],
        hand == hand[:],
        hand < [a],
    )


def case_nested(a, b):
    board = [[x * y % 3 for x in range(4)] for y in range(abs(a) + 1)]
    board[0][1] = b
    rows = [row for row in board if any(cell == 2 for cell in row)]
    return board, [cell for row in rows for cell in row if cell], sum(sum(row) for row in board), max(map(max, board))


def case_sorting(a, b):
    pairs = [(number * a % 4, number * b % 3, number) for number in range(9)]
    pairs.sort(key=lambda pair: pair[0], reverse=True)
    return (
        pairs,
        sorted(pairs)[:3],
        max(pairs, key=operator.itemgetter(1)),
        min(a, b, 2),
        max([], default=a),
        min(pairs, key=lambda p: (p[1], -p[2])),
    )


def case_generators(a, b):
    firsts = next((number for number in evens(9) if number > a), None)
    pairs = [(place, x, y) for place, (x, y) in enumerate(zip(evens(a), reversed(range(6)), strict=False), 1)]
    return (
        firsts,
        pairs,
        list(filter(None, (a, 0, b))),
        all(number < b for number in evens(a)),
        tuple(x + a for x in (1, 2)),
    )


def case_closures(a, b):
    total, seen = 0, []

    def add(number, times=2):
        nonlocal total
        total += number * times

    def walk(town):
        if town not in seen:
            seen.append(town)
            for other in ROADS[town]:
                walk(other)

    for number in range(a):
        add(number)
    add(b, times=1)
    walk("d" if a > 0 else "e")
    return total, seen, scaled(a, b, 1, by=3), scaled(*(a, b)), fibonacci(abs(a)), FIVEFOLD(a)


def case_dicts(a, b):
    stock = {"wood": a, "ore": b}
    stock["wool"] = stock.get("wool", 0) + 1
    stock.update({"ore": 4})
    stock.setdefault("clay", 6)
    lost = stock.pop("wood")
    hands = {seat: [seat] for seat in range(3)}
    hands[abs(a) % 3].append(b)
    cells = {(x, y): x * y for x in range(3) for y in range(2)}
    return (
        list(stock.items()),
        lost,
        "ore" in stock,
        max(stock, key=stock.get),
        list(hands.values()),
        cells.get((a, b)),
        len(stock | {"x": 1}),
    )


def case_constant_dicts(a, b):
    name = list(PRICES)[a % 3]
    return (
        PRICES[name],
        PRICES.get("gold", b),
        BY_SIZE.get(a, -1),
        BY_SIZE[3 if a else 5],
        name in RED,
        EFFECTS[name](b),
        name.upper(),
        f"{name}!",
    )


def case_counters(a, b):
    gems = Counter([Gem.AMBER] * a + [Gem.JADE] * 2)
    gems[Gem.GOLD] += b
    gems.subtract({Gem.JADE: 1})
    left = gems - Counter({Gem.AMBER: 1})
    groups, tally = defaultdict(list), defaultdict(lambda: 5)
    for number in range(a):
        groups[number % 2].append(number)
        tally[number % 3] += 1
    return (
        gems.total(),
        [(gem.value, count) for gem, count in gems.most_common(2)],
        len(left),
        list(groups.values()),
        list(tally.items()),
    )


def case_sets(a, b):
    seen = {a, b, 3}
    seen.add(20)
    seen -= {0}
    names = {"wool"} | RED if a else set()
    return sorted(seen), len(seen & {1, 2, 3}), seen <= set(range(30)), b in {1, 2}, sorted(names), seen == {3, 20}


def case_enums(a, b):
    gem, suit = list(Gem)[a % 3], Suit(5 if b > 0 else 1)
    return (
        gem.name,
        gem.worth(b),
        gem == Gem.JADE,
        gem is Gem.GOLD,
        Gem("jade" if a else "gold").value,
        suit + a,
        suit > Suit.COINS,
        [0, 1, 2, 3, 4, 5][suit],
    )


def case_dataclasses(a, b):
    players = [Player(), Player(coins=b)]
    for turn in range(a):
        players[turn % 2].buy(CARDS[turn * b % 4])
    players[0].buy(Card(a, "New"))
    players[1].spent += 2
    twin = dataclasses.replace(players[1], coins=1)
    return (
        [(p.coins, p.points, p.best and p.best.name, p.spent) for p in players],
        twin == players[1],
        CARDS[1] in players[0].hand,
        players[0] is players[a % 2],
    )


def case_classes(a, b):
    army = [Unit(abs(a)), Knight(abs(b)), Unit.weak()]
    army[1].wounds.append("arrow")
    army[0].moves += 3
    return [(unit.attack(), unit.moves, isinstance(unit, Knight), bool(unit)) for unit in army], (
        army[0] + army[1]
    ).strength


def case_named_tuples(a, b):
    here, there = Spot(a), Spot(y=b, x=1)
    x, y = here._replace(y=2)
    return (
        here.distance(there),
        x,
        y,
        here < there,
        here == (a, 4),
        there[a % 2],
        there + here,
        max(here, there).x,
        there.count(1),
    )


def case_match(a, b):
    match ACTIONS[a % 4]:
        case ("take", (gem,)):
            found = gem.worth(b)
        case ("take", gems):
            found = len(gems)
        case ("buy", Card(points=points)) if points > b:
            found = points
        case _:
            found = -1
    match Spot(a, b):
        case Spot(0 | 1, y):
            return found, y
        case Spot(x=x):
            return found, x


def case_names(a, b):
    option = OPTIONS[a % 3]
    stock = labelled(np.zeros((2, 3), np.int64), (None, tuple(PRICES)))
    stock[1, "ore"] += b
    stock[0]["wool"] = 4
    return (
        option == "hold",
        option == 2,
        option + 1,
        {"roll": 5}.get(option),
        option.startswith("p"),
        stock,
        [7, 8, 9][option],
    )


def case_itertools(a, b):
    items = list(range(a % 5))
    return (
        [list(each) for each in itertools.combinations(items, 2)],
        list(itertools.product(items[:2], (b, 1))),
        [list(each) for each in itertools.permutations(items[:3])],
        list(itertools.islice(itertools.cycle([a, b]), 3)),
        list(itertools.accumulate(itertools.chain(items, [b]))),
        list(itertools.pairwise(items)),
        functools.reduce(operator.mul, items[1:], 1),
        bisect.bisect(items, b),
        statistics.mean([a, b]),
    )


def case_queues(a, b):
    waiting = deque([a, b])
    waiting.appendleft(1)
    waiting.rotate(a)
    log = [f"{a} and {b}", "x" + str(a)]
    try:
        return waiting.popleft(), list(waiting), len(log)
    except KeyError:
        return None


def case_arrays(a, b):
    grid = GRID.copy()
    grid[1] += a
    grid[:, 2] = b
    grid[grid > 4] = 0
    row = grid[a % 3]
    row[1:] = row[:-1]
    return (
        grid,
        grid.sum(),
        grid.sum(axis=0),
        grid.max(axis=1),
        (row == 2).any(),
        row[::-1] * 2.5,
        grid.T[1],
        row[[0, -1]],
        grid - row,
        grid.shape,
    )


def case_numpy(a, b):
    dice = np.array([a % 6, b % 6, 3, 3, 1])
    counts = np.bincount(dice, minlength=6)
    return (
        counts.argmax(),
        np.sort(dice),
        np.argsort(dice, kind="stable"),
        np.where(dice > 2, dice, 0),
        np.where(dice == 3)[0],
        np.unique(dice),
        dice.cumsum(),
        np.maximum(dice - 2, 0),
        np.roll(dice, a),
        np.concatenate((dice, counts)),
        np.count_nonzero(counts),
        dice.mean(),
        dice @ dice,
        np.clip(dice, 1, 3),
        np.full(3, 0.5) + np.arange(3),
        np.zeros((2, 2), np.int8) + 1,
        dice[dice != 3].tolist(),
        np.repeat(np.arange(3), counts[:3]),
        np.sqrt(dice),
        ~(dice > 1),
        np.array([[a, b], [1, 2]]).ravel(),
        np.delete(dice, 1),
        dice.astype(float) / 2,
    )


def bill(count, **prices):
    return count * sum(prices.values()) + prices.get("ore", 0)


def case_odds_and_ends(a, b):
    board = [[a, b, 1], [2, 3, a * b]]
    spare, waiting, total = copy.deepcopy(board), [5, a, 1, b, 4], 0
    spare[0][0] = 9
    heapq.heapify(waiting)
    heapq.heappush(waiting, 2)
    for lap in range(3):

        def add(step=lap):
            nonlocal total
            total += step

        add()
    purse = Counter(wood=a, ore=2)
    return (
        board,
        spare,
        [sum(each) for each in zip(*board, strict=True)],
        heapq.heappop(waiting),
        waiting,
        total,
        purse["wood"],
        bill(a, wood=1, ore=b),
    )


def case_tables(a, b):
    grid = GRID * a + b
    corners = grid[np.array([0, 2]), np.array([3, 0])]
    marked = [(*place, each) for place, each in np.ndenumerate(grid[:2, :2])]
    return (
        grid.diagonal(1),
        np.trace(np.fliplr(grid)),
        np.vstack((grid[0], grid[2])),
        np.outer(corners, [1, 2]),
        marked,
        sum(grid.flat),
    )


def case_memory(a, b):
    """What a lap makes must outlive it if anything holds it."""
    kept, last, boxes = [], [0], [Player()]
    for lap in range(40):
        scratch = [lap] * (lap % 7)
        if lap % 9 == a % 9:
            last = [*scratch, b]
        if lap % 11 == 0:
            kept.append(np.full(3, lap))
        for inner in range(3):
            made = [inner, lap]
            if inner == 1 and lap == 20 + b:
                boxes[0].hand = [CARDS[each % 4] for each in made]
                break
    return kept, last, boxes[0].points


@dataclass(frozen=True)
class Hex:
    q: int
    r: int


class Odd(NamedTuple):
    number: int

    def __eq__(self, other):
        return self.number % 20 == other.number % 20

    def __hash__(self):
        return self.number % 20


HEIGHTS = {(x, y): x * 7 + y for x in range(-3, 6) for y in range(5)}
MARSHES = frozenset(Hex(q, q % 3) for q in range(30))
TOWNS = tuple(f"town {number}" for number in range(30))


def case_many_keys(a, b):
    """Enough for a hash table, with keys that come and go."""
    stock, seen, found = {}, set(), []
    for lap in range(600):
        key = (lap * lap * (a + 4) + b) % 61 - 20
        stock[key] = stock.get(float(key), 0) + lap
        seen.add((key, TOWNS[lap % 3]))
        if lap % 3 == 0:
            found.append(stock.pop((lap * 7 + a) % 61 - 20, -1))
            seen.discard(((lap * 5 + b) % 61 - 20, TOWNS[lap % 2]))
        if lap % 50 == 49:
            found.append(stock.popitem()[1] if stock else 0)
        if lap == 400:
            stock.clear()
            seen -= {(key, "town 1") for key in range(20)}
    return found, list(stock.items()), sorted(seen), [(key, "town 2") in seen for key in range(-25, 45)]


def case_many_keys_of_each_kind(a, b):
    hexes, towns = {Hex(q, q * a % 3) for q in range(25)}, Counter(TOWNS[lap * b % 30] for lap in range(70))
    odd = {Odd(number * 3): number for number in range(50)}
    return (
        [(Hex(q, 1) in hexes, Hex(q + a, b) in MARSHES) for q in range(30)],
        [towns[each] for each in TOWNS],
        [HEIGHTS.get((x, b), -1) for x in range(-5, 8)],
        [odd[Odd(number + a)] for number in range(40)],
    )


def case_long_queue(a, b):
    waiting, order = deque(range(30 + a)), []
    while waiting:
        order.append(waiting.popleft())
        if len(order) < 200 and (order[-1] + b) % 5:
            waiting.append(len(order))
    return order


def case_long_rows(a, b):
    """Of lengths on both sides of a vector's and of a word's."""
    found = []
    for size in (0, 1, 7, 8, 9, 63, 64, 65, 70, 131):
        left, right = np.arange(size) * a % 3, np.arange(size) % 4 * b
        found.append(np.flatnonzero(left - right))
        found.append(np.flatnonzero(left + right > 1))
        found.append(np.flatnonzero((left / 2)[::-1]))
        found.append(np.flatnonzero(left if size % 2 else right > 0))
    return found


def case_small_rows(a, b):
    """Only a result that has no name may be given up."""
    price, kept = labelled(np.arange(3) * a, (("wood", "clay", "ore"),)), []
    for lap in range(4):
        short = np.maximum(price - lap, 0)
        kept.append((price + lap) * (short - b))
        kept.append(short + (price - b > lap).sum() + int((short > 2).any()))
    return kept, price[-1 - a % 3]


def case_powers(a, b):
    """More of them than the cache has room for, and each twice."""
    bases = (0.0, 1.5, 3.0 + a / 8)
    sums = [sum(base ** (step / 900 * abs(b)) for step in range(3000)) for base in bases * 2]
    return sums, 0.0 ** (b * 0.0)
