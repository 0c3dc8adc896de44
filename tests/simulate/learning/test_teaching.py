"""A learned player starts from the best of a game's own scripts, and trains for as long as that pays."""

import pandas as pd
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.engine import trainer
from tabletop_balance.simulate.learning import config, jobs, storage
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.tables import self_play
from tests.helpers import FIXTURES, write
from tests.settings import setting

VAULT = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    dial: int
    hint: int


game = tb.Game("Vault", players=2, cooperative=(0.4, 0.6))
turn = game.decision("turn", View, options=6)


@turn
def clumsy(view, option):
    return option == view.hint


@turn
def locksmith(view, option):
    return 1 if view.dial == 9 else option == (view.hint + 2) % 6


@game.rules
def play(table, rules):
    for dial in range(10):
        hint = table.below(6)
        if table.choose(turn, dial % 2, View(dial, hint)) != (hint + 2) % 6:
            is_open = False
        elif dial == 0:
            is_open = True
    return table.all_win() if is_open else table.all_lose()
"""

DOORS = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    clue: int


game = tb.Game("Doors", players=1, settings={"clues": 2})
door = game.decision("door", View, options=60)


@game.rules
def play(table, rules):
    clue = table.below(rules.clues)
    return table.highest([int(table.choose(door, 0, View(clue)) == clue * 7 % 60)])
"""


def test_it_outdoes_the_best_script_in_a_game_that_random_play_never_wins(tmp_path):
    """Random play wins once in 60 million games, and the locksmith once in six."""
    rates = tb.sweep(write(tmp_path / "vault.py", VAULT), strategy="learned:effort=0.03", games=2000).win_rates
    assert rates.win_rate.iloc[0] > 0.95


CIPHER = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    code: int
    is_trap: bool


game = tb.Game("Cipher", players=1)
door = game.decision("door", View, options=4)


def right(code):
    return code * code // 1009 % 3


@door
def reader(view, option):
    return option == right(view.code)


@game.rules
def play(table, rules):
    code, is_trap = table.below(1_000_000), table.chance(0.3)
    return table.highest([int(table.choose(door, 0, View(code, is_trap)) == (3 if is_trap else right(code)))])
"""


def test_in_a_wide_game_it_keeps_its_teacher_and_learns_when_to_trust_it(tmp_path, monkeypatch):
    """The script scores 0.7. No network reads the code, so alone it scores 0.53."""
    monkeypatch.setattr(GameShape, "is_wide", True)
    file = write(tmp_path / "cipher.py", CIPHER)
    player = tb.learn(file, effort=0.02, games=2000, seed=73, out=tmp_path / "player")
    assert player.table("scores").value.iloc[0] > 0.95
    assert player.chances("door", (5, True))[3] > 0.9
    opened = tb.load(tmp_path / "player")
    assert tb.sweep(file, strategy=opened, games=2000).table("scores").value.iloc[0] > 0.95
    renamed = write(tmp_path / "other.py", CIPHER.replace("def reader", "def linguist"))
    assert 0.45 < tb.sweep(renamed, strategy=opened, games=2000).table("scores").value.iloc[0] < 0.6


RUNNER_UP = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    code: int


game = tb.Game("Runner-up", players=1)
door = game.decision("door", View, options={options})


def rank(code, number):
    mixed = code * code // 1009
    return 3 * ((mixed + number // 3) % 2) + (mixed // 2 + number) % 3


@door{how}
def reader(view, option):
    place = rank(view.code, {number})
    return {answer}


@game.rules
def play(table, rules):
    code = table.below(1_000_000)
    option = table.choose(door, 0, View(code))
    return table.highest([int(rank(code, {number}) == 1)])
"""


@pytest.mark.parametrize(
    ("options", "number", "how", "answer"),
    [
        ("6", "option", "(highest=True)", "-1e9 if place == 5 else -300 * place"),
        ("6", "option", "", "0 if place == 5 else 0.1**place"),
        ('{"wing": range(2), "room": range(3)}', "3 * option.wing + option.room", "(highest=True)", "-0.01 * place"),
    ],
    ids=["scores", "weights", "parts"],
)
def test_it_hears_what_its_teacher_thinks_of_every_option(tmp_path, monkeypatch, options, number, how, answer):
    """The script's second choice wins. Told only its first, a player would win half of its games at best."""
    monkeypatch.setattr(GameShape, "is_wide", True)
    monkeypatch.setattr(jobs, "is_far_behind", lambda *_: True)
    file = write(tmp_path / "runner_up.py", RUNNER_UP.format(options=options, number=number, how=how, answer=answer))
    scores = tb.sweep(file, strategy="learned:effort=0.02", games=2000, seed=74).table("scores")
    assert scores.value.iloc[0] > 0.9


@pytest.mark.parametrize(
    ("sample", "text"),
    [("4-taught", CIPHER), ("5", RUNNER_UP.format(options=6, number="option", how="(highest=True)", answer="-place"))],
    ids=["format 4", "format 5"],
)
def test_a_stored_player_still_heeds_its_teacher(tmp_path, sample, text):
    player = storage.from_bytes((FIXTURES / f"learned-format-{sample}.npz").read_bytes(), "the sample")
    table = self_play(setting(write(tmp_path / "game.py", text), strategy="learned"))
    assert rewards(table.game.arena(table, table.key(1)), player, 2000).mean() > 0.95


