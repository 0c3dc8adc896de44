"""A designer's own strategies."""

import os
import runpy

import pytest

import tabletop_balance as tb
from tabletop_balance import escalpo, voodoo
from tests.helpers import USUAL, USUAL_FLAGS, assert_measure, assert_rate, measure, win_rate, write

ONLY_SURVIVOR = "sweep escalpo --players 3 --mode essential --killer random --games 1000 --no-report --survivor"


def write_survivor(*body, head="import math", option="card"):
    lines = ["from tabletop_balance import escalpo", head, "@escalpo.survivor", f"def mine(view, {option}, lean=1.0):"]
    return write("my.py", "\n".join([*lines, *(f"    {line}" for line in body)]))


def first_turn_plays(spec):
    return measure(tb.sweep("escalpo", **USUAL | {"survivor": spec}, games=50_000), "preferred_played.turn1")


def test_functions_from_python_reproduce_a_known_figure():
    @escalpo.survivor
    def keen(view, card, lean=1):
        return lean if card == view.preferred else 1

    @escalpo.killer
    def overlooking(view, card):
        weight = 0
        for seat in range(view.players):
            if seat != view.killer and view.hands[seat][card]:
                weight += 3 if card == view.preferences[seat] and view.characters[seat] != escalpo.ZECA else 1
        return weight

    results = tb.sweep("escalpo", **USUAL | {"survivor": keen.using(lean=3), "killer": overlooking}, games="2M")
    assert_rate(win_rate(results, "Zeca"), 0.40554)


def test_a_file_with_parameters():
    write_survivor("return lean if card == view.preferred else 1.0")
    assert_measure(first_turn_plays("my.py:mine:lean=6"), 0.6)


def test_an_edit_to_the_file_or_its_helper_takes_effect():
    write_survivor("return helper.lean() if card == view.preferred else 1.0", head="import helper")
    for lean in (4, 1, 6):
        os.utime(write("helper.py", f"def lean():\n    return {lean}"), (1, 1))  # The same size and time.
        assert_measure(first_turn_plays("my.py:mine"), lean / (lean + 4))
    write_survivor("return helper.lean() if card == view.preferred else 0.0", head="import helper")
    with pytest.warns(tb.BalanceWarning):
        assert first_turn_plays("my.py:mine").value == 1


def test_a_function_from_python_is_the_same_plugin_as_from_its_file():
    write_survivor("while lean < 6:", "    lean += 1", "return lean if any(c == card for c in [view.preferred]) else 1")
    study = USUAL | {"games": 50_000}
    imported = tb.sweep("escalpo", **study | {"survivor": runpy.run_path("my.py")["mine"]})
    assert_measure(measure(imported, "preferred_played.turn1"), 0.6)
    assert tb.compare(imported, tb.sweep("escalpo", **study | {"survivor": "my.py:mine"})).changes.same_games.all()


def test_a_function_from_python_that_never_ends_is_stopped():
    @escalpo.survivor
    def stuck(view, card):
        while view.turn:
            card += 1
        return card

    with pytest.raises(tb.BalanceError, match="never ends"):
        first_turn_plays(stuck)


def test_a_function_whose_file_was_edited_after_its_import_plays_as_imported():
    write_survivor("return 6 if card == view.preferred else 1")
    mine = runpy.run_path("my.py")["mine"]
    write_survivor("return 1 if card == view.preferred else 16")
    assert_measure(first_turn_plays(mine), 0.6)


def test_keyword_only_parameters_reach_a_strategy_and_its_helper():
    @escalpo.survivor
    def keen(view, card, *, lean=1.0):
        return lean if card == view.preferred else 1.0

    double = keen.using(lean=2)

    @escalpo.survivor
    def keener(view, card, *, more=1.0):
        return double(view, card) * (more if card == view.preferred else 1.0)

    assert_measure(first_turn_plays(keener.using(more=3)), 0.6)


TABLED = """
    from pathlib import Path
    from tabletop_balance import voodoo

    def build(players, rules):
        return [float(word) for word in Path("weights.txt").read_text().split()]

    @voodoo.victim(base="planner", table=build)
    def mine(view, seat, table):
        return table[seat]
"""


