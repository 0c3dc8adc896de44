"""What a run says: the reports of a sweep and of `balance learn`, and the outcome of `--check`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from tabletop_balance.analysis.results.manifest import GameRecord
from tabletop_balance.analysis.results.run import TABLE, Run, SettingResult, tags_of
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    CLOSENESS,
    FACTS,
    PLAYERS,
    SKILL,
    WRONG,
    Document,
    Finding,
    Part,
    Section,
    sentences,
)
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import (
    advice,
    fairness,
    habits,
    measures,
    method,
    skill,
    standings,
    story,
    verdicts,
    worth,
)
from tabletop_balance.reports.sections.common import Chapter
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.reports.wording import joined
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.portrait import Habit

MOST_FINDINGS = 5
Outcome = Literal["passed", "failed", "undecided"]
_MOST_TAGS = 3


def document(run: Run, chapter_for: Callable[[GameRecord], tuple[Chapter, Playbook]]) -> Document:
    parts, plays = [], []
    for name, game in run.manifest.games.items():
        results, experiments = (
            [each for each in group if each.setting.game == name] for group in (run.results, run.experiments)
        )
        chapter, playbook = chapter_for(game)
        every = (
            method.players(results),
            *chapter(results, experiments, playbook),
            worth.section(run, name),
            story.section(run, results, playbook),
            skill.section(results, str(run.manifest.study.get("game", name))),
            advice.section(run, name),
        )
        advised = partial(advice.advised, run=run, results=results, playbook=playbook)
        sections = [_with_findings(each, advised) for each in every if each]
        parts.append(Part(game.title, sections, _facts(playbook.strongest(results), sections)))
        plays.append(_whose_play(results, playbook))
    candidates = [finding for part in parts for finding in part.findings if finding.advice]
    kept = sorted(candidates, key=lambda each: (not each.is_asked, each.smallness))[:MOST_FINDINGS]

    def placed(finding: Finding) -> Finding:
        return replace(finding, is_on_page_one=any(finding is each for each in kept))

    parts = [replace(part, sections=[_with_findings(each, placed) for each in part.sections]) for part in parts]
    notes = list(_notes(parts, plays))
    if left := [each.question for each in candidates if each not in kept and each.size]:
        notes.append(f"There are more problems than fit here. See the report for: {' '.join(left)}")
    parts.append(method.part(run, has_players=False))
    files, settings = short_names(run.manifest), run.manifest.settings
    keys = {key for each in settings for key in (*each.rules, *each.varied, *each.strategies)}
    keys.update(run.results[0].compared)
    return Document("Balance report", method.games_played(run), parts, names_in(run), notes, files, sorted(keys))


def _facts(best: Sequence[SettingResult], sections: Sequence[Section]) -> list[tuple[str, str]]:
    findings = sorted((each for section in sections for each in section.findings), key=lambda each: each.smallness)
    told = wording.grouped((each.fact for each in findings if each.fact), lambda fact: fact[0])
    words = {label: list(dict.fromkeys(text for _, text in facts)) for label, facts in told.items()}
    if CLOSENESS in words:  # The winning margin comes first, and says enough.
        del words[CLOSENESS][1:]
    sizes = sorted({each.setting.players for each in best})
    is_run = len(sizes) > 2 and sizes[-1] - sizes[0] + 1 == len(sizes)
    words[PLAYERS] = [f"{sizes[0]} to {sizes[-1]}" if is_run else listing(sizes, "or"), *words.get(PLAYERS, ())]
    words.setdefault(
        SKILL, ["Not measured" if best[0].game.has_decisions else "It plays no part, as nobody has a choice"]
    )
    is_open = any(rate.verdict == UNDECIDED for each in best for rate in each.estimates)
    words.setdefault(WRONG, ["Nothing for certain, but some results are undecided" if is_open else "Nothing was found"])
    return [(label, f"{wording.sentence('; '.join(words[label]))}.") for label in FACTS if label in words]


def _notes(parts: Sequence[Part], plays: Sequence[str]) -> Iterator[str]:
    """For each game: whose play the answers go by, and each doubt about them, once."""
    for place, (part, play) in enumerate(zip(parts, plays, strict=True)):
        whose = f"In {part.title}, the" if len(parts) > 1 else "The"
        caveats = [*(each.caveat for each in part.findings if each.is_on_page_one), *(s.caveat for s in part.sections)]
        yield joined(
            f"The same goes for {part.title}." if place and plays[place - 1] == play else f"{whose} {play}",
            *_each_once([each for caveat in caveats for each in sentences(caveat)]),
        )


def _each_once(doubts: Sequence[str]) -> list[str]:
    """A finding about one table leaves out which. Another may give that doubt at its worst table, named in brackets."""
    forms = {each: re.sub(r"\d[\d.,]*", "0", each) for each in doubts}
    placed = {bare for form in forms.values() if (bare := re.sub(r" \([^()]*\)", "", form)) != form}
    return [each for each, form in forms.items() if form not in placed]


def _with_findings(section: Section, changed: Callable[[Finding], Finding]) -> Section:
    return replace(section, blocks=[changed(each) if isinstance(each, Finding) else each for each in section.blocks])


def _whose_play(results: Sequence[SettingResult], playbook: Playbook) -> str:
    best = playbook.strongest(results)
    if not results[0].game.has_decisions:
        return "rules leave the players no choice."
    if len({each.setting.style for each in results}) == 1:
        return f"answers hold only for {playbook.players(best)}."
    if len(best) == len(results):
        return "answers cover every style of play in this run."
    # A variant may have no use for the strongest style, or make it the same as a simpler one.
    fewest = min(len(each.game.changed_rules(each.setting.rules)) for each in best)
    usual = [each for each in best if len(each.game.changed_rules(each.setting.rules)) == fewest]
    return f"answers go by the strongest play in this run: {playbook.players(usual)}."


def names_in(run: Run) -> list[str]:
    games, settings = run.manifest.games.values(), run.manifest.settings
    cards = [row["name"] for setting in settings for rows in setting.tables.values() for row in rows if "name" in row]
    cards += [value for game in games for setup in game.setups for value in setup.values]
    cards += [row.name for each in run.worth for row in each.rows]
    return list(
        dict.fromkeys(
            [*(name for game in games for name in (game.title, *game.characters, *game.ending.teams)), *cards]
        )
    )


def learning(run: Run) -> Document:
    (result,) = run.results
    record, found = result.record, [Habit.from_json(each) for each in run.manifest.habits]
    assert record
    ladder = [skill.ladder_chart(result, record)] if skill.has_ladder(record) else []
    sections = [
        Section("The training", [skill.curve_chart(result, record)]),
        Section("Its strength", [skill.strength([result]), skill.gains_chart(result, record)]),
        Section("Skill", [skill.matters(record), *ladder]),
        *(habits.section(result, habit, number) for number, habit in enumerate(found, 1)),
        *fairness.sections([result], Playbook()),
    ]
    subtitle = (
        f"{len(record.curves)} trainings of {wording.counted(record.decisions, 'decision')} each, for "
        f"{wording.size_and_mode(result)}"
    )
    names = [*names_in(run), *(name for each in found for name in (each.decision, *each.options, *each.heeded))]
    parts = [Part(result.game.title, sections), method.part(run)]
    return Document("Learning report", subtitle, parts, names, files=short_names(run.manifest))


def outcome_of(run: Run) -> tuple[Outcome, str]:
    """The outcome, why, and what it leaves out."""
    outcome, reason = _judged(run)
    return outcome, joined(reason, _unjudged(run))


def _unjudged(run: Run) -> str:
    clear = [f'"{name}"' for name in measures.standing_out(run.results)[:_MOST_TAGS]]
    tagged = f"tags, of which {listing(clear)} clearly {'goes' if len(clear) == 1 else 'go'} with winning or losing"
    left_out = {
        "cards and options": run.worth or any(CARDS in result.setting.tables for result in run.results),
        "pairs of a character and a setup": any(
            each.characters and each.setups for each in run.manifest.games.values()
        ),
        tagged if clear else "tags": any(map(tags_of, run.results)),
    }
    names = [name for name, is_there in left_out.items() if is_there]
    return f"It did not judge the {', nor the '.join(names)}." if names else ""


def _judged(run: Run) -> tuple[Outcome, str]:
    tables, shares = standings.rates_by(run.results, TABLE), [rate for rate in run.rates if not rate.band]
    by_setup = [rate for rate in run.rates if rate.band and rate.within]
    scores = [rate for result in run.results if not result.rates for rate in result.estimates if rate.verdict]
    missed, styles = any(map(standings.is_unfair, tables)), {rate.result.setting.style for rate in tables}
    if reasons := joined(
        f"{verdicts.tally(tables)}." if missed else "",
        "Name the players that the target is meant for with --strategy." if missed and len(styles) > 1 else "",
        *map(verdicts.unfair_note, (by_setup, shares, scores)),
    ):
        return "failed", f"Check failed: {reasons}"
    if not run.rates and not scores:
        how = "Give the game one with cooperative=(0.4, 0.6)."
        return "undecided", f"Check undecided. A score has no target to check. {how}"
    if any(rate.verdict == UNDECIDED for rate in (*run.rates, *scores)):
        return "undecided", joined("Check undecided.", *map(verdicts.undecided_note, (run.rates, scores)))
    passed = {
        f"the table's wins are on target in every setting{' and setup' * bool(by_setup)}": tables,
        f"all {len(shares):,} {'other ' if tables else ''}win rates are fair": shares,
        f"all {len(scores):,} average scores are fair": scores,
    }
    return "passed", f"Check passed: {listing(text for text, rows in passed.items() if rows)}."
