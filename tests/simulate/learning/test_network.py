"""The compiled network against the plain one, and its gradient against finite differences."""

import dataclasses

import numpy as np
import pytest

from tabletop_balance import BalanceError
from tabletop_balance.simulate.learning.layout import MOMENTUM
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.optimiser import Optimiser
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import DecisionShape
from tabletop_balance.simulate.learning.survey import survey
from tests.simulate.learning.hunt import Hunt


def played(arena, memory, games, first=0, **purpose):
    rollout = Rollout(arena.shape)
    rollout.play(arena, memory, first, games, **purpose)
    return rollout


def scrambled(encoding, seed, spread=0.15):
    weights = np.random.default_rng(seed).normal(0, spread, (encoding.rows, 64))
    return LearnedPlayer(encoding, weights.astype(np.float32))


@pytest.fixture(scope="module")
def player():
    """Surveyed on so few games that later ones fall outside its ranges."""
    novice = Memory(LearnedPlayer.untrained(Hunt().shape))
    encoding = survey(played(Hunt(), novice, 12), novice.encoding)
    assert [len(keys) for keys in encoding.keys] == [0, 2]
    return scrambled(encoding, 0)


def questions(rollout):
    for number, decision in enumerate(rollout.shape.decisions):
        for step, values in zip(*rollout.views(number), strict=True):
            yield number, step, values, values[decision.numbers :] > 0


def test_compiled_play_has_the_plain_chances(player):
    rollout = played(Hunt(), Memory(player), 50, first=1000)
    assert len(rollout.steps) > 280
    for number, step, values, allowed in questions(rollout):
        view = [values[0], values[1], values[2:5], values[5:7]] if number == 0 else {"hit": values[0]}
        chances = player.chances(number, view, allowed, step["seat"], step["character"])
        assert not chances[~allowed].any()
        assert step["chance"] == pytest.approx(chances[step["option"]], rel=1e-4)


@pytest.mark.parametrize("exploration", [0, 0.5])
def test_options_are_picked_as_often_as_their_chances_say(player, exploration):
    memory = Memory(player)
    memory.state["exploration"] = exploration
    steps, values = played(Hunt(), memory, 20_000).views(0)
    own = (steps["seat"] == 1) & (steps["character"] == 2)
    allowed = values[own, 7:] > 0
    chances = player.many_chances("pick", values[own, :7], allowed, 1, 2)
    chances = (1 - exploration) * chances + exploration * allowed / allowed.sum(1, keepdims=True)
    counts = np.bincount(steps["option"][own])
    assert np.all(np.abs(counts - chances.sum(0)) < 4 * np.sqrt((chances * (1 - chances)).sum(0)))


def update_from(player, arena, games, magnet=None):
    """One update that moves nothing, so that Adam's momentum shows the gradient."""
    optimiser = Optimiser(player, 0 if magnet is None else 0.5)
    optimiser.memory.state["exploration"] = 0.3
    optimiser.arrays["average"][:] = Memory(magnet or player).weights
    rollout, taught = (played(arena, optimiser.memory, games, for_update=each) for each in (False, True))
    if not player.shape.teacher:
        taught.steps["advised"][::3] = 1
    optimiser.learn(taught, rate=0, entropy=0.2, averaged_decisions=1e9, imitation=0.4)
    for name in ("advantage", "weight", "advised"):
        rollout.steps[name] = taught.steps[name]
    momentum = optimiser.arrays["momentum"].copy()
    for each in optimiser.matrices:
        momentum[each["rows"]] = (each["left_basis"].T @ each["momentum"] @ each["right_basis"])[: len(each["rows"])]
    return rollout, optimiser.update.copy(), momentum / (1 - MOMENTUM)


