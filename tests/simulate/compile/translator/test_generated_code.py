"""Seeded, made-up rules and strategies: compiled, each gives Python's answer or stops at its own line."""

import itertools
import math
import random
import re
import warnings

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.program import Program, StoppedError
from tests.helpers import measure, write

# In these forms, W stands for a whole number, R for a real one, and T for a truth value.
SAFE = {
    "W": [
        *("(W + W)", "(W - W)", "(W * W)", "(W // (abs(W) + 1))", "(W % -7)", "(W & W)", "(W ^ W)", "(W >> 1)", "-W"),
        *("min(W, W)", "max(W, W)", "(W if T else W)", "int(T)", "round(R)", "int(R)", "math.floor(R)", "(W + T)"),
        *("sum(W + n for n in range(2))", "(W or W)"),
    ],
    "R": ["(R + W)", "(R * R)", "(W / 4)", "(R // 2)", "(R % 3)", "max(R, R)", "abs(R)", "(R if T else W)"],
    "T": ["(W < W)", "(R >= W)", "(W == W)", "(not T)", "(T and T)", "(W in (1, 2))"],
}
RISKY = {
    "W": ["(W // W)", "(W % W)", "divmod(W, W)[1]", "(W << W)", "(W >> W)", "(W ** (W % 70 - 2))", "abs(W)"],
    "R": [
        *("(W / W)", "(R / R)", "(R // R)", "(R % R)", "(R ** R)", "pow(R, 2)", "math.sqrt(R)", "math.log(R)"),
        *("math.exp(R)", "min(R, R)", "float(math.ceil(R))"),
    ],
    "T": [],
}
LEAVES = {"W": ["a", "b", "a", "b", "3"], "R": ["x", "x", "1.5"], "T": ["(a > b)"]}
WHOLES = [0, 1, -1, 2, 7, -8, 63, 64, 2**31, 3_037_000_500, 2**62, 2**63 - 1, -(2**63)]
REALS = [0.0, 0.5, 2.5, -1.5, 800.0, 1e19, 1e200, math.inf, math.nan]
# NumPy's own numbers wrap round, and divide by zero, with no more than a warning.
WITH_NUMPY = [
    "np.array([a % 128], np.int8)[0] + 100",
    "np.array([a % 128], np.uint8)[0] - np.uint8(b % 128)",
    "sum_of(np.array([a % 128, b % 128], np.int8))",
    "sum(np.array([a % 128, b % 128], np.int8))",
    "sum((a, b))",
    "sum((a, 1), b)",
    "np.int8(a)",
    "filled(np.zeros(1, np.int8), a)",
    "stored(np.zeros(1, np.int8), a)",
    "stored(np.zeros(1, np.int64), x)",
    "np.array([a])[0] * b",
    "np.array([a])[0] // b",
]
HELPERS = """
import math
import numpy as np
def sum_of(cards):
    total = 0
    for card in cards: total += card
    return total
def stored(cards, value):
    cards[0] = value
    return cards[0]
def filled(cards, value):
    cards.fill(value)
    return cards[0]
"""


def expression(chance, form, forms, depth):
    def part(found):
        if depth == 0 or chance.random() < 0.25:
            return chance.choice(LEAVES[found[0]])
        return expression(chance, chance.choice(forms[found[0]]), forms, depth - 1)

    return re.sub(r"\b[WRT]\b", part, form)


def both_ways(text):
    entry = "def entry(reals, case, a, b): reals[1] = made_up(case, a, b, float(reals[0]))"
    module, reals = load_file(write("made_up.py", f"{text}\n{entry}\n")), np.zeros(2)
    program = Program(module.entry, (), (reals,), text, numbers=3)
    inputs = program.pack(reals)
    assert not program.obstacles

    def compiled(case, a, b, x):
        reals[0] = x
        program.run(inputs, case, a, b)
        return reals[1]

    return module.made_up, compiled


def in_python(function, *arguments):
    """None if Python raises, NumPy warns, or the answer is not real."""
    with warnings.catch_warnings(action="error"):
        try:
            answer = function(*arguments)
            return None if isinstance(answer, complex) else float(answer)
        except (ArithmeticError, ValueError, TypeError, RuntimeWarning, MemoryError):
            return None


