"""Which of a run's settings have their cards and options valued, and the valuing."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from tabletop_balance._runs.runner import Runner, as_played
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.worth import Card, Valuation, card_in
from tabletop_balance.analysis.worth.subjects import box_of, cards_in_use, changed_cards, subjects_of
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.errors import warn
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.setting import Setting

if TYPE_CHECKING:
    from tabletop_balance.analysis.worth.appraisal import Table

# The least that a valuation plays for each card and option is a few times this.
_GAMES_FOR_A_SUBJECT = 64


def places_to_value(study: Study, settings: Sequence[Setting]) -> list[int]:
    """For each version, the smallest and the largest table that use each card.

    Unasked, only a game with cards is valued, and of a study that varies something, only the cards that it varies.
    """
    if study.experiments is False:
        return []
    playable = (
        place
        for place, each in enumerate(settings)
        if (each.learned or not each.game.decisions) and not each.singled_out and not each.experiment
    )
    chosen = []
    for version in _versions(settings, playable):
        by_size = {settings[place].players: place for place in reversed(version)}
        setting = settings[version[0]]
        if not (box_of(setting.game).sheets or study.experiments):
            continue
        only = None if study.experiments or not study.vary else _varied_cards(setting)
        subjects = subjects_of(setting) if only is None or only else []
        wanted = {
            each.card for each in subjects if (each.sheet or study.experiments) and (not only or each.card in only)
        }
        is_slow = setting.obstacles and budget.games(setting) < _GAMES_FOR_A_SUBJECT * len(subjects)
        if not study.experiments and wanted and is_slow:
            warn(f"{setting.game.title} is too slow in plain Python to value its cards unasked. Add --experiments.")
            continue
        used = {players: cards_in_use(settings[place]) for players, place in by_size.items()}
        for card in wanted:
            # The rules may add a card of which the sheet has no copies, and a named option has none.
            sizes = [players for players in by_size if card in used[players]] or list(by_size)
            chosen += [by_size[min(sizes)], by_size[max(sizes)]]
    return sorted(set(chosen))


def _versions(settings: Sequence[Setting], places: Iterable[int]) -> list[list[int]]:
    versions: dict[str, list[int]] = {}
    for place in places:
        versions.setdefault(repr((settings[place].game.name, settings[place].varied)), []).append(place)
    return list(versions.values())


def _varied_cards(setting: Setting) -> set[Card]:
    return {card for key in setting.varied if (card := card_in(key, setting.rules))}


def value(
    runner: Runner, run: Run, settings: Sequence[Setting], places: Sequence[int], *, is_patient: bool = False
) -> list[Valuation]:
    """Unless it `is_patient`, the search for cures ends with its allowance."""
    from tabletop_balance.analysis.worth.allowance import Allowance
    from tabletop_balance.analysis.worth.appraisal import appraise

    manifest, valuations = run.manifest, []
    for version in _versions(settings, places):
        tables = [_table(run, settings[place], place) for place in version]
        trainer, allowance = runner.trainer(manifest.seed), Allowance(math.inf) if is_patient else Allowance()
        only = set() if manifest.study.get("experiments") else _varied_cards(settings[version[-1]])
        valuations += appraise(tables, manifest.seed, manifest.margin / 100, trainer.do, allowance, only)
    return valuations


def revalue(runner: Runner, run: Run, place: int, setting: Setting, rules: Rules) -> Valuation:
    """The cards that `rules` change, at a table of the run. Its players need only a short training for that."""
    from tabletop_balance.analysis.worth.appraisal import reappraise

    table, seed = _table(run, setting, place), run.manifest.seed
    cards = changed_cards(setting.game, setting.rules, rules)
    return reappraise(table, rules, cards, seed, run.manifest.margin / 100, runner.trainer(seed).do)


def _table(run: Run, setting: Setting, place: int) -> "Table":
    from tabletop_balance.analysis.worth.appraisal import Table

    result = run.everything[place]
    return Table(place, as_played(setting, run, result).unsearched, result.slack)
