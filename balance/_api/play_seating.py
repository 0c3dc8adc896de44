"""Who can sit at a game that people play, and the match that seats them."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tabletop_balance._api.play_records import Seat
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_figures import NotReadyError, hasty, runner_for
from tabletop_balance._api.workbench_records import STRONGEST, Draft, Listener, Style
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.files import write_whole
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.words import in_words
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.jobs import training_job_key
from tabletop_balance.simulate.policy import Learned, Player
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting, Slot

# One training serves for all. A weaker player picks this share of its moves at random.
SLIPS = {"Full strength": 0.0, "Casual": 0.15, "Beginner": 0.4}


@dataclass(frozen=True)
class Opponent:
    style: Style
    is_learned: bool


def opponents(bench: Workbench) -> dict[str, list[Opponent]]:
    """By role. The first needs no training."""
    return {
        role: [Opponent(each, bool(bench.player(role, each.key).learned)) for each in styles if each.key != STRONGEST]
        for role, styles in bench.describe().styles.items()
    }


class Seating:
    def __init__(self, bench: Workbench, draft: Draft, seats: Sequence[Seat]) -> None:
        """A setting or a strategy that the game no longer has is left out, and the first strategy takes its seat."""
        self._bench, self.staging = bench, bench.builder.entry.staging
        offered = opponents(bench)
        firsts = {role: each[0].style.key for role, each in offered.items()}
        values = {name: value for name, value in draft.values.items() if name in bench.builder.options}
        sheets = {name: sheet for name, sheet in draft.sheets.items() if name in bench.builder.options}
        self.draft = bench.quickly(Draft(len(seats), firsts, values, sheets))
        self.setting = self._setting(self.draft.style)

        def still_offered(role: str, key: str | None) -> str:
            return key if key and any(each.style.key == key for each in offered[role]) else firsts[role]

        self.seats = [
            replace(seat, style={role: still_offered(role, seat.style.get(role)) for role in offered if seat.style})
            for seat in seats
        ]

    def _setting(self, style: Mapping[str, str]) -> Setting:
        return self._bench.setting(self._bench.study(replace(self.draft, style=style)))

    def key(self, seed: int) -> Key:
        """For a designer's game, the luck that `tb.position` has with this seed."""
        if not self.setting.game.source:
            return self.setting.key(seed)
        roster = self._bench.builder.roster
        strategies = {role: roster.player(role, "random") for role in self.setting.game.roles}
        return replace(self.setting, strategies=strategies).key(seed)

    def name(self, place: int) -> str:
        seat = self.seats[place]
        name = in_words(listing(dict.fromkeys(seat.style.values()))) if seat.style else seat.name
        return name + f" ({seat.strength.lower()})" * bool(self.slips.get(place))

    @property
    def slips(self) -> dict[int, float]:
        return {
            place: SLIPS.get(seat.strength, 0)
            for place, seat in enumerate(self.seats)
            if any(self._bench.player(*each).learned for each in seat.style.items())
        }

    def match(self, key: Key, kept: Path, listener: Listener) -> CustomMatch:
        """A learned opponent is kept in the file `kept`, so that it can finish its game under edited rules."""
        strategies: dict[str, Player] = {}
        ready: dict[str, Setting] = {}
        for place, seat in enumerate(self.seats):
            if seat.style and repr(seat.style) not in ready:
                ready[repr(seat.style)] = self._trained(self._setting(seat.style), kept, listener)
            for role in self.setting.game.roles:
                strategies[str(Slot.of_seat(role, place))] = (
                    ready[repr(seat.style)].strategies[role] if seat.style else self.staging.by_hand(self.setting, role)
                )
        scripts = [script for each in ready.values() for script in each.scripts]
        return self.staging.match(replace(self.setting, strategies=strategies, scripts=scripts).with_member(), key)

    def _trained(self, setting: Setting, kept: Path, listener: Listener) -> Setting:
        if not setting.learned:
            return setting
        if not (trained := self._at_hand(setting, listener)):
            with runner_for(self._bench, listener) as runner:
                with contextlib.suppress(OSError, BalanceError):  # There is none, or it learned other decisions.
                    earlier = Learned.as_trained(Ensemble.from_bytes(kept.read_bytes(), kept))
                    return runner.train([setting.knowing(dict.fromkeys(setting.learned, earlier))], 0, assess=False)[0]
                trained = runner.train([setting], self._seed, assess=False, look_ahead=True)[0]
        write_whole(kept, next(iter(trained.ensembles.values())).to_bytes())
        return trained

    @property
    def _seed(self) -> int:
        return self._bench.study(self.draft).seed

    def _at_hand(self, setting: Setting, listener: Listener) -> Setting | None:
        """The trainer compiles the game before it looks for what is kept, so this looks first."""
        configs = [TrainingConfig(setting, self._seed, each.effort) for each in setting.learned.values()]
        if not all(each.shipped or self._bench.store.get(training_job_key(each.sure_to_train, 0)) for each in configs):
            return None
        with runner_for(self._bench, listener) as runner, contextlib.suppress(NotReadyError):
            return hasty(runner).train([setting], self._seed, assess=False, look_ahead=True)[0]
        return None

    def adviser(self, kept: Path, listener: Listener) -> Setting:
        """The learned player that a report would seat here. It trains, unless it is at hand."""
        strongest = replace(self.draft, style=dict.fromkeys(self.draft.style, STRONGEST))
        if not (setting := self._setting(self._bench.learning(strongest).style)).learned:
            raise BalanceError("advice needs the learned player. Rename the game's own strategy `learned`.")
        return self._trained(setting, kept, listener)

    def opponents_by_slot(self) -> dict[str, str]:
        """Their strategies, as a study would set them."""
        return {
            str(Slot.of_seat(role, place)): self._bench.player(role, key).source
            for place, seat in enumerate(self.seats)
            for role, key in seat.style.items()
        }
