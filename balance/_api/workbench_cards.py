"""What each card is worth, for the page's sheets: a first figure within seconds, and then the report's verdicts."""

import contextlib
import math
from collections.abc import Iterator, Mapping

from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_figures import NotReadyError, Table, hasty, runner_for, with_printed_player
from tabletop_balance._api.workbench_records import CardWorth, Draft, Listener, Worths
from tabletop_balance._runs import worth
from tabletop_balance._runs.runner import Runner, run_of
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.analysis.results.worth import Card, unit_of
from tabletop_balance.analysis.worth.examiner import Examiner
from tabletop_balance.analysis.worth.subjects import box_of, changed_cards
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import TONES
from tabletop_balance.reports.sections.play import outplayed_note
from tabletop_balance.reports.sections.rulings import point_of, rulings, versions
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.tallies import Progress

_EARLY = "These are early figures. Verdicts follow once a player has learned this very game."
_RECHECKED = "The changed cards are judged by players who have briefly learned the change. The others follow."
_EXACT = "Worth is the points that a card brings in a turn that is played for it. It is exact."


def value(bench: Workbench, draft: Draft, against: Draft, listener: Listener, *, wait: bool) -> Iterator[Worths]:
    """The draft's cards beside those of `against`. Unless it may `wait`, it gives only what needs no training."""
    drafts = [bench.learning(each) for each in (draft, against)]
    if not bench.has_sheets:
        yield _worths(_priced(bench, bench.quickly(draft)), _priced(bench, bench.quickly(against)), _EXACT)
        return
    with runner_for(bench, listener) as runner:
        try:
            now, note = _valued(runner if wait else hasty(runner), bench, drafts[0])
        except NotReadyError:
            if now := _glanced(runner, bench, drafts[0]):
                earlier = _glanced(runner, bench, drafts[1])
                yield _worths(now, earlier, f"{_meaning(bench, draft)} {_EARLY}", True)
                if judged := _rechecked(runner, bench, drafts[0]):
                    yield _worths(now | judged, earlier, f"{_meaning(bench, draft)} {_RECHECKED}", True)
            return
        before: Mapping[Card, CardWorth] = {}
        with contextlib.suppress(NotReadyError, BalanceError):
            before = _valued(hasty(runner), bench, drafts[1])[0]
        yield _worths(now, before, wording.joined(_meaning(bench, draft), note))


def _worths(
    now: Mapping[Card, CardWorth], before: Mapping[Card, CardWorth], note: str, is_early: bool = False
) -> Worths:
    return Worths(list(now.values()), [] if before == now else list(before.values()), note, is_early)


def _meaning(bench: Workbench, draft: Draft) -> str:
    unit = "score" if bench.game.ending.kind(draft.players) == SCORE else "wins in 100"
    return f"Worth is the {unit} that a player loses without the card, or gains by being dealt one copy."


def _valued(runner: Runner, bench: Workbench, draft: Draft) -> tuple[dict[Card, CardWorth], str]:
    """As a sweep values them at this table, and any doubt about the players."""
    table = Table.of(bench, draft).trained(runner)
    run = run_of(table.manifest, [table.setting], [Progress(0)])
    run.worth = worth.value(runner, run, [table.setting], [0])
    return _cards_of(run, bench), bench.plain(outplayed_note(run.results))


def _rechecked(runner: Runner, bench: Workbench, draft: Draft) -> dict[Card, CardWorth]:
    """The cards that differ from the game as it was opened, if nothing else does and its player is at hand."""
    opened = bench.as_opened(draft)
    try:
        before, now = Table.of(bench, opened).trained(hasty(runner)), Table.of(bench, draft).setting.rules
    except (NotReadyError, BalanceError):
        return {}
    rules, sheets = before.setting.rules, [each.name for each in box_of(bench.game).sheets]
    if any(essence(now[name]) != essence(rules[name]) for name in rules if name not in sheets):
        return {}
    if not changed_cards(bench.game, rules, now):
        return {}
    run = run_of(before.manifest, [before.setting], [Progress(0)])
    run.worth = [worth.revalue(runner, run, 0, before.setting, now)]
    return _cards_of(run, bench)


def _cards_of(run: Run, bench: Workbench) -> dict[Card, CardWorth]:
    rows = (row for each in versions(run, bench.game.name) for row in each[0].valuation.rows)
    repairs = {row.card: row.repair for row in rows if row.repair}
    cards: dict[Card, CardWorth] = {}
    for ruling in (each for tables in versions(run, bench.game.name) for each in rulings(tables) if each.row.sheet):
        row, point = ruling.row, point_of(ruling.row, None, "")
        fix = {key.rpartition(".")[2]: cell for key, cell in repairs.get(row.card, {}).items()}
        figure = _figure(point.value, point.low, point.high) if row.offered else "never offered"
        cards.setdefault(row.card, CardWorth(*row.card, figure, ruling.state, TONES[row.verdict], fix))
    return cards


def _glanced(runner: Runner, bench: Workbench, draft: Draft) -> dict[Card, CardWorth]:
    """One short screening by the player of the game as it was opened. It is empty if there is none yet."""
    if not (table := with_printed_player(runner, bench, draft)):
        return {}
    seed, setting = table.study.seed, table.setting
    examiner = Examiner(setting, seed, 0.0, 0.0, runner.trainer(seed).do)
    subjects = [each for each in examiner.subjects if each.sheet]
    look = examiner.glance(examiner.printed, subjects, Look({}, {}, 0.0), "Taking a first look at the cards")
    cards: dict[Card, CardWorth] = {}
    # A card is told by how it is gained, and by being dealt only where it is not.
    for subject in sorted(subjects, key=lambda each: (not look.is_gained(each), each.is_dealt)):
        if (found := look.evidence[subject]).offered:
            scale = unit_of(bench.game.ending.kind(setting.players)) / (found.offered if subject.is_dealt else 1)
            figure = _figure(scale * found.worth.value, scale * found.worth.low, scale * found.worth.high)
            cards.setdefault(subject.card, CardWorth(*subject.card, figure))
    return cards


def _figure(value: float, low: float, high: float) -> str:
    if math.isnan(value):
        return wording.NO_FIGURE
    return wording.figure(value) + f" ± {wording.figure((high - low) / 2)}" * math.isfinite(high - low)


def _priced(bench: Workbench, draft: Draft) -> dict[Card, CardWorth]:
    """By the exact table of a built-in game."""
    table = Table.of(bench, draft)
    return {
        (sheet, row["name"]): CardWorth(
            sheet,
            row["name"],
            wording.figure(row["points_per_turn"], 2),
            row["price"],
            TONES[row["price"]],
            {"points": row["fair_points"]} if row["price"] != "fair" and row["fair_points"] else {},
        )
        for sheet in bench.game.repairs(table.setting.rules)
        for row in table.manifest.settings[0].tables.get(CARDS, ())
    }
