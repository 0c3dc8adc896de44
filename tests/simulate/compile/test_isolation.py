"""A plain game depends on nothing but its seed, and ends."""

import random
import traceback

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.compile import runaway
from tabletop_balance.simulate.compile.contents import Contents, parts_within
from tabletop_balance.simulate.compile.isolation import Isolation
from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.snapshot import fingerprint_of
from tabletop_balance.simulate.compile.source import syntax_of
from tests.helpers import write

HEAD = "import collections, dataclasses, enum, functools, itertools, random, helper, numpy as np\n"


def rules(top, *body):
    write("helper.py", "TURN = 0")
    return load_file(write("my.py", HEAD + top + "\ndef play():\n" + "".join(f"    {line}\n" for line in body))).play


def games(play, seeds):
    isolation = Isolation([play], object())
    with isolation.playing():
        return [isolation.play(seed, play) for seed in seeds]


@pytest.mark.parametrize(
    ("top", "body", "expected"),
    [
        ("DECK = [1, 2, 3]", ["DECK.reverse()", "return DECK.pop()"], 1),
        ("DECK = np.arange(3)", ["DECK[0] += 1", "return DECK[0]"], 1),
        ("BANK = {'a': collections.Counter(b=2)}", ["BANK['a']['b'] -= 1", "return BANK['a'].total()"], 1),
        ("SEEN = {}", ["first = 1 not in SEEN", "SEEN[1] = True", "return first"], True),
        ("SEEN = set()", ["SEEN.add(len(SEEN))", "return len(SEEN)"], 1),
        ("class Card:\n made = 0\n def __init__(self): Card.made += 1", ["return Card().made"], 1),
        ("class A:\n pass\nA1 = A()", ["A1.n = getattr(A1, 'n', 0) + 1", "return A1.n"], 1),
        ("@dataclasses.dataclass(slots=True)\nclass A:\n n: int\nA1 = A(0)", ["A1.n += 1", "return A1.n"], 1),
        ("TURN = 0", ["global TURN", "TURN += 1", "return TURN"], 1),
        ("", ["helper.TURN += 1", "return helper.TURN"], 1),
        ("def add(cards=[]):\n cards.append(0)\n return len(cards)", ["return add()"], 1),
        (
            "def make(n):\n def add():\n  nonlocal n\n  n += 1\n  return n\n return add\nadd = make(0)",
            ["return add()"],
            1,
        ),
        ("N = {}\ndef add(k):\n N[k] = N.get(k, 0) + 1\n return N[k]", ["return add(0)"], 1),
        ("", ["return np.empty(50).any()"], False),
    ],
)
def test_nothing_leaks_into_the_next_game_or_out_of_the_run(top, body, expected):
    play = rules(top, *body)
    before, code = fingerprint_of(play), play.__code__
    assert games(play, range(3)) == [expected] * 3
    assert (fingerprint_of(play), play.__code__) == (before, code)


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("", "random.random()"),
        ("from random import choice", "choice(range(10**9))"),
        ("RNG = random.Random()", "RNG.random()"),
        ("RNG = np.random.default_rng(3)", "RNG.random()"),
        ("", "np.random.rand()"),
        ("", "np.random.default_rng().random()"),
        ("", "random.Random().random()"),
    ],
)
def test_other_randomness_follows_the_games_seed(top, draw):
    play, state = rules(top, f"return {draw}"), random.getstate()
    first, second, again = games(play, [1, 2, 1])
    assert first == again == games(rules(top, f"return {draw}"), [1])[0] != second
    assert random.getstate() == state


