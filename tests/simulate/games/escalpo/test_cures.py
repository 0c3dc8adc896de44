"""The rules that may cure the last killer's edge, against the plain game, which follows the same picks."""

import itertools

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.game.tape_game import TapeGame
from tabletop_balance.simulate.games.escalpo.learned import Reader, Variant, cubes_to_come
from tabletop_balance.simulate.games.escalpo.match import CardMatch
from tabletop_balance.simulate.games.escalpo.rules import View
from tests.reference.escalpo import CARDS, Game, box_of
from tests.settings import setting
from tests.simulate.games.escalpo.test_reference import assert_same

KEY = (1, 2, 3)
CURES = [
    {"ties_to_earlier": True},
    {"head_start": 0.5},
    {"head_start": 1.5, "ties_to_earlier": True, "start.3": 1},
    {"secret_cubes": True, "head_start": 1, "killing": "round"},
    {"next_killer": "lot", "ties_to_earlier": True},
    {"next_killer": "trailing", "secret_cubes": True},
]


class Followed(Game):
    """Takes the deal, the lots and the picks of a game, and checks who is asked and what they see of the cubes."""

    def __init__(self, players, rules, asked):
        self.asked = asked[::-1]
        super().__init__(players, "random", "random", rules, None)
        assert not self.asked

    def deal(self):
        return [box_of(self.rules)[each] for each in self.asked[-1][0].characters]

    def draw_lot(self, waiting):
        return next(each for each in waiting if each is self.players[self.asked[-1][0].killer])

    def draw(self, weights):
        view, card = self.asked.pop()
        assert self.players[view.killer] is self.killers[-1]
        assert list(view.scores) == self.cubes_seen_by(self.players[view.seat], "cubes")
        assert list(view.starting_scores) == self.cubes_seen_by(self.players[view.seat], "cubes_at_start")
        assert CARDS[card] in weights
        return CARDS[card]


def match_of(players, rules):
    return CardMatch(
        setting("escalpo", players=players, mode="essential", survivor="random", killer="random", set=rules), KEY
    )


def followed(match, players, rules, count):
    game = TapeGame(match)
    for number in range(count):
        game.start(number)
        asked = []
        while question := game.question:
            asked.append((question.view, game.step()))
        yield Followed(players, rules, asked)


@pytest.mark.parametrize(("rules", "players"), list(zip(CURES, [3, 3, 3, 6, 4, 5], strict=True)), ids=str)
def test_every_tally_matches(rules, players):
    match, count = match_of(players, rules), 120 // players
    games = list(followed(match, players, rules, count))
    assert_same(match.play(0, count), games, rules)
    assert any(sorted(game.standings[-1])[-2] == max(game.standings[-1]) for game in games)  # Ties came up.


def test_the_lot_draws_every_order_and_the_last_killer_is_measured():
    rules = {"next_killer": "lot", "ties_to_earlier": True}
    match = match_of(3, rules)
    orders = {tuple(map(game.players.index, game.killers)) for game in followed(match, 3, rules, 40)}
    assert orders == set(itertools.permutations(range(3)))
    _, wins, games, *_ = match.play(0, 4000)["measure:last_killer_win_rate"]
    assert wins / games < 0.3  # It loses every tie.


def test_a_replay_tells_a_tie_by_the_rule_that_settled_it_and_keeps_the_secret():
    match = match_of(3, {"head_start": 0.5, "ties_to_earlier": True, "secret_cubes": True})
    told = "\n".join("\n".join(map(str, [match.replay(number).told()])) for number in range(40))
    assert "The last killer loses a tie" in told
    assert "A tie goes to whoever was the killer earlier." in told
    assert "took more cubes" not in told
    assert "  Cubes:" not in told
    assert told.count("All show their cubes") == 40


@pytest.mark.parametrize(("typed", "said"), [(0.3, "whole or half cubes"), (-1, "from 0 to 3"), ("0,5", "a point")])
def test_a_head_start_that_cannot_be_handed_out_is_refused(typed, said):
    with pytest.raises(tb.BalanceError, match=said):
        match_of(3, {"head_start": typed})


def test_solve_does_not_show_secret_cubes():
    @tb.escalpo.survivor
    def nosy(view, card):
        return 1.0 + card * view.scores[0]

    with pytest.raises(tb.BalanceError, match="Leave out secret_cubes"):
        tb.solve(players=3, survivor=nosy, set={"secret_cubes": True})


def read(variant, scores, kills, killers=(0, 1, 2)):
    """What the first seat makes of the last turn: its leads over the killer and the other survivor, in half cubes."""
    hands = [[True] * 5] * 3
    view = View(*[0] * len(View._fields))._replace(turn=3, round=3, players=3, seat=0, killer=killers[-1])
    view = view._replace(scores=scores, hits=(0, 0, 0), hands=hands, seat_prefers=hands)
    reader = Reader([0, 0, 0], cubes_to_come(3, [1, 2, 3]), variant)
    reader.follow(view, kills, killers)
    reader.read(view, luck=0)
    return [-reader.numbers[4], -reader.numbers[10]]


def test_a_learned_player_reads_ties_by_the_rule():
    """The killer is expected to gain a cube on the others, which leaves all three level."""
    scores, kills = (6, 6, 5), (1, 2, 2)
    assert read(Variant(), scores, kills) == [-1, -1]
    assert read(Variant(last_loses_ties=True), scores, kills) == [1, -1]
    assert read(Variant(ties_go_earlier=True), scores, kills) == [1, 1]
    assert read(Variant(goes_left=False, ties_go_earlier=True), scores, kills, killers=(1, 0, 2)) == [1, -1]
    # An average game brings 6 cubes. Its own is heading for 8.4.
    assert read(Variant(is_secret=True), (8, 0, 0), (0, 0, 0)) == [4, 4]
