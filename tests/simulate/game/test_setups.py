"""What is dealt before play, in made-up games whose win rates are known."""

import pytest

import tabletop_balance as tb
from tests.helpers import assert_rate

HOMES = ["North", "South", "East", "West"]
GAMES = {"games": 4000, "margin": 7, "strategy": "random"}


def rows(frame, by):
    return {row.name: row for row in frame[frame.by == by].itertuples()}


def verdicts(frame, by):
    return {name: row.verdict for name, row in rows(frame, by).items()}


def duel():
    """A seat wins in proportion to its strength. Ann has more in the West, and seat 1 in the Desert."""
    settings = {"might": dict.fromkeys(HOMES, 1), "combo": 0, "slope": 0}
    game = tb.Game("Duel", players=2, characters=["Ann", "Bo"], settings=settings)
    game.setup("home", HOMES)
    game.setup("board", ["Desert", "Forest"], per_seat=False)

    def strength(table, rules, seat):
        is_at_home = table.character(seat) == "Ann" and table.home[seat] == "West"
        is_uphill = seat == 0 and table.board == "Desert"
        return rules.might[table.home[seat]] + rules.combo * is_at_home + rules.slope * is_uphill

    @game.rules
    def play(table, rules):
        first, second = strength(table, rules, 0), strength(table, rules, 1)
        return 0 if table.chance(first / (first + second)) else 1

    return game


@pytest.fixture(scope="module")
def game():
    return duel()


def test_equal_setups_are_fair(game):
    results = tb.sweep(game, **GAMES)
    assert verdicts(results.win_rates, "home") == dict.fromkeys(HOMES, "fair")
    assert set(verdicts(results.win_rates, "board").values()) == {"fair"}
    assert sum(row.games for row in rows(results.win_rates, "home").values()) == 2 * 4000
    assert not set(results.table("pairings").verdict) & {"overpowered", "underpowered"}


def test_a_strong_home_is_found_and_stored(game):
    results = tb.sweep(game, set={"might.South": 3}, **GAMES)
    for name, row in rows(results.win_rates, "home").items():
        assert_rate(row, 3 / 4 if name == "South" else (1 / 4 + 1 / 2 + 1 / 2) / 3)
    assert verdicts(results.win_rates, "home")["South"] == "overpowered"
    assert tb.load(results.save("kept")).win_rates.equals(results.win_rates)


def test_a_board_that_favours_a_seat_is_found(game):
    found = rows(tb.sweep(game, set={"slope": 2}, **GAMES).win_rates, "board")
    exact = {"Desert: seat 1": 3 / 4, "Desert: seat 2": 1 / 4, "Forest: seat 1": 1 / 2, "Forest: seat 2": 1 / 2}
    for name, rate in exact.items():
        assert_rate(found[name], rate)
    assert [row.verdict for row in found.values()] == ["overpowered", "underpowered", "fair", "fair"]


def test_a_pair_that_is_too_strong_shows_in_the_table_against_characters(game):
    pairs = tb.sweep(game, set={"combo": 3}, **GAMES).table("pairings").query("by == 'home'")
    exact = {("West", "Ann"): 4 / 5, ("West", "Bo"): 1 / 2} | {(home, "Bo"): 2 / 5 for home in HOMES[:3]}
    for row in pairs.itertuples():
        assert row.low < exact.get((row.name, row.character), 1 / 2) < row.high
    assert pairs.query("verdict == 'overpowered'")[["name", "character"]].to_numpy().tolist() == [["West", "Ann"]]


def test_a_setting_fixes_the_deal(game):
    results = tb.sweep(game, set={"home": "west/North", "seating": "listed", "board": "Forest"}, **GAMES)
    assert (list(rows(results.win_rates, "home")), rows(results.win_rates, "board")) == (["North", "West"], {})
    assert rows(results.win_rates, "home")["West"].win_rate == rows(results.win_rates, "seat")["1"].win_rate
    assert "is dealt the home West.\n" in results.replay(1)
    assert "The board is Forest." in results.replay(1)
    some = tb.sweep(game, set={"home": "East"}, **GAMES)
    assert rows(some.win_rates, "home")["East"].games == 4000
    with pytest.raises(tb.BalanceError, match=r'unknown home "Nort"\. Did you mean "North"'):
        tb.sweep(game, set={"home": "Nort"})


def test_in_a_cooperative_game_a_scenario_is_held_to_the_band_and_a_tool_to_the_others():
    game = tb.Game("Climb", players=2, cooperative=(0.4, 0.6))
    game.setup("tool", ["Rope", "Map", "Lamp", "Axe"])
    game.setup("peak", ["Hill", "Alp", "Spire"], per_seat=False)

    @game.rules
    def play(table, rules):
        chance = [0.65, 0.4, 0.15][table.peak] + 0.2 * ("Rope" in table.tool)
        return table.all_win() if table.chance(chance) else table.all_lose()

    rates = tb.sweep(game, **GAMES).win_rates
    assert verdicts(rates, "peak") == {"Hill": "too easy", "Alp": "on target", "Spire": "too hard"}
    rope = rows(rates, "tool")["Rope"]
    assert (rope.verdict, rope.fair) == ("overpowered", pytest.approx(0.4, abs=0.04))
    assert_rate(rope, 0.6)


