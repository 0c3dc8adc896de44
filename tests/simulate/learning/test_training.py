"""Whole trainings, on the bare interface."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tabletop_balance import BalanceError
from tabletop_balance.simulate.learning import memory, storage
from tabletop_balance.simulate.learning.gae_lambda import FURTHEST, NEAREST, GaeLambda
from tabletop_balance.simulate.learning.layout import STEP
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.storage import from_bytes, to_bytes
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.survey import survey
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.learning.weight_tying import WeightTying
from tabletop_balance.simulate.learning.weights import carried_over
from tests.helpers import FIXTURES
from tests.simulate.learning.hunt import BEST_SCORE, Hunt
from tests.simulate.learning.test_network import played

UNSEEN = Hunt(seed=1)


@pytest.fixture(scope="module")
def training():
    return train(Hunt(), 1, 400_000)


def test_it_learns_to_play_for_a_score(training):
    players = training.stages[0].player, training.half_trained, training.player
    first, half, last = (rewards(UNSEEN, each, 2000).mean() for each in players)
    assert training.stages[0].decisions == 0
    assert first < 2
    assert last > 0.98 * BEST_SCORE
    assert first < half < last


def test_one_seed_gives_the_same_bytes_on_any_number_of_threads():
    def trained(seed):
        return to_bytes(train(Hunt(), seed, 60_000).player)

    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(trained, [1, 1, 2]))
    assert trained(1) == together[0] == together[1] != together[2]


def test_progress_is_reported_and_can_stop_a_training():
    reported = []

    def progress(decisions):
        reported.append(decisions)
        if decisions > 30_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(Hunt(), 1, 10**9, progress=progress)
    assert reported == sorted(reported)
    assert reported[-1] < 50_000


def test_only_the_character_who_differs_is_played_differently():
    player = train(Hunt(contrary=2), 1, 2_000_000).player
    view = [1, 0.5, [1, 2, 3], [0, 0]]
    chances = [[player.chances("pick", view, None, 0, character) for character in range(4)]]
    assert [each.argmax() for each in chances[0]] == [1, 1, 2, 1]
    assert np.array_equal(chances[0][0], chances[0][1])
    assert np.array_equal(chances[0][0], chances[0][3])
    turned = [player.chances("pick", [1, 0.5, np.roll([1, 2, 3], seat), [0, 0]], None, seat) for seat in range(3)]
    assert np.array_equal(turned, [turned[0]] * 3)


@pytest.mark.parametrize(("means", "leaders"), [([0] * 6, [0] * 6), ([0, 1, 0, 1, -1, 0], [0, 1, 0, 1, 4, 0])])
def test_groups_split_on_evidence_and_not_on_luck(means, leaders):
    generator, weight_tying = np.random.default_rng(0), WeightTying(np.zeros((6, 64), np.float32))
    for _ in range(600):
        weight_tying.observe(generator.normal(5, 1, (6, 64)) + np.outer(means, np.arange(64) == 7))
    assert weight_tying.leaders.tolist() == leaders


def test_a_wider_survey_leaves_the_play_as_it_was(training):
    player, wider = training.player, Hunt(options=6)
    encoding = survey(played(wider, Memory(player.untrained(wider.shape)), 500), player.encoding)
    assert encoding.columns["target[0]"].bins == 6
    view, allowed = [2, 1.5, [1, 2, 3], [0, 3]], [True] * 4
    before = player.chances("pick", view, allowed)
    carried = carried_over(player, encoding)
    assert np.log(carried.chances("pick", view, [*allowed, False, False])[:4]) == pytest.approx(np.log(before), abs=0.1)
    assert carried.chances("double", [1]) == pytest.approx(player.chances("double", [1]))


def test_a_warm_start_learns_changed_rules_sooner(training):
    changed = Hunt(options=5, clutter=3)
    warm, cold = (train(changed, 2, 30_000, start=start).player for start in (training.player, None))
    assert rewards(changed, warm, 2000).mean() > rewards(changed, cold, 2000).mean() + 3


def test_it_finds_the_option_that_its_view_names_among_very_many():
    player = train(Hunt(options=100), 1, 300_000).player
    assert rewards(Hunt(options=100, seed=1), from_bytes(to_bytes(player), "it"), 1000).mean() > 0.95 * BEST_SCORE


def test_a_barred_seat_adapts(training):
    bars = {(0, "double"): [1]}
    by_seat = rewards(UNSEEN, train(Hunt(), 2, 50_000, start=training.player, bars=bars).player, 2000, bars)
    assert by_seat.mean(0) == pytest.approx([10, 20, 20], rel=0.03)


def test_a_game_with_no_real_choice_ends():
    class Luck(Hunt):
        def play(self, memory, first, count):
            pass

    assert train(Luck(), 1, 20_000).player.chances("double", [0]).tolist() == [0.5, 0.5]


def test_a_rollout_that_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "_MOST_RECORDED_BYTES", 100)
    with pytest.raises(BalanceError, match="too many to learn from"):
        train(Hunt(), 1, 20_000)


def test_a_stored_player_is_small_and_plays_the_same_games(training):
    stored = to_bytes(training.player)
    assert len(stored) < 20_000
    assert np.array_equal(from_bytes(stored, "it").weights, training.player.weights)
    first, second = (played(UNSEEN, Memory(each), 200) for each in (training.player, from_bytes(stored, "it")))
    assert first.steps.tobytes() == second.steps.tobytes()


def test_the_stored_sample_gives_the_same_bits_on_every_processor():
    player = from_bytes((FIXTURES / "learned-format-1.npz").read_bytes(), "the sample")
    steps = played(UNSEEN, Memory(player), 500).steps
    bits = b"".join(steps[name].tobytes() for name in ("option", "chance", "expected"))
    assert hashlib.sha256(bits).hexdigest()[:16] == "fb4e222cee0a9bad"


def test_reading_parses_no_python_so_that_threads_may_read_at_once(training, monkeypatch):
    stored = to_bytes(training.player)
    with monkeypatch.context() as patch:
        patch.setattr("ast.parse", None)
        player = from_bytes(stored, "it")
    assert (player.weights == training.player.weights).all()


def test_damaged_or_later_bytes_are_refused(training, monkeypatch):
    stored, cut = to_bytes(training.player), io.BytesIO()
    parts = dict(np.load(io.BytesIO(stored)))
    np.savez(cut, **parts | {"weights": parts["weights"][1:]})
    for damaged in (b"", b"name,cost", stored[:-100], stored[:900] + b"x" + stored[901:], cut.getvalue()):
        with pytest.raises(BalanceError, match=r"mine\.npz is damaged"):
            from_bytes(damaged, "mine.npz")
    monkeypatch.setattr(storage, "FORMAT", 0)
    with pytest.raises(BalanceError, match="later release"):
        from_bytes(stored, "mine.npz")


@pytest.mark.parametrize(("hidden", "expected"), [(0, NEAREST), (0.5, FURTHEST)])
def test_it_looks_further_ahead_when_a_rival_knows_more_of_its_prospects(hidden, expected):
    generator, rollout, gae_lambda = np.random.default_rng(0), Rollout(GameShape(2, 0, ())), GaeLambda()
    knowledge = generator.normal(size=20_000)
    rollout.steps = np.zeros(40_000, STEP)
    rollout.steps["game"], rollout.steps["seat"] = np.divmod(np.arange(40_000), 2)
    rollout.steps["expected"][::2] = knowledge
    rollout.rewards = generator.normal(size=(20_000, 2)) + np.outer(knowledge, [1, -hidden])
    gae_lambda.observe(rollout, 0, 1)
    assert gae_lambda.value == pytest.approx(expected, abs=0.02)
