"""Extra characters, several preferred actions, and choosing one."""

import pytest

import tabletop_balance as tb
from tabletop_balance import escalpo
from tests.helpers import USUAL, USUAL_FLAGS, assert_measure, assert_rate, measure, win_rate
from tests.reference.enumeration import exact_figures

MARIA = {"extra_characters": "Maria", "preferred.Maria": "tent/food"}
CHOOSES = {"preferred.Zeca": "choose"}


def sweep(rules, games=200_000, **others):
    return tb.sweep("escalpo", **USUAL | others, set=rules, games=games)


def claims(results):
    return results._run.results[0].setting.symmetries


def test_two_actions_and_their_theft_against_every_deal():
    cast = ["Zeca", "Tati", "Serena"]
    rules = {"preferred.Tati": "tent/food", "cast": cast}
    exact, results = exact_figures(cast, USUAL["survivor"], USUAL["killer"], rules), sweep(rules)
    for name in cast:
        assert_rate(win_rate(results, name), exact[name])
    (solved,) = tb.solve(**USUAL, set=rules).query("killer != 'optimal'").itertuples()
    assert (solved.killer_cubes, solved.survivor_cubes) == pytest.approx(
        (exact["killer_cubes"], exact["survivor_cubes"])
    )
    assert claims(results) == ["seat"]


@pytest.mark.parametrize("rules", [MARIA, CHOOSES, MARIA | CHOOSES | {"preferred.Tati": "steal"}], ids=str)
def test_the_solver_follows_new_characters(rules):
    solved = tb.solve(players=3, survivor="greedy", killer="forgetful", set=rules)
    for row in solved.itertuples():
        results = sweep(rules, survivor=row.survivor, killer=row.killer)
        assert_measure(measure(results, "killer_cubes"), row.killer_cubes)
        assert_measure(measure(results, "survivor_cubes"), row.survivor_cubes)
    assert max(solved.killer_gain[0], solved.survivor_gain[0]) < 0.02


def test_the_solver_refuses_two_who_choose():
    with pytest.raises(tb.BalanceError, match="Zeca and Tati each choose"):
        sweep(CHOOSES | {"preferred.Tati": "choose"}, killer="optimal")


@pytest.mark.parametrize(
    ("rules", "equal"),
    [
        (CHOOSES, True),
        ({"extra_characters": "Maria", "preferred.Maria": "tent", "cast": "Maria/Zeca/Serena/Jaime"}, True),
        ({"extra_characters": "Maria", "preferred.Maria": "tent"}, False),
        (CHOOSES | {"preferred.Tati": "steal"}, False),
    ],
    ids=str,
)
def test_characters_are_called_equal_only_when_they_are(rules, equal):
    results = sweep(rules, games=1_000_000)
    rates = results.win_rates.query("by == 'character'")
    assert ("character" in claims(results)) == equal == (abs(rates.win_rate - 1 / 3) < 4 * rates.std_error).all()


@escalpo.prefer
def camper(view, card, weight=1.0):
    if view.character != escalpo.ZECA or view.preferred != escalpo.NO_CARD:
        return -1.0
    return weight * (card == escalpo.TENT)


def test_a_plugin_chooses_only_where_there_is_a_choice():
    rules = CHOOSES | {"cast": "Zeca"}
    results = sweep(rules, games=2000, survivor=camper)
    story = "".join(results.replay(number) for number in range(1, 6))
    assert story.count("chooses") == story.count("Zeca chooses tent as a preferred action") == 10
    assert claims(results) == []
    usual = sweep(rules | {"survivor@Zeca": "greedy"}, games=2000, survivor=camper)
    assert "".join(usual.replay(number) for number in range(1, 6)).count("chooses tent") < 10
    with pytest.raises(tb.BalanceError, match=r"negative weight.*tent in round \d, as a preferred action"):
        sweep(rules, survivor=camper.using(weight=-1))
    with pytest.raises(tb.BalanceError, match="cannot follow a plug-in's choice"):
        tb.solve(players=3, survivor=camper, set=rules)


def test_preferred_keeps_the_first_action():
    @escalpo.survivor
    def checking(view, _card):
        maria = view.character == 6
        both = view.prefers[escalpo.TENT] and view.seat_prefers[view.seat][escalpo.FOOD]
        return 1.0 if not maria or (view.preferred == escalpo.TENT and both) else -1.0

    assert win_rate(sweep(MARIA, games=2000, survivor=checking), "Maria").games > 0


def test_a_stored_run_names_the_characters_of_each_setting(balance):
    flags = "--vary extra_characters=none,Maria,Rui/maria --set preferred.Maria=tent --set survivor@Rui=wary"
    balance(f"sweep {USUAL_FLAGS} {flags} --games 5000 --no-report --out run")
    results = tb.load("run")
    rates = results.win_rates.query("by == 'character'").groupby("extra_characters", sort=False)
    assert [list(each.name[6:]) for _, each in rates] == [[], ["Maria"], ["Rui", "Maria"]]
    assert list(rates.games.sum()) == [15_000] * 3
    assert {"hit_rate.Maria", "hit_rate.Rui"} <= set(results.measures.measure)
    assert "Rui" in "".join(
        results.replay(number, extra_characters="Rui/Maria").split("\n", 1)[1] for number in range(1, 9)
    )


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--set extra_characters=zeca", "extra_characters: zeca is in the box already"),
        ("--set extra_characters=7", '"7" cannot be a name'),
        ("--set extra_characters=A/B/C/D/E/F/G", "13 characters, and the limit is 12"),
        ("--set preferred.Tati=tent/steal", "not a list of different cards"),
        ("--vary extra_characters=none,Maria --set cast=Maria", "not in every box"),
        ("--set preferred.Maria=tent", "extra_characters=Maria"),
    ],
)
def test_mistakes(refused, flags, expected):
    assert expected in refused(f"sweep {USUAL_FLAGS} {flags}")
