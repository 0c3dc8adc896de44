"""Signatures, flags and study files all agree with the one row that declares an option."""

import dataclasses
import inspect
import re

import pytest

import tabletop_balance as tb
from tabletop_balance._catalog import index
from tabletop_balance._cli import balance
from tabletop_balance._runs.output import RunOptions
from tabletop_balance._study.file import gather
from tabletop_balance._study.parameters import (
    GAME_NAMES,
    PARAMETERS,
    ROLES,
    RULE_AXES,
    Form,
    Kind,
    names_of,
    parameters_of,
)
from tabletop_balance._study.study import Study
from tests.helpers import write

VERBS = sorted({verb for row in PARAMETERS.values() for verb in row.verbs})
FUNCTIONS = ["learn", "solve", "sweep", "tournament", "tune"]


def keywords(verb):
    return [row.name for row in parameters_of(verb) if row.is_keyword]


@pytest.mark.parametrize("verb", VERBS)
def test_a_command_has_the_flags_of_its_rows(verb):
    flags = [each.name for each in balance.commands[verb].params if each.param_type_name == "option"]
    assert flags == [row.name for row in parameters_of(verb)]


@pytest.mark.parametrize("verb", FUNCTIONS)
def test_a_function_has_the_keywords_of_its_rows(verb):
    found = inspect.signature(getattr(tb, verb)).parameters
    defaults = {name: each.default for name, each in found.items() if name not in ("game", "progress")}
    assert defaults == dict.fromkeys(keywords(verb))


@pytest.mark.parametrize("verb", FUNCTIONS)
def test_a_function_passes_on_every_keyword(verb, monkeypatch):
    def stop(game, progress=False, **given):
        raise LookupError(given)

    function, given = getattr(tb, verb), {name: object() for name in keywords(verb)}
    monkeypatch.setattr(inspect.getmodule(function), "read_request", stop)
    with pytest.raises(LookupError) as caught:
        function(**given)
    assert caught.value.args == (given,)


def test_playtests_passes_on_the_keywords_of_its_rows(monkeypatch):
    monkeypatch.setattr(inspect.getmodule(tb.playtests), "run_playtests", lambda _logs, **given: given)
    given = {name: object() for name in keywords("playtests")}
    assert tb.playtests("log.csv", **given) == given
    assert list(inspect.signature(tb.playtests).parameters) == ["logs", *given]


@pytest.mark.parametrize("name", [name for name in PARAMETERS if name != "game"])  # A study names its game too.
def test_a_study_file_takes_the_keys_of_its_rows(name):
    row = PARAMETERS[name]
    typed = {Form.VALUE: "7", Form.VALUES: "[7]", Form.PAIRS: "{ goal = 7 }"}.get(row.form, "true")
    file = write("study.toml", f"{row.name} = {typed}")
    if row.in_study_file:
        study, running = gather(file)
        assert (study.axes | running).get(row.name) or getattr(study, row.name) != getattr(Study(), row.name)
    else:
        with pytest.raises(tb.BalanceError, match=f'unknown key "{row.name}"'):
            gather(file)


def test_every_row_has_its_field():
    def fields(record):
        return {each.name for each in dataclasses.fields(record)}

    assert set(names_of(Kind.STUDY)) == fields(Study) - {"game", "axes", "folder", "compared"}
    assert set(names_of(Kind.RUN)) == fields(RunOptions) - {"progress", "study_file"}


def test_the_rows_name_the_games_and_their_roles_and_variants():
    assert list(GAME_NAMES) == [entry.game.name for entry in index.built_in()]
    assert set(ROLES) == {role for entry in index.built_in() for role in entry.game.roles}
    assert set(RULE_AXES) == {name for entry in index.built_in() for name in entry.variants}


@pytest.mark.parametrize("name", [*FUNCTIONS, "compare", "load", "odds", "Comparison", "Results", "Tuning"])
def test_an_editor_can_show_every_public_type(name):
    found = getattr(tb, name)
    members = [each for key, each in inspect.getmembers(found) if key[0] != "_"] if inspect.isclass(found) else [found]
    functions = [getattr(each, "fget", getattr(each, "func", each)) for each in members]
    types = [str(inspect.signature(each)) for each in functions if inspect.isfunction(each)]
    assert types
    assert [each for each in types if "->" not in each or re.search(r"\bAny\b", each)] == []
