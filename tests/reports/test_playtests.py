"""The report of real playtests."""

import re
from dataclasses import replace
from pathlib import Path

from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.reports.playtests.report import document
from tabletop_balance.reports.render import pdf
from tests.analysis.playtests.made_up import UNEVEN, World, beside, record
from tests.helpers import pdf_pages

FAVOURITE = World(experts=1, reserved=True, expert_skill=2.0)
LEVEL = World(dict.fromkeys(UNEVEN, 0.0))


def answers(found):
    return {answer.question: answer.answer for part in document(Analysis(found)).parts for answer in part.findings}


def test_a_strong_character_is_named_with_its_count():
    plays = World(UNEVEN).plays(300, 1)
    ash = [each.won for play in plays for each in play.entrants if each.character == "Ash"]
    said = answers(record(plays))
    assert said["Are the characters fair?"].startswith(f"No. Ash is overpowered: it won {sum(ash)} of {len(ash)} plays")
    assert said["How many plays were used?"] == "All 300."


def test_a_thin_log_says_so():
    said = answers(beside(World(UNEVEN).plays(12, 1), {"keen": World(UNEVEN), "level": LEVEL}))
    for question in ("Are the characters fair?", "Are the seats fair?", "Do real games agree with the simulation?"):
        assert re.match(r"Too few plays to tell.* more plays would settle it\.$", said[question])
    assert said["Which simulated styles does the log rule out?"].startswith("None of the 2.")
    assert re.match(r"Not yet.* about \d+ more plays", said["Does the log confirm that Ash is overpowered?"])


def test_a_long_log_rules_a_style_out():
    said = answers(beside(World(UNEVEN).plays(4000, 1), {"level": LEVEL, "keen": World(UNEVEN)}))
    assert said["Do real games agree with the simulation?"].startswith("Yes.")
    assert said["Which simulated styles does the log rule out?"] == "1 of 2: “level”."
    assert said["Are the seats fair?"].startswith("Roughly. No seat is more than")


def test_a_favourite_gets_a_pairing_and_no_verdict():
    said = answers(record(FAVOURITE.plays(60, 1), show_names=True))
    assert "Ash cannot be told from its player." in said["Are the characters fair?"]
    assert re.fullmatch(r"Give Ash to P[2-8], and let P1 take (Birch|Cedar|Elm)\.", said["What should we play next?"])


def test_players_are_named_only_when_asked():
    def everything(show_names):
        analysis = Analysis(record(FAVOURITE.plays(60, 1), show_names=show_names))
        return repr([document(analysis), analysis.record, [build().csv() for build in analysis.sheets().values()]])

    assert not re.search(r"P\d", everything(False))
    assert "P1" in everything(True)


def test_the_pdf_has_each_version_and_keeps_text_as_text():
    plays = World({"=Ash #strong[*]": 2.0, "Elm $x$": 0.0}, sizes=(2,)).plays(80, 1)
    plays = [replace(play, title="Grove", version=f"v{n % 2 + 1}") for n, play in enumerate(plays)]
    plays[0].entrants.pop()
    analysis = Analysis(record(plays))
    Path("report.pdf").write_bytes(pdf.render(document(analysis), ("pdf",)).pdf)
    first = pdf_pages("report.pdf")[0]
    assert first.index("Grove, version v2") < first.index("Grove, version v1")
    assert "=Ash #strong[*] is overpowered" in first
    assert "79 of 80. Set aside: only one player listed (1)." in first
    assert b",'=Ash" in analysis.sheets()["win_rates"]().csv()
