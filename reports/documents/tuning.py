"""The reports of a search for a fix: to the settings, or to the numbers on a sheet."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tabletop_balance.analysis.results.comparison import pair_up, setting_changes
from tabletop_balance.analysis.results.run import Rate, Run
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.targets import CARDS, DIFFICULTY, Miss, Target, by_of, mispriced, miss
from tabletop_balance.analysis.results.worth import FINE, card_in
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Bullets, Code, Document, Finding, Part, Section, TextTable
from tabletop_balance.reports.documents import comparison
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import evidence, play, verdicts, worth
from tabletop_balance.reports.sections.rulings import Valued, figures, how_to_decide, rulings, versions
from tabletop_balance.reports.sections.standings import rates_by
from tabletop_balance.reports.wording import counted, figure, joined
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.spreadsheets.writer import repriced_name

_MOST_CRASHES = 10


def _named(changes: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={value}" for key, value in changes.items()) or "no change"


@dataclass(frozen=True)
class Finalist:
    changes: dict[str, object]  # As they are typed.
    size: int
    run: Run
    miss: Miss

    @property
    def name(self) -> str:
        return _named(self.changes)


@dataclass(frozen=True)
class Crash:
    changes: dict[str, object]
    error: str


@dataclass(frozen=True)
class Outcome:
    targets: Sequence[Target]
    finalists: Sequence[Finalist]  # The game as it is comes first.
    chosen: Finalist
    tried: int
    possible: int
    search_games: int
    exhaustive: bool
    crashes: Sequence[Crash] = ()
    players: str = ""  # Whose play it goes by, if some styles were left out.
    other_lengths: int = 0  # Versions that were left out for making the game much longer or shorter.


def document(outcome: Outcome) -> Document:
    before, after = outcome.finalists[0], outcome.chosen
    advice, aims = joined(_advice(outcome), outcome.players), f"The targets: {listing(outcome.targets)}."
    standing = " ".join(_standing(before.run, outcome.targets))
    answers = [
        Finding("What should change?", advice, aims),
        Finding("Before:" if after.changes else "As it is:", standing),
    ]
    if after.changes:
        answers.append(Finding("After:", " ".join(_standing(after.run, outcome.targets))))
    if _is_unlearned(outcome):
        flags = " ".join(f"--{slot} learned" for slot in after.run.results[0].setting.strategies if "@" not in slot)
        how = f"To test it with such players, sweep the change with {flags}."
        answers.append(Finding("Not tested:", f"No player who has learned the changed game took part. {how}"))
    if outcome.crashes:
        first, count = outcome.crashes[0], counted(len(outcome.crashes), "version")
        which = "namely" if len(outcome.crashes) == 1 else "the first being"
        answers.append(
            Finding("Left out:", f"{count} crashed the game, {which} {_named(first.changes)}. {first.error}")
        )
    if outcome.other_lengths:
        count = counted(outcome.other_lengths, "version")
        how_to = "To permit that, name the setting with --allow."
        answers.append(Finding("Left out:", f"{count} changed the game's length by more than a fifth. {how_to}"))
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
    table = TextTable(["Retested", "Size of the change", "Worst miss", "Targets"], rows, caption)
    sections = [Section("The proposal", [*answers, table])]
    if len(outcome.crashes) > 1:
        listed = [f"{_named(each.changes)}: {each.error}" for each in outcome.crashes[:_MOST_CRASHES]]
        more = [f"And {len(outcome.crashes) - len(listed):,} more."] if len(outcome.crashes) > len(listed) else []
        sections.append(Section("Versions that crashed", [Bullets(listed), *more]))
    if after.changes:
        moves = [each for each in comparison.sections(pair_up(before.run, after.run))[1:] if each.title != "Verdicts"]
        sections.append(Section("Before and after", [block for each in moves for block in each.printed]))
    for name in (target.name for target in outcome.targets if target.name != CARDS and not target.is_measure):
        if shown := [block for rates in _judged(after.run, name) for block in evidence.blocks(rates)]:
            when = "afterwards" if after.changes else "as it is" if name == DIFFICULTY else "as they are"
            sections.append(Section(f"The {wording.topic_of(name)} {when}", shown))
    subtitle = f"{outcome.tried:,} of {counted(outcome.possible, 'allowed version')} tried"
    order = "the smallest changes first" if outcome.exhaustive else "step by step"
    retest, (fewest, *_, most) = after.run.results[0], sorted([each.games for each in after.run.results] * 2)
    games = (
        f"{most:,} games a setting"
        if fewest == most
        else f"{most:,} games for the closest setting, and at least {fewest:,} for each,"
    )
    method: list[Block] = [
        f"{subtitle} in {outcome.search_games:,} games, {order}. More games went only to those still in contention. "
        f"The best few were then played again from a fresh seed, and every figure here comes from that retest: "
        f"{games} for the proposal. "
        f"The margin is {wording.margin_of(retest)}. This repeats the proposal's retest"
        f"{'' if fewest == most else ', with the most games for every setting'}:",
        Code("balance sweep tuned.toml"),
    ]
    parts = [Part(after.run.results[0].game.title, sections), Part("Method", [Section("How the search ran", method)])]
    return Document(
        "Tuning report",
        subtitle,
        parts,
        names_in(after.run),
        files=short_names(*(each.run.manifest for each in outcome.finalists)),
    )


def _judged(run: Run, target: str) -> list[list[Rate]]:
    """The estimates that a target of fairness is about: any win rates, and then any lone players' scores."""
    both = ([each for each in run.results if bool(each.rates) == has_rates] for has_rates in (True, False))
    return [rates for results in both if (rates := rates_by(results, by_of(target)))]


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
        return f"Change nothing yet: no target is shown to be missed, but not all are shown to be met. {_cure(before)}"
    best = f"The best change found is {proposal}{_gain(before.run, after.run, outcome.targets)}."
    if not after.miss.failed:
        return f"{best} It is not shown to meet every target, nor to miss one. {_cure(after)}"
    is_all = outcome.exhaustive and outcome.tried == outcome.possible
    nothing = f"Nothing {'allowed' if is_all and not outcome.other_lengths else 'that was tried'} meets every target."
    return f"{best} {nothing}" if after.changes else f"{nothing} No change comes clearly nearer."


