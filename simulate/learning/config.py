"""What is to be trained for a setting: under which name it is kept, whom it starts from, and for how long."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tabletop_balance.simulate import budget
from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.learning.ensemble import TrainingRecord
from tabletop_balance.simulate.learning.exploitability import exploiter, has_more_to_learn
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.setting import Setting

DECISIONS = 10_000_000  # At an effort of 1.
# Whom a training starts from. After its first round it goes on only if that seems to pay.
OTHER_RULES, OTHER_SIZE, LESS_EFFORT, FIRST_ROUND = "rules", "size", "effort", "round"
_SHARE_FOR_OTHER_RULES, _SHARE_FOR_A_CHALLENGER = 1 / 4, 1 / 8
_SHARES_FOR_OTHER_SIZES = (1 / 8, 1 / 2)  # They share one whole training, within these limits for each.


@dataclass(frozen=True)
class Start:
    config: "TrainingConfig"
    kind: str
    # Of a whole training, or of the one with less effort. After a first round, the budget decides it.
    share: float = 0.0


@dataclass(frozen=True, eq=False)
class TrainingConfig:
    """Self-play at a setting's table. Its strategies do not matter."""

    setting: Setting
    seed: int
    effort: float
    # In decisions, for a player that is to come with a game. Its training takes no notice of those that do now.
    shipping_challenge: int = 0
    is_first_round: bool = False

    @cached_property
    def id(self) -> str:
        game, rules = self.setting.game, {name: essence(value) for name, value in self.setting.rules.items()}
        table = (game.name, game.code_hash, self.setting.players, sorted(rules.items()), self._changes)
        if self.shipped:
            return digest(table, "shipped")[:16]
        if self.start:
            return digest(table, self.seed, float(self.effort), self.start.share, self.start.config.id)[:16]
        scripts = [replace(self.table, strategies=each).plugin_hashes for each in self.setting.scripts]
        return digest(table, self.seed, float(self.effort), scripts)[:16]

    @cached_property
    def whole(self) -> float:
        """The decisions of a training that starts from nobody. Plain play and a large game afford fewer."""
        return DECISIONS * self.effort * budget.share(self.table, DECISIONS)

    @property
    def is_large(self) -> bool:
        return budget.share(self.table, DECISIONS) < 1

    @cached_property
    def table(self) -> Setting:
        return self_play(self.setting)

    def decisions(self, so_far: int) -> int:
        """After `so_far` in the training that it starts from."""
        if not self.start:
            return max(1, int(self.whole))
        if self.start.kind == FIRST_ROUND:
            return so_far * max(1, budget.further_rounds(self.table))
        return max(1, int(self.start.share * (so_far if self.start.kind == LESS_EFFORT else self.whole)))

    @property
    def has_cheap_rounds(self) -> bool:
        """Only the smallest table's count as cheap, since all the others gain by them."""
        return not self.setting.smaller and budget.further_rounds(self.table) > 0

    def goes_on(self, first_round: TrainingRecord) -> bool:
        """Where a round is dear, only a challenger whose gain would widen the verdicts is worth another."""
        return has_more_to_learn(first_round) if self.has_cheap_rounds else bool(exploiter(first_round))

    @property
    def sure_to_train(self) -> "TrainingConfig":
        """Itself, or its first round if that may be all."""
        return self.start.config if self.start and self.start.kind == FIRST_ROUND else self

    @property
    def challenge(self) -> int:
        """The decisions for which a challenger trains. A player that had a head start is challenged no less."""
        return self.shipping_challenge or max(1, int(self.whole * _SHARE_FOR_A_CHALLENGER))

    @property
    def file_name(self) -> str:
        """Among the weights that come with a game."""
        changes = f"-{digest(self._changes)[:10]}" if any(self._changes) else ""
        return f"{self.setting.players}{changes}.zip"

    @cached_property
    def shipped(self) -> Path | None:
        folder = self.setting.game.weights
        if not folder or self.effort != 1 or self.shipping_challenge:
            return None
        return folder / self.file_name if (folder / self.file_name).is_file() else None

    @cached_property
    def start(self) -> Start | None:
        setting = self.setting
        if self.shipped:
            return None
        if (usual := replace(self, effort=1.0)).shipped:
            return Start(usual, OTHER_RULES, 1)
        printed = replace(
            self, setting=replace(setting, rules=setting.printed or setting.rules, bars={}, swaps={}, printed=None)
        )
        if printed._changes != self._changes:
            return Start(printed, OTHER_RULES, _SHARE_FOR_OTHER_RULES)
        if (default := replace(usual, setting=replace(setting, rules=dict.fromkeys(setting.rules)))).shipped:
            return Start(default, OTHER_RULES, 1)
        if self.shipping_challenge or self.is_first_round or self.effort < 1:
            return self._smaller_table if setting.smaller else None
        if self.effort == 1 or setting.smaller:
            return Start(replace(self, is_first_round=True), FIRST_ROUND)
        less = 2.0 ** (math.ceil(math.log2(self.effort)) - 1)
        return Start(replace(self, effort=less), LESS_EFFORT, self.effort / less - 1)

    @property
    def _smaller_table(self) -> Start:
        """It waits for the second round of the smallest table alone, so that no other must be challenged first."""
        setting, (least, most) = self.setting, _SHARES_FOR_OTHER_SIZES
        players, rules = setting.smaller[-1]
        smaller = replace(setting, players=players, rules=rules, printed=None, smaller=setting.smaller[:-1])
        before = replace(self, setting=smaller, is_first_round=False)
        share = min(max(1 / (len(setting.game.table_sizes) - 1), least), most)
        return Start(before.sure_to_train if smaller.smaller else before, OTHER_SIZE, share)

    @cached_property
    def _changes(self) -> tuple[object, ...]:
        identity = self.setting.identity
        return sorted(identity["rules"].items()), identity.get("bars", []), *identity.get("swaps", [])


def ensemble_ids(setting: Setting, seed: int) -> dict[str, str]:
    """By slot: the id that each learned player's ensemble has, or will have."""
    return {
        slot: each.ensemble.id if each.ensemble else TrainingConfig(setting, seed, each.effort).id
        for slot, each in setting.learned.items()
    }
