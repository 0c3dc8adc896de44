"""Every sentence is true of the data: reports of made-up runs, held against their own rows."""

import functools
import itertools
import random
import re

import pytest

import tabletop_balance as tb
from tabletop_balance.reports.document import Chart, Finding, TextTable
from tabletop_balance.reports.sections import verdicts as sentences
from tabletop_balance.reports.sections.fairness import Topic, yes_if_overpowered
from tabletop_balance.reports.sections.play import printed_first
from tests import made_up
from tests.helpers import USUAL

OVER, UNDER = "overpowered", "underpowered"
STYLES = ["bold", "shy"]
STUDIES = {
    "one table": {"players": 3, "strategy": "bold"},
    "styles": {"players": 2, "strategy": STYLES},
    "styles and sizes": {"players": [2, 4], "strategy": STYLES},
    "a what-if": {"players": 3, "strategy": STYLES, "vary": {"catch_up": "off,on"}},
    "two what-ifs": {"players": 3, "strategy": "bold", "vary": {"goal": "9..11", "catch_up": "off,on"}},
    "a mixed character": {"players": 3, "strategy": "bold", "set": {"strategy@Ada": "shy"}},
    "a mixed seat": {"players": 3, "strategy": STYLES, "set": {"strategy@1": "shy"}},
    "compared": {"players": [2, 3], "strategy": STYLES, "compared": ["players", "strategy"]},
    "cards": {"game": "escalpo", **USUAL},
    "cards in styles": {"game": "escalpo", **USUAL, "players": [3, 4], "killer": ["hunter", "forgetful"]},
    "cards, mixed": {"game": "escalpo", **USUAL, "vary": {"killer@Serena": "hunter,likeliest"}},
    "cards, a what-if": {"game": "escalpo", **USUAL, "vary": {"bonus": "1,2"}},
    "dice": {"game": "voodoo", "players": [3, 4]},
    "dice, a what-if": {"game": "voodoo", "players": 3, "strategy": "chaser", "vary": {"equal_turns": "off,on"}},
}
QUESTIONS = {
    "Are the characters equal?": "character",
    "Is Zeca overpowered?": "character",
    "Does going first win?": "seat",
    "Is the killer seat overpowered?": "seat",
}


@functools.cache
def planned(name):
    return made_up.plan(**STUDIES[name])


def answers(findings):
    return {answer.question: answer for part in findings._document.parts for answer in part.findings}


def texts(findings):
    for block in (
        block for part in findings._document.parts for each in part.sections for block in [*each.printed, *each.blocks]
    ):
        if isinstance(block, TextTable):
            yield from map(" | ".join, block.rows)
        elif isinstance(block, Finding):
            yield block.reading
        elif isinstance(block, Chart | str):
            yield block if isinstance(block, str) else block.title


def said(findings, question):
    return answers(findings)[question].reading


def over_all_play(results, by, only=""):
    """The whole verdict on every setting, in the words that a finding uses for each kind of play."""
    settings = results._run.results
    topic = Topic(by, "", "", yes_if_overpowered, only) if only else Topic.of(by, settings[0])
    having = [each for each in settings if topic.rates([each])]
    return printed_first(having, functools.partial(topic.answer, in_full=True))


def assert_no_gap_is_hidden(finding, rows):
    """Whichever play shows it."""
    if not any(row["mixed"] for row in rows) and "It is Zeca who stands out" not in finding.answer:
        said = finding.reading.removeprefix(finding.question)
        assert {each for each in (OVER, UNDER) if each in said} == {row["verdict"] for row in rows} & {OVER, UNDER}


def rows_of(results, by):
    """As in win_rates.csv, and whether a player of their own sets any of them apart."""
    rows = [row for row in results._sheets()["win_rates"]().rows if row["by"] == by]
    for row in rows:
        slots = [slot for slot in row if "@" in slot and slot[-1].isdigit() == (by == "seat")]
        row["mixed"] = any(row[slot].split(":")[0] != row[slot.split("@")[0]].split(":")[0] for slot in slots)
        row["setting"] = tuple(row.values())[: list(row).index("by")]
    return rows