def test_arithmetic_gives_pythons_answer_or_stops_at_its_line():
    chance, forms = random.Random(11), {kind: SAFE[kind] + RISKY[kind] for kind in SAFE}
    every = [form for each in forms.values() for form in each]
    # A plain form on its own shows that its check is there. Nested ones show that checks work together.
    simple = [re.sub("R", "x", re.sub("W", "b", form.replace("W", "a", 1))).replace("T", "(a > b)") for form in every]
    lines = [*simple, *(expression(chance, chance.choice(every), forms, 1) for _ in range(25)), *WITH_NUMPY]
    body = "".join(f"    if case == {case}: return float({line})\n" for case, line in enumerate(lines))
    text = f"{HELPERS.lstrip()}def made_up(case, a, b, x):\n{body}    return 0.0\n"
    (plain, compiled), agreed, stopped = both_ways(text), 0, 0
    for case, line in enumerate(lines):
        for a, b in itertools.product(WHOLES, repeat=2):
            given = (case, a, b, x := chance.choice(REALS))
            is_tame = max(abs(a), abs(b)) < 9 and abs(x) < 9
            try:
                answer = compiled(*given)
            except StoppedError as stop:
                stopped += 1
                assert re.search(rf"made_up.py, line (?:{case + 14}|5|8|11):", str(stop)), line
                assert not is_tame or in_python(plain, *given) is None or re.search(r"\*\*|<<|>>", line), (line, given)
            else:
                agreed += 1
                # NumPy for Windows warns of an overflow in this product, though it fits.
                is_least = line == "np.array([a])[0] * b" and a * b == -(2**63)
                assert (expected := a * b if is_least else in_python(plain, *given)) is not None, (line, given)
                assert answer == pytest.approx(expected, rel=1e-12, nan_ok=True), (line, given)
    assert agreed > 3 * stopped > 3000


# Statements, each of which leaves its answer in `r`. A capital stands for one of its forms, picked anew each time.
PARTS = {
    "N": ["a", "b", "2", "3"],
    "I": ["range(4)", "range(a)", "(2, b, 5)", "row", "row[::-1]"],
    "C": ["noted(log, n) > N", "noted(log, n + N) % 3", "n == N", "any(noted(log, m) > n for m in I)"],
    "F": ["", " if C", " for k in I if noted(log, k) != N"],
    "Q": ["any", "all"],
    "G": ["sum", "min", "max"],
    "S": [":4", "1:5", "2:", "3::-1", ":1:-1"],  # Each takes four of six.
    "O": ["+", "-", "*", "^"],
    "K": ["n % 3", "-(n // 9)", "(n % 2, n % 5 > 2)", "abs(n - 11) / 2"],
    "E": ["Prize.TIN", "Prize.GOLD", "PRIZES[a % 2]"],
}
STATEMENTS = {
    "generators": [
        *["r = Q(C for n in IF)"] * 6,
        "r = G(noted(log, n) for n in (N, 1, 2)) + Q(C for n in I)",
        "r = sum((noted(log, n) for n in IF), noted(log, 5))",
        "r = digits([Q(C for n in I) for k in range(3)])",
        "r = -1; any((r := noted(log, n)) > N for n in IF)",
        "r = Q(counted(log, N))",
    ],
    "overlaps": [
        *["row[S] O= row[S]; r = digits(row)"] * 5,
        "row O= row[::-1]; r = digits(row)",
        "row[S] = row[S]; r = digits(row)",
        "grid = row[:4].reshape(2, 2); grid O= grid.T; grid O= grid[0]; r = digits(row)",
        # Before 2.3, NumPy reads this index while it overwrites it. Compiled play gives the later answer.
        *["order = np.array([1, 2, 0]); order[order] = row[:3] % 3; r = digits(order)"]
        * (np.lib.NumpyVersion(np.__version__) >= "2.3.0"),
        "hand = [a, b, 3, 4]; hand[::-1] = hand; hand[1:] = hand; r = digits(hand)",
        "r = digits(row * N + spoiled(row))",
        "row[:3] O= row[:a]; r = digits(row)",
        "r = digits((row + 1) // (row - a - 3))",
    ],
    "sorting": [
        *["r = digits(sorted(range(20 + a), key=lambda n: K, reverse=b > N))"] * 2,
        "hand = list(range(30, a, -1)); hand.sort(key=lambda n: K); r = digits(hand)",
        "r = digits(sorted((n * N % 7 for n in range(20)), reverse=a > b))",
        "r = digits(np.argsort(np.arange(40) * a % 5, kind='mergesort'))",
        "r = digits(row.argsort())",
        "r = digits(sorted({a * 9, b, 3}))",
    ],
    "classes": [
        "r = E.value O N + (E == E) + E * N",
        "card = Card(N, row[0] > N); r = card.cost O card[0] + int(card.is_rare) + DECK[a % 2].cost",
        "r = Shop.price(N) O Shop.TAX",
        "r = Card(np.int8(a) + 60, True).cost + 64",
        "hand = [0][:0]; hand.append(np.int8(a) + 60); r = hand[0] + 64",
        "pair = (np.int8(a) + 60, 5); r = pair[0] + pair[1] * 10 + 14",
        "r = round(a / 7 + 0.285, 2) + round(b * 1.005, 2)",
        "n = a if a > b else 0.5; r = (n * 10**15 + 1) * 3 % 7",
    ],
}
CLASSES = """
import enum
from typing import NamedTuple
import numpy as np
class Prize(enum.IntEnum):
    TIN, GOLD = 1, 50
class Card(NamedTuple):
    cost: int
    is_rare: bool
class Shop:
    TAX = 4
    @staticmethod
    def price(cost): return cost * 2 + Shop.TAX
PRIZES, DECK = [Prize.TIN, Prize.GOLD], [Card(3, True), Card(8, False)]
def digits(values):
    number = 0
    for value in values: number = (number * 31 + int(value)) % 1_000_003
    return number
def noted(log, value):
    log[0] = (log[0] * 31 + value + 1) % 1_000_003
    return value
def counted(log, start):
    for n in range(start, 5): yield noted(log, n) - 3
def spoiled(row):
    row[0] += 9
    return 1
"""
# Compiled code leaves some of these to Python, and refuses a tie that not every computer would order alike.
MAY_STOP = {"argsort()": "a tie", "np.int8": "", "10**15": "", "round(": "", "row[:a]": ""}


