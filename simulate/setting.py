"""One table to simulate, and the slots that say who plays by which strategy there."""

import json
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletop_balance.simulate.cache import digest, remembered
from tabletop_balance.simulate.characters import possible_cast
from tabletop_balance.simulate.compile.inputs import digests, watching
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.errors import fold
from tabletop_balance.simulate.learning.shape import Bars
from tabletop_balance.simulate.learning.turns import TakingTurns, training_key
from tabletop_balance.simulate.options import Rules, essence
from tabletop_balance.simulate.policy import BoundPolicy, Learned, Player, Policy
from tabletop_balance.simulate.rng import Key, stream_key

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.ensemble import Ensemble
    from tabletop_balance.simulate.solving.solver import Solver
    from tabletop_balance.simulate.spec import GameSpec, Match

_obstacles: "weakref.WeakKeyDictionary[GameSpec, dict[str, list[Obstacle]]]" = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Slot:
    """Who plays by a strategy: all in a role (`killer`), one seat (`killer@2`) or one character (`killer@Zeca`)."""

    role: str
    who: str = ""  # A seat counted from 1, or a character.

    @classmethod
    def parse(cls, text: str) -> "Slot":
        """In a key such as `die.R@t`, the @ belongs to a name."""
        role, _, who = text.partition("@")
        return cls(text) if "." in role else cls(role, who)

    @classmethod
    def with_parameter(cls, key: str, characters: Iterable[str] = ()) -> tuple["Slot", str]:
        """A key such as `killer.lean` or `killer@2.lean`, whose parameter may be missing."""
        slot = cls.parse(key)
        if not slot.who:
            role, _, parameter = slot.role.partition(".")
            return cls(role), parameter
        who, point, parameter = slot.who.rpartition(".")
        # A character's own name may hold a point.
        if not point or fold(slot.who) in map(fold, characters):
            return slot, ""
        return cls(slot.role, who), parameter

    @classmethod
    def of_seat(cls, role: str, seat: int) -> "Slot":
        """The seat counts from 0."""
        return cls(role, str(seat + 1))

    @property
    def seat(self) -> int | None:
        """Counted from 0."""
        return int(self.who) - 1 if self.who.isdecimal() else None

    @property
    def character(self) -> str | None:
        return self.who if self.who and self.seat is None else None

    def __str__(self) -> str:
        return f"{self.role}@{self.who}" if self.who else self.role


def script_name(script: Mapping[str, Player]) -> str:
    return ", ".join(player.identity for player in script.values())


def _listed(bars: Bars) -> list[list[Any]]:
    return sorted([seat, name, sorted(map(int, options))] for (seat, name), options in bars.items())