def named(subject, names):
    """Whom a subject such as `Everyone but Ada` or `Seat 2, like seat 3,` stands for."""
    found = {name for name in names if re.search(rf"\b{name}\b", subject)}
    return names - found if " but " in subject else found


def claims_in(text, names):
    """Each claim's names, its verdict, and whether it is made of all of them."""
    for sentence in re.split(r"(?<=[.:]) ", text):
        if found := re.match(rf"(.*?) (?:is|can be) ({OVER}|{UNDER}):", sentence):
            yield named(found[1], names), found[2], True
        elif found := re.match(rf"(.*?) fares about the same, .* shown to be ({OVER}|{UNDER}):", sentence):
            yield named(found[1], names), found[2], False


def scopes(text, rows):
    """The parts of an answer, each with the rows that it speaks of."""
    if not (
        found := re.match(
            r"As printed: (.*?) With (?:other values of [^:]*|(?:goal=\d+, )?(?:catch_up|bonus|equal_turns)=\w+): (.*)",
            text,
        )
    ):
        return [(text, rows)]
    printed = {"goal": "10", "catch_up": "off", "bonus": "1", "equal_turns": "off"}
    usual = [row for row in rows if all(str(row.get(key, value)) == value for key, value in printed.items())]
    return [(found[1], usual), (found[2], [row for row in rows if row not in usual])]


def assert_true_of(question, text, rows):
    even = [row for row in rows if not row["mixed"]]
    if all(row["verdict"] not in (OVER, UNDER) for row in rows if row["mixed"]):
        even = rows
    else:
        assert "The players differ" in text
    names, verdicts = {row["name"] for row in rows}, {row["verdict"] for row in even}
    held = {(row["name"], row["verdict"]) for row in even}
    claims = list(claims_in(text, names))
    for group, verdict, of_all in claims:
        if len(group) < len(names) - 1 or len({row["players"] for row in rows}) == 1:  # "Every seat" varies with size.
            assert (all if of_all else any)((name, verdict) in held for name in group), group
    for wins, fair in re.findall(r"wins ([\d.]+) games? in 100; fair is (\d+(?:\.\d)?)", text):
        digits = len(wins.partition(".")[2])
        assert (wins, fair) in {tuple(f"{100 * row[key]:.{digits}f}" for key in ("win_rate", "fair")) for row in rows}
    assert (" is fair, to within" in text) == (verdicts == {"fair"})
    for verdict in (OVER, UNDER):
        assert (verdict in text) == (verdict in verdicts)
    assert_no_reversal_is_hidden(text, even, claims, names)
    if QUESTIONS.get(question) == "seat":
        first = {row["verdict"] for row in even if row["name"] == "1"}
        assert text.startswith("Yes.") == (first == {OVER})
        assert text.startswith("No.") == (bool(first) and first <= {"fair", UNDER})
        assert text.startswith("It depends.") == ({OVER, UNDER} <= first)
    elif question == "Is Zeca overpowered?":
        assert text.startswith("Yes.") == (verdicts == {OVER})
        assert not text.startswith("No") or verdicts <= {"fair", UNDER}
        assert not text.startswith("It depends.") or OVER in verdicts
    elif question == "Are the characters equal?":
        assert text.startswith("Yes.") == (verdicts == {"fair"})
        assert text.startswith("No") == bool(verdicts & {OVER, UNDER})


def assert_no_reversal_is_hidden(text, rows, claims, names):
    either_way = named(" ".join(re.findall(r"either way for ([^.]*)", text)), names)
    for one, other in itertools.permutations(rows, 2):
        is_same = (one["name"], one["players"]) == (other["name"], other["players"])
        if is_same and (one["verdict"], other["verdict"]) == (OVER, UNDER) and one["name"] not in either_way:
            assert {verdict for group, verdict, _ in claims if one["name"] in group} == {OVER, UNDER}, one["name"]
            assert text.count("With ") >= 2


