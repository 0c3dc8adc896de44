"""From a spec such as `hunter:lean=3` or `my.py:sneaky` to a player."""

import dis
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.loader import load_file, load_strategies
from tabletop_balance.simulate.compile.snapshot import Snapshot, take_snapshot
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing, warn
from tabletop_balance.simulate.files import split_around_paths
from tabletop_balance.simulate.learning.ensemble import Ensemble, Trained, ensemble_in
from tabletop_balance.simulate.options import rule_fields, shown
from tabletop_balance.simulate.policy import LEARNED, PERFECT, Learned, Player, Policy
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.strategy import Decision, Number, Strategy, place_of, takes_rules
from tabletop_balance.strategies.library import LearnedStrategy, PerfectStrategy, learned_strategy, perfect_strategy

Spec = str | Strategy | Ensemble | Trained
_FILE = re.compile(r"(?P<file>.*?\.py)(?::(?P<rest>.*))?", re.IGNORECASE)
_JOIN = r"\+(?!\d+(?:$|[,+]))"  # A plus sign that is not part of a number such as 1e+3.
_MOST_BASES = 20


@dataclass(frozen=True)
class _Part:
    strategy: Strategy
    file: str = ""  # As typed.


class Roster:
    """Finds strategies for one game, loading each file once."""

    def __init__(self, game: GameSpec, library: Sequence[Strategy], base: Mapping[str, str], folder: Path) -> None:
        """`base` names, by role, who makes the decisions that a strategy leaves open."""
        self._game, self._library, self._base, self._folder = game, library, base, folder
        self._modules: dict[Path, ModuleType] = {}
        self._snapshot: dict[Callable[..., object], Snapshot] = {}
        self._players: dict[object, Player] = {}
        self._made_of: dict[Player, list[_Part]] = {}

    def player(self, role: str, spec: Spec | Player, /, **parameters: object) -> Player:
        """`parameters` override the spec's own, in whichever of its parts have them."""
        parts = self._parts(role, spec)
        for typed, value in parameters.items():
            name = find_name(typed, [name for part in parts for name in part.strategy.defaults], f"{role} parameter")
            parts = [
                _Part(part.strategy.using(**{name: value}), part.file) if name in part.strategy.defaults else part
                for part in parts
            ]
        key = (role, *((_text(part.strategy, part.file), *part.strategy.functions.values()) for part in parts))
        if key not in self._players:
            self._players[key] = self._assemble(role, parts)
            self._made_of[self._players[key]] = parts
        return self._players[key]

    def parameters(self, role: str, spec: Spec | Player) -> dict[str, Number]:
        """Those that can be set, with their values. A base's are not among them."""
        named = [part.strategy for part in self._parts(role, spec)]
        return {name: value for each in named for name, value in {**each.defaults, **each.given}.items()}

    def known(self, role: str) -> dict[str, Strategy]:
        """Those that need no file, by name. A designer's own `learned` or `perfect` keeps the name."""
        known = {each.name: each for each in self._library if each.role == role}
        may_be_solved = not all(map(self._game.why_unsolvable, self._game.table_sizes))
        if may_be_solved and PERFECT not in map(fold, known):
            known[PERFECT] = perfect_strategy(self._game, role)
        if self._decisions(role) and LEARNED not in map(fold, known):
            known[LEARNED] = learned_strategy(self._game, role)
        return known

    def in_file(self, file: str) -> dict[str, Strategy]:
        path = self._folder / Path(file).expanduser()
        if path not in self._modules:
            play = self._game.play
            self._modules[path] = load_strategies(path, play.function) if play else load_file(path)
        return {name: value for name, value in vars(self._modules[path]).items() if isinstance(value, Strategy)}

    def _parts(self, role: str, spec: Spec | Player) -> list[_Part]:
        if isinstance(spec, Player):
            return self._made_of[spec]
        if isinstance(spec, Strategy):
            parts = [_Part(spec.in_role(role))]
        elif isinstance(spec, Ensemble | Trained):
            parts = [_Part(learned_strategy(self._game, role, ensemble_in(spec)))]
        elif isinstance(spec, str):
            whole = _FILE.fullmatch(spec)
            skip = whole.end("file") if whole and (self._folder / whole["file"]).is_file() else 0
            texts = split_around_paths(_JOIN, spec[skip:])
            parts = [self._part(role, text.strip()) for text in [spec[:skip] + texts[0], *texts[1:]]]
        else:
            decorators = listing((f"@{self._decorator(each.name)}" for each in self._decisions(role)), "or")
            decorators = decorators or "one of the game's decisions"
            raise BalanceError(f"{getattr(spec, '__name__', spec)} is not a strategy. Put {decorators} above it.")
        for strategy in (part.strategy for part in parts):
            if (strategy.game, strategy.role) != (self._game.name, role):
                raise BalanceError(
                    f"{strategy.name} is written for --{strategy.role} in {strategy.game}, "
                    f"not for --{role} in {self._game.name}. Pass it there, or change its decorator."
                )
        return parts

    def _part(self, role: str, text: str) -> _Part:
        in_file = _FILE.fullmatch(text)
        name, _, settings = (in_file["rest"] or "" if in_file else text).partition(":")
        if in_file:
            strategy = self._from_file(role, in_file["file"], name)
        else:
            known = self.known(role)
            elsewhere = [each.role for each in self._library if each.name == fold(name)]
            if elsewhere and role not in elsewhere:
                raise BalanceError(f'"{name}" is a {elsewhere[0]} strategy. Pass it with --{elsewhere[0]}.')
            if fold(name) == PERFECT and PERFECT not in map(fold, known):
                cause = self._game.why_unsolvable(min(self._game.table_sizes))
                raise BalanceError(f"{PERFECT} cannot solve {self._game.name}: {cause}. Name another strategy.")
            strategy = known[find_name(name, known, "strategy" if role == "strategy" else f"{role} strategy")]
        pairs = [pair.partition("=") for pair in settings.split(",") if pair.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise BalanceError(f'cannot read "{text}". Write parameters as name:key=value,key=value.')
        given = {key.strip(): value.strip() for key, _, value in pairs}
        return _Part(strategy.using(**given), in_file["file"] if in_file else "")

    def _from_file(self, role: str, file: str, name: str) -> Strategy:
        if not self._decisions(role):
            raise BalanceError(f"{self._game.name} has no decisions, so it takes no strategy. Leave out {file}.")
        found = {each: value.in_role(role) for each, value in self.in_file(file).items()}
        fitting = [each for each, value in found.items() if (value.game, value.role) == (self._game.name, role)]
        if name not in found and (not fitting or name in vars(self._modules[self._folder / Path(file).expanduser()])):
            decorator = self._decorator(self._decisions(role)[0].name)
            raise BalanceError(f"{file} has no {role} {name or 'function'}. Put @{decorator} above the function.")
        if not name and len(fitting) > 1:
            raise BalanceError(f"{file} has several: {listing(fitting)}. Name one, as in {file}:{fitting[0]}.")
        name = find_name(name, found, f"strategy in {file}:") if name else fitting[0]
        return replace(found[name], name=name)

    def _decisions(self, role: str) -> list[Decision]:
        return [decision for decision in self._game.decisions if decision.role == role]

    def _decorator(self, decision: str) -> str:
        return decision if self._game.code_hash else f"{self._game.name}.{decision}"

    def _with_bases(self, role: str, parts: list[_Part], depth: int = 0) -> Iterator[Strategy]:
        if depth > _MOST_BASES:
            raise BalanceError(f"{parts[0].strategy.name} is its own base. Give it another `base`.")
        # Only the first part brings its base: in `planner+mine`, the planner is what `mine` builds on.
        if base := parts[0].strategy.base:
            yield from self._with_bases(role, self._parts(role, base), depth + 1)
        yield from (piece for part in parts for piece in part.strategy.split())

    def _assemble(self, role: str, parts: list[_Part]) -> Player:
        layers = list(self._with_bases(role, parts))
        required = {each.name for each in self._decisions(role)} - self._game.optional_decisions
        if not required <= {decision for layer in layers for decision in layer.functions}:
            layers = [*self._with_bases(role, self._parts(role, self._base[role])), *layers]
        policies: dict[str, Policy] = {}
        deciders: dict[str, Strategy] = {}
        code: dict[str, object] = {}
        for layer in layers:
            own = {**layer.defaults, **layer.given}
            if isinstance(layer, LearnedStrategy | PerfectStrategy):
                effort = float(own.get("effort", 1))
                if isinstance(layer, LearnedStrategy):
                    learned = Learned.as_trained(layer.ensemble) if layer.ensemble else Learned(effort)
                    policies |= {decision: Policy.of_learned(learned) for decision in layer.functions}
                else:
                    policies |= dict.fromkeys(layer.functions, Policy.of_solver(self._game.solver(effort)))
                deciders |= dict.fromkeys(layer.functions, layer)
                code |= dict.fromkeys(layer.functions, _text(layer, changed_only=True))
                continue
            for decision, function in layer.functions.items():
                if function not in self._snapshot:
                    self._snapshot[function] = take_snapshot(function)
                snapshot, deciders[decision] = self._snapshot[function], layer
                taken = snapshot.function.__code__.co_varnames[: snapshot.function.__code__.co_argcount]
                fixed = frozenset(name for name, value in own.items() if value == layer.defaults[name])
                parameters = {name: own[name] for name in taken if name in own}
                fields = rule_fields(self._game.options) if takes_rules(function, 3 if layer.table else 2) else None
                is_checked = not (layer.label and layer.table)
                is_scored = decision in layer.takes_highest
                policies[decision] = Policy(
                    snapshot, parameters, fixed, layer.table, is_checked, fields, layer.is_branchless, None, is_scored
                )
                # A built-in counts by its name, so that a stored run still knows its plug-in after an upgrade.
                written = snapshot.fingerprint, parameters, *["highest"] * is_scored
                code[decision] = _text(layer, changed_only=True) if layer.label else written
        for decision in (each.name for each in self._decisions(role) if len(each.options) != 1):
            if decision in deciders and not deciders[decision].label:
                _warn_if_blind(deciders[decision].functions[decision])
        traits = {trait for layer in deciders.values() for trait in layer.traits}
        ours = [layer for layer in deciders.values() if layer.traits]
        for layer in [each for each in layers if each.label and required <= each.functions.keys()][-1:]:
            if lasting := layer.traits & self._game.whole_player_traits:
                traits, ours = traits | lasting, [*ours, layer]
        return Player(
            spec="+".join(_text(part.strategy, part.file) for part in parts),
            source="+".join(_text(part.strategy, part.file and self._absolute(part.file)) for part in parts),
            identity="+".join(_text(part.strategy, changed_only=True) for part in parts),
            label=" + ".join(_label(part.strategy) for part in parts),
            summary=" ".join(part.strategy.summary for part in parts).replace("`", ""),
            policies=policies,
            parameters={name: value for each in ours for name, value in {**each.defaults, **each.given}.items()},
            traits=frozenset(traits),
            plugin_hash=None if all(layer.label for layer in layers) else digest(sorted(code.items())),
        )

    def _absolute(self, file: str) -> str:
        return str((self._folder / Path(file).expanduser()).resolve())


def _warn_if_blind(function: Callable[..., object]) -> None:
    code = function.__code__
    option = code.co_varnames[1]
    # From Python 3.13 one step can name two variables.
    steps = [step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname]
    read = {name for each in steps for name in (each if isinstance(each, tuple) else [each])}
    if not option.startswith("_") and option not in (*read, *code.co_cellvars):
        warn(
            f"{place_of(function)}: {function.__name__} never reads `{option}`, so it treats all options alike. It is "
            f"called for each option and must weigh that one, as in `return {option} == wanted`. If you mean even "
            f"play, write `_{option}`."
        )


def _pairs(strategy: Strategy, *, changed_only: bool) -> list[str]:
    given = strategy.given.items()
    return [f"{key}={shown(value)}" for key, value in given if not changed_only or value != strategy.defaults[key]]


def _text(strategy: Strategy, file: str = "", *, changed_only: bool = False) -> str:
    return ":".join(filter(None, [file, strategy.name, ",".join(_pairs(strategy, changed_only=changed_only))]))


def _label(strategy: Strategy) -> str:
    changed = ", ".join(pair.replace("=", " ") for pair in _pairs(strategy, changed_only=True))
    label = strategy.label({**strategy.defaults, **strategy.given}) if callable(strategy.label) else strategy.label
    return (label or strategy.name) + (f" ({changed})" if changed else "")
