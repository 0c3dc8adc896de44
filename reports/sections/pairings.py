"""A setup against the characters. A pair may be too strong though neither of its two is."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tabletop_balance.analysis.results.pairings import Pairing, pairings_of
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import WRONG, Block, Chart, Finding
from tabletop_balance.reports.sections import evidence, play
from tabletop_balance.reports.wording import in_units, joined
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE


class _Surprise(NamedTuple):
    size: float
    result: SettingResult
    pair: Pairing
    expected: float


def _pairs(result: SettingResult, setup: str) -> list[Pairing]:
    return [each for each in pairings_of(result) if each.setup == setup]


def _added_up(pairs: Sequence[Pairing], without: Pairing | None = None) -> dict[Pairing, float]:
    """What each pair would get if its two only added up: the best fit of one effect for each, by least squares."""
    names = zip(*((each.name, each.character) for each in pairs), strict=True)
    places = [np.unique(each, return_inverse=True)[1] for each in names]
    design = np.hstack([np.eye(each.max() + 1)[each] for each in places])
    weights = np.sqrt([each.games * (each is not without) for each in pairs])
    effects = np.linalg.lstsq(design * weights[:, None], weights * [each.estimate.value for each in pairs], rcond=None)
    return dict(zip(pairs, (design @ effects[0]).tolist(), strict=True))


def _beyond(result: SettingResult, pair: Pairing, expected: float) -> float:
    """How far it surely lies from that, as a share of the wins or of the score."""
    scale = result.scores[-1].scale if result.kind == SCORE else 1
    return max(pair.estimate.low - expected, expected - pair.estimate.high) / scale


def _surprise(result: SettingResult, setup: str) -> _Surprise | None:
    """A pair whose whole interval lies more than the margin from the fit."""
    pairs = _pairs(result, setup)
    if not (found := [each for each, due in _added_up(pairs).items() if _beyond(result, each, due) > result.margin]):
        return None
    # One pair's edge bends the fit for its neighbours, so it is known by lying furthest from all the rest.
    usual = fmean(each.estimate.value for each in pairs)
    pair = max(found, key=lambda each: abs(each.estimate.value - usual))
    expected = _added_up(pairs, without=pair)[pair]
    return _Surprise(100 * _beyond(result, pair, expected), result, pair, expected)


def blocks(results: Sequence[SettingResult], setup: str) -> list[Block]:
    """A finding and a grid, for these settings of the strongest play. Both keep to one of them."""
    if not (results := [each for each in results if len({pair.character for pair in _pairs(each, setup)}) > 1]):
        return []
    question = f"Does any character go with one {wording.singular(setup)} too well or too badly?"
    if not (found := [each for result in results if (each := _surprise(result, setup))]):
        none = Finding(question, "No pair is shown to do better or worse than its two parts would suggest.")
        return [none, _grid(play.example(results), setup)]
    size, result, pair, expected = max(found, key=lambda each: each.size)
    own, due = (in_units(result.estimates[0], each, 0) for each in (pair.estimate.value, expected))
    figure = f"scores {own} on average" if result.kind == SCORE else f"wins {own} games in 100"
    answer = (
        f"Yes. {pair.character} with the {wording.noun(setup)} {pair.name} {figure}; the other pairs suggest {due}."
    )
    changes = joined(
        f"That is with {wording.size_and_mode(result)}.",
        f"Some pair stands out in {wording.counted(len(found) - 1, 'more setting')}." * (len(found) > 1),
    )
    advice = f"Change how {pair.character} and {pair.name} work together, or never deal them together."
    fact = WRONG, f"{pair.character} is too {'strong' if pair.estimate.value > expected else 'weak'} with {pair.name}"
    finding = Finding(question, answer, changes, caveat=play.basis([result]), advice=advice, size=size, fact=fact)
    return [finding, _grid(result, setup)]


def _grid(result: SettingResult, setup: str) -> Chart:
    cells = {(each.name, each.character): each.estimate for each in _pairs(result, setup)}
    rows = list(dict.fromkeys(name for name, _ in cells))
    columns = [name for name in result.setting.cast if any((row, name) in cells for row in rows)]
    gauge, grid = result.estimates[0], [[cells.get((row, column)) for column in columns] for row in rows]
    scale = {SCORE: "Average score", COOPERATIVE: "The table's wins in 100"}.get(result.kind, "Wins in 100")
    fair, noun = 100 * gauge.fair if result.kind == RIVALS else None, wording.noun(setup)
    # Mere noise stays pale.
    covers = () if fair is None else [fair + 300 * sign * result.margin for sign in (-1, 1)]
    plot = evidence.heat(rows, columns, grid, gauge.unit, "Character", wording.sentence(noun), scale)
    figures = wording.span((cell.value for cell in cells.values()), wording.digits_of(gauge), gauge.unit)
    caption = joined(
        f"For {wording.situation(result)}.",
        "The mark on the scale is the fair share." * (fair is not None),
        "Every setting is in pairings.csv.",
    )
    file = f"{wording.slug(result.game.name)}-{'solo-' * (result.kind == SCORE)}{wording.slug(setup)}-by-character"
    return Chart(file, f"{scale}: {figures}, by {noun} and character", replace(plot, fair=fair, covers=covers), caption)
