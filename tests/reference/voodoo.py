"""Vudù as docs/voodoo.md tells it, one game at a time. Dice are a Counter of faces."""

import itertools
from collections import Counter, deque
from dataclasses import dataclass, field

from tests.reference.turns import best_keep, ending_value

FACES = ["skull", "pumpkin", "ghost", "crow", "bat", "wormwood"]


@dataclass(eq=False)
class Curse:
    name: str
    needs: Counter
    size: int
    points: int
    penalty: int


@dataclass(eq=False)
class Player:
    strategy: str
    score: int = 0
    hand: list = field(default_factory=list)
    artifacts: list = field(default_factory=list)
    lying: list = field(default_factory=list)  # Each curse with its caster.
    permanent: int = 0
    thresholds: int = 0


class GameOver(Exception):
    pass


def curses_of(rules):
    deck = []
    for card in rules["curses"]["content"]:
        words = card["ingredients"].split()
        needs = Counter(FACES.index(word) for word in words if word != "any")
        deck += [Curse(card["name"], needs, len(words), card["points"], card["penalty"])] * card["qty"]
    return deck


class Game:
    def __init__(self, strategies, rules, curses, chance, worth=0.0):
        self.rules, self.chance, self.worth = rules, chance, worth
        self.players = [Player(strategy) for strategy in strategies]
        barred = rules["no_reroll"]
        seat = chance.below(len(strategies)) if barred == "random" else None if barred == "none" else int(barred) - 1
        self.barred = None if seat is None else self.players[seat]
        self.deck = self.shuffled(curses)
        self.artifact_deck = self.shuffled(card for card in rules["artifacts"]["content"] for _ in range(card["qty"]))
        self.permanent_left = sum(card["qty"] for card in rules["permanent"]["content"])
        self.cast_pile, self.winners, self.target, self.last_round = [], [], None, False
        self.turns = self.rerolls = self.dice_left = self.casts = self.broken = 0
        for seat, player in enumerate(self.players):
            while self.deck[0].size != 2:
                self.deck.rotate(-1)
            player.hand.append(self.deck.popleft())
            self.score(player, rules[f"start.{seat + 1}"])

    def play(self):
        try:
            while self.turns < self.rules["max_turns"]:
                self.turns += 1
                self.take_turn(self.players[(self.turns - 1) % len(self.players)])
        except GameOver:
            pass
        return self

    def shuffled(self, cards):
        cards = list(cards)
        for last in range(len(cards)):
            other = self.chance.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
        return deque(cards)

    def take_turn(self, player):
        broken = sum(self.chance.fraction() < self.rules["break_chance"] for _ in range(player.permanent))
        self.roll(Counter(), max(2, self.rules["dice"] - broken))
        self.reroll(player)
        self.dice_left += self.dice.total()
        self.mend(player)
        while True:
            self.cast_curses(player)
            self.use_artifacts(player)
            if self.dice.total() < 2 or not self.draw(player):
                break
        if self.target:
            self.break_curses(self.target)
        if self.last_round and player is self.players[-1]:
            self.end([each for each in self.players if each.score == max(other.score for other in self.players)])

    def roll(self, kept, count):
        self.dice = kept + Counter(self.chance.dice(count - kept.total()))

    def reroll(self, player):
        rule = self.rules["reroll"]
        if rule == "none" or player is self.barred or player.strategy == "settler" or not player.hand:
            return
        free, cost = (2, None) if rule == "free" else (self.rules["free_rerolls"], self.rules["reroll_cost"])
        aim = self.nearest(player, 0 if free else cost)
        while free or (cost and self.dice.total() > cost):
            after = self.dice.total() - (0 if free else cost)
            if player.strategy == "planner":
                assert len(player.hand) <= 2, "this planner weighs its whole hand"
                keep = best_keep(player.hand, self.dice, free, cost, self.points_to_win(player), self.worth)
            else:
                keep = aim.needs & self.dice if aim.needs - self.dice and aim.size <= after else None
            if keep is None:
                return
            self.rerolls, free = self.rerolls + 1, max(0, free - 1)
            self.roll(keep, after)

    def nearest(self, player, loss):
        def distance(curse):
            missing = (curse.needs - self.dice).total()
            in_reach = curse.size <= self.dice.total() - (loss if missing else 0)
            return (missing if in_reach else 100), -curse.points

        return min(player.hand, key=distance)

    def mend(self, player):
        while player.artifacts and player.hand:
            curse, count = self.nearest(player, 0), self.dice.total()
            missing = (curse.needs - self.dice).total()
            turners, rerollers = ([a for a in player.artifacts if a["effect"] == kind] for kind in ("turn", "reroll"))
            if curse.size > count or not missing:
                return
            if missing <= len(turners):
                for artifact in turners[:missing]:
                    self.use_up(player, artifact)
                self.dice -= curse.needs
                self.spend_any(missing)
                self.dice += curse.needs
            elif rerollers:
                self.use_up(player, rerollers[0])
                self.roll(curse.needs & self.dice, count)
            else:
                return

    def spend_any(self, count):
        if count == self.dice.total():
            self.dice = Counter()
        elif count:
            first = self.chance.below(6)
            for _ in range(count):
                self.dice -= Counter([max(((first + step) % 6 for step in range(6)), key=self.dice.__getitem__)])

    def points_to_win(self, player):
        rivals = [each.score + 1 for each in self.players if each is not player and self.last_round]
        return max([self.rules["goal"], *rivals]) - player.score

    def cast_curses(self, player):
        payable = [curse for curse in player.hand if curse.needs <= self.dice and curse.size <= self.dice.total()]
        worth = self.worth if player.strategy == "planner" else 0
        best, best_value = [], -1
        # Sets with older curses come first, and so win ties.
        for picks in itertools.product([True, False], repeat=len(payable)):
            chosen = list(itertools.compress(payable, picks))
            value = ending_value(chosen, self.dice, self.points_to_win(player), worth)
            if value > best_value:
                best, best_value = chosen, value
        for curse in best:
            player.hand.remove(curse)
            self.dice -= curse.needs
            self.target = self.pick([each for each in self.players if each is not player])
            self.target.lying.append((curse, player))
            self.cast_pile.append(curse)
            self.casts += 1
            self.score(player, curse.points)
        self.spend_any(sum(curse.size - curse.needs.total() for curse in best))

    def pick(self, players):
        return players[int(self.chance.fraction() * len(players)) if len(players) > 1 else 0]

    def use_artifacts(self, player):
        for artifact in list(player.artifacts):
            effect, amount = artifact["effect"], artifact["amount"]
            rich = [each for each in self.players if each is not player and each.score]
            if effect == "gain":
                self.use_up(player, artifact)
                self.score(player, amount)
            elif effect == "take" and rich:
                victim = self.pick(rich)
                taken = min(amount, victim.score)
                victim.score -= taken
                self.use_up(player, artifact)
                self.score(player, taken)
            elif effect == "ward" and self.target is player and player.lying:
                self.use_up(player, artifact)
                player.lying.pop(0)

    def use_up(self, player, artifact):
        player.artifacts.remove(artifact)
        self.artifact_deck.append(artifact)

    def draw(self, player):
        if len(player.hand) < 2 and (self.deck or self.cast_pile):
            self.spend_any(2)
            if not self.deck:
                self.deck, self.cast_pile = self.shuffled(self.cast_pile), []
                for each in self.players:
                    each.lying.clear()
            player.hand.append(self.deck.popleft())
        elif self.artifact_deck:
            self.spend_any(2)
            player.artifacts.append(self.artifact_deck.popleft())
        else:
            return False
        return True

    def break_curses(self, holder):
        lying, holder.lying = holder.lying, []
        for curse, caster in lying:
            if self.chance.fraction() < self.rules["break_chance"]:
                self.broken += 1
                self.score(caster, curse.penalty)
            else:
                holder.lying.append((curse, caster))

    def score(self, player, points):
        player.score += points
        if player.score >= self.rules["goal"]:
            if not self.rules["equal_turns"]:
                self.end([player])
            self.last_round = True
        while player.thresholds < sum(player.score >= each for each in self.rules["permanent_at"]):
            player.thresholds += 1
            if self.permanent_left:
                self.permanent_left -= 1
                player.permanent += 1

    def end(self, winners):
        self.winners = [self.players.index(each) for each in winners]
        raise GameOver
