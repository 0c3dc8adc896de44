"""From a study to the list of settings that it plays. Every mistake in the study shows here, before any work."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tabletop_balance._catalog import index
from tabletop_balance._study.parameters import AXES, ROLES, RULE_AXES, RULE_FLAGS
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import MOST_SETTINGS, Study, role_in
from tabletop_balance.analysis.results.manifest import table_key
from tabletop_balance.simulate.characters import EXTRA
from tabletop_balance.simulate.errors import BalanceError, suggestion, warn
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.setting import Setting, Slot

# Each is a training, so a wider grid than this plays the learned player only if it is named.
MOST_VERSIONS_UNASKED = 12


def builders(study: Study) -> list[SettingBuilder]:
    """The games of a study. If it names none, those built-in games that understand all of it."""
    values = [*study.set.items(), *((key, value) for key, each in study.vary.items() for value in each)]
    if study.game is not None:
        candidates = [SettingBuilder(index.find(study.game, study.folder), study.folder, values)]
    else:
        candidates = [SettingBuilder(entry, study.folder, values) for entry in index.built_in()]
    keys = [*(name for name in study.axes if name != "players"), *study.set, *study.vary]
    for key in keys:
        if not any(builder.knows(key) for builder in candidates):
            raise _unknown(key, candidates)
    return [builder for builder in candidates if all(map(builder.knows, keys))] or candidates


def only_builder(study: Study, patterns: Iterable[str], verb: str) -> SettingBuilder:
    """`patterns` are further settings that may tell which game is meant."""
    found = builders(study)
    fitting = [builder for builder in found if all(map(builder.matching, patterns))]
    found = fitting if len(fitting) == 1 else found
    if len(found) > 1:
        raise BalanceError(f"name the game, as in `balance {verb} {found[0].game.name}`.")
    return found[0]


def _unknown(key: str, candidates: Sequence[SettingBuilder]) -> BalanceError:
    names = " or ".join(builder.game.name for builder in candidates)
    if role_in(key) in ROLES:
        flags = " and ".join(f"--{role}" for builder in candidates for role in builder.game.roles)
        return BalanceError(f"{names} has no {key}. Its strategies are given with {flags}.")
    hint = suggestion(key, [option.name for builder in candidates for option in builder.game.options])
    family, _, name = key.partition(".")
    for builder in (each for each in candidates if EXTRA in each.options):
        if name and any(each.character and each.name.startswith(f"{family}.") for each in builder.options.values()):
            hint += f" For a new character, add --set {EXTRA}={name}."
    return BalanceError(f'unknown setting "{key}" for {names}. {hint} `balance rules` lists the settings.')


def plan(study: Study, found: Sequence[SettingBuilder]) -> list[Setting]:
    grids = [Grid(study, builder) for builder in found]
    # Settings that a variant makes identical are dropped, so only a far larger product is refused without counting.
    if (size := sum(grid.size for grid in grids)) > 4 * MOST_SETTINGS:
        raise _too_large(size)
    settings = [setting for grid in grids for setting in grid.settings()]
    settings.sort(key=lambda setting: setting.learns_unasked)
    if (size := sum(not setting.learns_unasked for setting in settings)) > MOST_SETTINGS:
        raise _too_large(size)
    refuse_namesakes(settings)
    if has_side_studies(study):
        settings += [setting for grid in grids for setting in grid.experiments()]
    return settings


def has_side_studies(study: Study) -> bool:
    plain = not study.vary and not any(role_in(key) in ROLES for key in [*study.axes, *study.set])
    return plain if study.experiments is None else study.experiments


def _too_large(size: int) -> BalanceError:
    return BalanceError(
        f"this grid has {size:,} settings, and the limit is {MOST_SETTINGS:,}. Vary fewer values, or narrow "
        f"--players, {RULE_FLAGS} and the strategies."
    )


def refuse_namesakes(settings: Sequence[Setting]) -> None:
    code: dict[tuple[str, str, str], str | None] = {}
    for setting in settings:
        for slot, player in setting.strategies.items():
            if code.setdefault((setting.game.name, slot, player.spec), player.plugin_hash) != player.plugin_hash:
                raise BalanceError(f"two different strategies are both called {player.spec}. Rename one of them.")


class Grid:
    """One game's share of a study."""

    def __init__(self, study: Study, builder: SettingBuilder) -> None:
        self.builder, entry = builder, builder.entry
        self.table_sizes = list(dict.fromkeys(map(builder.table_size, study.axes.get("players", entry.table_sizes))))
        self._typed_vary = {key: values for key, values in study.vary.items() if builder.knows(key)}
        self.fixed = dict(builder.read(key, value) for key, value in study.set.items() if builder.knows(key))
        self._given = {role: study.axes[role] for role in builder.game.roles if role in study.axes}
        self.variants = _points(
            [
                [builder.read(name, value) for value in values]
                for name in RULE_AXES
                if builder.knows(name) and (values := study.axes.get(name, entry.variants.get(name)))
            ]
        )
        self.styles = [style for style in entry.styles if not builder.is_learned(style)]
        self._learns = not self._given if study.learned is None else study.learned
        self._names_its_games = bool(study.games or study.precision)
        self._most_versions_learned = math.inf if study.learned else MOST_VERSIONS_UNASKED
        if self._given:
            choices = [
                self._given.get(role) or dict.fromkeys(s[role] for s in self.styles) for role in builder.game.roles
            ]
            self.styles = [dict(zip(builder.game.roles, specs, strict=True)) for specs in itertools.product(*choices)]

    @property
    def size(self) -> int:
        varied = math.prod(map(len, self._typed_vary.values()))
        return len(self.table_sizes) * len(self.variants) * len(self.styles) * varied

    def settings(self, changes: Mapping[str, Any] | None = None) -> list[Setting]:
        """`changes` are values, already read, that go on top of the study's. Without them, idle keys are reported."""
        axes = [[self.builder.read(key, value) for value in values] for key, values in self._typed_vary.items()]
        distinct: dict[str, Setting] = {}
        used: set[str] = set()
        points = _points(axes)
        for styles, is_unasked in ((self.styles, False), (self._learned_styles(points, changes), True)):
            for variant, players, style, pairs in itertools.product(self.variants, self.table_sizes, styles, points):
                printed = {**self.fixed, **variant}
                values = {**printed, **pairs, **(changes or {})}
                if is_unasked and not self.builder.entry.learns(players, self.builder.rules(values, players)):
                    continue
                setting, effective = self.builder.make(players, style, values, varied=pairs, printed=printed)
                used |= effective
                distinct.setdefault(self._sameness(setting), replace(setting, learns_unasked=is_unasked))
        if changes is None:
            for key in [*self.fixed, *(axis[0][0] for axis in axes)]:
                if key not in used:
                    self._report_idle(key)
        return _with_rivals(list(distinct.values()))

    def _learned_styles(
        self, points: Sequence[Mapping[str, Any]], changes: Mapping[str, Any] | None
    ) -> list[Mapping[str, Any]]:
        styles = [style for style in self.builder.entry.styles if self._learns and self.builder.is_learned(style)]
        if styles and len(points) > self._most_versions_learned:
            if changes is None:
                warn("the learned player is left out, as it would train for each of so many values. Add it: --learned")
            return []
        return styles

    def _sameness(self, setting: Setting) -> str:
        """Equal for repeats, and for default styles that these rules make alike. Named styles are never dropped."""
        styles = [
            (slot, player.spec, player.plugin_hash)
            if slot in self._given or Slot.parse(slot).who
            else (slot, self.builder.entry.same_play(slot, player, setting.rules))
            for slot, player in setting.strategies.items()
        ]
        return repr((table_key(setting), styles, setting.varied))

    def _report_idle(self, key: str) -> None:
        option = self.builder.options.get(key)
        if option and option.needs:
            name, value = option.needs
            flag = f"--{name} {value}" if name in AXES else f"--set {name}={value}"
            message = f"{key} matters only where {name} is {value}, and this run has no such table. Add {flag}."
            if option.insists:
                raise BalanceError(message)
            warn(message)
            return
        if option and option.players:
            warn(f"{key} matters only with {option.players} at the table, and this run has no such table.")
            return
        slot, typed = Slot.with_parameter(key, self.builder.game.characters)
        if option or (slot.seat is not None and slot.seat >= max(self.table_sizes)):
            raise BalanceError(f"{key} names a seat that no table in this run has. Add players, or leave it out.")
        role = slot.role
        specs = [self.fixed.get(str(slot), style[role]) for style in self.styles]
        known = [name for spec in specs for name in self.builder.roster.parameters(role, spec)]
        raise BalanceError(f'{key}: no {role} in this run has a parameter "{typed}". {suggestion(typed, known)}')

    def experiments(self) -> Iterator[Setting]:
        rules = {key: value for key, value in self.fixed.items() if self.builder.is_rule(key)}
        for variant in self.variants:
            for trial in self.builder.entry.experiments(self.table_sizes, self.builder.rules(rules | variant)):
                changes = dict(self.builder.read(key, value) for key, value in trial.changes.items())
                is_learned, printed = self.builder.is_learned(trial.style), rules | variant
                if self._learns or not is_learned:
                    setting, _ = self.builder.make(trial.players, trial.style, printed | changes, None, trial, printed)
                    share = trial.share * (1 if self._names_its_games else trial.share_unasked)
                    yield replace(setting, learns_unasked=is_learned, share=share)


def _with_rivals(settings: Sequence[Setting]) -> list[Setting]:
    """A learned player also meets every written style that plays its table in this study."""
    written: dict[object, list[Mapping[str, Player]]] = {}
    for setting in settings if any(each.learned for each in settings) else ():
        if not setting.learned and not setting.singled_out:
            written.setdefault(table_key(setting), []).append(setting.strategies)
    return [
        replace(each, rivals=[*each.rivals, *written.get(table_key(each), ())]) if each.learned else each
        for each in settings
    ]


def _points(axes: Sequence[Sequence[tuple[str, Any]]]) -> list[dict[str, Any]]:
    return [dict(pairs) for pairs in itertools.product(*axes)]