@pytest.mark.parametrize("study", STUDIES)
def test_no_summary_contradicts_its_rows_or_hides_a_reversal(study):
    for seed in range(12 if study == "dice" else 40):
        results = made_up.any_results(planned(study), seed)
        assert not re.search(r"\b(nan|inf|None)\b(?! of)", " ".join(texts(results))), seed
        for question, answer in answers(results).items():
            if by := QUESTIONS.get(question):
                every = rows_of(results, by)
                rows = [row for row in every if row["name"] == "Zeca" or "Zeca" not in question]
                print(seed, answer.reading)
                assert_no_gap_is_hidden(answer, rows)
                for text, some in scopes(over_all_play(results, by, "Zeca" * ("Zeca" in question)), rows):
                    assert_true_of(question, text, some)
                if re.search(f"(Here|In every setting) the {by}s are exactly equal", " ".join(texts(results))):
                    assert all(row["low"] <= row["fair"] <= row["high"] for row in every)


@pytest.mark.parametrize("study", ["styles and sizes", "a mixed seat", "cards in styles", "dice, a what-if"])
def test_no_comparison_contradicts_its_rows_or_hides_a_reversal(study):
    before, after = planned(study), made_up.plan(**STUDIES[study], seed=1)
    change = {"escalpo": {"bonus": 2}, "voodoo": {"goal": 9}}.get(STUDIES[study].get("game"), {"goal": 9})
    changed = made_up.plan(**STUDIES[study] | {"set": STUDIES[study].get("set", {}) | change})
    for seed in range(15):
        old = made_up.any_results(before, seed)
        assert "Only the seed differs" in said(tb.compare(old, made_up.any_results(after, seed)), "What changed?")
        comparison = tb.compare(old, made_up.any_results(changed, seed + 100))
        assert not re.search(r"\b(nan|inf)\b", " ".join(texts(comparison)))
        rows = [row for row in comparison._sheets()["changes"]().rows if row["by"] != "measure"]
        moved = [row for row in rows if row["low"] > 0 or row["high"] < 0]
        text, flips = said(comparison, "What moved?"), sum(row["flipped"] for row in rows)
        assert (f"? {len(moved)} of " in text) == bool(moved)
        if moved:
            assert f"a change of {100 * max((row['change'] for row in moved), key=abs):+.1f}" in text
        ways = {(row["by"], row["name"], row["players"], row["change"] > 0) for row in moved}
        assert len(ways) == len({way[:3] for way in ways}) or "The direction depends" in text
        assert re.match(
            rf"{flips}\b" if flips else "None|Unknown", answers(comparison)["Which verdicts flipped?"].answer
        )


@pytest.mark.parametrize(
    "study",
    [
        {"players": 2},
        {"game": "escalpo", "players": 3, "survivor": ["wary", "greedy"]},
        {"game": "voodoo", "players": 2},
    ],
)
def test_no_tournament_contradicts_its_rows(study):
    manifest, openings = made_up.plan(kind="tournament", **study), set()
    for seed in range(25):
        results = made_up.any_results(manifest, seed) if seed % 2 else ranked_tournament(manifest, seed)
        assert not re.search(r"\b(nan|inf)\b", " ".join(texts(results)))
        rows, ranking = (results._sheets()[name]().rows for name in ("tournament", "ranking"))
        beats = {(row["challenger"], row["field"]) for row in rows if row["low"] > row["fair"]}
        beats -= {(row["field"], row["field"]) for row in rows}
        skill_text, dominance = (answer.answer for answer in answers(results).values())
        is_whole = "unfinished" not in skill_text
        assert bool(beats) == skill_text.startswith(("A l", "At least")) or (beats and not is_whole)
        specs = [row["strategy"] for row in ranking]
        winners = [a for a in specs if all((a, b) in beats and (b, a) not in beats for b in specs if b != a)]
        assert dominance.startswith("Yes") == bool(winners) or not is_whole
        known = [row["win_rate"] for row in ranking if row["win_rate"] >= 0]
        assert known == sorted(known, reverse=True)
        openings.add(dominance.split(".")[0])
    assert {"Yes", "None is shown to be"} <= openings


