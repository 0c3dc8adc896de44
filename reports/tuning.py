"""The report of a search for a fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tabletop_balance.reports import comparison, fairness, wording
from tabletop_balance.reports.document import Answer, Block, Code, Document, Part, Section, Table
from tabletop_balance.reports.sweep import names_in
from tabletop_balance.reports.wording import counted, figure
from tabletop_balance.simulate.comparison import pair_up, setting_changes
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.results import Run
from tabletop_balance.simulate.targets import CARDS, FAIRNESS, Miss, Target, mispriced


@dataclass(frozen=True)
class Finalist:
    changes: dict[str, object]  # As they are typed.
    size: int
    run: Run
    miss: Miss

    @property
    def name(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.changes.items()) or "no change"


@dataclass(frozen=True)
class Outcome:
    targets: Sequence[Target]
    finalists: Sequence[Finalist]  # The game as it is comes first.
    chosen: Finalist
    tried: int
    possible: int
    search_games: int
    exhaustive: bool


def document(outcome: Outcome) -> Document:
    before, after = outcome.finalists[0], outcome.chosen
    answers = [Answer("What should change?", _advice(outcome), f"The targets: {listing(outcome.targets)}.")]
    answers.append(
        Answer("Before:" if after.changes else "As it is:", " ".join(_standing(before.run, outcome.targets)))
    )
    if after.changes:
        answers.append(Answer("After:", " ".join(_standing(after.run, outcome.targets))))
    blocks: list[Block] = [f"{answer.question} {answer.verdict}" for answer in answers]
    rows = [
        [
            each.name,
            str(each.size),
            figure(max(each.miss.value, 0), 2),
            "met" if each.miss.met else "missed" if each.miss.failed else "undecided",
        ]
        for each in outcome.finalists
    ]
    caption = "The miss is in wins per 100 beyond the margin, in percent for a measure, or in mispriced cards."
    blocks.append(Table(["Retested", "Size of the change", "Worst miss", "Targets"], rows, caption))
    sections = [Section("The proposal", blocks, answers)]
    if after.changes:
        sections.append(Section("Before and after", comparison.sections(pair_up(before.run, after.run))[1].blocks))
    for by in (FAIRNESS[target.name] for target in outcome.targets if target.name in FAIRNESS):
        evidence = fairness.evidence(fairness.rates_by(after.run.tables, by), f"{by}s", f"Every {by}")
        sections.append(Section(f"The {by}s {'afterwards' if after.changes else 'as they are'}", evidence))
    subtitle = f"{outcome.tried:,} of {counted(outcome.possible, 'allowed version')} tried"
    order = "the smallest changes first" if outcome.exhaustive else "moving step by step from the best so far"
    retest = after.run.tables[0]
    how: list[Block] = [
        f"{subtitle} in {outcome.search_games:,} games, {order}. More games went only to those still in contention. "
        f"The best few were then played again from a fresh seed, and every figure here comes from that retest: "
        f"{retest.games:,} games a setting for the proposal. "
        f"The margin is {wording.margin_of(retest)}. This repeats the proposal's retest:",
        Code("balance sweep tuned.toml"),
    ]
    parts = [Part(after.run.tables[0].game.title, sections), Part("Method", [Section("How the search ran", how)])]
    return Document("Tuning report", subtitle, parts, names_in(after.run))


def _advice(outcome: Outcome) -> str:
    before, after = outcome.finalists[0], outcome.chosen
    pairs = zip(before.run.manifest.settings, after.run.manifest.settings, strict=False)
    decks = dict.fromkeys(
        change.partition("has changed: ")[2]
        for pair in pairs
        for change in setting_changes(*pair)
        if change.startswith("the deck")
    )
    proposal = after.name + "".join(f" ({edits})" for edits in decks)
    if after.miss.met:
        return f"Set {proposal}. That meets every target." if after.changes else "Change nothing: every target is met."
    if not before.miss.failed:
        return "Change nothing yet: no target is shown to be missed, but not all are shown to be met. Raise --games."
    if not after.miss.failed:
        return f"Nothing is shown to meet every target. The nearest is {proposal}, which more --games may confirm."
    nothing = f"Nothing {'allowed' if outcome.tried == outcome.possible else 'that was tried'} meets every target."
    return f"{nothing} The nearest is {proposal}." if after.changes else f"{nothing} No change comes clearly nearer."


def _standing(run: Run, targets: Sequence[Target]) -> Iterator[str]:
    for target in targets:
        if target.name == CARDS:
            cards = max(map(mispriced, run.tables), key=len)
            yield (
                f"Mispriced: {listing(card['name'] for card in cards[:3])}{' and more' * (len(cards) > 3)}."
                if cards
                else "No card is mispriced."
            )
        elif target.name in FAIRNESS:
            by = FAIRNESS[target.name]
            topic = f"{target.name.capitalize()}: " * (len(targets) > 1)
            yield topic + fairness.verdict_on(fairness.rates_by(run.tables, by), f"Every {by}")
        else:
            found = (table.measures[target.name].value for table in run.tables if target.name in table.measures)
            yield f"{target.name} is {wording.span(found, 2)}."
