"""Plays a table of written strategies in the vector kernel, and tells its games through `rules.py`."""

import ctypes
import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.characters import Deal, plan_deal
from tabletop_balance.simulate.compile.diagnosis import describe_answer
from tabletop_balance.simulate.compile.isolation import Isolation
from tabletop_balance.simulate.compile.program import Program
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.games.common import as_bits, head_starts
from tabletop_balance.simulate.games.escalpo.kernel import kernel, printed_on
from tabletop_balance.simulate.games.escalpo.match import retell, with_open_characters
from tabletop_balance.simulate.games.escalpo.measures import Tally
from tabletop_balance.simulate.games.escalpo.options import (
    CARD_COUNT,
    CHOOSE,
    DECISIONS,
    KILLING_RULES,
    PREFER,
    SEATS,
    STEAL,
    SURVIVOR,
    Character,
    characters_in_box,
    first_of,
)
from tabletop_balance.simulate.games.escalpo.rules import CARDS, View
from tabletop_balance.simulate.games.escalpo.state import (
    ACTION,
    ATTACK,
    LEFT_TO_GAME,
    PREFERENCE,
    State,
    finishes_shape,
    new_state,
    view_at,
)
from tabletop_balance.simulate.games.escalpo.tallying import sums_of
from tabletop_balance.simulate.games.escalpo.weighing import OPTIONS, branchless_loop, is_steady, weighing_loop
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, ZERO_WEIGHT, BoundPolicy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting, Slot
from tabletop_balance.simulate.strategy import Decision
from tabletop_balance.simulate.tallies import ALL_ZERO, OUTCOMES, Tallies

# A table at which any other rule is changed does without the kernel.
KNOWN_RULES = {"mode", "bonus", "killing", "killer_cards", "extra_characters", "preferred", "cast", "seating", "start"}
_Loop = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


def fits_kernel(setting: Setting) -> bool:
    changed = {name.partition(".")[0] for name in setting.identity["rules"]}
    if setting.learned or setting.bars or not changed <= KNOWN_RULES:
        return False
    plugins = [policy for each in setting.strategies.values() if each.plugin_hash for policy in each.policies.values()]
    if any(policy.takes_highest for policy in plugins):
        return False
    return all(Weigher(policy.bind(setting.players, setting.rules), setting.players).loop for policy in plugins)


class Weigher:
    """A strategy as the kernel asks it. Keep it for as long as its addresses are in use."""

    def __init__(self, bound: BoundPolicy, players: int) -> None:
        self._bound = bound
        self._program: Program | None = None
        self.loop: Callable[[int, int, int], int] | None = None  # If it compiles.
        self.addresses = (0, 0)  # Of the loop, and of what that takes after the state and the seat.
        self.is_steady = False
        if bound.policy.is_branchless:
            self.loop = lanes = branchless_loop(bound.policy, players)
            self.addresses = lanes.address, np.asarray(bound.arguments[0]).ctypes.data
        elif code := (program := weighing_loop(bound, players)).code:
            self.loop, self._program, self._inputs = code, program, program.pack(bound.arguments)
            self.addresses = code.address, self._inputs.words[0]
            self.is_steady = is_steady(bound.policy)

    def weigh(self, state: State, seat: int, games: NDArray[np.bool_] | bool = True) -> None:
        """Fills the weights. Where compiled code gives none that will do for a card in hand, Python is asked."""
        weights = state["weights"][seat]
        if self.loop:
            self.loop(state.ctypes.data, seat, self.addresses[1])
        else:
            weights[:] = np.nan
        if weights.min() >= 0 and weights.max() <= LARGEST_WEIGHT:
            return
        wanted = (state["hand"][seat] >> np.arange(CARD_COUNT)[:, None] & 1 == 1) & games
        with self._isolation.playing(), np.errstate(all="ignore"):
            for game, card in np.argwhere((wanted & ~((weights >= 0) & (weights <= LARGEST_WEIGHT))).T).tolist():
                view, is_preference = view_at(state, seat, game), state["decision"] == PREFERENCE
                weights[card, game] = self._isolation.play(game, self._ask, view, card, is_preference) + ZERO_WEIGHT

    @cached_property
    def _isolation(self) -> Isolation:
        return Isolation([self._bound.policy.snapshot.function], id(self))

    def _ask(self, view: View, card: int, is_preference: bool) -> float:
        snapshot, arguments = self._bound.policy.snapshot, (view, OPTIONS[card], *self._bound.arguments)
        # Python gets past some mistakes in silence, such as a number that is compared with a name.
        mistakes = self._program.translation.mistakes if self._program else []
        if problem := describe_answer(snapshot, arguments, scores=False) or next(iter(mistakes), None):
            when = "as a preferred action" if is_preference else f"turn {view.turn}"
            raise BalanceError(f"{problem} It was weighing {CARDS[card]} in round {view.round}, {when}.")
        return float(snapshot.function(*arguments))


