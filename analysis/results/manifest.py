"""A run described in plain data: all that is needed to read its tallies, without any of the code that played it."""

import functools
import importlib.metadata
import platform
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from tabletop_balance.simulate.cache import SOURCE_DIGEST
from tabletop_balance.simulate.characters import Setup
from tabletop_balance.simulate.ending import Ending
from tabletop_balance.simulate.learning.config import ensemble_ids
from tabletop_balance.simulate.options import essence, shown
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec

Rows = list[dict[str, Any]]
_LIBRARIES = ("tabletop-balance", "numba", "llvmlite", "numpy", "scipy", "pandas", "matplotlib", "typst")


@dataclass(frozen=True)
class GameRecord:
    name: str
    title: str
    characters: list[str]
    options: dict[str, dict[str, Any]]  # By name: default, origin, help, follows, and any table size or setup.
    measures: dict[str, dict[str, Any]]  # By name: meaning, is_rate, and for a part its whole and split.
    assumptions: list[str]
    source: str | None
    code_hash: str | None
    inputs: dict[str, str] = field(default_factory=dict)  # By file that its code read: a digest.
    ending: Ending = field(default_factory=Ending)
    has_decisions: bool = True

    @classmethod
    def of(cls, game: GameSpec) -> "GameRecord":
        options = {
            each.name: {"default": each.default, "origin": each.origin, "help": each.help, "follows": each.follows}
            | ({"players": each.players} if each.players else {})
            for each in game.options
        }
        for setup in game.setups:
            options[setup.key]["setup"] = vars(setup) | {"values": list(setup.values)}
        measures = {
            each.name: {key: value for key, value in vars(each).items() if key != "name" and value is not None}
            for each in game.measures
        }
        code = (game.source, game.code_hash, dict(game.inputs), game.ending, bool(game.decisions))
        return cls(game.name, game.title, list(game.characters), options, measures, list(game.assumptions), *code)

    @property
    def setups(self) -> list[Setup]:
        stored = (option["setup"] for option in self.options.values() if "setup" in option)
        return [Setup(**each | {"values": tuple(each["values"])}) for each in stored]

    def changed_rules(self, rules: dict[str, Any]) -> dict[str, Any]:
        """The rules that are not at their defaults, as they are typed."""

        def default(option: dict[str, Any]) -> Any:
            return rules[option["follows"]] if option["follows"] else option["default"]

        return {
            name: shown(rules[name])
            for name, option in self.options.items()
            if rules[name] is not None and essence(rules[name]) != essence(default(option))
        }


@dataclass(frozen=True)
class SettingRecord:
    game: str
    players: int
    rules: dict[str, Any]
    strategies: dict[str, dict[str, Any]]  # By slot: spec, source, identity, label, summary, plugin_hash, inputs.
    style: str
    varied: dict[str, Any]
    experiment: str | None
    stream: str  # Equal streams play the same games.
    cast: list[str]  # The characters that can be dealt.
    symmetries: list[str]
    tables: dict[str, Rows]
    # Each entry is a seat, a decision or a sheet, and a list of options or cards.
    bars: list[list[Any]] = field(default_factory=list)
    swaps: list[list[Any]] = field(default_factory=list)
    luck: dict[str, Any] | None = None
    learned: dict[str, str] = field(default_factory=dict)  # By slot: the id of a learned player's ensemble.
    # The box, as the tallies number it. Empty where it holds just the characters of the game.
    characters: list[str] = field(default_factory=list)
    proof: dict[str, Any] | None = None  # As in `Setting`.
    is_deep: bool = False  # As in `GameSpec`. It is found out only for a learned player's table.

    @classmethod
    def of(cls, setting: Setting, seed: int) -> "SettingRecord":
        game, fields = setting.game, ("spec", "source", "identity", "label", "summary")
        strategies = {
            slot: {name: getattr(each, name) for name in fields} | {"plugin_hash": setting.plugin_hashes[slot]}
            for slot, each in setting.strategies.items()
        }
        for slot in filter(setting.plugin_hashes.get, strategies):
            strategies[slot]["inputs"] = setting.plugin_inputs(slot)
        key = setting.own_key(seed)
        return cls(
            game=game.name,
            players=setting.players,
            rules=dict(setting.rules),
            strategies=strategies,
            style=setting.style,
            varied=dict(setting.varied),
            experiment=setting.experiment,
            stream="".join(f"{word:08x}" for word in key),
            cast=setting.cast,
            symmetries=game.symmetries(setting),
            tables=game.tables(setting),
            bars=setting.identity.get("bars", []),
            swaps=setting.identity.get("swaps", []),
            luck=dict(setting.luck) if setting.luck else None,
            learned=ensemble_ids(setting, seed),
            characters=[] if setting.characters == game.characters else list(setting.characters),
            proof=setting.proof,
            is_deep=bool(setting.learned) and game.is_deep(setting),
        )


def table_key(setting: Setting | SettingRecord, rules: Iterable[str] | None = None) -> Hashable:
    """Equal for one game's settings of the same size and rules, whoever plays. `rules` names the ones that count."""
    names = sorted(setting.rules) if rules is None else rules
    return setting.players, repr([essence(setting.rules.get(name)) for name in names])


@functools.cache
def versions() -> dict[str, str]:
    libraries = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return {**libraries, "python": platform.python_version(), "engine": SOURCE_DIGEST[:16]}


@dataclass(frozen=True)
class Manifest:
    kind: str  # "sweep", "tournament", "tune" or "learn".
    seed: int
    margin: float  # In percentage points.
    precision: float | None
    command: str
    study: dict[str, Any]
    games: dict[str, GameRecord]
    settings: list[SettingRecord]
    versions: dict[str, str] = field(default_factory=versions)
    habits: Rows = field(default_factory=list)  # Of a finished `learn`: each a `portrait.Habit`.

    @property
    def release(self) -> tuple[str, str]:
        return self.versions["tabletop-balance"], self.versions["engine"]

    @property
    def is_of_this_release(self) -> bool:
        """Only then are its seed and its hashes of code sure to mean what they did."""
        return self.release == (versions()["tabletop-balance"], versions()["engine"])

    @property
    def ensemble_ids(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.settings for name in each.learned.values()))

    def to_json(self) -> dict[str, Any]:
        games = {name: {**vars(game), "ending": vars(game.ending)} for name, game in self.games.items()}
        return {**vars(self), "games": games, "settings": [vars(each) for each in self.settings]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Manifest":
        games = {
            name: GameRecord(**{**game, "ending": Ending.from_json(game["ending"])})
            for name, game in stored["games"].items()
        }
        return cls(**{**stored, "games": games, "settings": [SettingRecord(**each) for each in stored["settings"]]})
