"""Vudù as docs/voodoo.md tells it, one game at a time. Dice are a Counter of faces."""

import itertools
import random
from collections import Counter, deque
from dataclasses import dataclass, field

from tests.reference.turns import best_keep, ending_value

FACES = ["skull", "pumpkin", "ghost", "crow", "bat", "wormwood"]


@dataclass(eq=False)
class Curse:
    number: int  # From 1, in the order of the sheet.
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


class OwnLuck:
    def __init__(self, seed):
        self.generator = random.Random(seed)
        self.below, self.victim = self.generator.randrange, self.generator.choice

    def dice(self, count):
        return self.generator.choices(range(6), k=count)

    def card(self, _deck, numbers):
        return self.generator.choice(numbers)

    def first_broken(self, count, chance):
        return next((place for place in range(count) if self.generator.random() < chance), count)


class TapedLuck:
    """The luck of a game that was played by the real rules. It fails on whatever could not have happened here."""

    def __init__(self, tape):
        self.tape = tape

    def below(self, limit):
        return self.tape[limit].popleft()

    def dice(self, count):
        numbers = [(self.below(6**digits), digits) for digits in (5, 3)[: 1 + (count > 5)]]
        return [number // 6**place % 6 for number, digits in numbers for place in reversed(range(digits))][:count]

    def victim(self, seats):
        return seats[seats.index(self.tape["victim"].popleft())]

    def card(self, deck, numbers):
        return numbers[numbers.index(self.tape[deck].popleft())]

    def first_broken(self, count, _chance):
        if not self.tape["chance"].popleft():
            return count
        return next(place for place in range(count) if self.tape["chance"].popleft())


class Deck:
    """Shuffled cards, each with its number, above those that were put under them."""

    def __init__(self, name, luck, numbered):
        self.name, self.luck, self.shuffled, self.under = name, luck, list(numbered), deque()

    def __len__(self):
        return len(self.shuffled) + len(self.under)

    def draw(self):
        if not self.shuffled:
            self.shuffled.append(self.under.popleft())
        numbers = [number for number, _ in self.shuffled]
        return self.shuffled.pop(numbers.index(self.luck.card(self.name, numbers)))[1]


def remove_newest(cards, card):
    del cards[len(cards) - 1 - cards[::-1].index(card)]


def curses_of(rules):
    deck = []
    for number, card in enumerate(rules["curses"]["content"], 1):
        words = card["ingredients"].split()
        needs = Counter(FACES.index(word) for word in words if word != "any")
        deck += [Curse(number, card["name"], needs, len(words), card["points"], card["penalty"])] * card["qty"]
    return deck


class Game:
    def __init__(self, strategies, rules, curses, chance, worth=0.0):
        self.rules, self.chance, self.worth = rules, chance, worth
        self.players = [Player(strategy) for strategy in strategies]
        barred = rules["no_reroll"]
        seat = chance.below(len(strategies)) if barred == "random" else None if barred == "none" else int(barred) - 1
        self.barred = None if seat is None else self.players[seat]
        self.deck = self.shuffled(curses)
        artifacts = [card | {"number": number} for number, card in enumerate(rules["artifacts"]["content"], 1)]
        self.artifact_deck = Deck("artifacts", chance, ((a["number"], a) for a in artifacts for _ in range(a["qty"])))
        self.permanent_left = sum(card["qty"] for card in rules["permanent"]["content"])
        self.cast_pile, self.winners, self.target, self.last_round = [], [], None, False
        self.turns = self.rerolls = self.dice_left = self.casts = self.broken = 0
        for seat, player in enumerate(self.players):
            while (curse := self.deck.draw()).size != 2:
                self.deck.under.append((curse.number, curse))
            player.hand.append(curse)
            self.score(player, rules[f"start.{seat + 1}"])

    def play(self):
        try:
            while self.turns < self.rules["max_turns"]:
                self.turns += 1
                self.take_turn(self.players[(self.turns - 1) % len(self.players)])
        except GameOver:
            pass
        return self

    def shuffled(self, curses):
        return Deck("curses", self.chance, ((curse.number, curse) for curse in curses))

    def take_turn(self, player):
        dice, left = self.rules["dice"], player.permanent
        while (place := self.chance.first_broken(left, self.rules["break_chance"])) < left and dice > 2:
            dice, left = dice - 1, left - place - 1
        self.roll(Counter(), dice)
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
                for _ in range(missing):
                    self.use_up(player, next(a for a in player.artifacts if a["effect"] == "turn"))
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
            remove_newest(player.hand, curse)
            self.dice -= curse.needs
            self.target = self.pick([each for each in self.players if each is not player])
            self.target.lying.append((curse, player))
            self.cast_pile.append(curse)
            self.casts += 1
            self.score(player, curse.points)
        self.spend_any(sum(curse.size - curse.needs.total() for curse in best))

    def pick(self, players):
        return self.players[self.chance.victim([self.players.index(each) for each in players])]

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
        remove_newest(player.artifacts, artifact)
        self.artifact_deck.under.append((artifact["number"], artifact))

    def draw(self, player):
        if len(player.hand) < 2 and (self.deck or self.cast_pile):
            self.spend_any(2)
            if not self.deck:
                self.deck, self.cast_pile = self.shuffled(self.cast_pile), []
                for each in self.players:
                    each.lying.clear()
            player.hand.append(self.deck.draw())
        elif self.artifact_deck:
            self.spend_any(2)
            player.artifacts.append(self.artifact_deck.draw())
        else:
            return False
        return True

    def break_curses(self, holder):
        place, lying = 0, holder.lying
        while (place := place + self.chance.first_broken(len(lying) - place, self.rules["break_chance"])) < len(lying):
            curse, caster = lying.pop(place)
            self.broken += 1
            self.score(caster, curse.penalty)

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