def ranked_tournament(manifest, seed):
    pick = random.Random(seed)
    skill = {each.varied["field"]: pick.randrange(6) / 50 for each in manifest.settings}
    return made_up.results(manifest, lambda each: edge_of(each, lambda a, b: skill[a] - skill[b]), seed=seed)


def edge_of(setting, lead):
    return {str(setting.varied["seat"]): lead(setting.varied["challenger"], setting.varied["field"])}


def test_skill_matters_where_strategies_beat_each_other_in_turn():
    order = ["bold", "shy", "random"]
    results = made_up.results(
        made_up.plan(kind="tournament", players=2),
        lambda s: edge_of(s, lambda a, b: [0, 0.3, -0.3][(order.index(a) - order.index(b)) % 3]),
    )
    assert said(results, "How much does skill matter here?").count("A lot.") == 1
    assert "? No. " in said(results, "Is any strategy dominant?")


def test_the_games_win_over_a_declared_symmetry():
    results = made_up.results(planned("cards"), lambda _: {"Zeca": 0.07})
    assert "character" in results._run.results[0].setting.symmetries
    assert "Yes. Zeca is overpowered: wins 40 games" in said(results, "Is Zeca overpowered?")
    assert not re.search("characters are exactly equal|exactly as strong", " ".join(texts(results)))


@pytest.mark.parametrize(("slot", "subject"), [("Serena", "Serena"), ("Zeca", "Zeca"), ("2", "Seat 2")])
def test_a_better_player_is_not_an_overpowered_seat_or_character(slot, subject):
    manifest = made_up.plan("escalpo", **USUAL, set={f"killer@{slot}": "likeliest"})
    results = made_up.results(manifest, lambda _: {slot: 0.07})
    assert re.search(rf"{subject}'s player \(.*?\) does better: wins 40", " ".join(results.summary().split()))
    findings = [text for text in texts(results) if "The computer played" not in text]
    assert not re.search(r"powered(?!\?)", " ".join([*findings, sentences.unfair_note(results._run.rates)]))


def test_two_styles_that_favour_different_seats_are_both_told():
    results = made_up.results(planned("styles"), lambda s: {"1": 0.1 if s.style == "bold" else -0.08})
    text = said(results, "Does going first win?")
    assert "? It depends. With bold: Seat 1 is overpowered: wins 60 games" in text
    assert "With shy: Seat 2 is overpowered: wins 58 games" in text


def test_two_styles_that_favour_different_characters_are_both_told():
    results = made_up.results(planned("styles"), lambda s: {"Ada": 0.03} if s.style == "bold" else {"Cy": 0.02})
    assert re.search("With bold: Ada is overp.*With shy: Cy is overp", said(results, "Are the characters equal?"))


def test_the_printed_game_comes_before_the_what_if():
    results = made_up.results(planned("dice, a what-if"), lambda s: {"1": 0.08 * (not s.rules["equal_turns"])})
    text = said(results, "Does going first win?")
    assert re.search(r"\? As printed: Yes. Seat 1 is overp.* With equal_turns=on: No. Every seat is fair", text)


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("mode", ["basic", "essential"], "at mode=basic to 40.* at mode=essential"),
        ("killer", ["random", "hunter:lean=3"], "at killer=random to 40.* at killer=hunter:lean=3"),
        ("players", [4, 3], r"at players=4 \(fair is 25.0\) to 40.* at players=3 \(fair is 33.3\)"),
    ],
)
def test_a_compared_axis_is_told_like_any_setting(key, values, expected):
    manifest = made_up.plan("escalpo", **USUAL | {key: values}, compared=[key])
    results = made_up.results(manifest, lambda s: {"Zeca": 0.07 * (s is manifest.settings[1])})
    assert re.search(f"moves Zeca's wins in 100 most: .*{expected}", said(results, f"What does {key} change?"))


def test_a_table_size_is_judged_against_its_own_fair_share():
    results = made_up.results(planned("compared"), lambda _: {})
    assert "moves nobody's gap from the fair share" in said(results, "What does players change?")