def test_an_edit_to_a_script_makes_another_player(tmp_path):
    texts = VAULT, VAULT, VAULT.replace("view.dial == 9", "view.dial == 8")
    files = [write(tmp_path / f"vault{number}.py", text) for number, text in enumerate(texts)]
    first, same, edited = (config.TrainingConfig(setting(each, strategy="learned"), 1, 1).id for each in files)
    assert first == same != edited


def test_each_table_goes_on_from_the_player_that_the_one_before_it_has(tmp_path):
    text = VAULT.replace("players=2,", 'players=[2, 3, 5], settings={"spare": {2: 1, 3: 2, 5: 3}},')
    file = write(tmp_path / "vault.py", text)
    two, three, five = (
        config.TrainingConfig(setting(file, players=players, strategy="learned"), 1, 0.5) for players in (2, 3, 5)
    )
    assert (two.start, three.start.config.id, five.start.config.id) == (None, two.id, three.id)


def curve_of(player, folder):
    return pd.read_csv(player.save(folder / "player") / "learning_curve.csv")


@pytest.fixture
def trained(monkeypatch, tmp_path):
    """The decisions of each training that is begun."""
    begun, real = [], jobs.train
    monkeypatch.setenv("BALANCE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(config, "DECISIONS", 100_000)
    monkeypatch.setattr(jobs, "train", lambda *given, **named: begun.append(given[2]) or real(*given, **named))
    return begun


def test_a_toy_stops_after_one_round_and_more_effort_goes_on_from_there(tmp_path, trained, monkeypatch):
    file = write(tmp_path / "doors.py", DOORS.replace("60", "2"))
    monkeypatch.setattr(config, "DECISIONS", 400_000)
    tb.learn(file, games=100, seed=71)
    assert trained == [400_000] * 4
    curve = curve_of(tb.learn(file, games=100, seed=71, effort=3), tmp_path)
    assert trained == [400_000] * 12
    assert curve.decisions.min() == 800_000
    assert curve.groupby("training").value.first().min() > 0.99  # As good as it was, and not as it was softened.


def test_it_goes_on_while_a_challenger_gains(tmp_path, trained):
    player = tb.learn(write(tmp_path / "doors.py", DOORS.replace('"clues": 2', '"clues": 60')), games=100, seed=72)
    assert trained[:4] == [100_000] * 4
    assert min(trained[4:]) >= 200_000
    scores = curve_of(player, tmp_path).groupby("training").value
    assert scores.first().mean() < 0.98 < scores.last().mean()


CROWD = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    noise: int


game = tb.Game("Crowd", players=[2, 3, 4], settings={"right": {2: 0, 3: 0, 4: 1}})
door = game.decision("door", View, options=2)


@game.rules
def play(table, rules):
    picks = [table.choose(door, seat, View(table.below(1_000_000))) for seat in range(table.players)]
    return table.highest([int(pick == rules.right) for pick in picks])
"""


def test_a_larger_table_trains_once_more_only_if_a_challenger_beats_it(tmp_path, trained, monkeypatch):
    """With four, the other door is right, and the tables train too little to find that out."""
    monkeypatch.setattr(config, "_SHARES_FOR_OTHER_SIZES", (0.01, 0.01))
    file = write(tmp_path / "crowd.py", CROWD)
    results = tb.sweep(file, players=[3, 4], strategy="learned", games=100, seed=75, experiments=False)
    records = {each.players[0].shape.players: each.record for each in results._run.ensembles.values()}
    assert {players: each.decisions for players, each in records.items()} == {3: 1000, 4: 4000}
    assert max(each.low for each in records[4].gains if each.is_challenger) > 0.3  # The new player was challenged too.
    assert trained.count(3000) == 4  # And no more.


@pytest.mark.parametrize(("players", "is_wide", "teacher"), [(3, True, "locksmith"), (2, True, ""), (3, False, "")])
def test_a_second_round_has_the_teacher_again_only_in_a_wide_game_for_three_or_more(
    tmp_path, monkeypatch, players, is_wide, teacher
):
    def begun(*_, **named):
        raise LookupError(f"<{named['teacher']}>")

    monkeypatch.setattr(GameShape, "is_wide", is_wide)
    monkeypatch.setattr(jobs, "train", begun)
    file = write(tmp_path / "crowd.py", CROWD + "\n\n@door\ndef locksmith(view, option):\n    return option == 0\n")
    job = jobs.trainings(config.TrainingConfig(setting(file, players=players, strategy="learned"), 1, 1), None)[0]
    with pytest.raises(LookupError, match=f"<{teacher}>"):
        job.work(job.setting, *job.arguments, lambda _: None)


@pytest.mark.parametrize(
    ("seconds", "said"), [(20, ""), (70, "takes about a minute, and "), (290, "takes about 5 minutes, and ")]
)
def test_a_long_training_says_how_long(seconds, said):
    assert trainer._about(seconds) == said