class Weighers:
    """Who makes each decision in a setting."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._weighers = {policy: Weigher(bound, setting.players) for policy, bound in setting.bound_policies().items()}

    def of(self, decision: Decision, seat: int, character: int | None = None) -> Weigher | None:
        """None where the decision is left to the game."""
        name = None if character is None else self._setting.characters[character]
        policy = self._setting.player(decision.role, seat, name).policies.get(decision.name)
        return self._weighers[policy] if policy else None

    def lay_out(self, state: State, addresses: Callable[[Weigher], tuple[int, int]]) -> None:
        def of(weigher: Weigher | None) -> tuple[int, int]:
            return addresses(weigher) if weigher else (LEFT_TO_GAME, 0)

        for number, decision in enumerate(DECISIONS):
            for seat in range(self._setting.players):
                state["seat_strategy"][number, seat] = of(self.of(decision, seat))
            slots = [Slot(decision.role, name) for name in self._setting.characters]
            singled_out = [character for character, slot in enumerate(slots) if slot in self._setting.singled_out]
            state["singled_out_count"][number] = len(singled_out)
            for place, character in enumerate(singled_out):
                state["singled_out"][number, place] = character, *of(self.of(decision, 0, character))

    def is_steady(self, seat: int) -> bool:
        """Whether a survivor in this seat need be asked only once in a round, whatever their character."""
        weighers = (self.of(SURVIVOR, seat, each) for each in range(len(self._setting.characters)))
        return all(each and each.is_steady for each in weighers)

    def games_of(self, weigher: Weigher, state: State, seat: int) -> NDArray[np.bool_]:
        """Those in which its answer counts. The kernel asks it about the whole block."""
        decision, characters = DECISIONS[int(state["decision"])], range(len(self._setting.characters))
        is_seated = np.array([self.of(decision, seat, each) is weigher for each in characters])
        return np.asarray(
            is_seated[state["character"][seat]] & ((decision != PREFER) | (state["own_action"][seat] == CHOOSE))
        )


class KernelMatch:
    def __init__(self, setting: Setting, key: Key) -> None:
        self._setting, self._weighers = setting, Weighers(setting)
        players, rules, box = setting.players, setting.rules, characters_in_box(setting.rules)
        self._state = state = new_state()
        state["key"], state["players"], state["start"] = key, players, head_starts(rules, SEATS)
        state["cards_return"], state["killer_cards"] = rules["mode"] == "basic", rules["killer_cards"]
        state["killing"] = KILLING_RULES.index(rules["killing"] or "off")
        state["has_choosers"] = any(each.chooses and each.name in setting.cast for each in box)
        for number, each in enumerate(box):
            state["printed_on"][number] = printed_on(_first_action(each), as_bits(each.cards), each.bonus)
        _lay_out_deal(state, plan_deal(setting.characters, players, rules), players)
        self._weighers.lay_out(state, lambda weigher: weigher.addresses)
        state["is_steady"][:players] = [self._weighers.is_steady(seat) for seat in range(players)]
        self._play = kernel(players, len(box))

    def play(self, first: int, count: int) -> Tallies:
        state, players = self._run(first, count), self._setting.players
        shape = finishes_shape(len(self._setting.characters))
        finishes = state["finishes"][: math.prod(shape)].reshape(shape)[:players, : players + 1]
        tally = Tally(sums_of(state, count), finishes.sum(axis=(0, 2)).T, state["margins"], state["cubes"])
        outcomes = {OUTCOMES: finishes.sum(axis=3).transpose(0, 2, 1), ALL_ZERO: state["all_zero"].reshape(1)}
        return outcomes | tally.stored(self._setting, count)

    def replay(self, number: int) -> Replay:
        state, players = self.watch(number), self._setting.players
        log = retell(self._setting, state["character"][:players, 0].tolist(), LoggedChoices(state))
        told = log.sheet.scores, [bool(log.sheet.share(seat)) for seat in range(players)]
        counted = state["score"][:players, 0].tolist(), (state["won_among"][:players, 0] > 0).tolist()
        assert told == counted, "the kernel and the rules end this game differently"
        return with_open_characters(log.replay())

    def watch(self, number: int) -> State:
        """The state after one game, with the log of its choices."""
        return self._run(number, 1, watched=True)

    def _run(self, first: int, count: int, *, watched: bool = False) -> State:
        state = new_state(self._state)
        state["watched"] = watched
        if self._play(state.ctypes.data, first, count):
            return self._run_with_python(first, count, watched)
        return state

    def _run_with_python(self, first: int, count: int, watched: bool) -> State:
        """The same games, for a strategy that stops when compiled. Python gets past that, or says what is wrong."""
        state, callbacks, errors = new_state(self._state), [], list[BaseException]()

        def weigh(weigher: Weigher, _address: int, seat: int, _inputs: int) -> int:
            try:
                weigher.weigh(state, seat, self._weighers.games_of(weigher, state, seat))
            except BaseException as error:  # It cannot pass through machine code, which stops at a NaN.
                errors.append(error)
                state["weights"] = np.nan
            return 0

        def called_back(weigher: Weigher) -> tuple[int, int]:
            callbacks.append(_Loop(partial(weigh, weigher)))
            return ctypes.cast(callbacks[-1], ctypes.c_void_p).value or 0, 0

        state["watched"], state["is_steady"] = watched, False
        self._weighers.lay_out(state, called_back)
        has_stopped = self._play(state.ctypes.data, first, count)
        if errors:
            raise errors[0]
        assert not has_stopped
        return state


class LoggedChoices:
    """Answers the rules' questions as they were answered in a game that the kernel watched."""

    def __init__(self, watched: State) -> None:
        self._watched = watched

    def ask(self, table: object, question: int, seat: int, view: View, options: Sequence[int], is_secret: bool) -> int:
        watched, killer, turn = self._watched, view.killer, view.turn - 1
        if question == ATTACK:
            return next(card for card in options if watched["log_attack"][killer, turn] >> card & 1)
        cards = watched["log_played"][killer, turn] if question == ACTION else watched["log_preferred"][killer]
        card = int(cards[seat]).bit_length() - 1
        assert card in options, "the kernel took an option that the rules do not allow"
        return card

    def note(self, option: int) -> None:
        pass


def _lay_out_deal(state: State, deal: Deal, players: int) -> None:
    shuffled = [*deal.open_places, *range(players if deal.reseat else 0)]
    stretches = (0, len(deal.open_places)), (len(deal.open_places), len(shuffled))
    swaps = [(first, last) for first, end in stretches for last in range(first + 1, end)]
    state["lineup"][: len(deal.lineup)], state["shuffled"][: len(shuffled)] = deal.lineup, shuffled
    state["swaps"][: len(swaps)], state["swap_count"] = np.reshape(swaps, (-1, 2)), len(swaps)


def _first_action(character: Character) -> int:
    return STEAL if character.steals else CHOOSE if character.chooses else first_of(character.cards)