def test_a_what_if_that_cuts_both_ways_says_so():
    def edges(setting):
        return {"Ada": setting.rules["catch_up"] * (0.1 if setting.style == "bold" else -0.05)}

    verdict = answers(made_up.results(planned("a what-if"), edges))["What does catch_up change?"].answer
    assert re.search(r"to 43.\d at catch_up=on. That is for bold. For shy it goes the other way: .* to 28", verdict)


def test_equals_on_the_margins_edge_are_spoken_of_as_one():
    manifest, verdicts = planned("cards in styles"), set()
    for seed in range(10):
        results = made_up.results(manifest, lambda _: {"Zeca": -0.062}, seed=seed)
        verdicts |= {row["verdict"] for row in rows_of(results, "character") if row["name"] != "Zeca"}
        (section,) = [each for each in results._document.parts[0].sections if each.title == "Characters"]
        assert not re.search("Serena|Bocão|Jaime|Frederico|Tati", repr(section.blocks))
        assert "It is Zeca who stands out" in repr(section.blocks)
    assert verdicts == {OVER, "undecided"}


def test_the_barred_players_range_covers_every_trial_and_a_reversal_is_said():
    def measures(setting):
        wins = {"4 dice": 0.28, "5 dice": 0.18, "6 dice": 0.03}.get(setting.varied.get("variant"), 0.12)
        return {"no_reroll_win_rate": wins}

    results = made_up.results(planned("dice"), lambda _: {}, measures=measures)
    text = said(results, "What is the reroll rule worth?")
    assert "wins 18 games in 100; fair is 25. With 4 dice it is the reverse: 28 in 100." in text
    assert "3 to 28 games in 100 over the assumptions tried" in text
    assert "whether rerolling pays changes" in said(results, "How sure is this?")


@pytest.mark.parametrize(
    ("unfinished", "edge", "verdict", "is_hopeless"),
    [
        (0.98, 0, "undecided", True),
        (0.03, 0, "undecided", True),
        (0.2, 0.1, "undecided", True),
        (0.001, 0, "fair", False),
        (0.2, 0.2, OVER, False),
    ],
)
def test_a_verdict_holds_however_the_unfinished_games_would_end(unfinished, edge, verdict, is_hopeless):
    results = made_up.results(
        planned("styles"), lambda _: {"1": edge}, games=3_000_000, unfinished=lambda _: unfinished
    )
    row = rows_of(results, "seat")[0]
    assert row["verdict"] == verdict
    assert (row["low"], row["high"]) == pytest.approx((0.5 + edge,) * 2, abs=0.015)
    finding = answers(results)["Does going first win?"]
    text = f"{finding.reading} {finding.advice}"
    assert ("the unfinished games could change the verdict. More games will not help" in text) == is_hopeless
    assert "would decide" not in text


def test_the_games_advised_allow_for_the_unfinished_ones():
    def seat(games):
        return made_up.results(planned("styles"), lambda _: {}, games=games, unfinished=lambda _: 0.015)._run.rates[-1]

    assert seat(20_000).verdict == "undecided"
    assert seat(round(seat(20_000).games_to_decide)).verdict == "fair"


def test_a_tiny_measure_shows_its_digits_and_one_never_seen_is_not_certain():
    results = made_up.results(planned("one table"), lambda _: {}, games=10**11, measures=lambda _: {"jackpots": 0.0004})
    assert re.search(r"jackpots \| .*? \| 0.00040 \| 0.00040 to 0.00040", " ".join(texts(results)))
    results = made_up.results(planned("one table"), lambda _: {}, measures=lambda _: {"jackpots": 0})
    assert re.search(r"jackpots \| [^|]* \| 0 in these games \| –", " ".join(texts(results)))


def test_one_seed_that_gave_other_games_is_not_called_the_same():
    old, new = (made_up.results(planned("one table"), lambda _: {}, seed=seed) for seed in (1, 2))
    assert "gave other games" in said(tb.compare(old, new), "What changed?")
    assert "played the same games" in said(tb.compare(old, old), "What changed?")
