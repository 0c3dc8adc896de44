"""The copy of a game in which a learned player looks ahead, as Python holds it."""

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile import tracing
from tabletop_balance.simulate.files import fingerprint
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.pausing_table import pausing_program, sizes
from tabletop_balance.simulate.game.search import Search, new_room
from tabletop_balance.simulate.game.seating import seat_players
from tabletop_balance.simulate.game.secrets import has_secrets
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting


class ForwardModel:
    """With the key of a match, it plays that match's games. Keep it while a game holds one of its searches."""

    def __init__(self, design: Design, setting: Setting, key: Key, player: LearnedPlayer) -> None:
        policies, inputs, self._learned = seat_players(design, self_play(setting, player), key, {})
        self._trace, self._sizes, self._encoding = tracing.new_trace(), sizes(design, inputs), player.encoding
        program = pausing_program(design, policies, inputs, self._trace)
        self._inputs, self._code = program.pack(inputs, self._trace), program.code

    def search(self, simulations: int) -> Search:
        assert self._code
        scale = self._encoding.reward_centre, self._encoding.reward_spread
        return Search(self._code.address, self._inputs.words[0], self._sizes, simulations, *scale)

    def is_safe(self) -> bool:
        return bool(self._code) and not has_secrets(self.search(0), new_room(), self._trace)


def may_look_ahead(design: Design, setting: Setting, player: LearnedPlayer) -> bool:
    """Whether a search would know no more than the seat that searches. A player may have learned under other rules."""
    if design.learners_shape or (setting.players > 1 and design.box.private):
        return False
    key = cache.digest("safe", self_play(setting).fingerprint, fingerprint(player.weights.tobytes()))
    if (found := cache.fetch(key)) is None:
        found = b"%d" % ForwardModel(design, setting, stream_key(0, "secrets"), player).is_safe()
        cache.keep(key, found)
    return found == b"1"
