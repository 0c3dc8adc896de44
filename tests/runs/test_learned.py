"""The learned player in every command, on a game whose best play is plain: open the door that the hint names."""

import dataclasses
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster

import tabletop_balance as tb
from tabletop_balance._api import workbench_jobs
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_figures import play
from tabletop_balance._runs import progress, runner
from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.simulate import cache, tallies
from tabletop_balance.simulate.engine.threads import Threads
from tabletop_balance.simulate.engine.trainer import Trainer
from tabletop_balance.simulate.learning import assessment, config, jobs
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.turns import TakingTurns
from tests.helpers import FIXTURES, assert_rate, logged, measure, stored_bytes, win_rate, write

DOORS = """
    from typing import NamedTuple
    import numpy as np
    import tabletop_balance as tb

    class View(NamedTuple):
        hint: np.ndarray

    game = tb.Game(
        "Doors", settings={"shift": 0, "lead": 0, "trap": 0}, measures={"right": ""}, players=[1, 2, 3],
    )
    door = game.decision("door", View, options=3)

    @door
    def sharp(view, option, rules):
        return view.hint[(option + 3 - rules.shift) % 3] == 1

    @game.rules
    def play(table, rules):
        scores = np.zeros(table.players, np.int64)
        scores[0] = rules.lead
        for seat in range(table.players):
            turns = streak = 0
            while turns < 2 or (rules.trap and streak == turns):
                hint, shown = np.zeros(3, np.int64), table.below(3)
                hint[shown] = 1
                is_right = table.choose(door, seat, View(hint)) == (shown + rules.shift) % 3
                scores[seat], streak, turns = scores[seat] + is_right, streak + is_right, turns + 1
                table.count("right", is_right)
                if rules.trap == 1 and streak == 30:
                    scores[streak] = 0
                while rules.trap == 2 and streak == 30:
                    table.roll()
        return table.highest(scores)
"""
ENDINGS = {
    "cooperative=(0.4, 0.6)": "return table.all_win() if scores.sum() == 4 else table.all_lose()",
    'teams=["A", "B"]': "table.join(0, 0); table.join(1, 1); return table.team_wins(int(scores[1] > scores[0]))",
}
QUICK = {"players": 2, "strategy": "learned", "games": 2000, "report": False}
QUICK_FLAGS = "doors.py --players 2 --strategy learned --games 2000 --no-report"


@pytest.fixture(autouse=True)
def _doors(monkeypatch, unsolved):
    """A default effort that is enough for this game."""
    write("doors.py", DOORS)
    monkeypatch.setattr(config, "DECISIONS", 100_000)
    monkeypatch.setattr(assessment, "_MOST_GAMES", 10_000)
    yield
    wait_for_threads()


def wait_for_threads():
    """A training that is no longer wanted ends by itself."""
    for thread in threading.enumerate():
        if thread.name.startswith("balance-play"):
            thread.join(60)
            assert not thread.is_alive()


@pytest.fixture
def trained(monkeypatch):
    """The decisions and the start of each training of an ensemble. No earlier test's trainings are in the cache."""
    log, kept, train = [], {}, jobs.train

    def noting(arena, seed, decisions, **more):
        log.append((decisions, bool(more.get("start"))))
        return train(arena, seed, decisions, **more)

    class Forgetful:
        fetch, keep, clear = kept.get, kept.__setitem__, kept.clear
        digest = staticmethod(cache.digest)

    monkeypatch.setattr(jobs, "train", noting)
    monkeypatch.setattr("tabletop_balance.simulate.engine.store.cache", Forgetful)
    return log, Forgetful


def planned(**study):
    asked = Study().updated(game="doors.py", **study)
    return grid.plan(asked, grid.builders(asked))


def everything(folder):
    return stored_bytes(folder) | {file.name: file.read_bytes() for file in Path(folder, "learned").iterdir()}


def test_the_default_study_adds_it_after_the_rest_and_leaves_them_their_games():
    whole = tb.sweep("doors.py", margin=3)._run
    assert [each.setting.style for each in whole.results] == ["sharp", "random play"] * 3 + ["learned play"] * 3
    named = tb.sweep("doors.py", strategy=["sharp", "random"], margin=3)._run
    for ours, theirs in zip(whole.results, named.results, strict=False):
        assert tallies.to_json(ours.tallies) == tallies.to_json(theirs.tallies)
    for result in whole.results[6:]:
        assert result.measures["right"].value > 0.97 * 2 * result.setting.players
        assert result.games < whole.results[0].games
    records = [whole.ensembles[each.setting.learned["strategy"]].record for each in whole.results[6:]]
    assert [(each.is_score, each.start) for each in records] == [(True, ""), (False, ""), (False, "size")]