@pytest.mark.parametrize(
    ("weights", "old", "new", "code", "expected"),
    [
        ("1 2 3", "return table[seat]", "'Why.'  # A note.\n\n        return table[ (seat) ]", 0, "game 9 of 100"),
        ("1 2 4", "", "", 2, "weights.txt has changed since"),
        ("1 2 3", "float(word)", "float(word) + 1", 2, "has changed since"),
        ("1 2 3", "planner", "settler", 2, "has changed since"),
        ("1 2 3", "table[seat]", "table[2 - seat]", 2, "has changed since"),
    ],
)
def test_a_stored_run_notices_what_changes_a_plugins_play(balance, refused, weights, old, new, code, expected):
    write("my.py", TABLED)
    write("weights.txt", "1 2 3")
    balance("sweep voodoo --players 3 --strategy my.py:mine --games 100 --no-report --out run")
    write("my.py", TABLED.replace(old, new))
    write("weights.txt", weights)
    assert expected in (refused("replay run 9") if code else balance("replay run 9").said)


def test_the_view_is_the_table_before_any_card_of_this_turn():
    def look(view):
        cubes = 0
        for seat in range(view.players):
            played = 0 if seat == view.killer else view.turn - 1
            held = 0
            for card in range(5):
                held += view.hands[seat][card]
            cubes += view.scores[seat] - view.starting_scores[seat]
            if held != 5 - played or view.hits[seat] > played:
                return -1
        own = view.score == view.scores[view.seat] and view.character == view.characters[view.seat]
        return 1 if own and cubes == (view.turn - 1) * (view.players - 1) and view.round == view.killer + 1 else -1

    strategies = {role: getattr(escalpo, role)(lambda view, _card: look(view)) for role in ("survivor", "killer")}
    results = tb.sweep("escalpo", players=4, mode="intermediate", **strategies, games=100_000)
    assert_measure(measure(results, "killer_cubes"), 3.6)


@pytest.mark.parametrize(
    ("body", "line", "expected"),
    [
        (["return view.prefered"], 5, 'Did you mean "preferred"?'),
        (["return view.attack"], 5, "no attribute 'attack'"),
        (["return weigth"], 5, '"weigth" is not defined'),
        (["return 'tent'"], 5, "Return a number"),
        (["if view.turn == 3:", "    return -2.0", "return 1.0"], 6, "negative weight -2"),
        (["return math.nan if view.round == 2 else 1.0"], 5, "NaN"),
        (["return math.inf"], 5, "Scale the weights down"),
        (["return 1 / (3 - view.turn)"], 5, "ZeroDivisionError"),
        (["return 1 + view.scores[view.seat + 1]"], 5, "IndexError"),
        (["if view.score > 6:", "    raise ValueError('too rich')", "return 1"], 6, "too rich"),
        (["if view.turn < 3:", "    return 1.0"], None, "return"),
        (["while view.turn:", "    lean += 1", "return lean"], 5, "never ends"),
        (["x = 1", "return 5 if view.preferred == 'food' else x"], 6, "compares a number with a name"),
        (["return 5 if view.character in ('Zeca', 'Tati') else 1"], 5, "compares a number with a name"),
        (["if view.turn < 3:", "    weight = 2", "return weight + 1"], 7, "on every path"),
        (["return (1"], 5, "never closed"),
    ],
)
def test_a_faulty_strategy_is_explained_with_its_line(refused, body, line, expected):
    write_survivor(*body)
    message = refused(f"{ONLY_SURVIVOR} my.py:mine")
    assert f"my.py, line {line or ''}" in message
    assert expected in message


@pytest.mark.parametrize(
    "weight",
    [
        "sum(2 for seat in range(view.players)) if card == view.preferred else 1",
        "6 if any(each == card for each in (view.preferred, 9)) and all(view.hands[view.killer]) else 1",
        "6 if card == ('meditate', 'canoe', 'campfire', 'food', 'tent')[view.preferred] else 1",
        "np.array([1, 6]).max() if card == view.preferred else len([card])",
        "2 ** (card == view.preferred) * pow(3, int(card == view.preferred)) * 2.0 ** -view.turn",
    ],
)
def test_everyday_python(weight):
    write_survivor(f"return {weight}", head="import numpy as np")
    assert_measure(first_turn_plays("my.py:mine"), 0.6)


