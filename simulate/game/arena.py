"""A designer's game as an arena for the learner."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.game.box import NUMBER_KINDS
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_seats import least_shape
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.learning.inference import Samples
from tabletop_balance.simulate.learning.memory import shape_at
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.policy import Learned
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import field_kinds

# Random play goes on for so many decisions and rolls, and for longer while some decision has seldom come up.
_SAMPLED_DRAWS, _MOST_DRAWS, _FEWEST_GAMES, _MOST_GAMES = 3000, 12_000, 4, 2000
_FEWEST_VIEWS, _MOST_VIEWS = 30, 3000  # Of each decision.
_MOST_SURVEYS = 256
_surveys: dict[str, tuple[GameShape, float]] = {}


class CustomArena:
    games_at_once = 1

    def __init__(self, design: Design, setting: Setting, key: Key) -> None:
        self._design, self._setting, self._key = design, setting, key
        self._matches: dict[object, CustomMatch] = {}

    @property
    def shape(self) -> GameShape:
        return self._surveyed[0]

    def play(self, memory: int, first: int, count: int) -> None:
        """A player reads views as it learned to, which may have been under other rules."""
        shape = shape_at(memory)
        assert shape.widths == self._widths, "compiled code would read beyond the options"
        if (kind := (shape.schema_key, shape.teacher)) not in self._matches:
            seated = _seated(self._setting, shape)
            # The tests hold our own games to plain play, and a table with swaps has been tried without them.
            is_new = (seated.game.code_hash or any(seated.plugin_hashes.values())) and not seated.swaps
            self._matches[kind] = CustomMatch(self._design, seated, self._key, 1 if is_new else 0)
        match = self._matches[kind]
        match.learned.seat_learner(memory, shape)
        match.report(memory, first, count, self._surveyed[1] if _is_for_score(self._design, self._setting) else 0.0)

    @functools.cached_property
    def _widths(self) -> list[int]:
        return least_shape(self._design, self._setting).widths

    @functools.cached_property
    def _surveyed(self) -> tuple[GameShape, float]:
        return _survey(self._design, self._setting)


def with_schema(design: Design, setting: Setting) -> Setting:
    """Each learned player that has no weights yet is told how it will read views, since that is compiled in."""
    has_objects = bool(design.box.shown) or any(None in choice.own_kinds for choice in design.box.choices.values())
    is_needed = has_objects and any(not each.member for each in setting.learned.values())
    return _seated(setting, _survey(design, setting)[0]) if is_needed else setting


def _seated(setting: Setting, shape: GameShape) -> Setting:
    return setting.knowing(
        {slot: replace(each, shape=shape) for slot, each in setting.learned.items() if not each.member}
    )


def _is_for_score(design: Design, setting: Setting) -> bool:
    return design.ending.kind(setting.players) == SCORE


def _survey(design: Design, setting: Setting) -> tuple[GameShape, float]:
    """One assessment sets dozens of arenas at the same table."""
    name = digest(design.code_hash, setting.players, [essence(value) for value in setting.rules.values()])
    if (found := _surveys.get(name)) is None:
        if len(_surveys) >= _MOST_SURVEYS:
            _surveys.clear()
        found = _surveys[name] = _play_at_random(design, replace(self_play(setting), bars={}, swaps={}))
    return found


def _play_at_random(design: Design, table: Setting) -> tuple[GameShape, float]:
    """It shows what the views hold, and what score is bad enough for an unfinished solo game."""
    least, sights = least_shape(design, table), design.learners_sights
    kinds = [dict(zip(each.view._fields, field_kinds(each.view), strict=True)) for each in sights]
    wanted = [[name for name, kind in each.items() if kind not in NUMBER_KINDS] for each in kinds]
    if design.learners_shape or not (any(wanted) or _is_for_score(design, table)):
        return least, 0.0

    def observe(question: int, view: Any) -> None:
        if len(samples[question].views) < _MOST_VIEWS:
            samples[question].add({name: getattr(view, name) for name in wanted[question]})

    table = table.knowing(dict.fromkeys(table.learned, Learned(observer=observe)))
    match = CustomMatch(design, table, stream_key(0, "measuring"), trial_games=0)
    samples = [Samples(match.isolation.constants) for _ in sights]
    scores, draws = [], 0
    for number in range(_MOST_GAMES):
        log = match.play_plain(number)
        scores += [log.sheet.scores[0]] if log.sheet.winners else []
        draws += log.luck.draws
        is_thin = any(names and len(each.views) < _FEWEST_VIEWS for names, each in zip(wanted, samples, strict=True))
        if number + 1 >= _FEWEST_GAMES and draws >= (_MOST_DRAWS if is_thin else _SAMPLED_DRAWS):
            break
    decisions = tuple(
        each.reading(each.flat_readers | seen.readers(names))
        for each, seen, names in zip(least.decisions, samples, wanted, strict=True)
    )
    return replace(least, decisions=decisions), float(np.min(scores) - np.std(scores)) if scores else 0.0
