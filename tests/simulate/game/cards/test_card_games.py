"""Games with cards, as a designer meets them. One game holds most cases, since each takes seconds to compile."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.compile import machine
from tabletop_balance.simulate.learning import training
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.tallies import CHOICES, DEALT, OUTCOMES
from tests.helpers import EXAMPLES, assert_measure, measure, write
from tests.settings import setting

DRAFT = '''
    import numpy as np
    import tabletop_balance as tb

    measures = {"dealt": "", "odds": "", "spells": "", "passes": ""}
    game = tb.Game("Draft", players=[2, 3], settings={"slip": 0}, measures=measures)
    columns = {"cost": int, "power": int, "odds": float, "type": ["ally", "spell"]}
    game.sheet("cards", "draft.csv", columns=columns, price="cost", plain="Pawn")
    used = game.pile("used", seen_by="all")
    deck = game.pile("deck", seen_by="nobody", refill=used)
    row = game.pile("row", seen_by="all")
    hand = game.pile("hand", per_seat=True, seen_by="owner")
    take = game.decision("take", options=row, may_pass=True)
    spy = game.decision("spy", options="players")

    @take
    def nosy(view, option, rules):
        """Plays by every kind of field, so that plain and compiled play must agree on them all."""
        seen = view.others_hand[-1, option] + view.deck[option] + view.hand[option] + view.row[option]
        return 1 + (7 * seen + view.deck_top + view.used_top + view.others_hand_size[0] + len(rules.cards)) % 5

    @game.rules
    def play(table, rules):
        cards = rules.cards
        table.fill(used)
        table.deal(deck, hand, 2)
        table.count("dealt", table.total(cards.power, hand[0]))
        table.count("odds", table.total(cards.odds, hand[0]))
        table.count("spells", table.total(cards.spell, hand[0]))
        table.fill(row, cards.ally)
        scores = np.zeros(table.players, np.int64)
        for seat in range(table.players):
            table.peek(seat, hand[table.choose(spy, seat)])
            table.move(table.reveal(deck, 1) * seat * (2 - seat), deck, used, True)
            table.move(table.peek(seat, deck, 1), deck, deck, True)
            table.move(table.reveal(hand[0], 1), hand[0], hand[0], True)
            card = table.choose(take, seat, budget=3)
            table.count("passes", card == 0)
            table.move(card, row, hand[seat])
            table.say("Seat {} has taken {}.", seat + 1, cards.name[card])
            for held in table.cards(hand[seat]):
                scores[seat] += cards.power[held]
        if rules.slip and table.below(3000) == 0:
            if rules.slip == 1:
                table.move(cards["Pawn"], row, used)
            if rules.slip == 2:
                table.size(hand[table.players])
            table.add(cards["Dragon"], row)
        return table.highest(scores)
'''
SHEET = """
    Title,Art,Cost,Power,Odds,Type,Copies,Players
    Pawn,a.png,,,,,4x,
    Knight,b.png,2,3,50%,Ally,3,
    Queen,c.png,5,9,0.25,Ally - Spell,1,
    Hex,d.png,1,-2,,spell,2,
    Bishop,e.png,3,4,,ally,2,3+
