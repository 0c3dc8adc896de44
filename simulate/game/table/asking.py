"""How the table puts one question: to a driver, to a learned player or to a written strategy."""

import operator
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import (
    Named,
    growing,
    is_compiled,
    leading,
    outlined,
    read_only,
    scratch_floats,
    unrolled,
)
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import PLAYERS, USUAL_ROOM, Choice, Part
from tabletop_balance.simulate.game.counting import OFFERED, TAKEN
from tabletop_balance.simulate.game.learned_choice import heeds_advice, learned_choice, wants_advice
from tabletop_balance.simulate.game.luck import BRANCH
from tabletop_balance.simulate.game.recall import Recall
from tabletop_balance.simulate.game.search import Search, best_option, new_room
from tabletop_balance.simulate.game.seating import BY_SEAT, NO_POLICY
from tabletop_balance.simulate.game.stepping import OWN_CHOICE
from tabletop_balance.simulate.game.table.grading import grade_options
from tabletop_balance.simulate.game.table.weighing import WeighingTable, value_of
from tabletop_balance.simulate.game.values import NAN_CAUSES, NUMBERS, is_whole, seat_after, zeros
from tabletop_balance.simulate.game.views import Sight
from tabletop_balance.simulate.learning.layout import ADVISED, ALLOWED
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.solving.book import best_place
from tabletop_balance.simulate.solving.view_keys import view_key

# Kinds of field, each with a type of value that needs no check. Plain play is quicker for knowing the usual ones.
_SURELY_FIT = {(int, int), (int, np.int64), (int, Named), (bool, bool), (bool, np.bool_)}
_CURES = {
    int: "Declare it as float, or round it",
    float: NAN_CAUSES,
    bool: "Declare it as int, or compare it: count > 0",
}


class Driver(Protocol):
    """Is asked every question before any strategy is. Options go by their numbers, as in `box.Part`."""

    def ask(self, table: Any, question: int, seat: int, view: Any, options: Sequence[int], is_secret: bool) -> int:
        """One of the options, or OWN_CHOICE. It may first call `table._reseed`.

        A secret question is one of those that seats answer at once.
        """

    def note(self, option: int) -> None:
        """Learns what was taken."""