@pytest.mark.usefixtures("trained")
def test_a_default_study_plays_its_learned_games_only_once(monkeypatch):
    monkeypatch.delenv("BALANCE_REUSE")
    played, play = [], TakingTurns.play
    monkeypatch.setattr(TakingTurns, "play", lambda *given: played.append(given[2]) or play(*given))

    def games_played(**study):
        played.clear()
        tb.sweep("doors.py", **{"players": 2, "games": 2000, "report": False, "overwrite": True, **study})
        return sum(played)

    assert games_played(out="first") >= 2000
    assert games_played(out="second") < 10  # Only those that check the designer's code.
    assert everything("first") == everything("second")
    assert games_played(games=2400) >= 2400
    write("doors.py", DOORS.replace("return table.highest(scores)", "return table.highest(-scores)"))
    assert games_played() >= 2000
    write("doors.py", DOORS.replace('"lead": 0', '"lead": 1').replace("rules.trap", "0"))
    assert games_played(out="advised", games=40_000) > 40_000
    assert games_played(out="again", games=40_000) < 10
    assert Path("again/advice.csv").is_file()
    assert everything("advised") == everything("again")


@pytest.mark.parametrize("ending", ENDINGS)
def test_it_learns_to_win_together(ending):
    text = DOORS.replace("players=[1, 2, 3]", f"players=2, {ending}")
    write("doors.py", text.replace("return table.highest(scores)", ENDINGS[ending]))
    assert measure(tb.sweep("doors.py", **QUICK), "right").value > 3.8


def test_the_record_agrees_with_what_can_be_worked_out():
    """Against a flawless player, a random one ties one game in nine and loses the rest."""
    ((_, ensemble),) = tb.sweep("doors.py", **QUICK)._run.ensembles.items()
    gains, record = {gain.name: gain for gain in ensemble.record.gains}, ensemble.record
    assert len({*ensemble.weights}) == len(record.curves) == 4
    assert record.baseline.value == 0.5
    assert gains["random"].value == pytest.approx(1 / 18 - 0.5, abs=0.01)
    assert 0 <= gains["sharp"].value < 0.01
    assert [gain.is_challenger for gain in record.gains] == [True, True, False, False]
    assert all(gain.low <= gain.value <= gain.high for gain in record.gains)
    rungs = {(rung.player, rung.table): rung.reward.value for rung in record.ladder}
    assert rungs["trained", "random"] == pytest.approx(17 / 18, abs=0.02)
    assert rungs["trained", "random"] > rungs["half-trained", "random"] > 0.5
    for curve in record.curves:
        assert (curve[0][1], curve[-1][1]) == pytest.approx((1 / 18, 0.5), abs=0.03)


def test_a_challenger_catches_a_player_that_has_hardly_trained():
    ((_, ensemble),) = tb.sweep("doors.py", **QUICK | {"strategy": "learned:effort=0.02"})._run.ensembles.items()
    assert ensemble.record.decisions == 2000
    assert ensemble.record.best_gain.name == "sharp"
    assert ensemble.record.best_gain.low > 0.1


def test_a_mixed_table_and_a_tournament():
    mixed = tb.sweep("doors.py", **QUICK | {"strategy": "random", "set": {"strategy@2": "learned"}})
    assert_rate(win_rate(mixed, 2), 17 / 18, 0.005)
    ranking = tb.tournament("doors.py", **QUICK | {"strategy": ["random", "learned"]}).table("ranking")
    assert ranking.iloc[0].astype(str).str.contains("learned").any()


def test_trainings_take_turns_and_are_tallied_apart_whatever_the_chunks():
    with_pool = Threads(2)
    (setting,) = Trainer(with_pool, 2024).train(planned(players=2, strategy="learned"))
    with_pool.close()
    match, pieces = setting.prepare(1), {}
    for first, count in ((0, 1), (1, 2), (3, 90), (93, 9)):
        pieces = tallies.add(pieces, match.play(first, count))
    whole = match.play(0, 102)
    assert list(tallies.to_json(pieces).items()) == list(tallies.to_json(whole).items())
    parts = tallies.by_training(whole)
    assert [games for games, _ in parts] == [26, 26, 25, 25]
    assert np.array_equal(sum(part[tallies.OUTCOMES] for _, part in parts), whole[tallies.OUTCOMES])


def test_one_seed_gives_the_same_bytes_on_any_threads_and_on_a_cluster(trained):
    log, kept = trained
    for threads in (1, 3):
        kept.clear()
        tb.sweep("doors.py", **QUICK, threads=threads, out=f"{threads}")
    assert len(log) == 8
    kept.clear()
    local = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with LocalCluster(**local) as cluster, Client(cluster, set_as_default=False) as client:
        tb.sweep("doors.py", **QUICK, scheduler=client, out="cluster")
    assert everything("1") == everything("3") == everything("cluster")