def _is_unlearned(outcome: Outcome) -> bool:
    """A written strategy plays the changed game as it played the old one, and people do not."""
    results = outcome.chosen.run.results
    is_played = results[0].game.has_decisions and any(target.name != CARDS for target in outcome.targets)
    return bool(outcome.chosen.changes) and is_played and not any(each.setting.learned for each in results)


def _cure(undecided: Finalist) -> str:
    """More games cannot settle what the unfinished ones leave open."""
    if blocked := [rate.result for rate in undecided.run.rates if rate.verdict == UNDECIDED and rate.is_blocked]:
        share = max(result.unfinished / result.games for result in blocked)
        return f"Up to {wording.hundredths(share)} games in 100 are unfinished: let more of them finish."
    if stuck := [rate.result for rate in undecided.run.rates if rate.is_outplayed or rate.needs_effort]:
        return play.outplayed_note(stuck) or verdicts.more_effort(stuck)
    return play.outplayed_note(undecided.run.results) or "More --games may tell."


def _gain(before: Run, after: Run, targets: Sequence[Target]) -> str:
    """On the target that the game as it is misses most, of those that the change brings nearer."""
    for target in sorted(targets, key=lambda each: -miss(before.results, [each]).value):
        old, new = (_distance(run, target) for run in (before, after))
        digits = 0 if target.name == CARDS else 1
        was, now = figure(old, digits), figure(new, digits)
        if miss(before.results, [target]).failed and new < old < math.inf and was != now:
            if target.is_measure:
                return f": it cuts how far {target.name} lies outside its range from {was}% to {now}%"
            if target.name == CARDS:
                return f": it cuts the mispriced cards from {was} to {now}"
            if any(rate.band for rate in rates_by(before.results, by_of(target.name))):
                return f": it cuts how far the table's wins lie from the target, at worst, from {was} points to {now}"
            if not before.rates:
                whose = f"the scores of the {wording.topic_of(target.name)}"
                return f": it cuts how far {whose} lie beyond the margin from {was}% to {now}%"
            return f": it cuts the worst gap of any {wording.singular(by_of(target.name))} from {was} points to {now}"
    return ""