"""
PAWN, KNIGHT, QUEEN, HEX, BISHOP = range(1, 6)


@pytest.fixture(autouse=True)
def _files(_empty_folder):
    write("draft.py", DRAFT)
    write("draft.csv", SHEET)


def table_for(players=2, **rules):
    return setting("draft.py", players=players, strategy="nosy", set=rules)


def sweep(games=20_000, **study):
    return tb.sweep("draft.py", **{"players": 2, "strategy": "nosy"} | study, games=games, experiments=False)


@pytest.mark.parametrize(("players", "cards", "power"), [(2, 10, 14), (3, 12, 22)])
def test_a_deal_has_the_sheets_averages(players, cards, power):
    results = sweep(players=players)
    for name, total in (("dealt", power), ("odds", 1.75), ("spells", 3)):
        assert_measure(measure(results, name), 2 * total / cards)


def test_compiled_games_are_the_plain_ones():
    match = table_for(3).prepare(1)
    told = "\n".join(line for number in range(150) for line in match.replay(number).told())  # Each compares the two.
    for words in ("2 chooses Bishop (take).", "Seat 2 has taken Bishop.", "3 chooses seat 1 (spy).", "is refilled"):
        assert words in told
    assert "Knight goes from the row to seat 1's hand." in told
    assert "Queen (take)" not in told
    assert not re.search(r"Seat (\d) chooses seat \1", told)


def test_edits_and_hundreds_of_new_rows_need_no_compiling():
    table_for().prepare(1)
    compiled = set(machine._loaded)
    assert_measure(measure(sweep(set={"cards.knight.POWER": 13}), "dealt"), 2 * 44 / 10)
    write(
        "many.csv", "name,cost,power,odds,type\nPawn,,,,\n" + "".join(f"C{n},{n % 5},{n},,ally\n" for n in range(499))
    )
    counts = table_for(cards="many.csv", **{"cards.C4.cost": 0}).prepare(1).play(0, 20_000)
    offered, taken = counts[CHOICES + "take"][0].T
    affordable = [True, False, *(number % 5 <= 3 or number == 4 for number in range(499))]
    assert offered.tolist() == [20_000 * each for each in affordable]
    assert ((taken > 0).tolist(), taken.sum()) == (affordable, 20_000)
    assert set(machine._loaded) == compiled


def test_a_run_keeps_its_sheet_whole_and_replays_from_it(balance):
    flags = "sweep draft.py --players 2 --strategy nosy --games 100 --no-report"
    read = balance(f"{flags} --out first").err
    assert 'Read 12 cards (5 different, names from "Title"' in read
    assert 'Columns not read: "Art".' in read
    balance(f"{flags} --set cards.Hex.power=1 --out second")
    assert "Hex, power -2 to 1" in balance("compare first second").said
    whole = Folder(Path("second")).load().results[0].setting.rules["cards"]["whole"]
    assert whole["headings"][:4] == ["Title", "Art", "Cost", "Power"]
    assert whole["rows"][3] == ["Hex", "d.png", "1", "1", "", "spell", "2", ""]
    before = balance("replay first 7").out
    write("draft.csv", SHEET.replace("Knight,b.png,2,3", "Squire,b.png,1,1"))
    assert balance("replay first 7").out == before
    Path("draft.csv").unlink()
    assert balance("replay first 7").out == before
    assert "cannot read draft.csv" in balance(flags, code=2).err


def test_cells_are_varied_tuned_and_listed(balance, refused):
    rows = sweep(vary={"cards.Queen.power": [9, 109]}).measures.query("measure == 'dealt'")
    for row, power in zip(rows.itertuples(), (14, 114), strict=True):
        assert_measure(row, 2 * power / 10)
    assert rows["cards.Queen.power"].tolist() == [9, 109]
    flags = "draft.py --players 2 --strategy nosy --no-report"
    said = balance(f"tune {flags} --allow cards.Knight.power=0..9 --target dealt=4.3..4.9 --out tuned").said
    assert "Set cards.Knight.power=6 " in said
    assert "cards.Pawn.cost" in balance("rules draft.py").said
    assert 'Did you mean "Queen"?' in refused(f"sweep {flags} --set cards.Quen.cost=1")
    assert 'Did you mean "cost"?' in refused(f"sweep {flags} --set cards.Queen.cots=1")
    assert '"1.5" is not a whole number' in refused(f"sweep {flags} --set cards.Queen.cost=1.5")


def test_a_bar_binds_one_seat_and_yields_when_nothing_else_is_left():
    table = table_for()
    barred = replace(table, bars={(1, "take"): [KNIGHT], (0, "spy"): [0]}, luck=table.identity)
    free, bound = (each.prepare(1).play(0, 2000) for each in (table, barred))
    assert free[CHOICES + "take"][1, KNIGHT].min() > 0
    assert bound[CHOICES + "take"][1, KNIGHT].tolist() == [0, 0]
    assert bound[CHOICES + "spy"][0, 0].tolist() == [2000, 2000]
    # On the same luck, all that comes before the bar is the same.
    assert (bound[CHOICES + "take"][0] == free[CHOICES + "take"][0]).all()
    assert barred.identity != table.identity
    assert "Seat 2 passes (take)." in barred.prepare(1).replay(3).told()


def test_a_swap_gives_one_seat_the_plain_card():
    table = table_for()
    swapped = replace(table, swaps={(0, "cards"): [QUEEN]}, luck=table.identity)
    usual, changed = (each.prepare(1).play(0, 2000) for each in (table, swapped))
    assert (usual[DEALT + "cards"] == changed[DEALT + "cards"]).all()
    assert usual[DEALT + "cards"].sum(axis=1).tolist() == [4000, 4000]
    lost = (usual["measure:dealt"][1] - changed["measure:dealt"][1]) / 1000
    assert lost == 9 * usual[DEALT + "cards"][0, QUEEN] > 0


def test_without_a_plain_card_a_swap_gives_any_other_by_its_copies():
    write("draft.py", DRAFT.replace(', plain="Pawn"', ""))
    table = table_for()
    usual, changed = (
        each.prepare(1).play(0, 20_000)
        for each in (table, replace(table, swaps={(0, "cards"): [QUEEN]}, luck=table.identity))
    )
    queens = usual[DEALT + "cards"][0, QUEEN]
    instead = 9 - (usual["measure:dealt"][1] - changed["measure:dealt"][1]) / 1000 / queens
    assert abs(instead - 5 / 9) < 4 * 1.9 / queens**0.5


def test_a_game_without_cards_can_be_barred_and_is_otherwise_the_same():
    table = setting(EXAMPLES / "pig.py", players=2, strategy="random")
    name = table.game.decisions[0].name
    usual, counted, barred = (
        replace(table, bars=bars, luck=table.identity).prepare(1).play(0, 50)
        for bars in ({}, {(0, name): []}, {(0, name): [1]})
    )
    assert CHOICES + name not in usual
    assert tallies.to_json({key: counted[key] for key in usual}) == tallies.to_json(usual)
    assert counted[CHOICES + name][:, :, 1].min() > 0
    assert barred[CHOICES + name][0, 1, 1] < counted[CHOICES + name][0, 1, 1] / 2


def test_a_learned_player_needs_no_view_of_its_own():
    table = self_play(table_for(3))
    player = training.train(table.game.arena(table, table.key(1)), 1, decisions=200_000).player
    match = table.game.prepare(self_play(table, player), table.key(2))
    offered, taken = match.play(0, 2000)[CHOICES + "take"][0].T
    assert taken[BISHOP] > 0.7 * offered[BISHOP] > 0  # The most power that it can afford.
    assert match.replay(0).events
    barred = replace(table, bars={(0, "take"): [BISHOP]})
    counts = table.game.prepare(self_play(barred, player), table.key(2)).play(0, 500)
    assert (counts[CHOICES + "take"][:, BISHOP, 1] > 0).tolist() == [False, True, True]
    assert np.sum(counts[OUTCOMES][0]) == 500


def line_of(text):
    return next(number for number, line in enumerate(Path("draft.py").read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("slip", "line", "words"),
    [
        (1, 'cards["Pawn"]', "there is no Pawn in the row"),
        (2, "hand[table.players]", "seats are 0 to 1"),
        (3, "Dragon", 'draft.csv has an unknown card "Dragon"'),
    ],
)
def test_a_rare_mistake_stops_at_its_line(slip, line, words):
    with pytest.raises(tb.BalanceError, match=f"line {line_of(line)}: .*{words}"):
        sweep(set={"slip": slip}, games=100_000)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("table.fill(used)", "table.fill(hand)", r"Say whose: hand\[seat\]"),
        ("table.fill(used)", "table.fill(used[0])", "used is a single pile"),
        ("table.fill(used)", 'table.add("Pawn", used)', r'rules.cards\["Pawn"\]'),
        ("table.fill(used)", "table.add(6, used)", "there is no card 6"),
        ("table.fill(used)", "table.add(1, used, 2001)", "at most 2,000 cards"),
        ("table.fill(used)", "table.draw(used, used)", "to the same pile"),
        ("table.fill(used)", "table.draw(used, row, -1)", "cannot be negative"),
        ("table.fill(used)", "table.move(used, row, 1)", "not a pile"),
        ("table.fill(used)", "table.total(cards.powr, row)", 'Did you mean "power"'),
        ("table.fill(used)", "table.choose(spy, 0, budget=2)", "a budget is for a choice of cards"),
        ("table.fill(used)", "table.choose(spy, 0, allowed=[True, False])", "no option of `spy` is allowed"),
        ("table.fill(used)", "table.choose(take, 0, allowed=[True])", "an entry for each card"),
        ("table.deal(deck, hand, 2)", "table.deal(deck, row, 2)", "a pile that each seat has"),
        ("options=row", "options=deck", "nobody sees deck"),
        ("options=row", 'options="crads"', 'Did you mean "cards"'),
        ('"row", seen_by="all"', '"row", seen_by="owner"', "seen_by is"),
        ('"row", seen_by="all"', '"deck_size", seen_by="all"', 'two fields called "deck_size"'),
        ('price="cost"', 'price="odds"', "whole numbers"),
        ('"cards", "draft.csv"', '"slip", "draft.csv"', "already the name of a setting"),
    ],
)
def test_a_mistake_names_its_line(right, wrong, words):
    write("draft.py", DRAFT.replace(right, wrong))
    with pytest.raises(tb.BalanceError, match=f"line {line_of(wrong)}: .*{words}"):
        table_for().prepare(1)


def test_a_kind_may_be_any_words_or_a_symbol():
    sheet = write("any.csv", "name,effect,suit,# in deck\nA,Draw Two,♠,3\nB,7,♥,1\nC,pass,♥,2\n").resolve()
    game = tb.Game("Kinds", players=2)
    game.sheet("cards", sheet, columns={"effect": ["draw two", "7", "pass"], "suit": ["♠", "♥"]})
    game.rules(lambda table, rules: 0)
    cards = tb.position(game).rules.cards
    assert [(cards.effect[card], cards.suit[card]) for card in cards] == [("draw two", "♠"), ("7", "♥"), ("pass", "♥")]
    assert (cards.draw_two[1], cards.effect_7[2], cards.effect_pass[3], cards.draw_two[2]) == (True, True, True, False)
    assert cards.qty.tolist() == [0, 3, 1, 2]


@pytest.mark.parametrize(
    ("kind", "cure"), [(str, "list the words"), (["a/b"], "none of"), (["Red", "red"], "different"), ([1], "in quotes")]
)
def test_kinds_that_no_cell_could_name_are_refused(kind, cure):
    with pytest.raises(tb.BalanceError, match=cure):
        tb.Game("Kinds", players=2).sheet("cards", "any.csv", columns={"effect": kind})


def test_a_mask_may_be_an_array_a_list_or_none_from_turn_to_turn():
    write("row.csv", "\n".join(["name,points", *(f"Card {number},{number}" for number in range(1, 71))]))
    rules = """\
import numpy as np
import tabletop_balance as tb
game = tb.Game("Masks", players=2, measures={"taken": ""})
game.sheet("cards", "row.csv", columns=["points"])
row = game.pile("row", seen_by="all")
take = game.decision("take", options=row)
@take(highest=True)
def most(view, option):
    return option
@game.rules
def play(table, rules):
    table.fill(row, only=rules.cards.points != 66)
    low = rules.cards.points < 67
    for turn in range(3):
        table.count("taken", table.choose(take, 0, allowed=low if turn == 0 else list(low) if turn == 1 else None))
    return 0
"""
    table = setting(write("masks.py", rules), strategy="most")
    assert not table.obstacles
    assert measure(tb.sweep("masks.py", strategy="most", games=20, experiments=False), "taken").value == 65 + 65 + 70
