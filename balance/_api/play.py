"""What the page can ask of a game that people play. Each answer holds only what one seat may see."""

import contextlib
import datetime
import itertools
import secrets
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabletop_balance._api.init import EXAMPLES
from tabletop_balance._api.play_records import BEFORE, PlayedGame, PlayStore, Seat
from tabletop_balance._api.play_seating import SLIPS, Seating, opponents
from tabletop_balance._api.position import position
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Draft, Listener
from tabletop_balance.reports import wording
from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.errors import BalanceError, fold, listing
from tabletop_balance.simulate.files import write_whole
from tabletop_balance.simulate.game.pausing import Outcome
from tabletop_balance.simulate.options import essence, shown
from tabletop_balance.simulate.play import advice, scene, testcase
from tabletop_balance.simulate.play.scene import Data
from tabletop_balance.simulate.play.sitting import Sitting
from tabletop_balance.simulate.setting import Setting

_MOST_HINTED, _MOST_POINTS, _FEWEST_TURNS, _LINES_IN_A_TEST = 3, 200, 5, 12
_MOVED_ON = "The game had moved on in another tab, so nothing was done. This is where it stands."


class _Table:
    """A stored game under the rules as they now are."""

    def __init__(self, seating: Seating, game: PlayedGame, kept: Path, listener: Listener) -> None:
        self.id, self.seating, self.kept = game.id, seating, kept
        match = seating.match(tuple(game.key), kept, listener)
        self.sitting = Sitting(match, seating.staging, game.people, seating.slips)
        self.rules = _digest_of(seating)
        self._adviser: Setting | None = None

    def adviser(self, listener: Listener) -> Setting:
        self._adviser = self._adviser or self.seating.adviser(self.kept, listener)
        return self._adviser

    def mark(self, game: PlayedGame) -> str:
        """It tells a tab's position from any other. A digest of the moves would give hidden ones away."""
        return f"{self.id}-{self.rules}-{game.revision}"


def _digest_of(seating: Seating) -> str:
    setting = seating.setting
    return digest(setting.game.code_hash, [essence(value) for value in setting.rules.values()])[:6]