def _distance(run: Run, target: Target) -> float:
    rates = [rate for rate in run.rates if rate.by == by_of(target.name)]
    if target.is_measure or not rates or rates[0].band:
        return max(miss(run.results, [target]).value, 0)
    return max(100 * abs(rate.excess) if rate.games else math.inf for rate in rates)


def _standing(run: Run, targets: Sequence[Target]) -> Iterator[str]:
    for target in targets:
        if target.is_measure:
            found = [result.measures[target.name].value for result in run.results if target.name in result.measures]
            yield f"{target.name} is {wording.span(found, 2) if found else 'not measured'}."
        elif target.name == CARDS:
            cards = max(map(mispriced, run.results), key=len)
            yield (
                f"Mispriced: {listing(card['name'] for card in cards[:3])}{' and more' if len(cards) > 3 else ''}."
                if cards
                else "No card is mispriced."
            )
        else:
            topic = f"{wording.sentence(wording.topic_of(target.name))}: " if len(targets) > 1 else ""
            for label, rates in zip((topic, "Alone: "), _judged(run, target.name), strict=False):
                yield label + joined(verdicts.in_full(rates), verdicts.target_note(rates))


def repricing(outcome: Outcome) -> Document:
    before, after = outcome.finalists[0], outcome.chosen
    result = before.run.results[0]
    stages = {"Before": before, "After": after} if after.changes else {"As it is": before}
    answers = [
        Finding(
            "What should change?",
            _prices(before, after),
            joined(worth.basis(_cards(after)), worth.doubt(_cards(after))),
        )
    ]
    answers += [Finding(f"{title}:", worth.standing(_cards(each))) for title, each in stages.items()]
    sections = [Section("The proposal", answers)]
    for title, each in stages.items():
        sections.append(Section(title, figures(_cards(each), "worth-after" if title == "After" else "worth")))
    subtitle = f"{counted(len(outcome.finalists), 'version')} of the sheet valued"
    return Document(
        "Tuning report",
        subtitle,
        [Part(result.game.title, sections)],
        names_in(before.run),
        files=short_names(before.run.manifest),
    )


def _prices(before: Finalist, after: Finalist) -> str:
    if not after.changes:
        found = rulings(_cards(before))
        if before.miss.failed and not any(each.is_outplayed for each in _cards(before)):
            return "No change of one number is shown to help: change what the cards do."
        is_sure = all(each.row.verdict == FINE for each in found)
        return "Nothing." if is_sure else joined("No change can be advised yet.", how_to_decide(_cards(before)))
    rules, prices, edits = before.run.results[0].setting.rules, [], []
    price_cells = {each.cell for valuation in before.run.worth for each in valuation.rows}
    cards = {key: card for key in after.changes if (card := card_in(key, rules))}
    for key, (sheet, name) in cards.items():
        column = key.rpartition(".")[2]
        was = next(row[column] for row in rules[sheet]["content"] if row["name"] == name)
        if key in price_cells:
            prices.append((name, was, after.changes[key]))
        else:
            edits.append((name, column, was, after.changes[key]))
    sheets = dict.fromkeys(sheet for sheet, _ in cards.values())
    files = listing(repriced_name(sheet, rules[sheet]) for sheet in sheets)
    left = " That does not mend every card." if after.miss.failed else ""
    return f"{worth.to_print(prices, edits)}, as in {files}.{left}"


def _cards(finalist: Finalist) -> list[Valued]:
    return worth.of_cards(versions(finalist.run, finalist.run.results[0].setting.game)[0])
