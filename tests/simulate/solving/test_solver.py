"""The solver against published values, and against plain references."""

import functools
import itertools
import uuid
from pathlib import Path

import pytest

from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.solving import solver
from tests.helpers import EXAMPLES, ROOT, write
from tests.reference import expectimax
from tests.simulate.solving import games

BENCH = ROOT / "bench" / "learning" / "games"


@functools.cache
def builder(game):
    return SettingBuilder(index.find(game, Path()), Path())


def solve(game, players=2, effort=1.0, **rules):
    own = builder(game)
    return own.game.solver(effort).solution(players, own.rules(rules, players))


@pytest.fixture
def afresh(monkeypatch):
    """For a test that changes how a game is solved."""
    monkeypatch.setattr(solver, "_FORMAT", uuid.uuid4())


def test_shut_the_box():
    assert solve(EXAMPLES / "shut_the_box.py", 1).value == pytest.approx(0.0714316, abs=5e-8)


@pytest.mark.parametrize(("holes", "seeds", "lead"), [(4, 1, 2), (4, 2, 6), (3, 2, 4)])
def test_kalah_is_won_by_just_its_known_lead(holes, seeds, lead):
    values = [solve(BENCH / "kalah.py", holes=holes, seeds=seeds, handicap=lead + more).value for more in (-1, 0, 1)]
    assert values == [1, 0.5, 0]


@pytest.mark.long
def test_pig_to_100_and_four_in_a_row():
    assert solve(EXAMPLES / "pig_race.py").value == pytest.approx(0.530592725, abs=5e-10)
    assert [solve(BENCH / "connect.py", width=width).value for width in (4, 5, 6)] == [0.5, 0.5, 0]


@pytest.mark.parametrize(("players", "luck"), list(itertools.product((1, 2), (0, 1))))
def test_made_up_games_have_the_values_of_expectimax(players, luck):
    tables = [{"salt": salt, "luck": luck, "steps": 5, "shown": 99} for salt in range(12)]
    expected = [expectimax.value(games.play_maze, players, **rules) for rules in tables]
    assert len(set(expected)) > 1
    assert [solve(games.maze, players, **rules).value for rules in tables] == pytest.approx(expected)


def test_pruning_finds_the_same_values_in_fewer_positions(monkeypatch, request):
    tables = [{"salt": salt, "luck": 0, "steps": 9} for salt in range(14)]
    whole = [solve(games.maze, **rules) for rules in tables]
    request.getfixturevalue("afresh")
    monkeypatch.setattr(solver, "_SMALL_GRAPH", 0)
    monkeypatch.setattr(solver, "_ENDGAMES", 0)
    pruned = [solve(games.maze, **rules) for rules in tables]
    assert [each.value for each in pruned] == [each.value for each in whole]
    assert {each.value for each in whole} == {0, 0.5, 1}
    assert sum(each.positions for each in pruned) < sum(each.positions for each in whole)


@pytest.mark.parametrize("small_graph", [solver._SMALL_GRAPH, 0])
@pytest.mark.usefixtures("afresh")
def test_a_view_that_shows_too_little_is_refused_unless_that_changes_nothing(monkeypatch, small_graph):
    monkeypatch.setattr(solver, "_SMALL_GRAPH", small_graph)
    monkeypatch.setattr(solver, "_ENDGAMES", 0)
    refused = []
    for rules in ({"salt": salt, "luck": 0, "steps": 6, "shown": 1} for salt in range(20)):
        try:
            assert solve(games.maze, **rules).value == expectimax.value(games.play_maze, 2, **rules)
        except BalanceError as error:
            refused.append(str(error))
    assert 0 < len(refused) < 20
    assert all("it hides something" in each for each in refused)


@pytest.mark.parametrize("trap", range(7))
def test_a_key_tells_all_that_matters(trap):
    assert solve(games.traps, 1, trap=trap).value == pytest.approx(expectimax.value(games.play_traps, 1, trap=trap))


def test_a_view_of_nested_objects_is_keyed_in_compiled_code(monkeypatch):
    monkeypatch.delattr(solver.PlainExplorer, "step")
    assert solve(games.nested, 1).value == 1


def test_a_game_with_cycles_has_the_value_of_plain_value_iteration():
    goal = 12
    wins = {(own, rival, pot): 0.0 for own in range(goal) for rival in range(goal) for pot in range(goal - own)}
    for _, (own, rival, pot) in itertools.product(range(150), list(wins)):
        rolled = 1 - wins[rival, own, 0] + sum(wins.get((own, rival, pot + die), 1) for die in range(2, 7))
        wins[own, rival, pot] = max(rolled / 6, 1 - wins[rival, own + pot, 0] if pot else 0)
    assert solve(games.pig, goal=goal).value == pytest.approx(wins[0, 0, 0], abs=1e-12)