def test_a_varied_setting_starts_from_the_printed_one_and_nothing_is_trained_twice(trained):
    log, _ = trained
    for _ in range(2):
        results = tb.sweep("doors.py", **QUICK, vary={"lead": [0, 1]})
        assert log == [(100_000, False)] * 4 + [(25_000, True)] * 4
    assert results.win_rates.query("lead == 1 and name == '1'").win_rate.item() > 0.97


def test_a_warm_start_unlearns_what_the_new_rules_punish():
    results = tb.sweep("doors.py", **QUICK | {"players": 1, "strategy": "learned:effort=10"}, vary={"shift": [1]})
    assert measure(results, "right").value > 1.9


def test_the_cache_knows_all_that_a_training_depends_on():
    def name(seed=1, effort=1.0, **study):
        return config.TrainingConfig(planned(**{"players": 2, "strategy": "learned"} | study)[0], seed, effort).id

    names = [name(), name(seed=2), name(effort=2), name(players=3), name(set={"shift": 1}), name(vary={"shift": 1})]
    assert name(strategy="random", set={"strategy@1": "learned"}) == name(vary={"shift": 0}) == names[0]
    for old, new in (('"shift": 0', '"shift": 2'), ("turns < 2", "turns < 3")):
        write("doors.py", DOORS.replace(old, new))
        names.append(name())
    assert len(set(names)) == len(names)


def test_an_interrupted_run_keeps_its_trainings_and_a_replay_needs_none(trained, balance, monkeypatch):
    log, kept = trained
    tb.sweep("doors.py", **QUICK, out="whole")
    kept.clear()
    with monkeypatch.context() as patch:

        def interrupt(*_):
            if len(logged("run")) >= 2:
                raise KeyboardInterrupt

        patch.setattr("tabletop_balance._runs.progress._Lines.advance", interrupt)
        assert "--resume run" in balance(f"sweep {QUICK_FLAGS} --threads 1 --out run", code=130).err
    wait_for_threads()
    done = len(logged("run"))
    kept.clear(), log.clear()
    balance("sweep --resume run")
    assert len(log) == 4 - done
    assert everything("run") == everything("whole")
    assert not Folder(Path("run")).jobs.exists()
    kept.clear(), log.clear()
    assert "Seat 2 sees hint" in balance("replay run 7").out
    balance("compare whole run --no-report")
    assert not log


def test_a_damaged_player_is_named(refused):
    tb.sweep("doors.py", **QUICK, out="run")
    (file,) = Path("run/learned").iterdir()
    file.write_bytes(file.read_bytes()[:2000])
    assert f"{file} is damaged" in refused("replay run 1")
    shutil.rmtree("run/learned")
    assert f"cannot read {file}" in refused("replay run 1")


def test_the_stored_sample_opens_and_plays():
    sample = FIXTURES / "learned-cohort-1.zip"
    ensemble = Ensemble.from_bytes(sample.read_bytes(), sample)
    assert (ensemble.record.decisions, ensemble.record.gains[-1].name) == (200_000, "random")
    assert ensemble.chances("door", [[0, 1, 0]])[1] > 0.97
    assert measure(tb.sweep("doors.py", **QUICK | {"strategy": ensemble}), "right").value > 3.8


def test_a_player_from_python_is_a_strategy_where_it_fits(balance):
    ((_, ensemble),) = tb.sweep("doors.py", **QUICK)._run.ensembles.items()
    shifted = tb.sweep("doors.py", **QUICK | {"strategy": ensemble}, set={"shift": 1}, out="run")
    assert measure(shifted, "right").value < 0.1
    assert balance("replay run 2").out.strip() == shifted.replay(2)
    with pytest.raises(tb.BalanceError, match="learned at a table of 2, and this one seats 3"):
        tb.sweep("doors.py", **QUICK | {"strategy": ensemble, "players": 3})
    write("doors.py", DOORS.replace('"door"', '"gate"'))
    with pytest.raises(tb.BalanceError, match="other decisions or views"):
        tb.sweep("doors.py", **QUICK | {"strategy": ensemble})


def test_a_designers_own_strategy_keeps_the_name():
    write("doors.py", DOORS.replace("def sharp", "def learned"))
    for settings in (planned(), planned(strategy="learned")):
        assert settings[0].strategies["strategy"].plugin_hash
        assert not any(setting.learned for setting in settings)


def test_a_wide_grid_plays_it_only_by_name():
    with pytest.warns(tb.BalanceWarning, match="--learned"):
        assert not any(setting.learned for setting in planned(vary={"lead": "0..12"}))
    assert len(planned(players=2, strategy="learned", vary={"lead": "0..12"})) == 13


