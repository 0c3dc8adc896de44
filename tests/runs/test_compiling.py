"""A study compiles and checks each thing once, and uses a second core for it."""

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.compile import program
from tabletop_balance.simulate.engine import remote
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.learning import config
from tests.helpers import ROOT, python, write
from tests.runs.test_learned import DOORS, QUICK
from tests.settings import setting


@pytest.fixture
def doors(monkeypatch, unsolved):
    monkeypatch.setattr(config, "DECISIONS", 20_000)
    return write("doors.py", DOORS)


def test_all_tables_with_a_learned_player_share_one_program(doors, monkeypatch):
    names, begin = set(), program.Program.__init__

    def noting(self, *arguments, **more):
        begin(self, *arguments, **more)
        names.add(self._name)

    monkeypatch.setattr(program.Program, "__init__", noting)
    (ensemble,) = tb.sweep(doors, **QUICK, seed=11)._run.ensembles.values()
    assert {each.name for each in ensemble.record.gains} > {"sharp", "random"}
    assert sum("'play_games'" in name and "'learned'" in name for name in names) == 1


def test_a_script_that_does_not_compile_leaves_the_learned_player_compiled(doors):
    write(doors, DOORS.replace("    return view.hint[", '    eval("0")\n        return view.hint['))
    (learned,) = tb.sweep(doors, **QUICK, seed=12)._settings
    assert learned.scripts
    assert not learned.obstacles


def test_one_game_is_tried_only_once_at_a_table(doors, monkeypatch):
    (table,) = tb.sweep(doors, players=2, strategy="sharp", games=1)._settings
    tried, both_ways = [], CustomMatch.play_both_ways
    monkeypatch.setattr(CustomMatch, "play_both_ways", lambda *each: tried.append(each) or both_ways(*each))
    (other,) = tb.sweep(doors, players=3, strategy="sharp", games=1)._settings
    tried.clear()
    for luck in (1, 2):
        CustomMatch(table.game.design, table, table.key(luck), 1)
    assert not tried
    CustomMatch(table.game.design, other, other.key(1), 1)
    assert len(tried) == 1


def test_what_another_process_compiled_ahead_is_not_compiled_again(doors, tmp_path):
    code = """
        import functools
        from tabletop_balance.simulate.compile import program
        from tabletop_balance.simulate.engine import ahead, remote
        from tests.settings import setting

        table = setting("doors.py", players=2, strategy="sharp")
        ahead.start({"doors": functools.partial(remote.pack_games, table, 0), "faulty": lambda: b"no game"})
        ahead.wait_for("faulty")
        program.translate = None
        table.prepare(0).play(0, 10)
        ahead.start_worker = None
        ahead.start({"doors": bytes})
        assert not ahead._under_way
    """
    python(code, PYTHONPATH=str(ROOT), BALANCE_CACHE_DIR=str(tmp_path / "cache"))


def test_another_process_would_compile_the_same_code_for_seats_that_share_a_table():
    seats = {"killer@1": "optimal", "killer@2": "optimal", "head_start.3": 1}
    table = setting("escalpo", players=3, mode="essential", survivor="random", killer="random", set=seats)
    sent, _ = remote._unpack(remote.pack_games(table, 0))
    assert sent.prepare(0).policies.code_key == table.prepare(0).policies.code_key