def test_a_game_with_no_end_of_positions_is_solved_if_the_far_ones_cannot_matter():
    wins = dict.fromkeys(itertools.product(range(-25, 4), repeat=2), 0.5)

    def after(own, rival):
        return 1 if own >= 4 else 1 - wins.get((rival, own), 1)

    for _, (own, rival) in itertools.product(range(60), list(wins)[::-1]):
        wins[own, rival] = max(after(own + 1, rival), (after(own + 3, rival) + after(own - 1, rival)) / 2)
    assert solve(games.slope).value == pytest.approx(wins[0, 0], abs=1e-9)


def test_a_secret_that_changes_no_choice_is_no_obstacle():
    assert solve(games.secrets, kind="idle").value == pytest.approx(0.7)


def test_two_teams_are_two_sides():
    """The pair takes one stone, and whatever the lone seat takes, leaves it no last stone."""
    assert solve(games.teams, 3).value == 1


def test_cards_are_drawn_with_their_exact_chances():
    write("cards.csv", "name,qty,points\nGem,3,2\nCoin,4,1\nTrap,2,0")
    file = write(
        "dig.py",
        """
        import tabletop_balance as tb

        game = tb.Game("Dig", players=1)
        game.sheet("cards", "cards.csv", columns=["points"])
        deck, found = game.pile("deck", seen_by="nobody"), game.pile("found", seen_by="all")
        dig = game.decision("dig", options=["on", "stop"])

        @game.rules
        def play(table, rules):
            table.fill(deck)
            table.shuffle(deck)
            while table.choose(dig, 0) == "on":
                if rules.cards.points[table.draw(deck, found)] == 0:
                    return table.highest([0])
            return table.highest([table.total(rules.cards.points, found)])
        """,
    )

    def best(gems, coins):
        more = (gems and gems * best(gems - 1, coins)) + (coins and coins * best(gems, coins - 1))
        return max(10 - 2 * gems - coins, more / (gems + coins + 2))

    assert solve(file.resolve(), 1).value == pytest.approx(best(3, 4))


@pytest.mark.parametrize(
    ("game", "players", "rules", "cause"),
    [
        (games.secrets, 2, {}, "it hides something. The best choice depends on more than a seat's view shows"),
        (games.pig, 2, {"blind": True, "goal": 40}, "it hides something. The best choice"),
        (games.secrets, 2, {"kind": "at once"}, "Its seats choose at once"),
        (games.secrets, 3, {}, "with 3 players: it has 3 sides"),
        (games.secrets, 2, {"kind": "stall"}, "best play can keep it going for ever"),
        (games.secrets, 2, {"kind": "slip"}, r"some play stops at .*games\.py, line \d+"),
        (games.teams, 3, {"turncoat": True}, "a seat changes its team"),
        (games.pig, 2, {"goal": 60, "effort": 0.001}, "it is too large. Make it smaller, or try perfect:effort=0.004"),
        (EXAMPLES / "market.py", 2, {}, "Only its owner sees `deck`"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_the_cause(game, players, rules, cause):
    with pytest.raises(BalanceError, match=f"^perfect cannot solve .*{cause}"):
        solve(game, players, **rules)


@pytest.mark.usefixtures("afresh")
def test_a_solution_and_a_failure_are_each_worked_out_once(monkeypatch):
    first = solve(games.pig, goal=5)
    with pytest.raises(BalanceError, match="for ever"):
        solve(games.secrets, kind="stall")
    monkeypatch.setattr(solver, "_kept", {})
    monkeypatch.delattr(solver, "_Attempt")
    again = solve(games.pig, goal=5)
    assert (again.value, again.book.table.tolist()) == (first.value, first.book.table.tolist())
    with pytest.raises(BalanceError, match="for ever"):
        solve(games.secrets, kind="stall")


@pytest.mark.parametrize(
    ("file", "rules"), [("connect.py", {"width": 7, "height": 6}), ("kalah.py", {"holes": 6, "seeds": 4})]
)
@pytest.mark.usefixtures("afresh")
def test_a_game_that_is_plainly_too_large_is_not_compiled_unasked(monkeypatch, file, rules):
    monkeypatch.delattr(solver, "CompiledRules")
    own = builder(BENCH / file)
    assert own.game.solver(1).attempt(2, own.rules(rules, 2), 1, print) is None
