"""The card game as the rulebook tells it, one game at a time."""

from dataclasses import dataclass, field

CARDS = ["meditate", "canoe", "campfire", "food", "tent"]
PREFERRED = {
    "Serena": "meditate",
    "Bocão": "food",
    "Zeca": "steal",
    "Jaime": "campfire",
    "Frederico": "canoe",
    "Tati": "tent",
}


@dataclass(eq=False)
class Player:
    name: str
    cubes: int = 0
    given: int = 0  # Before the first round.
    has_half: bool = False
    kills: int = 0
    times_hit: int = 0
    # For the round in play.
    preferred: tuple = ()
    steals: bool = False  # Or chooses.
    hand: list = field(default_factory=list)
    hits: int = 0
    cubes_at_start: int = 0


def weigh_evenly(*_):
    return 1


def greedy(lean):
    return lambda card, survivor: lean if card in survivor.preferred else 1


def hunter(lean, focus=1, forgets=False):
    def weigh(card, killer, survivors):
        lead = max(each.cubes_at_start for each in survivors)
        return sum(
            (lean if card in each.preferred and not (forgets and each.steals) else 1)
            * (focus if each.cubes_at_start == lead else 1)
            for each in survivors
            if card in each.hand
        )

    return weigh


def habit(lean):
    return lambda card, killer, survivors: lean if card in killer.preferred else 1


SURVIVORS = {"random": weigh_evenly, "greedy:lean=3": greedy(3), "greedy:lean=0.5": greedy(0.5)}
KILLERS = {
    "random": weigh_evenly,
    "hunter:lean=1": hunter(1),
    "hunter:lean=3": hunter(3),
    "hunter:lean=3,focus=4": hunter(3, focus=4),
    "forgetful:lean=3": hunter(3, forgets=True),
    "habit:lean=3": habit(3),
}


def box_of(rules):
    return [*PREFERRED, *rules.get("extra_characters", [])]


def printed_on(name, rules):
    if rules.get("mode", "essential") != "essential":
        return "none"
    return rules.get(f"preferred.{name}", PREFERRED.get(name, "none"))


def preferred_actions(name, killer, rules):
    owner = killer if printed_on(name, rules) == "steal" else name
    return tuple(word for word in printed_on(owner, rules).split("/") if word in CARDS)


def steals(name, rules):
    return printed_on(name, rules) in ("steal", "choose")


def bonus_of(name, rules):
    return rules.get(f"bonus.{name}", rules.get("bonus", 1))


def killing_reward(wiped_out, rules):
    return {"off": 0, "round": min(wiped_out, 1), "survivor": wiped_out}[rules.get("killing", "off")]


class Game:
    def __init__(self, players, survivor, killer, rules, chance):
        self.rules, self.chance = rules, chance
        self.weigh_action, self.weigh_attack = SURVIVORS[survivor], KILLERS[killer]
        self.players = [Player(name) for name in self.deal()[:players]]
        for seat, each in enumerate(self.players, 1):
            head_start = rules.get("head_start", 0) * (seat < players)
            each.cubes = each.given = rules.get(f"start.{seat}", 0) + int(head_start)
            each.has_half = head_start % 1 == 0.5
        self.from_supply = self.wipeout_rounds = 0
        self.plays = []  # Each survivor's card: the turn, whether it was preferred, and whether it was hit.
        self.standings = []  # After each round.
        self.killers = []
        while waiting := [each for each in self.players if each not in self.killers]:
            self.killers.append(self.next_killer(waiting))
            self.play_round(self.killers[-1])
        most = max(each.cubes + each.has_half / 2 for each in self.players)
        level = [each for each in self.killers if each.cubes + each.has_half / 2 == most]
        best = [each for each in level if each.kills == max(other.kills for other in level)]
        self.winners = sorted(map(self.players.index, level[:1] if rules.get("ties_to_earlier") else best))

    def deal(self):
        names = box_of(self.rules)
        for last in range(1, len(names)):
            other = self.chance.small_below(last + 1)
            names[last], names[other] = names[other], names[last]
        return names

    def next_killer(self, waiting):
        if self.rules.get("next_killer") == "lot":
            return self.draw_lot(waiting)
        if self.rules.get("next_killer") == "trailing":
            return next(each for each in waiting if all(each.cubes <= other.cubes for other in waiting))
        return waiting[0]

    def draw_lot(self, waiting):
        return waiting[self.chance.small_below(len(waiting))]

    def cubes_seen_by(self, player, when):
        is_secret = self.rules.get("secret_cubes")
        return [each.given if is_secret and each is not player else getattr(each, when) for each in self.players]

    def drop_spare_luck(self):
        """The kernel draws a round's luck at once, in pairs."""
        if self.chance:
            self.chance.spare = None

    def draw(self, weights):
        weights = weights if any(weights.values()) else dict.fromkeys(weights, 1)
        point = self.chance.coarse_fraction() * sum(weights.values())
        for card, weight in weights.items():
            point -= weight
            if point <= 0:
                return card
        raise AssertionError("the point lies within the weights")

    def play_round(self, killer):
        survivors = [each for each in self.players if each is not killer]
        for each in self.players:
            each.preferred = preferred_actions(each.name, killer.name, self.rules)
            each.steals = steals(each.name, self.rules)
            each.hand, each.hits, each.cubes_at_start = list(CARDS), 0, each.cubes
        if any(printed_on(name, self.rules) == "choose" for name in box_of(self.rules)):
            self.choose_preferences(survivors)
        self.drop_spare_luck()
        for turn, count in enumerate(self.rules.get("killer_cards", [1, 2, 3]), 1):
            weights = {card: self.weigh_attack(card, killer, survivors) for card in CARDS}
            attack = []
            for _ in range(count):
                attack.append(self.draw({card: weights[card] for card in CARDS if card not in attack}))
            played = [self.draw({card: self.weigh_action(card, each) for card in each.hand}) for each in survivors]
            for survivor, card in zip(survivors, played, strict=True):
                self.settle(killer, survivor, card, card in attack)
                self.plays.append((turn, card in survivor.preferred, card in attack))
        wiped_out = sum(each.hits == 3 for each in survivors)
        reward = killing_reward(wiped_out, self.rules)
        killer.cubes += reward
        killer.kills += reward
        self.from_supply += reward
        self.wipeout_rounds += wiped_out > 0
        self.standings.append([each.cubes for each in self.players])

    def choose_preferences(self, survivors):
        """The kernel spends a random number on every survivor, even one who has no choice."""
        self.drop_spare_luck()
        claimed = {card for each in survivors for card in each.preferred}
        for each in survivors:
            card = self.draw({card: card not in claimed for card in CARDS})
            if printed_on(each.name, self.rules) == "choose":
                each.preferred = (card,)

    def settle(self, killer, survivor, card, hit):
        if hit:
            killer.cubes += 1
            killer.kills += 1
            survivor.hits += 1
            survivor.times_hit += 1
        else:
            bonus = bonus_of(survivor.name, self.rules) if card in survivor.preferred else 0
            survivor.cubes += 1 + bonus
            self.from_supply += bonus
        if self.rules.get("mode") != "basic":
            survivor.hand.remove(card)