def checked_parts(player, arena, games, grades=lambda _allowed: None):
    """Holds the gradient to finite differences, and gives the parts of the network in which it is not 0."""
    magnet = scrambled(player.encoding, 1, player.weights.std())
    rollout, update, gradient = update_from(player, arena, games, magnet)
    assert len(rollout.steps) > 64, "more than one run of decisions"
    pulled = (np.arange(len(rollout.steps)) * 0x2545F4914F6CDD1D >> 40) % 4 == 0
    pulls = dict(zip(rollout.steps["values"], 4 * update["magnet"] * pulled, strict=True))

    def policy(player, number, step, values, allowed):
        outputs = player.outputs(number, values[None], step["seat"], step["character"], grades(allowed))[0]
        weights = np.exp(outputs[:-1][allowed])
        return weights / weights.sum(), outputs[-1]

    def objective(weights):
        total = 0.0
        for question in questions(rollout):
            _, step, _, allowed = question
            chances, expected = policy(dataclasses.replace(player, weights=weights), *question)
            target = step["expected"] + step["advantage"] * step["chance"] / step["explored_chance"]
            gain = step["advantage"] * chances[allowed[: step["option"]].sum()] / step["explored_chance"]
            gain = (gain - update["value_weight"] * (target - expected) ** 2 / 2) / update["advantage_scale"]
            gain -= update["entropy"] * chances @ np.log(chances)
            gain -= pulls[step["values"]] * chances @ np.log(chances / policy(magnet, *question)[0])
            gain += update["doubt"] * np.log(chances).mean()
            if step["advised"] >= 0:
                gain += update["imitation"] * np.log(chances[step["advised"]])
            total += step["weight"] * gain
        return total / len(rollout.steps)

    generator, checked = np.random.default_rng(2), set()
    for part in dict.fromkeys(part for part, _ in player.encoding.blocks):
        nudge = np.zeros(gradient.shape)
        for rows in (rows for (own, _), rows in player.encoding.blocks.items() if own == part):
            nudge[rows] = generator.normal(0, 1e-7, nudge[rows].shape)
        slope = (objective(player.weights + nudge) - objective(player.weights - nudge)) / 2e-7
        assert (gradient * nudge).sum() / 1e-7 == pytest.approx(slope, rel=1e-3, abs=1e-5), part
        checked |= {part} if abs(slope) > 1e-3 else set()
    return checked


def test_the_gradient_is_that_of_the_objective(player):
    assert checked_parts(player, Hunt(), 13) == {
        "hidden",
        "seat",
        "character",
        "column",
        "decision",
        "outputs",
        "biases",
        "table",
    }


def test_advantages_follow_each_seat_through_interleaved_games(player):
    rollout, update, _ = update_from(player, Hunt(), 20)
    rewards = (rollout.rewards - player.encoding.reward_centre) / player.encoding.reward_spread

    def advantage(steps, place):
        step, between = steps[place], 1.0
        for later in range(place + 1, len(steps)):
            likelihood = steps[later]["chance"] / steps[later]["explored_chance"]
            if steps[later]["seat"] == step["seat"]:
                outlook = steps[later]["expected"] + update["gae_lambda"] * likelihood * advantage(steps, later)
                return between * (outlook - step["expected"])
            between *= likelihood
        return between * (rewards[step["game"], step["seat"]] - step["expected"])

    for game in range(20):
        steps = rollout.steps[rollout.steps["game"] == game]
        assert steps["advantage"] == pytest.approx([advantage(steps, place) for place in range(len(steps))], abs=1e-5)


def test_an_update_counts_less_after_a_move_that_only_exploring_makes(player):
    sure = dataclasses.replace(player, weights=player.weights * 3)
    steps = update_from(sure, Hunt(), 100)[0].steps
    for game in range(100):
        weight = 1.0
        for step in steps[steps["game"] == game]:
            assert step["weight"] == pytest.approx(weight, rel=1e-5)
            weight = np.clip(weight * step["chance"] / step["explored_chance"], 0.2, 1.5)
    assert steps["weight"].min() == pytest.approx(0.2)


def test_games_are_the_same_in_lock_step_and_one_by_one(player):
    together, apart = (played(Hunt(games_at_once=count), Memory(player), 256) for count in (128, 1))
    assert together.rewards.std() > 1
    assert np.array_equal(together.rewards, apart.rewards)


def test_a_bar_holds_for_one_seat_and_yields_when_nothing_else_is_allowed(player):
    steps, _ = played(Hunt(), Memory(player, {(1, "pick"): [2], (2, "pick"): range(4)}), 500).views(0)
    taken = [set(steps["option"][steps["seat"] == seat].tolist()) for seat in range(3)]
    assert taken == [{0, 1, 2, 3}, {0, 1, 3}, {0, 1, 2, 3}]


def test_wild_numbers_in_a_view_still_give_chances(player):
    chances = player.chances("pick", [1e30, np.nan, [-np.inf, 0], []])
    assert chances.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (("duble", [1]), 'Did you mean "double"'),
        (("double", [1, 2]), "has the fields hit"),
        (("double", [1], [False, False]), "at least one True"),
        (("double", [1], [True]), "each of 2 options"),
        (("double", [1], None, 3), "no seat 3"),
        (("double", [1], None, 0, -1), "no character -1"),
    ],
)
def test_a_wrong_question_is_explained(player, arguments, problem):
    with pytest.raises(BalanceError, match=problem):
        player.chances(*arguments)


@pytest.mark.parametrize(("numbers", "options", "limit"), [(2049, 2, "at most 2,048"), (1, 1025, "at most 1,024")])
def test_a_decision_past_the_limits_is_refused(numbers, options, limit):
    with pytest.raises(BalanceError, match=limit):
        DecisionShape("play", (("cards", numbers),), options)
