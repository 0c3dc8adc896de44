"""A pausable game in machine code, as Python holds it: its memory, and which parts of that are the game in progress."""

import contextlib
import mmap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.diagnosis import differs_when_compiled
from tabletop_balance.simulate.compile.kernels.calls import stop_finder
from tabletop_balance.simulate.compile.kernels.code_cache import NativeFunction, exported
from tabletop_balance.simulate.compile.kernels.coroutines import BLOCK, CannotPauseError, native_coroutine
from tabletop_balance.simulate.compile.kernels.regions import Prefix, region_table
from tabletop_balance.simulate.compile.kernels.views import read_view
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.cards.state import OFFER
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.luck import BRANCH
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.pausing import Outcome, PausableGame, Position
from tabletop_balance.simulate.game.tape import Move, Question, Reseed
from tabletop_balance.simulate.games.common import Record, members, new_state
from tabletop_balance.simulate.tallies import Tallies

HEAP_BYTES = 2**24  # Only the pages in use cost anything, and only they are copied.
_STEPS = ("start", "step", "list_options", "reseed", "saved_size", "save", "restore")


class _Copy(NamedTuple):
    owner: object
    content: NDArray[np.uint8]


class _EndOfTape(BaseException):
    pass


class CompiledGame(PausableGame):
    """Compiled code plays it through `stepping.py`, by its `address`. The `tape` knows only of steps taken from Python.

    Rules that keep a dict, or more than `heap_bytes` of arrays and lists, raise `CannotPauseError`. A tape serves them.
    """

    def __init__(self, match: CustomMatch, heap_bytes: int = HEAP_BYTES) -> None:
        super().__init__()
        self._match, self._design, self._identity = match, match.design, object()
        self._coroutine = _compile(match)
        self._native = {name: exported(getattr(stepping, name)) for name in _STEPS}
        self._state, self._counts = match.fresh()
        self._game, self._options = new_state(stepping.GAME), np.zeros(OFFER["options"].shape, np.int64)
        self._block = np.frombuffer(mmap.mmap(-1, max(heap_bytes, HEAP_BYTES)), np.uint8)
        self.address: int = self._game.ctypes.data
        self._lay_out(heap_bytes)

    @property
    def question(self) -> Question | None:
        game = self._game
        if game["status"] != stepping.PAUSED:
            return None
        decision = self._design.decisions[int(game["decision"])]
        options = self._options[: self._call("list_options", self._options.ctypes.data)].tolist()
        view = read_view(decision.view, int(game["view_at"]))
        return Question(decision.name, int(game["in_play"]["seat"]), view, tuple(options))

    @property
    def outcome(self) -> Outcome | None:
        if self._game["status"] != stepping.ENDED:
            return None
        design, state, players = self._design, self._state, int(self._state["players"])
        parts = [f"{name}.{part}" for name, split in design.splits.items() for part in split.names]
        log = GameLog(design, players, result=int(state["result"]))
        log.dealt = state["dealt"][: players if design.characters else 0].tolist()
        log.totals = dict(zip(design.measures, self._game["in_play"]["totals"], strict=False))
        log.totals |= zip(parts, state["parts"], strict=False)
        log.teams = {seat: int(state["team"][seat]) for seat in members(int(state["joined"]))}
        log.scores = {seat: float(state["scores"][seat]) for seat in members(int(state["scored"]))}
        log.ranked = state["ranked"][: players if state["is_ranked"] else 0].tolist()
        return Outcome.of(log)

    def tallies(self) -> Tallies:
        """What a run would count for this game, which has ended. Nothing is in them of a branch that was undone."""
        if not self.outcome:
            raise ValueError("the game has not ended")
        if self._state["tag_count"]:
            self._match.play_plain(self._number, self._from_the_tape)  # Only plain play learns the names of tags.
        state, in_play = new_state(self._state.dtype, self._state), self._game["in_play"]
        state["result"], state["draws"] = self._game["returned"], in_play["stream"][3] + in_play["asked"]
        for name in ("all_zero", "asked", "totals"):
            state[name] = in_play[name]
        return self._match.count(state, self._counts)

    def save(self) -> Position:
        tape, content = super().save().tape, np.empty(self._call("saved_size"), np.uint8)
        self._call("save", content.ctypes.data)
        return Position(tape, _Copy(self._identity, content))

    def restore(self, position: Position) -> None:
        if isinstance(copy := position.shortcut, _Copy) and copy.owner is self._identity:
            self._number, self._moves = position.tape.number, list(position.tape.moves)
            self._call("restore", copy.content.ctypes.data)
        else:
            super().restore(position)

    def _start(self) -> None:
        self._check(self._call("start", self._number))

    def _step(self, option: int | None) -> int:
        self._check(self._call("step", stepping.OWN_CHOICE if option is None else int(option)))
        return int(self._game["taken"])

    def _reseed(self, seed: int) -> None:
        self._call("reseed", seed % BRANCH)

    def _call(self, name: str, *arguments: int) -> int:
        return self._native[name](self.address, *arguments)

    def _check(self, status: int) -> None:
        if status == stepping.OUT_OF_MEMORY:
            limit = int(self._header["heap"]["limit"])
            raise CannotPauseError(f"{self._design.name} keeps more than {limit:,} bytes in its arrays and lists.")
        if status == stepping.FAILED:
            raise self._blame()

    def _blame(self) -> BalanceError:
        """As in a run, Python mostly raises too, and says why. If not, the check that failed is looked for."""
        match, number = self._match, self._number
        with contextlib.suppress(_EndOfTape):
            match.play_if_brief(number, self._from_the_tape)
        moves = np.array([*map(_as_pair, self._moves), (0, stepping.NO_CHOICE)], np.int64)
        run = stepping.rules_on_a_tape(self._design, with_piles=bool(match.piles))
        if stop := stop_finder(run)(self.address, number, moves.ctypes.data):
            return BalanceError(f"{stop} {match.where(number)}")
        with contextlib.suppress(_EndOfTape):
            match.play_plain(number, self._from_the_tape, explaining=True)
        return differs_when_compiled(self._design.play)

    def _from_the_tape(self, log: GameLog, _question: Question) -> Move:
        if len(log.moves) == len(self._moves):
            raise _EndOfTape
        return self._moves[len(log.moves)]

    def _lay_out(self, heap_bytes: int) -> None:
        game, state, in_play = self._game, self._state, self._game["in_play"]
        in_play["state"], in_play["players"], in_play["piles"] = state.ctypes.data, state["players"], state["piles"]
        game["is_over_cards"][: len(self._design.decisions)] = [not each.options for each in self._design.decisions]
        self._header: Record = self._block[: BLOCK.itemsize].view(BLOCK).reshape(())
        self._header["heap"]["top"], self._header["heap"]["limit"] = BLOCK.itemsize, heap_bytes
        if self._match.piles:
            self._match.piles.follow_everything(self._counts["piles"])
        self._regions = region_table(self._in_progress())
        game["coroutine"], game["block"] = self._coroutine.address, self._block.ctypes.data
        game["regions"] = self._regions.ctypes.data
        self._blank = np.empty(self._call("saved_size"), np.uint8)
        game["blank"] = self._blank.ctypes.data
        self._call("save", self._blank.ctypes.data)

    def _in_progress(self) -> Iterator[NDArray[Any] | Prefix]:
        """All the memory that play changes."""
        design, state, in_play = self._design, self._state, self._game["in_play"]
        players, parts = int(state["players"]), sum(len(split.names) for split in design.splits.values())
        yield from (self._game[name] for name in stepping.PROGRESS)
        yield from (in_play[name] for name in in_play.dtype.names or () if name not in ("edges", "totals"))
        yield in_play["totals"][: len(design.measures)]
        yield from (
            state[name] for name in ("number", "all_zero", "result", "first_draw", "draws", "winners", "sharing")
        )
        yield from (state[name] for name in ("joined", "scored", "is_ranked", "tag_count"))
        yield from (state["scores"], state["ranked"][:players])
        yield from (Prefix(state[name], state["tag_count"]) for name in ("tag_keys", "tagged"))
        if design.ending.teams:
            yield state["team"][:players]
        if design.characters:
            yield from (state["dealt"][:players], state["strategy"][: len(design.decisions)])
        if parts:
            yield from (state["touched_count"], *(state[name][:parts] for name in ("parts", "touched", "is_touched")))
        if self._match.piles:
            for entries, count in self._match.piles.in_progress(self._counts["piles"]):
                yield entries if count is None else Prefix(entries, count)
        yield from (self._header["heap"]["top"], Prefix(self._block, self._header["heap"]["top"]))


def _as_pair(move: Move) -> tuple[int, int]:
    return (1, move.seed % BRANCH) if isinstance(move, Reseed) else (0, stepping.OWN_CHOICE if move is None else move)


def _compile(match: CustomMatch) -> NativeFunction:
    design, with_piles = match.design, bool(match.piles)
    try:
        name = "paused custom game", design.code_hash, with_piles
        return native_coroutine(name, lambda: stepping.pausing_rules(design, with_piles=with_piles))
    except CannotPauseError as error:
        raise CannotPauseError(f"{design.name} cannot be paused once it is compiled, since {error}.") from None