def test_among_teams_a_role_is_held_to_its_team():
    game = tb.Game("Mole", players=3, teams=["Crew", "Spy"])
    game.setup("role", ["Spy", "Cook", "Mate"], seen_by="owner")
    game.setup("gadget", ["Radio", "Pen", "Hat"])
    game.setup("ship", ["Tug", "Liner"], per_seat=False)

    @game.rules
    def play(table, rules):
        for seat in range(3):
            table.join(seat, "Spy" if table.role[seat] == "Spy" else "Crew")
        has_radio = table.gadget[table.role.index("Spy")] == "Radio"
        chance = (0.2 if table.ship == "Tug" else 0.4) + 0.3 * has_radio
        return table.team_wins("Spy" if table.chance(chance) else "Crew")

    results = tb.sweep(game, **GAMES)
    rates = results.win_rates
    assert set(verdicts(rates, "role").values()) == {"fair"}
    assert_rate(rows(rates, "role")["Spy"], 0.4)
    radio = rows(rates, "gadget")["Radio"]
    assert (radio.verdict, radio.fair) == ("overpowered", pytest.approx((0.4 + 0.6 + 0.6) / 3, abs=0.02))
    assert_rate(radio, (0.6 + 0.7 + 0.7) / 3)
    assert [verdicts(rates, "ship")[f"{ship}: team Spy"] for ship in ("Tug", "Liner")] == ["underpowered", "fair"]
    side = results.replay(1, seat=2)
    assert (side.count("is dealt the role"), side.count("is dealt the gadget")) == (1, 3)


def test_alone_a_setup_is_judged_by_its_score():
    game = tb.Game("Patience", players=1, characters=["Ann", "Bo"])
    game.setup("start coins", [10, 20], per_seat=False)
    game.rules(lambda table, rules: table.highest([table.start_coins + table.roll(3) + int(table.character(0))]))
    results = tb.sweep(game, **GAMES)
    assert verdicts(results.table("scores"), "start coins") == {"10": "underpowered", "20": "overpowered"}
    for row in results.table("pairings").itertuples():
        assert row.low < int(row.name) + 2 + (row.character == "Bo") < row.high


@pytest.mark.parametrize("seen_by", ["all", "owner", "nobody"])
def test_a_hidden_setup_changes_no_view(seen_by):
    game = tb.Game("Secret", players=3)
    game.setup("goal", HOMES, seen_by=seen_by)
    ask = game.decision("ask", options=2)
    game.rules(lambda table, rules: table.choose(ask, 1))

    def view(*goals):
        at = tb.position(game, goal=goals)
        at.play()
        return at.question.view._asdict()

    shown = {"all": {"goal": "South", "others_goal": ["East", "North"]}, "owner": {"goal": "South"}, "nobody": {}}
    assert view("North", "South", "East") == shown[seen_by]
    assert (view("West", "South", "North") == shown[seen_by]) == (seen_by != "all")


def test_a_home_that_is_a_space_cannot_pass_for_another_space():
    game = tb.Game("Corners", players=2)
    game.grid("field", 2, 2)
    game.setup("home", ["b2", "a1"])
    game.rules(lambda table, rules: 0)
    at = tb.position(game, home=["b2", "a1"])
    assert (at.rules.field[at.table.home[0]], at.rules.field.distance(*at.table.home)) == (4, 2)
    with pytest.raises(IndexError):
        at.rules.field.x[at.table.home[0]]


@pytest.mark.parametrize(
    ("name", "values", "said"),
    [
        ("home", ["North"], "2 players need 2"),
        ("home", ["North", "north"], "different names"),
        ("home", ["Any", "Some"], 'other than "any"'),
        ("home", "North", "must be a list"),
        ("home", {"North", "South"}, "a set has none"),
        ("home", range(65), "at most 64"),
        ("seat", HOMES, "is taken"),
        ("goal", HOMES, "is taken"),
        ("roll", HOMES, "already has"),
    ],
)
def test_a_mistake_is_refused_at_its_line(name, values, said):
    with pytest.raises(tb.BalanceError, match=rf"test_setups.py, line \d+: .*{said}"):
        tb.Game("Mine", players=2, settings={"goal": 1}).setup(name, values)


def test_setups_compile_and_reach_strategies():
    game = tb.Game("Quest", players=3, settings={"reward": dict(zip(HOMES, range(4), strict=True))})
    game.setup("goal", HOMES)
    game.setup("wind", ["North", "South"], per_seat=False)
    go = game.decision("go", options=HOMES[::-1])

    @go
    def homing(view, option):
        return option == view.goal and option not in view.others_goal

    @game.rules
    def play(table, rules):
        for seat in range(table.players):
            table.gain(seat, rules.reward[table.choose(go, seat)] + 9 * (table.goal[seat] == table.wind))
        return table.highest()

    results = tb.sweep(game, **GAMES | {"strategy": "homing"}, set={"wind": "South"})
    (setting,) = results._settings
    assert not setting.game.obstacles(setting)
    for name, exact in {"North": 0, "South": 1, "East": 0, "West": 1 / 3}.items():
        assert_rate(rows(results.win_rates, "goal")[name], exact)


def test_tune_evens_out_the_homes_by_their_own_settings(game):
    study = {"strategy": "random", "margin": 3, "games": 20_000, "set": {"might.South": 3}}
    tuning = tb.tune(game, target="home", allow={"might.*": "1..3"}, **study)
    assert (tuning.met, tuning.changes) == (True, {"might.South": 1})


def test_tune_evens_out_the_seats_on_every_board(game):
    study = {"strategy": "random", "margin": 3, "games": 20_000, "set": {"slope": 2}}
    tuning = tb.tune(game, target="board", allow={"slope": "0..2"}, **study)
    assert (tuning.met, tuning.changes) == (True, {"slope": 0})