class AskingTable(WeighingTable):
    def _prepare_asking(self, driver: Driver | None, recall: Recall | None) -> None:
        self._driver, self._recall = driver, recall
        # Room that each question uses afresh.
        self._edges, self._offered = zeros(USUAL_ROOM, 0.0), zeros(USUAL_ROOM)
        if self._policies.counts_choices:
            self._left_by_bars = zeros(0)
        if self._policies.looks_ahead:
            self._moves: list[int] = []  # As `best_option` takes them.
            self._room = np.zeros(0, np.int64)

    def _make_room(self, part: Part, options: int) -> None:
        if not part.is_small and options > len(self._offered):
            self._enlarge(options)

    @growing
    def _enlarge(self, options: int) -> None:
        self._edges, self._offered = zeros(2 * options, 0.0), zeros(2 * options)

    def _reseed(self, seed: int) -> None:
        """Replaces all the luck to come."""
        self._luck.reseed(self._inputs.key, seed)
        if self._policies.looks_ahead:
            self._moves.append(~(seed & BRANCH - 1))
        if self._design.box.piles:
            self._spare = self._luck.word()

    def _ask(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        """The number of the option taken. `own` is the designer's view, and `so_far` is `Picks`, `Tuples` or None."""
        options = allowed
        if self._policies.counts_choices and self._inputs.has_bars:
            options = self._unbarred(self._inputs.barred[part.number][seat], allowed)
        if self._narrator and len(allowed) > 1:
            self._narrator.had_options = True
        answer = self._ask_driver(choice, part, seat, own, options, so_far, is_secret)
        word = self._luck.next_choice()
        self._sheet.forced += int(len(options) == 1)
        if answer == OWN_CHOICE:
            answer = self._ask_player(choice, part, seat, own, allowed, options, so_far, word)
        if self._policies.counts_choices and self._counts is not None:
            counts = self._counts.choices[part.number][seat]
            for option in options:
                counts[option, OFFERED] += 1
            counts[answer, TAKEN] += 1
        if self._driver is not None:
            self._driver.note(answer)
        if self._policies.looks_ahead:
            self._moves.append(int(answer))
        if self._design.box.piles:
            self._hide_hands(seat)
        return answer

    @growing
    def _unbarred(self, barred: Any, allowed: Any) -> Any:
        """A bar yields where it would leave nothing."""
        if len(allowed) > len(self._left_by_bars):
            self._left_by_bars = zeros(2 * len(allowed))
        options, count = self._left_by_bars, 0
        for option in allowed:
            options[count] = option
            count += not barred[option]
        return leading(options, count) if count else allowed

    def _ask_driver(
        self, choice: Choice, part: Part, seat: int, own: Any, options: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        if self._driver is None:
            return OWN_CHOICE
        view = self._view(choice, seat, own, self._chosen(choice, part, so_far))
        return self._driver.ask(self, part.number, seat, view, options, is_secret)

    def _ask_player(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        options: Sequence[int],
        so_far: Any,
        word: int,
    ) -> int:
        """`options` are those of the `allowed` that are not barred."""
        policies = self._policies.by_decision[choice.number]
        seated = self._seated(choice, seat) if len(policies) > 1 or choice.is_optional else 0
        for place, policy in unrolled(enumerate(policies)):
            if policy.learned and place == seated:
                reading = self._inputs.arguments[choice.number][place]
                return self._ask_learned(choice, part, seat, own, allowed, so_far, policy, reading, word)
        return self._ask_written(choice, part, seat, own, options, so_far, word, seated, None)

    def _ask_written(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        options: Sequence[int],
        so_far: Any,
        word: int,
        asked: int,
        grades: Any,
    ) -> int:
        """`asked` is the place of a policy. `grades` is None, or gets what it says of each option, by number."""
        for place, policy in unrolled(enumerate(self._policies.by_decision[choice.number])):
            if not policy.learned and place == asked:
                arguments = self._inputs.arguments[choice.number][place]
                if len(options) == 1:
                    return int(options[0])
                if policy.solver:
                    known = self._known(choice, part, seat, own, options, so_far)
                    return int(options[best_place(arguments[0], known, len(options), word)])
                if policy.is_even and choice.option is None and not choice.takes_highest:
                    return int(options[word * len(options) >> 32])
                chosen = () if choice.option else self._chosen(choice, part, so_far)
                sight = self._policies.own_sights[choice.number][place]
                view = self._seen(sight, seat, own, () if chosen is None else (chosen,))
                edges = scratch_floats(USUAL_ROOM) if part.is_small else self._edges
                sole = self._weigh(choice, part, own, view, options, so_far, policy, arguments, edges)
                if grades is not None:
                    grade_options(grades, choice, part, policy, options, so_far, edges)
                picked = sole if sole >= 0 else self._pick(choice, policy, edges, len(options), so_far, word)
                return int(options[picked])
        raise BalanceError(f"this player leaves `{choice.name}` to the rules. Check first with table.asks")

    def _seated(self, choice: Choice, seat: int) -> int:
        """A character's policy goes before a seat's."""
        if self._design.characters:
            own = int(self._inputs.by_character[choice.number, self._sheet.dealt[seat]])
            if own != BY_SEAT:
                return own
        return int(self._inputs.by_seat[choice.number, seat])

    def _ask_learned(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        so_far: Any,
        policy: Policy,
        reading: Any,
        word: int,
    ) -> int:
        assert policy.learned
        if len(allowed) == 1 and not policy.learned.observer:
            return int(allowed[0])
        if reading.search is not None:
            found = self._look_ahead(reading.search, self._learners_key(choice, part, seat, own, allowed, so_far), word)
            if found != OWN_CHOICE:
                return found
        flags = np.zeros(int(self._inputs.widths[part.number]), np.uint8)
        for option in allowed:
            flags[option] = ALLOWED
        teacher = int(self._inputs.teachers[choice.number])
        if teacher != NO_POLICY and wants_advice(reading):
            grades = flags if heeds_advice(reading) else None
            flags[self._ask_written(choice, part, seat, own, allowed, so_far, word, teacher, grades)] = ADVISED
        view, character = self._learners_view(choice, part, seat, own, so_far), self._sheet.dealt[seat]
        return learned_choice(
            policy.learned, reading, self._game, part.number, seat, character, view, flags, word, self._opinion_at()
        )

    def _opinion_at(self) -> int:
        """Where the network is to put what it thinks, if anywhere."""
        return 0

    @outlined
    def _look_ahead(self, search: Search, view: int, word: int) -> int:
        if not len(self._room):
            self._room = new_room()
        return best_option(search, self._room, self._game, np.array(self._moves, np.int64), view, word)

    def _learners_view(self, choice: Choice, part: Part, seat: int, own: Any, so_far: Any) -> Any:
        more: tuple[Any, ...]
        if choice.is_several:
            picked = np.zeros(int(self._inputs.widths[part.number]), np.int64)
            for number in so_far.numbers:
                picked[number] += 1
            more = (picked, so_far.most - len(so_far.numbers))
        elif choice.option is not None:
            more = tuple(so_far.rows[0][place] for place in unrolled(range(part.place)))
        else:
            more = ()
        return self._seen(self._design.learners_sights[part.number], seat, own, more)

    def _learners_key(
        self, choice: Choice, part: Part, seat: int, own: Any, options: Sequence[int], so_far: Any
    ) -> int:
        view = self._learners_view(choice, part, seat, own, so_far)
        return view_key((part.number, seat, self._sheet.dealt[seat], options, view))

    def _chosen(self, choice: Choice, part: Part, so_far: Any) -> Any:
        """What `view.chosen` holds."""
        if choice.is_several:
            return [value_of(part, number) for number in so_far.numbers]
        if choice.option is not None:
            return tuple(value_of(each, so_far.rows[0][each.place]) for each in unrolled(choice.parts[: part.place]))
        return None

    def _known(self, choice: Choice, part: Part, seat: int, own: Any, options: Sequence[int], so_far: Any) -> int:
        """A key for all that a seat knows at a question."""
        view = self._view(choice, seat, own, self._chosen(choice, part, so_far))
        left = so_far.most - len(so_far.numbers) if choice.is_several else 0
        return view_key((part.number, seat, self._sheet.dealt[seat], options, left, view))

    def _view(self, choice: Choice, seat: int, own: Any, chosen: Any) -> Any:
        sight = self._policies.sights[choice.number]
        if chosen is None:
            return self._seen(sight, seat, own, ())
        return self._seen(sight, seat, own, (chosen,))

    def _seen(self, sight: Sight, seat: int, own: Any, more: tuple[Any, ...]) -> Any:
        if sight.is_own:
            return own
        if not sight.fields:
            return sight.view(*own, *more)
        fields = tuple(getattr(self, field.reader)(field.component, seat) for field in unrolled(sight.fields))
        return sight.view(*own, *fields, *more)

    def _taken(self, part: Part, seat: int, number: int) -> Any:
        """An option other than a pass, as the rules get it. They know a player by seat, and not by steps."""
        return seat_after(seat, int(number), self.players) if part.among == PLAYERS else value_of(part, number)


def as_declared(choice: Choice, view: Any) -> Any:
    """The designer's view, with each number of the kind that its field names, and its arrays read-only."""
    if choice.view is None:
        if view is not None:
            raise BalanceError(f"`{choice.name}` is declared with no view of its own. Pass none, or name the rest")
        return ()
    if (
        not is_compiled()
        and type(view) is choice.view
        and _SURELY_FIT.issuperset(zip(choice.own_kinds, map(type, view), strict=True))
    ):
        return view._make(map(operator.call, choice.own_kinds, view))  # type: ignore[arg-type]
    is_alike = isinstance(view, tuple) and getattr(view, "_fields", None) == choice.view._fields
    if not (is_alike or isinstance(view, choice.given_view)):
        raise BalanceError(f"the decision `{choice.name}` needs a {choice.view.__name__}(...) as its view")
    return choice.view(
        *tuple(_as_field(choice, name, kind, getattr(view, name)) for name, kind in unrolled(choice.own_fields))
    )


def _as_field(choice: Choice, name: str, kind: type | None, value: Any) -> Any:
    if kind is None:
        return read_only(value) if isinstance(value, np.ndarray) else value
    if not isinstance(value, NUMBERS):
        raise BalanceError(_misfit(choice, name, kind, value))
    if value != value or (kind is not float and not is_whole(value)) or (kind is bool and value != 0 and value != 1):
        raise BalanceError(_misfit(choice, name, kind, value))
    return kind(value)


def _misfit(choice: Choice, name: str, kind: type, value: object) -> str:
    cure = f". {_CURES[kind]}" if isinstance(value, NUMBERS) else ""
    got = value.item() if isinstance(value, np.generic) else value
    return f"{choice.view.__name__}.{name} is declared as {kind.__name__}, and got {got!r}{cure}"