@pytest.mark.parametrize("kind", STATEMENTS)
def test_statements_give_pythons_answer_or_stop_at_their_line(kind):
    chance = random.Random(13)

    def filled(form, depth=0):
        forms = PARTS | ({"C": PARTS["C"][:-1], "F": [""]} if depth > 1 else {})
        capitals = r"(?<![A-Za-z_.])[A-Z](?![a-z_]|[A-EG-Z])|(?<=I)F"
        return re.sub(capitals, lambda found: filled(chance.choice(forms[found[0]]), depth + 1), form)

    lines = [filled(form) for form in STATEMENTS[kind]]
    start = "log, row = np.zeros(1, np.int64), np.array([a, 4, b, 6, 9, 8])"
    cases = [f"def case_{case}(a, b): {start}; {line}; return r + log[0] * 1e6\n" for case, line in enumerate(lines)]
    calls = "".join(f"    if case == {case}: return case_{case}(a, b)\n" for case in range(len(lines)))
    text = f"{''.join(cases)}def made_up(case, a, b, x):\n{calls}    return 0.0{CLASSES}"
    plain, compiled = both_ways(text)
    for case, line in enumerate(lines):
        agreed = 0
        for a, b in itertools.product(range(-1, 11), repeat=2):
            expected = in_python(plain, case, a, b, 0.0)
            try:
                answer = compiled(case, a, b, 0.0)
            except StoppedError as stop:
                assert f"made_up.py, line {case + 1}:" in str(stop), line
                causes = [cause for part, cause in MAY_STOP.items() if part in line]
                assert expected is None or any(cause in str(stop) for cause in causes), (line, a, b)
            else:
                agreed += 1
                assert answer == expected, (line, a, b)
        assert agreed > 10, line


def test_whole_games_replay_in_python_as_they_were_played():
    """A replay is played in plain Python, and is refused unless the compiled game ends alike."""
    chance = random.Random(12)

    def made_up(kind):
        return expression(chance, chance.choice(SAFE[kind]), SAFE, 1)

    weights = [f"    if view.case == {case}: return abs({made_up('R')}) + option" for case in range(8)]
    turns = [
        f"        if case == {case} and {made_up('T')}: scores[turn % 2] += {made_up('W')} % 10; x = {made_up('R')} % 5"
        for case in range(8)
    ]
    head = """
from typing import NamedTuple
import tabletop_balance as tb
View = NamedTuple("View", [("case", int), ("a", int), ("b", int), ("x", float)])
game = tb.Game("Made up", players=2, measures={"x": ""})
move = game.decision("move", View, options=3)
@move
def made_up(view, option):
    a, b, x = view.a, view.b, view.x"""
    rules = """    return 1
@game.rules
def play(table, rules):
    scores, x = np.zeros(2, np.int64), 0.5
    for turn in range(12):
        case, a = table.below(8), table.roll(9) - 5
        b = table.choose(move, turn % 2, View(case, a, scores[0] - scores[1], x))"""
    ending = ["        table.count('x', x)", "    return table.highest(scores)"]
    write("made_up.py", "\n".join([HELPERS, head, *weights, rules, *turns, *ending]))
    results = tb.sweep("made_up.py", strategy="made_up", games=60)
    endings = [results.replay(number + 1).splitlines()[-1] for number in range(60)]
    assert len(set(endings)) == 3
    assert np.mean(["share" in each for each in endings]) == pytest.approx(measure(results, "shared_win").value)