def test_all_zero_weights_fall_back_to_an_even_choice_with_a_warning():
    write_survivor("return 0", option="_card")
    with pytest.warns(tb.BalanceWarning, match="every option the weight 0"):
        assert_measure(first_turn_plays("my.py:mine"), 0.2)


def test_a_function_in_the_wrong_place_is_refused(refused):
    write_survivor("return 1")
    assert 'Did you mean "mine"?' in refused(f"{ONLY_SURVIVOR} my.py:mien")
    assert "written for --survivor" in refused("sweep --killer my.py:mine")
    with pytest.raises(tb.BalanceError, match=r"Put @escalpo\.killer above it"):
        tb.sweep("escalpo", killer=lambda view, card: 1)


def test_one_seat_or_one_character_can_play_differently(balance):
    balance(f"sweep {USUAL_FLAGS} --set survivor@2=wary --games 400k --no-report --out seat")
    verdicts = tb.load("seat").win_rates.set_index("name").verdict
    assert verdicts[["1", "2", "3"]].tolist() == ["overpowered", "underpowered", "overpowered"]
    verdicts = (
        tb.sweep("escalpo", **USUAL, set={"survivor@Tati": "wary"}, games="400k").win_rates.set_index("name").verdict
    )
    assert verdicts.index[verdicts == "underpowered"].tolist() == ["Tati"]
    assert set(verdicts[["1", "2", "3"]]) == {"fair"}


def test_a_voodoo_plugin_replaces_only_its_own_decision():
    @voodoo.victim(base="planner")
    def leftward(view, seat):
        neighbours = [(each + 1) % view.players for each in range(view.players)]
        return 1 if view.robbing or seat == neighbours[view.seat] else 0

    results = tb.sweep("voodoo", players=4, strategy=leftward, games=20)
    casts = [line.split() for line in results.replay(3).splitlines() if " casts " in line]
    assert len(casts) > 5
    assert all(int(words[-5].rstrip(",")) == int(words[1]) % 4 + 1 for words in casts)
    assert measure(results, "rerolls").value > 0.3


def test_a_voodoo_plugin_sees_the_dice():
    @voodoo.roll
    def once_for_skulls(view, again):
        return again == (view.showing[0] == 0 and view.rerolls == 0)

    results = tb.sweep("voodoo", players=2, strategy=once_for_skulls, set={"max_turns": 1}, games=50_000)
    assert_measure(measure(results, "rerolls"), (5 / 6) ** 5)


FAULTY_VOODOO = """
    import math
    from tabletop_balance import voodoo

    @voodoo.aim
    def mine(view, curse, fault=0):
        return math.nan if fault == 1 else curse.points

    @voodoo.draw
    def mine(view, deck, fault=0):
        return view.scores[9] if fault == 2 else 1 + deck
"""


@pytest.mark.parametrize(("fault", "line", "expected"), [(1, 6, "NaN"), (2, 10, "IndexError")])
def test_a_faulty_voodoo_plugin_is_explained(refused, fault, line, expected):
    write("my.py", FAULTY_VOODOO)
    message = refused(f"sweep voodoo --players 3 --strategy my.py:mine:fault={fault} --games 100")
    assert f"my.py, line {line}" in message
    assert expected in message


def test_the_examples_that_init_writes_run(balance):
    balance("init")
    assert "my_strategies.py:sneaky:lean=3" in balance("strategies my_strategies.py").out
    for flags in (
        "study.toml",
        "--players 3 --killer my_strategies.py:sneaky:lean=2",
        "--players 3 --strategy planner+my_strategies.py:spiteful",
    ):
        balance(f"sweep {flags} --games 100 --no-report --out run --overwrite")
        assert "my_strategies.py" in tb.load("run").win_rates.to_csv()


@pytest.mark.parametrize("back", ["- 1e9", "+ lean"])
def test_sums_that_cancel_are_as_exact_as_in_python(back):
    write_survivor(f"return 1e9 * view.turn + (6.0 if card == view.preferred else 1.0) {back}")
    assert_measure(first_turn_plays("my.py:mine:lean=-1e9"), 0.6)
