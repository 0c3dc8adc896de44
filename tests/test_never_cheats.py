"""A learned player's chances stay the same whatever its seat cannot see, and whatever luck is to come."""

import contextlib
import random

import numpy as np
import pytest

from tabletop_balance import BalanceError
from tabletop_balance.simulate.game.box import ALL, NOBODY
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.tape import Reseed
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.survey import survey
from tabletop_balance.simulate.learning.tables import self_play
from tests import every
from tests.settings import setting
from tests.simulate.learning.test_network import scrambled

EXAMPLES = [name for name, file in every.GAMES.items() if name != file]


class Enough(BaseException):
    pass


def is_hidden(component, owner, seat):
    return component.seen_by == NOBODY or (component.seen_by != ALL and owner != seat)


def change_secrets(table, seat, picks):
    """Gives how many things it changed."""
    box, changed = table._design.box, 0
    for pile in box.piles:
        for owner in range(table.players if pile.seats else 1):
            stack = table._stacks[pile.slot + owner]
            for place in range(stack.size if is_hidden(pile, owner, seat) else 0):
                if not stack.placed[place] >> seat & 1:
                    stack.counts[stack.cards[place]] -= 1
                    stack.cards[place] = picks.randrange(1, len(stack.counts))
                    stack.counts[stack.cards[place]] += 1
                    changed += 1
    for counter in box.counters:
        values = table._counters[counter.number]
        for owner in range(table.players) if counter.per_seat else [slice(None)]:
            if is_hidden(counter, owner, seat):
                values[owner] += 1
                changed += 1
    for dice in box.dice:
        for owner, faces in enumerate(table._dice[dice.number]):
            if is_hidden(dice, owner, seat):
                faces[:] = np.roll(faces, 1)
                changed += 1
    for dealt in box.setups:
        for owner in range(len(table._setups[dealt.number])):
            if is_hidden(dealt.setup, owner, seat):
                table._setups[dealt.number][owner] = picks.choice(table._policies.setup_values[dealt.number])
                changed += 1
    return changed


class Watched:
    """An arena in plain Python, whose game can be changed just before one question, and ends after that."""

    def __init__(self, table):
        self.shape = table.game.arena(table, table.key(1)).shape
        self.match = table.game.sample(table, table.key(1))
        self.at, self.change = None, None

    def play(self, memory, first, count):
        self.match.learned.seat_learner(memory, self.shape)
        for number in range(first, first + count):
            self.asked = self.changed = 0
            # The rules may stumble over a changed secret, once the question has been answered.
            with contextlib.suppress(Enough, BalanceError):
                self.match.play_plain(number, self.move)

    def move(self, log, question):
        if self.at is not None and self.asked > self.at:
            raise Enough
        if self.asked == self.at and self.change and not self.changed:
            self.changed = 1 + self.change(log.table, question.seat)
            return Reseed(5)
        self.asked += 1
        return None


def last_chances(arena, player, number):
    """Those of each option, and what it expects."""
    rollout = Rollout(arena.shape)
    rollout.play(arena, Memory(player), number, 1)
    if not len(rollout.steps):
        return None
    step = rollout.steps[-1]
    values = rollout.views(step["decision"])[1][-1:]
    return float(step["expected"]), player.outputs(step["decision"], values, step["seat"], step["character"]).tolist()


def seated(name):
    players = min(every.entry(name).game.table_sizes, key=lambda size: abs(size - 3))
    table = self_play(setting(every.GAMES[name], players=players, strategy="random"))
    arena = Watched(table)
    novice, rollout = Memory(LearnedPlayer.untrained(arena.shape)), Rollout(arena.shape)
    rollout.play(arena, novice, 0, 3)
    return arena, scrambled(survey(rollout, novice.encoding), 0, 0.05), len(rollout.steps) // 3


@pytest.mark.parametrize("name", EXAMPLES)
def test_secrets_and_luck_to_come_never_change_its_chances(name, monkeypatch):
    monkeypatch.setattr(CustomMatch, "compiled", None)
    (arena, player, length), picks = seated(name), random.Random(1)
    for number in range(5):
        arena.at, arena.change = picks.randrange(length + 1), None
        usual = last_chances(arena, player, number)
        arena.change = lambda table, seat: change_secrets(table, seat, picks)
        assert last_chances(arena, player, number) == usual


def test_the_same_change_to_what_it_sees_does_change_them():
    arena, player, _ = seated("low_tide.py")
    arena.at = 7
    usual = last_chances(arena, player, 0)
    arena.change = lambda table, seat: change_secrets(table, (seat + 1) % 3, random.Random(1))
    assert last_chances(arena, player, 0) != usual
    assert arena.changed > 20
