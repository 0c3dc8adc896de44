"""Rules of the examples, tested from positions as a designer would."""

import tabletop_balance as tb
from examples import fenmark, hedgerows, lantern_fair, low_tide, millrace, saltmarsh


class TestMillrace:
    def test_every_mill_makes_its_good_but_only_the_worker_is_paid(self):
        mills = [{"wool": 1, "iron": 2}, {"wool": 3}]
        at = tb.position(millrace.game, goods=[{}, {}], mills=mills, choices=["wool"], strategy="miller")
        millrace.take_turn(at.table, at.rules, 0)
        assert at.table.goods.tolist() == [[0, 0, 3, 0], [0, 0, 3, 0]]

    def test_a_plan_is_built_only_by_its_owner_and_paid_in_each_good(self):
        at = tb.position(
            millrace.game,
            market=["Aqueduct", "Coppice"],
            plans=[["Sawmill"], ["Saw Pit"]],
            goods=[{"wood": 1, "wool": 2, "iron": 1}, {}],
            choices=["clay", "Sawmill"],
            strategy="miller",
        )
        millrace.take_turn(at.table, at.rules, 0)
        assert sorted(at.asked[1].options) == ["Coppice", "Sawmill", "pass"]
        assert at.table.goods[0].tolist() == [1, 0, 0, 1]
        assert (at.table.mills[0, "wood"], at["points"], at["plans"][0]) == (1, [1, 0], [])

    def test_a_guild_scores_the_mills_of_its_good(self):
        at = tb.position(
            millrace.game,
            market=["Joiners' Guild"],
            goods=[{"wood": 3, "wool": 2}, {}],
            mills=[{"wood": 3, "clay": 1}, {"wood": 1}],
            choices=["iron", "Joiners' Guild"],
            strategy="miller",
        )
        millrace.take_turn(at.table, at.rules, 0)
        assert at["points"] == [6, 0]

    def test_what_the_barn_cannot_hold_spoils(self):
        at = tb.position(millrace.game, goods=[{"wood": 10}, {}], choices=["clay"], strategy="miller")
        millrace.take_turn(at.table, at.rules, 0)
        assert at.table.goods[0].tolist() == [8, 2, 0, 0]


class TestLanternFair:
    def test_a_card_that_is_too_dear_can_only_be_sold(self):
        hands = [["Dragon Gate", "Juggler"], ["Jade Shop", "Ice Cart"]]
        at = tb.position(lantern_fair.game, hand=hands, choices=["Dragon Gate", "Jade Shop", "sell", "open"])
        lantern_fair.pick_and_use(at.table, at.rules)
        assert [each.options for each in at.asked[2:]] == [["sell"], ["open", "sell"]]
        assert (at["coins"], at["points"], at["street"]) == ([7, 0], [0, 5], [[], ["Jade Shop"]])

    def test_hands_go_left_on_the_first_night(self):
        at = tb.position(lantern_fair.game, players=3)
        at.play()
        at["hand"] = [["Juggler", "Ice Cart"], ["Juggler", "Tea House"], ["Juggler", "Goldsmith"]]
        at.choose("Juggler", "Juggler", "Juggler", "sell", "sell", "sell")
        assert at["hand"] == [["Goldsmith"], ["Ice Cart"], ["Tea House"]]


class TestFenmark:
    def test_troops_muster_at_home_or_where_they_alone_are_the_most(self):
        troops = [{"Minster": 2, "Reed Fen": 1}, {"Minster": 1, "Reed Fen": 1}]
        at = tb.position(fenmark.game, home=["Saltby", "Coldham"], troops=troops, choices=["Minster", "pass"])
        fenmark.take_turn(at.table, at.rules, 0)
        assert at.asked[0].options == ["Saltby", "Minster"]

    def test_each_hit_sends_a_rival_home(self):
        at = tb.position(
            fenmark.game,
            home=["Saltby", "Coldham"],
            troops=[{"Minster": 3}, {"Kings Dyke": 3}],
            choices=["Saltby", ("Minster", "Kings Dyke", 3), "pass"],
            rolls=[5, 4, 6],
        )
        fenmark.take_turn(at.table, at.rules, 0)
        assert at["troops"] == [{"Saltby": 2, "Kings Dyke": 3}, {"Coldham": 2, "Kings Dyke": 1}]