@dataclass(frozen=True, eq=False)
class Setting:
    """One table to simulate. A rule that has no effect at this table is None."""

    game: "GameSpec"
    players: int
    rules: Rules
    # By role (`killer`), and for a mixed table by role and seat or character (`killer@2`, `killer@Zeca`).
    strategies: Mapping[str, Player]
    varied: Mapping[str, Any] = field(default_factory=dict)
    style: str = ""  # The strategies' plain name, before any of their parameters is varied.
    # Set on the side studies that answer a report's questions. They count toward no verdict on the game itself.
    experiment: str | None = None
    share: float = 1.0  # Of the games that a side study usually gets.
    # Options that a seat may not take while it has another. In a built-in game they bind only learned players.
    bars: Bars = field(default_factory=dict)
    # By seat and sheet: the cards in whose place that seat is dealt the plain card, or else a random other.
    swaps: Bars = field(default_factory=dict)
    luck: Mapping[str, Any] | None = None  # The identity of another setting, whose random streams this one uses.
    is_tried: bool = False  # Its first games have already been played both compiled and plainly, and agreed.

    # The rest is for learned players.
    printed: Rules | None = None  # The rules before any was varied. Their player is the one to start from.
    smaller: tuple[tuple[int, Rules], ...] = ()  # Tables under the printed rules. Each starts from the one before.
    rivals: Sequence[Mapping[str, Player]] = ()  # The written strategies, by role, that meet it after training.
    scripts: Sequence[Mapping[str, Player]] = ()  # Those of the game's own file. The best is its teacher.
    learns_unasked: bool = False  # It is here by default, and the designer did not name it.
    # A source of points, and what an arena adds to a seat's reward for each point from it. It changes no game.
    bonus: tuple[str, float] = ("", 0.0)

    def player(self, role: str, seat: int, character: str | None = None) -> Player:
        """Who plays `role` in a seat counted from 0. A character's strategy goes before a seat's."""
        slots = (Slot(role, character or str(seat + 1)), Slot.of_seat(role, seat), Slot(role))
        return next(self.strategies[slot] for slot in map(str, slots) if slot in self.strategies)

    @property
    def singled_out(self) -> list[Slot]:
        """The seats and characters that have a strategy of their own."""
        return [slot for slot in map(Slot.parse, self.strategies) if slot.who]

    @cached_property
    def characters(self) -> Sequence[str]:
        """The characters in the box, as tallies and views number them."""
        return self.game.characters_under(self.rules)

    @cached_property
    def cast(self) -> list[str]:
        """The characters that can be dealt."""
        return possible_cast(self.characters, self.players, self.rules) if self.characters else []

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Leaves out defaults, so that a later release can add a rule without changing anybody's games."""
        changed = {}
        for option in self.game.options:
            value, default = self.rules[option.name], self.rules[option.follows] if option.follows else option.default
            # A designer may edit a default sheet, and a stored run must still play its own.
            if value is not None and (option.sheet or essence(value) != essence(default)):
                changed[option.name] = essence(value)
        strategies = {slot: player.identity for slot, player in self.strategies.items()}
        identity = {"game": self.game.name, "players": self.players, "rules": changed, "strategies": strategies}
        return identity | {name: _listed(each) for name, each in (("bars", self.bars), ("swaps", self.swaps)) if each}

    @property
    def learned(self) -> dict[str, Learned]:
        """By slot."""
        return {slot: player.learned for slot, player in self.strategies.items() if player.learned}

    @property
    def teacher(self) -> Mapping[str, Player]:
        """The script that its learned players ask for advice, by role. A player can do without one that is gone."""
        names = {each.reads.teacher for each in self.learned.values() if each.reads}
        return next((each for each in self.scripts if script_name(each) in names), {})

    @property
    def solvers(self) -> list["Solver"]:
        """Those of its perfect players."""
        policies = (policy for player in self.strategies.values() for policy in player.policies.values())
        return list(dict.fromkeys(policy.solver for policy in policies if policy.solver))

    @property
    def proof(self) -> dict[str, Any] | None:
        """What is known exactly, if perfect players make every decision. `solving.solver.Solution` has the meanings."""
        if not self.solvers or not all(e.solver for each in self.strategies.values() for e in each.policies.values()):
            return None
        solution = self.solvers[0].solution(self.players, self.rules)
        return {"value": solution.value, "positions": solution.positions, "has_luck": solution.has_luck}

    @property
    def ensembles(self) -> dict[str, "Ensemble"]:
        """Those of its learned players that are trained, by id."""
        return {each.ensemble.id: each.ensemble for each in self.learned.values() if each.ensemble}

    def knowing(self, learned: Mapping[str, Learned]) -> "Setting":
        """With other learned players in these slots."""
        changed = {slot: self.strategies[slot].knowing(each) for slot, each in learned.items()}
        return replace(self, strategies={**self.strategies, **changed}) if changed else self

    @property
    def unsearched(self) -> "Setting":
        """With learned players who do not look ahead, for work that needs many games."""
        return self.knowing({at: replace(each, simulations=0) for at, each in self.learned.items() if each.simulations})

    @cached_property
    def plugin_hashes(self) -> dict[str, str | None]:
        """By slot. A plug-in's tables count by their content, which may come from any file."""

        def with_tables(player: Player) -> str | None:
            theirs = [each for each in player.policies.values() if each.table and each.has_own_table]
            tables = [digest(each.build_table(self.players, self.rules).tobytes()) for each in theirs]
            return digest(player.plugin_hash, tables) if tables else player.plugin_hash

        return {slot: with_tables(player) for slot, player in self.strategies.items()}

    def plugin_inputs(self, slot: str) -> dict[str, str]:
        """Digests of the files that a plug-in read when it was loaded, or reads for its tables."""
        found: dict[str, str] = {}
        for policy in self.strategies[slot].policies.values():
            found |= policy.snapshot.inputs
            if policy.table and policy.has_own_table:
                with watching() as opened:
                    policy.build_table(self.players, self.rules)
                found |= digests(opened, Path(policy.snapshot.function.__code__.co_filename).parent)
        return found

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        """What keeps it from being compiled. With any, it is played in plain Python."""
        if not (self.game.code_hash or any(player.plugin_hash for player in self.strategies.values())):
            return []
        code = [(slot, policy.code_key) for slot, each in self.strategies.items() for policy in each.policies.values()]
        known, name = _obstacles.setdefault(self.game, {}), digest(self.players, self.identity["rules"], code)
        if name not in known:
            found = self.remembered("obstacles", lambda: list(map(astuple, self.game.obstacles(self))))
            known[name] = [Obstacle(*each) for each in found]
        return known[name]

    @cached_property
    def fingerprint(self) -> str:
        """With the seed, all that its games depend on. Unlike `identity`, it covers code, defaults and weights."""
        rules = sorted((name, essence(value)) for name, value in self.rules.items())
        players = {
            slot: (
                sorted(player.traits),
                [(name, each.code_key, dict(each.parameters)) for name, each in player.policies.items()],
                (ensemble.id, ensemble.name) if player.learned and (ensemble := player.learned.ensemble) else None,
                player.learned and player.learned.simulations,
            )
            for slot, player in self.strategies.items()
        }
        game = self.game.code_hash, self.game.ending
        scripts = [player.plugin_hash for each in self.scripts for player in each.values()]
        return digest(game, rules, players, self.identity, self.luck, self.plugin_hashes, scripts)

    @property
    def is_self_contained(self) -> bool:
        """Whether the fingerprint is sure to cover all that play reads. Compiled code can reach nothing else."""
        return not (any(each.looks_outside for each in self._snapshots) and self.obstacles)

    def remembered(self, question: str, answer: Callable[[], object]) -> Any:
        """An answer in JSON's types, which is cached until a line of the code is edited or moved."""
        key = digest(question, self.fingerprint, [each.layout for each in self._snapshots])
        return json.loads(remembered(key, lambda: json.dumps(answer()).encode()))

    @property
    def _snapshots(self) -> list[Snapshot]:
        players = (player for style in (self.strategies, *self.scripts) for player in style.values())
        policies = (each for player in players for each in player.policies.values())
        return [*filter(None, [self.game.play]), *(each.snapshot for each in policies)]

    def bound_policies(self) -> dict[Policy, BoundPolicy]:
        policies = {policy for player in self.strategies.values() for policy in player.policies.values()}
        return {policy: policy.bind(self.players, self.rules) for policy in policies}

    def key(self, seed: int) -> Key:
        return stream_key(seed, self.luck or self.identity)

    def own_key(self, seed: int) -> Key:
        """It tells settings apart, even those that share their luck."""
        return stream_key(seed, [self.identity, self.luck] if self.luck else self.identity)

    def prepare(self, seed: int) -> "Match":
        return self.match(self.key(seed))

    def match(self, key: Key) -> "Match":
        if not self.learned:
            return self.game.prepare(self, key)
        assert all(each.ensemble for each in self.learned.values()), "a learned player is trained before it plays"
        (trainings,) = {len(each.weights) for each in self.ensembles.values()}
        return TakingTurns([self.game.prepare(self.with_member(n), training_key(key, n)) for n in range(trainings)])

    def with_member(self, number: int = 0) -> "Setting":
        """With one of each ensemble's trainings in its place."""
        return self.knowing(
            {
                slot: Learned(member=each.ensemble.players[number], is_first=not number, simulations=each.simulations)
                for slot, each in self.learned.items()
                if each.ensemble
            }
        )