@pytest.mark.parametrize(
    ("study", "styles"),
    [
        ({"learned": False}, ["sharp", "random play"]),
        ({"learned": True, "strategy": "sharp"}, ["sharp", "learned play"]),
        ({"learned": True, "strategy": "learned"}, ["learned play"]),
        ({"learned": True, "strategy": "sharp", "vary": {"lead": "0..12"}}, ["sharp"] * 13 + ["learned play"] * 13),
    ],
)
def test_it_is_added_or_left_out_on_request(study, styles):
    assert [setting.style for setting in planned(players=2, **study)] == styles


def test_a_mistake_that_only_good_play_reaches_stops_at_its_line(refused):
    message = refused(f"sweep {QUICK_FLAGS} --set trap=1 --out run")
    assert f"doors.py, line {DOORS.splitlines().index(' ' * 20 + 'scores[streak] = 0')}" in message
    assert not Path("run").exists()


def test_a_game_that_good_play_stalls_goes_on_without_it_unless_it_is_named(refused):
    assert "table.unfinished()" in refused(f"sweep {QUICK_FLAGS} --set trap=2")
    write("doors.py", DOORS.replace("@door\n", "\n"))
    with pytest.warns(tb.BalanceWarning, match="learned player is left out"):
        results = tb.sweep("doors.py", players=2, games=100, set={"trap": 2}, out="run", report=False)
    assert [each.setting.style for each in results._run.results] == ["random play"]
    assert tb.sweep("doors.py", players=2, games=100, set={"trap": 2}, out="run", report=False, resume=True)


def test_a_bar_binds_one_seat_in_training_and_in_play(trained):
    (free,) = planned(players=2, strategy="learned")
    barred, pool = dataclasses.replace(free, bars={(0, "door"): [0]}), Threads(2)
    (setting,) = Trainer(pool, 1).train([barred])
    pool.close()
    assert trained[0] == [(100_000, False)] * 4 + [(25_000, True)] * 4
    match = setting.prepare(1)
    choices = [each.facts for number in range(40) for each in match.replay(number).events if each.kind == "choose"]
    assert [len({each["option"] for each in choices if each["seat"] == seat}) for seat in (0, 1)] == [2, 3]


def test_shipped_weights_spare_the_training_under_any_seed(trained):
    log, _ = trained
    printed, varied = planned(players=2, strategy="learned", vary={"lead": [0, 1]})
    printed.game.weights, pool = Path("weights"), Threads(2)
    assert Trainer(pool, 1).ship([printed], 1, 1000) == [Path("weights/2.zip")]
    log.clear()
    taught = Trainer(pool, 2).train([printed, varied])
    pool.close()
    assert log == [(25_000, True)] * 4
    assert next(iter(taught[0].ensembles.values())).record.gains


def test_tune_retrains_each_version_from_the_printed_one(trained):
    found = tb.tune("doors.py", **QUICK, set={"lead": 1}, allow={"lead": "0..1"}, target="seats")
    assert found.changes == {"lead": 0}
    assert trained[0] == ([(100_000, False)] * 4 + [(25_000, True)] * 4) * 2


def test_the_page_trains_plays_and_replays(tmp_path):
    bench, heard = Workbench(str(Path("doors.py").resolve()), tmp_path), []
    draft = dataclasses.replace(bench.describe().start, players=2, style={"strategy": "learned play"})
    ahead = dataclasses.replace(draft, values={"lead": 1})
    *_, figures = play(bench, ahead, draft, lambda *said: heard.append(said))
    assert figures.now.groups[0].rows[0].value > 95  # Unchanged, it is 50.
    assert "Seat 1 chooses" in str([frame["news"] for frame in workbench_jobs.replay(bench, ahead, 3)["frames"]])


def test_no_answer_is_given_before_the_learned_player_has_played(balance, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    outcome = balance("sweep doors.py --players 2 --set lead=3 --games 2000 --no-report --seed 77")
    assert "% done" in outcome.err
    assert "going first" not in outcome.err
    assert outcome.out.count("Does going first win?") == 1


def test_the_answers_do_not_wait_for_the_report(balance, capsys, monkeypatch):
    said = []
    monkeypatch.setattr(tb.Results, "_report_files", lambda _results: said.append(capsys.readouterr().out) or {})
    balance("sweep doors.py --players 2 --strategy sharp --games 2000")
    assert "Does going first win?" in said[0]


def test_the_share_done_never_goes_back_when_a_table_needs_more_games(monkeypatch):
    shown = []
    monkeypatch.setattr(progress._Lines, "advance", lambda lines, games: games and shown.append(lines._share()))
    write("doors.py", DOORS.replace("table.highest(scores)", "table.below(2)"))
    results = tb.sweep("doors.py", players=2, strategy="learned", margin=0.5, progress=True)
    assert results.win_rates.games.max() > 500_000 * runner.FIRST_LOOK
    assert shown == sorted(shown)
