"""The whole report of a log: its findings for each version, then the plays used and the method."""

from tabletop_balance.analysis.playtests import names
from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.estimates import Shown, Version
from tabletop_balance.analysis.playtests.plays import DIARY
from tabletop_balance.analysis.playtests.record import Record
from tabletop_balance.analysis.results.run import CHARACTER
from tabletop_balance.reports.document import Block, Bullets, Document, Finding, Part, Section, Subheading, TextTable
from tabletop_balance.reports.playtests import against, fairness
from tabletop_balance.reports.playtests.fairness import MOST_ROWS, whole
from tabletop_balance.reports.wording import counted, few, grouped
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS
from tabletop_balance.simulate.errors import listing

_MOST_VERSIONS = 4
_ENDINGS = {RIVALS: "each against all", TEAMS: "in teams", COOPERATIVE: "co-operative", DIARY: "one player's results"}


def document(analysis: Analysis) -> Document:
    record, every = analysis.record, list(analysis.styles)
    versions = sorted({each.name for each in every}, key=lambda name: (names.naturally(names.key(name)), name))
    parts = []
    for number, name in list(enumerate(versions, 1))[::-1][:_MOST_VERSIONS]:
        title, prefix = record.title or "Real plays", f"version{number}" if len(versions) > 1 else "playtests"
        if name or len(versions) > 1:
            title += f", version {name}" if name else ", without a version"
        own = [each for each in every if each.name == name]
        for each in own:
            marks = (f"{title}, {_ENDINGS[each.ending]}", f"{prefix}-{each.ending}") if own[1:] else (title, prefix)
            parts.append(Part(marks[0], _findings(analysis, each, marks[1])))
    parts.append(Part("The log", [_plays_used(record, len(versions)), _method(record)]))
    people = f" by {len(record.players):,} players" if len(record.players) > 1 else ""
    subtitle = f"{counted(record.used, 'real play')}{people}, from {few(record.files)}"
    own_text = [record.title, *record.characters, *(record.players[:1000] if record.has_names else [])]
    return Document("Playtest report", subtitle, parts, own_text)


def _findings(analysis: Analysis, version: Shown, prefix: str) -> list[Section]:
    record = analysis.record
    beside = against.section(version, analysis.styles[version], prefix) if record.simulated else None
    sections: list[Section | None] = [*fairness.sections(version, prefix)]
    if isinstance(version, Version):
        sections += [fairness.next_plays(version, record.has_names), beside, _players(record, version)]
    else:
        sections.append(beside)
    if not version.rates:
        sections.insert(0, Section("Characters and seats", ["These plays name no characters and no seats."]))
    return [each for each in sections if each]


def _players(record: Record, version: Version) -> Section | None:
    model = version.model
    if len(model.players) < 2:
        return None
    rows = []
    for at in (-model.plays_by_player).argsort(kind="stable")[:MOST_ROWS]:
        plays, times = int(model.plays_by_player[at]), model.habits[[at]].toarray()[0]
        held = [
            (times[n], each.number) for n, each in enumerate(model.traits) if each.by == CHARACTER and each.number >= 0
        ]
        most, character = max(held, default=(0, 0))
        usual = f"{record.characters[character]} ({int(most):,})" if most else "–"
        rows.append([record.players[model.players[at]], f"{plays:,}", whole(model.wins_by_player[at] / plays), usual])
    caption = (
        "" if record.has_names else "Players are lettered as they first appear in the log. --names shows their names."
    )
    if len(rows) < len(model.players):
        caption = f"The {len(rows)} of {len(model.players):,} who played most. {caption}".strip()
    return Section("Players", [TextTable(["Player", "Plays", "Wins in 100", "Most played character"], rows, caption)])


def _plays_used(record: Record, versions: int) -> Section:
    aside = grouped(record.set_aside, lambda each: each.reason)
    counts = {reason: sum(each.plays for each in entries) for reason, entries in aside.items()}
    reasons = sorted(counts, key=lambda reason: -counts[reason])
    if reasons:
        why = "; ".join(f"{reason} ({counts[reason]:,})" for reason in reasons)
        verdict = f"{record.used:,} of {record.used + record.unused:,}. Set aside: {why}."
    else:
        verdict = f"All {record.used:,}." if record.used > 1 else "The only one."
    notes = list(record.assumptions)
    if record.other_games:
        notes.append(f"The log also holds {counted(record.other_games, 'play')} of other games.")
    if versions > _MOST_VERSIONS:
        notes.append(f"This report has the last {_MOST_VERSIONS} of {versions} versions, and the CSV files have all.")
    warned = f"See {counted(len(record.warnings), 'warning')} under Plays used." if record.warnings else ""
    answer = Finding("How many plays were used?", " ".join([verdict, *notes]), warned)
    sizes = record.plays_by_size
    blocks: list[Block] = [answer]
    if any(sizes):
        told = (f"{sizes[size]:,} with {size or 'no size given'}" for size in sorted(sizes))
        blocks.append(f"By table size: {listing(told)}.")
    if reasons:
        rows = [[why, f"{counts[why]:,}", f"{aside[why][0].file}, {aside[why][0].place}"] for why in reasons]
        blocks.append(TextTable(["Why it was set aside", "Plays", "The first"], rows, "set_aside.csv lists every one."))
    if record.warnings:
        blocks += [Subheading("Warnings"), Bullets(record.warnings)]
    return Section("Plays used", blocks)


def _method(record: Record) -> Section:
    model = [
        "A plain count mixes a character's strength with its players' skill, its seats and luck. So the verdicts "
        "come from a model that weighs all of them at once (a conditional logit). Its estimate is how often a "
        "character would win among equal players who take every seat in turn. With few plays, it is drawn "
        "toward the fair share.",
        "The model takes each player's skill as fixed. It does not know who is still learning the game, or that "
        "one character does well against just one other.",
    ]
    counts = (
        "Team and co-operative plays are only counted, so their rates hold for the people who played. Teams are "
        "taken to deserve equal shares, unless the run that the log is set against gives others."
    )
    diary = (
        "Where the log gives one player's results alone, they are only counted, and a draw counts as not won. They "
        "mix that player's skill with the characters' strength, so they get no verdict: set them beside each other."
    )
    endings = {each.ending for each in record.joint}
    verdicts = (
        f"A verdict of overpowered or underpowered needs the whole interval to be more than "
        f"{counted(record.margin, 'point')} from the fair share. Undecided does not mean fair. The intervals of one "
        "version hold together, 95 times in 100. Looking again after every play, and stopping at the first verdict, "
        "makes a false one likelier."
    )
    told = [*model * bool(record.tables), *[counts] * bool(endings - {DIARY}), *[diary] * (DIARY in endings)]
    if record.tables or endings - {DIARY}:
        told.append(verdicts)
    return Section("How to read this", list[Block](told))
