"""Which of a run's settings have their cards and options valued, and the valuing."""

from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance._runs import training
from tabletop_balance._runs.progress import Display
from tabletop_balance._study.study import Study
from tabletop_balance.simulate.engine.scheduler import Pool
from tabletop_balance.simulate.results.folder import Folder
from tabletop_balance.simulate.results.run import Run
from tabletop_balance.simulate.results.worth import Valuation
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.worth.subjects import box_of, subjects_of


def places_to_value(study: Study, settings: Sequence[Setting]) -> list[int]:
    """The smallest table of each version. Unasked, only a game with cards is valued, and only if nothing is varied."""
    if study.experiments is False or (study.vary and not study.experiments):
        return []
    chosen: dict[str, int] = {}
    for place, setting in sorted(enumerate(settings), key=lambda each: each[1].players):
        box = box_of(setting.game)
        is_played_well = (setting.learned or not setting.game.decisions) and not setting.singled_out
        if (box.sheets or (study.experiments and box.choices)) and is_played_well and not setting.experiment:
            chosen.setdefault(repr(setting.varied), place)
    return sorted(place for place in chosen.values() if subjects_of(settings[place]))


def value(
    run: Run, settings: Sequence[Setting], places: Sequence[int], pool: Pool, shown: Display, folder: Folder | None
) -> list[Valuation]:
    """`folder` holds the unfinished run, and keeps each piece of the work for a resume."""
    valuations = []
    for place in places:
        from tabletop_balance.simulate.worth.appraisal import appraise

        setting, ids, seed = settings[place], run.manifest.settings[place].learned, run.manifest.seed
        taught = {slot: replace(each, cohort=run.cohorts[ids[slot]]) for slot, each in setting.learned.items()}
        school = training.open_school(seed, pool, shown, folder if taught else None)
        valuations.append(appraise(setting.knowing(taught), place, seed, run.manifest.margin / 100, school.do))
    return valuations
