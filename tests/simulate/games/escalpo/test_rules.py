"""`rules.py` is the game. The kernel is held to it, and a designer's copy of it is the same game."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tabletop_balance as tb
from tabletop_balance import escalpo
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.game.compiled_game import CompiledGame
from tabletop_balance.simulate.game.tape_game import TapeGame
from tabletop_balance.simulate.games.escalpo import accelerator, rules
from tabletop_balance.simulate.games.escalpo.accelerator import KernelMatch, LoggedChoices
from tabletop_balance.simulate.games.escalpo.match import CardMatch, retell
from tests.helpers import USUAL, assert_measure, assert_rate, measure, win_rate
from tests.settings import setting
from tests.simulate.games.escalpo.test_reference import what_ifs

KEY = (1, 2, 3)
NEW_CHARACTERS = {
    "extra_characters": "Maria/Rui/Ana",
    "preferred.Maria": "tent/food",
    "preferred.Rui": "choose",
    "preferred.Ana": "steal",
    "bonus.Maria": 20,
}


def table(players=3, changes=None, **strategies):
    return setting(
        "escalpo",
        **USUAL | {"players": players, "mode": None} | strategies,
        set={"mode": "essential"} | (changes or {}),
    )


def assert_retold_alike(seated, games):
    kernel, match = KernelMatch(seated, KEY), CardMatch(seated, KEY)
    counts = match.new_counts()
    for watched in map(kernel.watch, range(games)):
        retell(seated, watched["character"][: seated.players, 0].tolist(), LoggedChoices(watched), counts)
    assert tallies.to_json(match.read(counts)) == tallies.to_json(kernel.play(0, games))


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.parametrize(
    "changes", [{"mode": "basic"}, {"mode": "intermediate"}, {"killing": "round"}, NEW_CHARACTERS], ids=str
)
def test_the_kernels_choices_give_its_tallies_under_the_rules(players, changes):
    assert_retold_alike(table(players, changes), games=12)


@settings(max_examples=20)
@given(st.sampled_from([3, 6]), what_ifs)
def test_they_do_under_any_settings(players, changes):
    assert_retold_alike(table(players, changes), games=3)


def by_all_in_view(view, card):
    """Ranks the cards by a hash of every field, with gaps so wide that luck has no say."""
    mixed = view.turn + 3 * view.round + 5 * view.players + 7 * view.seat + 11 * view.killer
    mixed += view.killer_cards[1] + 13 * view.character + 17 * view.preferred + 19 * view.score
    for seat in range(view.players):
        mixed = (31 * mixed + view.characters[seat] + 3 * view.preferences[seat] + 7 * view.scores[seat]) % 9973
        mixed += 5 * view.starting_scores[seat] + 11 * view.hits[seat]
        for each in range(5):
            mixed += (each + 1) * (view.hands[seat][each] + 2 * view.seat_prefers[seat][each])
            mixed += (each + 2) * (view.hand[each] + 3 * view.prefers[each])
    place = ("meditate", "canoe", "campfire", "food", "tent").index(card)  # A card equals its name.
    return (1e-18, 1e-7, 1e4, 1e15, 1e26)[(mixed + place) % 5]


@escalpo.prefer(base=escalpo.survivor(by_all_in_view))
def choosy(view, card):
    return by_all_in_view(view, card)


@pytest.mark.parametrize("cast", ["Rui/Zeca/Maria/Tati", "Ana/Serena/Rui/Zeca"])
def test_strategies_see_the_same_in_both(cast):
    changes = NEW_CHARACTERS | {"cast": cast, "seating": "listed", "killing": "survivor", "start.2": 3}
    seated = table(4, changes, survivor=choosy, killer=escalpo.killer(by_all_in_view))
    kernel, match = seated.game.prepare(seated, KEY), CardMatch(seated, KEY)
    assert isinstance(kernel, KernelMatch)
    assert kernel.replay(0).told() == match.play_plain(0).replay().told()


def test_a_rule_that_the_kernel_does_not_know_is_played_without_it(monkeypatch):
    monkeypatch.setattr(accelerator, "KNOWN_RULES", accelerator.KNOWN_RULES - {"killing"})
    usual, changed = table(), table(changes={"killing": "round"})
    assert isinstance(usual.prepare(1), KernelMatch)
    match = changed.prepare(1)
    assert not match.compiled.program.obstacles
    results = tb.sweep("escalpo", **USUAL, set={"killing": "round"}, games=60_000, experiments=False)
    for name, exact in {"killer_cubes": 3.11836, "survivor_cubes": 1.94083, "shared_win": 0.06402}.items():
        assert_measure(measure(results, name), exact)


def test_a_strategy_that_takes_its_highest_score_is_played_without_it():
    @escalpo.survivor(highest=True)
    def sure(view, card):
        return -1 + view.prefers[card]

    seated = table(survivor=sure)
    assert not accelerator.fits_kernel(seated)
    with pytest.raises(tb.BalanceError, match="give weights"):
        tb.solve(players=3, survivor=sure)


def test_python_gets_past_what_stops_a_compiled_strategy():
    @escalpo.survivor
    def careful(view, card):
        return 3.0 if view.score == 7 else 1.0 / abs(view.score - 7) + card

    @escalpo.survivor
    def bold(view, card):
        try:
            return 1.0 / abs(view.score - 7) + card
        except ZeroDivisionError:
            return 3.0

    first, second = (table(survivor=each) for each in (careful, bold))
    assert tallies.to_json(KernelMatch(first, KEY).play(0, 200)) == tallies.to_json(
        KernelMatch(second, KEY).play(0, 200)
    )


def test_a_strategy_that_does_not_compile_is_played_in_python():
    @escalpo.survivor
    def loyal(view, card):
        return eval("prefers[card] + 1e-9", {"prefers": view.prefers, "card": card})

    seated = table(survivor=loyal)
    assert seated.game.obstacles(seated)
    _, played, cards, *_ = seated.prepare(1).play(0, 20)["measure:preferred_played.turn1"]
    assert played == cards == 20 * 6


@pytest.mark.parametrize("form", [TapeGame, CompiledGame])
def test_it_can_be_paused_and_branched(form):
    match = CardMatch(table(), KEY)
    game = form(match)
    game.start(5)
    while question := game.question:
        if question.decision == "killer" and question.seat == 1:
            saved = game.save()
            game.step(question.options[-1])
            game.restore(saved)
        game.step()
    assert game.tape.moves == tuple(match.play_plain(5).moves)


def test_a_copy_is_the_file_as_it_stands_and_gives_the_exact_figures(balance):
    assert balance("init --game Mine --like escalpo").said.endswith(
        "Next: balance sweep Mine.py --strategy greedy_hunter"
    )
    original = Path(rules.__file__).read_text("utf-8")
    assert Path("Mine.py").read_text("utf-8") == original.replace("Escalpo", "Mine").replace("rules.py", "Mine.py")
    results = tb.sweep("Mine.py", players=3, strategy="greedy_hunter:focus=4", games=60_000, experiments=False)
    for seat, exact in enumerate([0.30035, 0.33177, 0.36789], 1):
        assert_rate(win_rate(results, seat), exact)
    assert_measure(measure(results, "shared_win"), 0.08014)