class Host:
    """`read_draft` checks a draft as the page sends it."""

    def __init__(self, bench: Workbench, folder: Path, read_draft: Callable[[object], Draft]) -> None:
        self._bench, self._store, self._read_draft = bench, PlayStore(folder), read_draft
        self._table: _Table | None = None

    def offer(self) -> Data:
        """What a new game can be, and who sat at the last."""
        last = None
        with contextlib.suppress(BalanceError):
            last = self._store.read()
        return {
            "opponents": opponents(self._bench),
            "strengths": list(SLIPS),
            "seats": last and last.seats,
            "has_curtain": not last or last.has_curtain,
        }

    def start(self, draft: Mapping[str, Any], seats: Sequence[Seat], has_curtain: bool, listener: Listener) -> Data:
        names = [fold(each.name) for each in seats if not each.style]
        if not names:
            raise BalanceError("a person must take a seat. To watch strategies play, use the Replay tab.")
        if not all(names) or len(set(names)) < len(names):
            raise BalanceError("each person needs a name of their own.")
        seating, seed = Seating(self._bench, self._read_draft(draft), seats), secrets.randbelow(10**9)
        now = datetime.datetime.now().astimezone().strftime("%Y-%m-%d %H:%M:%S")
        game = PlayedGame(
            f"g{secrets.token_hex(4)}", now, seed, seating.key(seed), draft, seats, has_curtain, _digest_of(seating)
        )
        table = self._opened(game, listener)  # It may train for long, so before the lock.
        with self._store.locked():
            earlier = None
            with contextlib.suppress(BalanceError):
                earlier = self._store.read()
            self._store.put_aside()
            self._store.write(game)
            self._go_to(table, game)
            seen = self._seen(table, self._save(table, game), None)
        for file in set(self._store.folder.glob("player-*.zip")) - {table.kept, self._kept(earlier or game)}:
            file.unlink(missing_ok=True)
        return seen | {"has_replaced": bool(earlier and earlier.steps and not earlier.rows)}

    def go_back(self, listener: Listener) -> Data | None:
        """To the game before this one, which takes its place there."""
        with self._store.locked():
            if before := self._store.read(BEFORE):
                self._store.put_aside()
                self._store.write(before)
        return self.look(None, listener)

    def look(self, viewer: int | None, listener: Listener) -> Data | None:
        """Nothing is stored, so moves that an edit has cut off come back if the edit is undone."""
        if not (game := self._store.read()):
            return None
        table = self._opened(game, listener)
        notice = self._go_to(table, game)
        return self._seen(table, game, viewer) | {"notice": notice}

    def move(self, mark: str, option: int, viewer: int | None, listener: Listener) -> Data:
        with self._at(listener) as (table, game):
            sitting = table.sitting
            if mark != table.mark(game) or not sitting.question:
                return self._seen(table, game, viewer) | {"notice": _MOVED_ON}
            if option not in sitting.question.options:
                raise BalanceError("that move is not on offer. Reload the page.")
            if game.rules != table.rules:
                self._store.put_aside()
                game = replace(
                    game, rules=table.rules, spans_edits=game.spans_edits or any(s.is_chosen for s in sitting.steps)
                )
            # The move is stored first. If the rules go wrong after it, the game goes on from it once they are mended.
            game = replace(game, steps=[*sitting.steps, sitting.as_chosen(option)], rows=(), revision=game.revision + 1)
            self._store.write(game)
            self._go_to(table, game)
            return self._seen(table, self._save(table, game), viewer)

    def undo(self, mark: str | None, viewer: int | None, listener: Listener) -> Data:
        """With no `mark`, the rules have gone wrong. To take back a part of the decision in hand is no undo."""
        with self._store.locked():
            game = self._in_hand()
            table, steps, is_free = self._opened(game, listener), game.steps, True
            with contextlib.suppress(BalanceError):
                self._go_to(table, game)
                if mark != table.mark(game):
                    return self._seen(table, game, viewer) | {"notice": _MOVED_ON}
                steps = table.sitting.steps
                is_free = any(step.is_chosen for step in steps[table.sitting.decision_start :])
            if chosen := [place for place, step in enumerate(steps) if step.is_chosen]:
                game = replace(
                    game,
                    steps=steps[: chosen[-1]],
                    undos=game.undos + (not is_free),
                    rows=(),
                    revision=game.revision + 1,
                )
                self._store.write(game)
            notice = self._go_to(table, game)
            return self._seen(table, game, viewer) | {"notice": notice}

    def _in_hand(self) -> PlayedGame:
        if not (game := self._store.read()):
            raise BalanceError("no game is being played. Start a new one.")
        return game

    def _kept(self, game: PlayedGame) -> Path:
        return self._store.folder / f"player-{game.id}.zip"

    def _opened(self, game: PlayedGame, listener: Listener) -> _Table:
        if not (self._table and self._table.id == game.id):
            seating = Seating(self._bench, self._read_draft(game.draft), game.seats)
            self._table = _Table(seating, game, self._kept(game), listener)
        return self._table

    @contextlib.contextmanager
    def _at(self, listener: Listener) -> Iterator[tuple[_Table, PlayedGame]]:
        with self._store.locked():
            table = self._opened(game := self._in_hand(), listener)
            self._go_to(table, game)
            yield table, game

    def _go_to(self, table: _Table, game: PlayedGame) -> str:
        """Gives a notice, if the rules are not those of the last move."""
        fitting = table.sitting.follow(game.steps)
        table.sitting.play_on()
        made, kept = (sum(step.is_chosen for step in steps) for steps in (game.steps, game.steps[:fitting]))
        if kept < made:
            lost = wording.counted(made - kept, "move")
            return (
                "The rules have changed, and the game has gone back to where they first rule out a move. "
                f"Your last {lost} will come back if you undo the edit before you play on."
            )
        return "The rules have changed. Your moves have all been played again by the new ones." * (
            made and game.rules != table.rules
        )

    def _save(self, table: _Table, game: PlayedGame) -> PlayedGame:
        outcome = table.sitting.outcome
        game = replace(game, steps=list(table.sitting.steps), rows=_rows(table, game, outcome) if outcome else ())
        self._store.write(game)
        if outcome:
            self._store.add_to_log(game)
        return game

    def _seen(self, table: _Table, game: PlayedGame, viewer: int | None) -> Data:
        """Behind a curtain, nothing of the game is sent until the next person says that they are looking."""
        sitting, people = table.sitting, game.people
        seat = sitting.question.seat if sitting.question else viewer if viewer in people else people[0]
        assert seat is not None
        seats = [{"name": table.seating.name(at), "is_person": at in people} for at in range(len(game.seats))]
        seen: Data = {"mark": table.mark(game), "seats": seats, "seat": seat, "hints": game.hints, "undos": game.undos}
        if game.has_curtain and people[1:] and seat != viewer:
            return seen | {"is_curtained": True}
        return seen | {
            "box": scene.box_of(sitting.table, table.seating.setting),
            "scene": sitting.seen_by(seat),
            "can_undo": any(step.is_chosen for step in sitting.steps),
            "log": str(self._store.log) if game.rows else None,
        }

    def log(self) -> bytes:
        if not self._store.log.exists():
            raise BalanceError("no game has ended yet, so there is no log.")
        return self._store.log.read_bytes()

    def hint(self, mark: str, listener: Listener) -> Data | None:
        """The player may have to train first, and people play on meanwhile. If they have, there is none."""
        adviser = self._opened(self._in_hand(), listener).adviser(listener)
        with self._at(listener) as (table, game):
            sitting = table.sitting
            if mark != table.mark(game) or not (question := sitting.question):
                return None
        (opinion,) = advice.opinions(sitting, adviser, [len(sitting.steps)], with_picks=True).values()
        with self._store.locked():
            if (game := self._in_hand()).id != table.id or mark != table.mark(game):
                return None
            self._store.write(replace(game, hints=game.hints + 1))
        labels = scene.option_labels(sitting.table, sitting.staging, question)
        best = list(opinion.picks.items())[:_MOST_HINTED]
        return {
            "mark": mark,
            "options": [{"number": at, "label": labels[at], "how_often": share} for at, share in best],
            "estimate": _estimate(_rewards(table, opinion.rewards)) if opinion.rewards else None,
            "is_share": _is_share(table),
        }

    def review(self, seat: int, listener: Listener) -> Data:
        """Of a game that has ended, with its table laid open."""
        adviser = self._opened(self._in_hand(), listener).adviser(listener)
        with self._at(listener) as (table, game):
            sitting = table.sitting
            if not (outcome := sitting.outcome) or seat not in game.people:
                raise BalanceError("a game can be looked back on only once it has ended.")
        turns, is_share = _turn_numbers(sitting, seat), _is_share(table)
        starts = list(turns)[:: -(-len(turns) // _MOST_POINTS) or 1]
        opinions = advice.opinions(sitting, adviser, set(starts), with_picks=False)
        points = [at for at in starts if opinions[at].rewards]
        rewards = [_rewards(table, opinions[at].rewards) for at in points]
        got = outcome.shares[seat] if is_share else outcome.scores.get(0, 0)
        rewards.append([got] * max(map(len, rewards), default=1))
        ends = [*points[1:], None]
        return {
            "estimates": list(map(_estimate, rewards)),
            "is_share": is_share,
            "swings": [
                {"at": at, "turn": turns[points[at]], "lines": sitting.lines(None, points[at], ends[at])}
                for at in advice.swings(rewards, is_share=is_share)
            ],
            "scene": scene.scene(sitting.table, sitting.staging, None, None),
            "scores": [shown(outcome.scores[at]) if at in outcome.scores else None for at in range(len(game.seats))],
        }

    def save_test(self, note: str, viewer: int | None, listener: Listener) -> Data:
        """The test holds every seat's secrets, so only its name is sent."""
        with self._at(listener) as (table, game):
            sitting, draft = table.sitting, table.seating.draft
            script = testcase.script_of(sitting)
        bench = self._bench
        study, source = bench.study(draft), Path(bench.game.source) if bench.game.source else bench.game.name
        values = {name: each[0] for name, each in study.axes.items()} | dict(study.set)
        values |= _edited_cells(bench, table.seating)
        values = {
            key: each for key, each in values.items() if bench.builder.is_rule(key) and key not in bench.sheets(draft)
        }
        fixed = {"players": draft.players, "set": values, "seed": game.seed, "choices": script.choices}
        # Named rolls and draws outlast edits. A list that the rules shuffle themselves falls alike only by the seed.
        # And where the rules leave some decisions to a strategy's habits, they must know who sits where.
        named = fixed | script.dealt | {"rolls": script.rolls, "draws": script.draws}
        for form in (named, fixed, named | {"set": values | table.seating.opponents_by_slot()}):
            arguments: dict[str, Any] = {name: value for name, value in form.items() if value or name == "seed"}
            with contextlib.suppress(BalanceError):
                (at := position(source, **arguments)).play()
                if testcase.has_arrived(at, script):
                    break
        else:
            raise BalanceError(
                "a test cannot reach this position, as the cards or settings are not those that the game began with, "
                "or those in its files. Start a new game, and play up to the rule again."
            )
        is_own = isinstance(source, Path) and not source.is_relative_to(EXAMPLES)
        folder, stem = Path(source).parent if is_own else Path.cwd(), wording.slug(Path(source).stem).replace("-", "_")
        file = next(each for n in itertools.count(1) if not (each := folder / f"test_{stem}_rule_{n}.py").exists())
        told = sitting.lines(viewer if viewer in game.people else game.people[0])[-_LINES_IN_A_TEST:]
        write_whole(file, testcase.text_of(source, folder, arguments, at, note, told).encode())
        return {"file": file.name, "folder": str(folder)}


def _edited_cells(bench: Workbench, seating: Seating) -> dict[str, Any]:
    own = bench.builder.cells({name: each.default for name, each in bench.builder.options.items()})
    return {key: cell for key, cell in bench.builder.cells(seating.setting.rules).items() if own.get(key, cell) != cell}


def _is_share(table: _Table) -> bool:
    return table.seating.setting.game.ending.kind(table.seating.draft.players) != SCORE


def _rewards(table: _Table, expected: Sequence[float]) -> list[float]:
    """A network's estimate of a share can overshoot."""
    return [min(max(each, 0), 1) if _is_share(table) else each for each in expected]


def _estimate(rewards: Sequence[float]) -> Data:
    return {"value": statistics.fmean(rewards), "low": min(rewards), "high": max(rewards)}


def _turn_numbers(sitting: Sitting, seat: int) -> dict[int, int]:
    """By place among the steps. A turn is a run of a seat's choices, or each one where such runs are few."""
    steps = sitting.steps
    runs = [list(run) for _, run in itertools.groupby(range(len(steps)), lambda at: steps[at].seat == seat)]
    chosen = [own for run in runs if (own := [at for at in run if steps[at].is_chosen and steps[at].seat == seat])]
    starts = [run[0] for run in chosen] if len(chosen) >= _FEWEST_TURNS else [at for run in chosen for at in run]
    return {at: number for number, at in enumerate(starts, 1)}


def _rows(table: _Table, game: PlayedGame, outcome: Outcome) -> list[list[object]]:
    """A game with help has a version of its own, so `balance playtests` judges it apart from the rest."""
    spec, seating = table.seating.setting.game, table.seating
    marks = ["hints or undo"] * bool(game.hints or game.undos) + ["rules changed in play"] * game.spans_edits
    version = f"rules {table.rules}" + f", with {listing(marks)}" * bool(marks)
    is_together = spec.ending.kind(len(game.seats)) == COOPERATIVE
    names = [seating.name(at) for at in range(len(game.seats))]
    characters = scene.characters(table.sitting.table, seating.staging, None)
    return [
        [
            game.id,
            game.date,
            version,
            names[at] + f" {names[:at].count(names[at]) + 1}" * (names.count(names[at]) > 1),
            characters[at].name if characters else "",
            spec.ending.teams[outcome.teams[at]] if at in outcome.teams else "The table" * is_together,
            at + 1,
            outcome.scores.get(at, ""),
            ("yes" if outcome.shares[at] else "no") if outcome.is_finished else "unfinished",
            game.hints,
            game.undos,
        ]
        for at in range(len(game.seats))
    ]
