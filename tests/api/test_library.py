"""The built-in players do what their one line says."""

import re

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.games.escalpo.accelerator import Weigher
from tabletop_balance.simulate.games.escalpo.rules import View
from tabletop_balance.simulate.games.escalpo.state import view_at
from tabletop_balance.simulate.policy import ZERO_WEIGHT
from tabletop_balance.strategies.escalpo.players import LIBRARY, daring
from tests.helpers import USUAL, assert_measure, measure
from tests.settings import setting


def sweep(games=200_000, rules=None, **strategies):
    return tb.sweep("escalpo", **USUAL | strategies, set=rules, games=games)


@pytest.mark.parametrize("strategy", LIBRARY, ids=lambda each: f"{each.role}-{each.name}")
def test_compiled_weights_are_those_of_the_plain_function(strategy):
    table = setting("escalpo", **USUAL | {"players": 4, strategy.role: strategy.name})
    policy = table.strategies[strategy.role].policies[strategy.role]
    packed, state = table.bound_policies()[policy], table.prepare(1).watch(0)
    # The hands are still those of the last round's third turn.
    seat = 3 if strategy.role == "killer" else 1
    weigher = Weigher(packed, 4)
    weigher.loop(state.ctypes.data, seat, weigher.addresses[1])
    for game in range(40):
        expected = [packed.ask(view_at(state, seat, game), card) + ZERO_WEIGHT for card in range(5)]
        assert state["weights"][seat, :, game].tolist() == pytest.approx(expected, rel=1e-5, abs=1e-30)


def test_wary_shuns_the_preferred_card():
    assert_measure(measure(sweep(survivor="wary:shun=4"), "preferred_played.turn1"), 0.25 / 4.25)


@pytest.mark.parametrize(("killer_cards", "safest"), [([1, 2, 3], 1), ([3, 1, 2], 2), ([3, 2, 1], 3)])
def test_patient_waits_for_the_safest_turn(killer_cards, safest):
    results = sweep(survivor="patient", rules={"killer_cards": killer_cards})
    assert_measure(measure(results, f"preferred_played.turn{safest}"), 10 / (10 + 5 - safest))
    assert all(measure(results, f"preferred_played.turn{turn}").value == 0 for turn in range(1, safest))


def test_daring_leans_only_when_behind():
    view = View(*[0] * len(View._fields))
    view = view._replace(prefers=(False, False, True, False, False), starting_scores=(4, 5, 5))
    assert [daring(view._replace(seat=seat), 2) for seat in range(3)] == [6, 1, 1]


def test_finisher_wipes_out_more_survivors_than_hunter():
    finisher, hunter = (measure(sweep(killer=name), "wipeout_rounds") for name in ("finisher", "hunter"))
    assert finisher.low > hunter.high


def test_likeliest_opens_with_one_of_the_two_preferred_cards():
    assert_measure(measure(sweep(killer="likeliest"), "preferred_hit_rate.turn1"), 0.5)


def events_of(strategy):
    """Each game's casts, draws and changes of score: the verb, the seat, and the victim or the new score."""
    match = setting("voodoo", players=4, strategy=strategy).prepare(1)
    told = ("\n".join(match.replay(number).told()) for number in range(20))
    found = (
        re.findall(r"Seat (\d) (scores|loses|casts|draws the curse) (?:.*(?:on seat|and has) (\d+))?", each)
        for each in told
    )
    return [[(verb, int(seat) - 1, int(last or 0) - (verb == "casts")) for seat, verb, last in each] for each in found]


def share_of_casts(strategy, is_aimed):
    """`is_aimed` hears the caster, the victim, the scores, and every earlier cast."""
    verdicts = []
    for events in events_of(strategy):
        scores, casts = [0] * 4, []
        for event, seat, second in events:
            if event in ("scores", "loses"):
                scores[seat] = second
            elif event == "casts":
                verdicts.append(is_aimed(seat, second, scores, casts))
                casts.append((seat, second))
    return sum(verdicts) / len(verdicts)


def test_choices_of_victim():
    def leader(seat, victim, scores, _):
        return scores[victim] == max(score for other, score in enumerate(scores) if other != seat)

    def revenge(seat, victim, _, casts):
        return [caster for caster, cursed in casts if cursed == seat][-1:] == [victim]

    def piling(_, victim, __, casts):
        return sum(cursed == victim for _, cursed in casts)

    assert share_of_casts("leveller", leader) == 1
    assert share_of_casts("avenger", revenge) > 1.5 * share_of_casts("chaser", revenge)
    assert share_of_casts("bully", piling) > 1.3 * share_of_casts("chaser", piling)


@pytest.mark.parametrize(("strategy", "most"), [("collector", 1), ("chaser", 2), ("hoarder", 4)])
def test_choices_of_draw(strategy, most):
    sizes = set()
    for events in events_of(strategy):
        hands = [0] * 4
        for event, seat, *_ in events:
            hands[seat] += (event == "draws the curse") - (event == "casts")
            sizes.add(hands[seat])
    assert max(sizes) == most