@pytest.mark.parametrize(
    "memo",
    [
        "@functools.cache\ndef slow(n):\n return work(n)",
        "MEMO = {}\ndef slow(n):\n if n not in MEMO:\n  MEMO[n] = work(n)\n return MEMO[n]",
        "def slow(n, memo={}):\n if n in memo:\n  return memo[n]\n best = work(n)\n memo[n] = best\n return best",
        "ALL = None\ndef slow(n):\n global ALL\n if ALL is None:\n  ALL = work(n)\n return ALL",
    ],
)
def test_a_memo_lasts_while_it_is_harmless(memo):
    top = f"def work(n):\n return [n, random.random()]\n{memo}"
    play = rules(top, "return slow(1)")
    before, isolation = fingerprint_of(play), Isolation([play], "a table")
    first = isolation.play(0, play)
    assert isolation.play(1, play) is first
    assert Isolation([play], "another table").play(1, play) != first
    assert fingerprint_of(play) == before

    play = rules(top, "slow(1).append(0)", "return len(slow(1))")
    isolation = Isolation([play], "a third table")
    with pytest.raises(tb.BalanceError, match=r"my.py, line \d: what slow remembers from one game changes the next"):
        for seed in range(5):
            isolation.audit(lambda: isolation.play(0, play))
            isolation.play(seed, play)


@pytest.mark.parametrize(
    "listing",
    [
        "[each for each in S]",
        "list(S | S)",
        "[*S]",
        "sorted(S, key=lambda each: 0)",
        "[S.pop() for _ in NAMES]",
        "list(dict.fromkeys(frozenset(S)))",
        "[each for each, in itertools.combinations(S, 1)]",
        "[each.name for each in set(map(Card, NAMES))]",
        "[each.name for each in set(Suit)]",
    ],
)
def test_a_set_is_gone_through_in_sorted_order(listing):
    top = "NAMES = list('qwertyuiop')\nSuit = enum.Enum('Suit', NAMES)"
    top += "\nclass Card:\n def __init__(self, n): self.name = n"
    assert games(rules(top, "S = set(NAMES)", f"return {listing}"), [0]) == [sorted("qwertyuiop")]


def test_a_set_that_has_no_order_may_only_be_added_up():
    top = "class Player:\n coins = 1"
    assert games(rules(top, "return sum(each.coins for each in {Player(), Player()})"), [0]) == [2]
    with pytest.raises(tb.BalanceError, match="Keep them in a list"):
        games(rules(top, "return list({Player(), Player()})"), [0])


@pytest.mark.parametrize(
    "loop",
    [
        ["while cards:", "    try: cards.append(0)", "    except: pass"],
        ["for each in cards:", "    cards.append(each)"],
        ["next(n for n in itertools.count() if n < 0)"],
    ],
)
def test_a_game_that_never_ends_stops_at_its_loop(loop, monkeypatch):
    monkeypatch.setattr(runaway, "MOST_STEPS", 1000)
    with pytest.raises(tb.BalanceError, match="never ends") as stop:
        games(rules("", "cards = [0]", *loop), [0])
    assert [each.lineno for each in traceback.extract_tb(stop.tb) if each.filename == "my.py"][-1] == 5


def test_a_list_that_doubles_stops_before_the_memory_is_full():
    with pytest.raises(tb.BalanceError, match="stops growing"):
        games(rules("", "text = 'a'", "while text:", "    text += text"), [0])


def test_a_watched_function_is_silent_and_keeps_its_source(capsys):
    play = rules("", "for _ in [0]: print('hello')", "return 1")
    isolation = Isolation([play], None)
    with isolation.playing():
        assert (isolation.play(0, play), syntax_of(play).name) == (1, "play")
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "differs"),
    [
        ("view[0].hand.sort()", True),
        ("view[0].coins -= 1", True),
        ("view[1]['jade'] += 1", True),
        ("view[0].coins -= 1.5; view[0].coins += 1.5; view[1]['jade'] += 1; view[1]['jade'] -= 1", False),
    ],
)
def test_a_change_deep_in_a_view_is_told_from_one_that_was_undone(change, differs):
    top = "@dataclasses.dataclass\nclass Player:\n hand: list\n coins: int"
    view = rules(top, "return Player([2, 1], 3), collections.Counter()")()
    before, shown = Contents(parts_within(view)), repr(view)
    exec(change)
    assert before.differs() == differs
    before.restore()
    assert repr(view) == shown
