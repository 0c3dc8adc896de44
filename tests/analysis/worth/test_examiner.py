"""How far a screening goes, in a game whose cards are all worth nothing."""

from collections import Counter

import pytest

from tabletop_balance._runs.output import RunOptions
from tabletop_balance._runs.runner import open_runner
from tabletop_balance.analysis.worth import examiner
from tabletop_balance.analysis.worth.allowance import Allowance
from tests.helpers import write
from tests.settings import setting

LOTS = """
import tabletop_balance as tb

game = tb.Game("Lots", players=[1, 2])
game.sheet("cards", "lots.csv", columns=["toss"])
deck, hand = game.pile("deck", seen_by="nobody"), game.pile("hand", per_seat=True, seen_by="owner")


@game.rules
def play(table, rules):
    table.fill(deck)
    table.shuffle(deck)
    # Each card names one of eight fair tosses.
    heads = table.below(256) >> rules.cards.toss[table.draw(deck, hand[0])] & 1
    return heads if table.players == 2 else table.highest([100 + 20 * heads])
"""


def first_look(monkeypatch, players=2, seconds=250):
    write("lots.csv", "name,toss\n" + "".join(f"Lot {toss},{toss}\n" for toss in range(8)))
    monkeypatch.setattr(examiner, "_ROUNDS", (1000, 1000, 1000))
    monkeypatch.setattr(examiner, "_LEAST_BUDGET", 1)
    monkeypatch.setattr(examiner, "_LONG_ROUND", 400_000)
    table = setting(write("lots.py", LOTS), players=players, strategy="random")
    with open_runner(RunOptions()) as runner:
        return examiner.Examiner(table, 1, 0.04, 0, runner.trainer(1).do, Allowance(seconds)).first_look()


def verdicts(look):
    return Counter(map(look.verdict, look.evidence))


def test_a_table_that_is_mostly_undecided_gets_a_long_round_if_that_is_afforded(monkeypatch):
    assert verdicts(first_look(monkeypatch)) == {"fine": 8}
    assert verdicts(first_look(monkeypatch, seconds=0))["undecided"] > 4


@pytest.mark.parametrize(("players", "scale"), [(2, 1), (1, 110)])
def test_a_worth_is_measured_against_a_whole_win_or_the_usual_score(monkeypatch, players, scale):
    look = first_look(monkeypatch, players, seconds=0)
    assert [each.scale for each in look.evidence.values()] == pytest.approx([scale] * 8, rel=0.02)
    assert look.margin == pytest.approx(0.04 * scale, rel=0.02)
