"""The report of a sweep: a page of findings, a part for each game, then the method."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.manifest import GameRecord
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.reports.document import Block, Chapter, Document, Finding, Part, Section
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import advice, method, skill, worth
from tabletop_balance.reports.sections.claims import joined
from tabletop_balance.reports.sections.play import Playbook

MOST_FINDINGS = 5


def document(run: Run, chapter_for: Callable[[GameRecord], tuple[Chapter, Playbook]]) -> Document:
    parts, notes, plays = [], [], []
    for name, game in run.manifest.games.items():
        results, experiments = (
            [each for each in group if each.setting.game == name] for group in (run.results, run.experiments)
        )
        chapter, playbook = chapter_for(game)
        sections = [
            replace(each, findings=[advice.advised(found, run, results, playbook) for found in each.findings])
            for each in (
                method.players(results),
                *chapter(results, experiments),
                worth.section(run, name),
                skill.section(results, str(run.manifest.study.get("game", name))),
                advice.section(run, name),
            )
            if each
        ]
        parts.append(Part(game.title, sections))
        whose = f"In {game.title}, the" if len(run.manifest.games) > 1 else "The"
        plays.append(_whose_play(results, playbook))
        play = f"The same goes for {game.title}." if plays[-2:-1] == plays[-1:] else f"{whose} {plays[-1]}"
        notes.append(joined(play, *(each.caveat for each in sections)))
    every = [(part.title, finding) for part in parts for finding in part.findings]
    kept = sorted(every, key=lambda each: (not each[1].is_asked, _smallness(each[1])))[:MOST_FINDINGS]
    if left := [each[1].question for each in every if each not in kept and each[1].size]:
        notes.append(f"More is off than fits here. See the report for: {' '.join(left)}")
    findings = sorted((each for each in every if each in kept), key=lambda each: _smallness(each[1]))
    told = [finding for _, finding in findings]
    parts = [Part(part.title, [_unrepeated(each, told) for each in part.sections]) for part in parts]
    ending = method.part(run, has_players=False)
    return Document(
        "Balance report",
        method.games_played(run),
        [*parts, ending],
        names_in(run),
        findings,
        notes,
        files=short_names(run.manifest),
    )


def _smallness(finding: Finding) -> tuple[float, float]:
    return -finding.size, -finding.risk


def _whose_play(results: Sequence[SettingResult], playbook: Playbook) -> str:
    best = playbook.strongest(results)
    if not results[0].game.has_decisions:
        return "rules leave the players no choice."
    if len({each.setting.style for each in results}) == 1:
        return f"only play in this run is that of {playbook.players(best)}."
    if len(best) == len(results):
        return "answers cover every style of play in this run."
    # A variant may have no use for the strongest style, or make it the same as a simpler one.
    fewest = min(len(each.game.changed_rules(each.setting.rules)) for each in best)
    usual = [each for each in best if len(each.game.changed_rules(each.setting.rules)) == fewest]
    return f"answers go by the strongest play in this run: {playbook.players(usual)}."


def _unrepeated(section: Section, told: Sequence[Finding]) -> Section:
    """Leaves out the words of an answer that page one has given."""
    given = {each.question: each for each in section.findings if each in told}
    said = []
    for answer in (each for each in section.answers if each.question in given):
        is_given = answer.depends in given[answer.question].changes or answer.depends.startswith("That is")
        said.append(answer.reading if is_given else f"{answer.question} {answer.verdict}")
    blocks: list[Block] = []
    for block in section.blocks:
        rest = block
        for words in said:
            rest = rest.removeprefix(words).strip() if isinstance(rest, str) else rest
        blocks += [rest] if rest else []
    return replace(section, blocks=blocks or section.blocks)


def names_in(run: Run) -> list[str]:
    games, settings = run.manifest.games.values(), run.manifest.settings
    cards = [row["name"] for setting in settings for rows in setting.tables.values() for row in rows if "name" in row]
    cards += [row.name for each in run.worth for row in each.rows]
    return list(
        dict.fromkeys(
            [*(name for game in games for name in (game.title, *game.characters, *game.ending.teams)), *cards]
        )
    )