class TestLowTide:
    def test_a_player_follows_suit_and_one_who_cannot_may_trump(self):
        hands = [["11 of Gulls"], ["6 of Gulls", "3 of Gulls", "10 of Stars"], ["1 of Stars", "9 of Crabs"]]
        played = ["11 of Gulls", "6 of Gulls", "1 of Stars"]
        at = tb.position(low_tide.game, players=3, hand=hands, trump=["5 of Stars"], choices=played)
        assert low_tide.play_trick(at.table, at.rules.cards, 0) == 2
        assert [each.options for each in at.asked[1:]] == [["3 of Gulls", "6 of Gulls"], ["9 of Crabs", "1 of Stars"]]
        assert at["points"] == [0, 0, 3]

    def test_a_jellyfish_of_another_suit_stings_the_winner(self):
        hands, played = [["2 of Gulls"], ["9 of Crabs"]], ["2 of Gulls", "9 of Crabs"]
        at = tb.position(low_tide.game, hand=hands, trump=["5 of Stars"], choices=played)
        assert low_tide.play_trick(at.table, at.rules.cards, 0) == 0
        assert at["points"] == [-1, 0]


class TestSaltmarsh:
    def test_a_spot_that_is_full_or_too_dear_is_closed(self):
        workers = [{}, {"Salt Pans": 1, "Ditches": 1}]
        at = tb.position(saltmarsh.game, workers=workers, goods=[{"fish": 2}, {}], choices=["Fish Market"])
        saltmarsh.place_worker(at.table, at.rules, 0)
        assert "Ditches" in at.asked[0].options
        assert not {"Salt Pans", "Smokehouse"} & set(at.asked[0].options)
        assert at.table.goods[0].tolist() == [0, 0, 0, 4]

    def test_kept_dice_count_with_those_rolled_again(self):
        rolls = ["pearl", "fish", "weed", "pearl", "fish", "pearl"]
        at = tb.position(saltmarsh.game, goods=[{}, {}], rolls=rolls, choices=["Sandbank", ["pearl", "pearl"]])
        saltmarsh.place_worker(at.table, at.rules, 0)
        assert (at.table.goods[0, "fish"], at["points"]) == (1, [6, 0])

    def test_a_worker_with_no_fish_costs_points(self):
        at = tb.position(saltmarsh.game, set={"rounds": 1})
        at.play()
        at.choose("Ditches", "Beach", "Ditches", "Beach", "Ferry", "Beach")
        assert (at["points"], at.winners()) == ([-2, 0], [1])


class TestHedgerows:
    def test_a_tile_goes_beside_another_and_scores_the_neighbours_that_it_likes(self):
        land = {"e5": {"meadow": 1}, "f5": {"meadow": 1}, "d6": {"pond": 1}}
        at = tb.position(hedgerows.game, land=land, row=["Deer Covert"], choices=[("Deer Covert", "e6"), "e6"])
        hedgerows.take_turn(at.table, at.rules, 0)
        assert ("Deer Covert", "e3") not in at.asked[0].options
        assert (at["points"], at["wardens"], at["reserve"]) == ([4, 0], [{"e6": 1}, {}], [2, 3])

    def test_no_warden_settles_in_a_stretch_that_has_one(self):
        land, wardens = {"e5": {"wood": 1}, "f5": {"wood": 1}}, [{}, {"f5": 1}]
        at = tb.position(hedgerows.game, land=land, wardens=wardens, row=["Thicket"], choices=[("Thicket", "d5")])
        hedgerows.take_turn(at.table, at.rules, 0)
        assert [each.decision for each in at.asked] == ["lay"]

    def test_a_stretch_scores_for_its_warden_whoever_laid_the_tiles(self):
        at = tb.position(hedgerows.game, set={"turns": 2}, draws={"bag": ["Mere", "Thicket", "Old Oak", "Barley"]})
        at.play()
        at.choose(("Thicket", "f5"), "f5", ("Old Oak", "g5"))
        assert (at["points"], at.winners()) == ([4, 2], [0])
