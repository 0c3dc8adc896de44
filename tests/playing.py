"""A seat at `balance play`, without a browser: it asks what the page would, and gets what the page would."""

import csv
import json
import random
from pathlib import Path

from tabletop_balance._api.workbench import Workbench
from tabletop_balance._web import play_jobs
from tabletop_balance.reports.render.html_shell import to_json

# Seat 1 holds a card, dice, a number and a role that seat 0 never sees. Seat 0 has to guess the card.
SECRETS = """
import tabletop_balance as tb

game = tb.Game("Secrets", players=2, characters=["Fox", "Owl", "Hare"], settings={"rounds": 2})
game.sheet("cards", "secrets.csv", columns=["rank"])
deck = game.pile("deck", seen_by="nobody")
hand = game.pile("hand", per_seat=True, seen_by="owner")
shown = game.pile("shown", seen_by="all")
cup = game.dice("cup", 2, per_seat=True, seen_by="owner")
game.counter("purse", per_seat=True, seen_by="owner")
game.counter("pot")
game.setup("oath", ["Sun", "Moon", "Star"], per_seat=True, seen_by="owner")
bet = game.decision("bet", options=range(3))
guess = game.decision("guess", options=range(1, 6))


@game.rules
def play(table, rules):
    table.fill(deck)
    table.shuffle(deck)
    table.deal(deck, hand, 1)
    table.draw(deck, shown)
    for seat in range(2):
        table.roll(cup[seat])
        table.purse[seat] = table.below(50)
        table.say("Your purse holds {}.", table.purse[seat], seen_by=seat)
    for _ in range(rules.rounds):
        table.purse[1] += table.choose(bet, 1)
        table.pot += table.choose(bet, 0)
    return 0 if table.choose(guess, 0) == rules.cards.rank[table.top(hand[1])] else 1
"""
SECRET_CARDS = "name,rank,text,notes\n" + "".join(f"Card {n},{n},Worth {n}.,too strong?\n" for n in range(1, 6))


def rows_of(log):
    return list(csv.DictReader(Path(log).read_text("utf-8-sig").splitlines()))


class Chair:
    def __init__(self, source, home="home"):
        self.source, self.home = str(Path(source).resolve()) if Path(source).suffix else source, Path(home)
        self.seen = None
        self.open()

    def open(self):
        """As after a restart, or after a file was saved."""
        self.bench = Workbench(self.source, Path.cwd())
        return self

    def ask(self, action, **asked):
        asked = {"viewer": self.seen and self.seen["seat"], "mark": self.seen and self.seen["mark"], **asked}
        answer = play_jobs.answer(self.bench, self.home, self.source, {"action": action, **asked}, lambda *_: None)
        answer = json.loads(to_json(answer))
        if action in ("start", "look", "move", "undo", "go back"):
            self.seen = answer
        return answer

    def start(self, players=None, people=1, style=None, has_curtain=False, values=(), **seat):
        draft = json.loads(to_json(self.bench.describe().start))
        draft["values"] |= dict(values)
        style = style or {role: each[0]["style"]["key"] for role, each in self.ask("offer")["opponents"].items()}
        seats = [{"name": f"Person {n + 1}"} for n in range(people)]
        seats += [{"style": style, **seat}] * ((players or min(self.bench.game.table_sizes)) - people)
        return self.ask("start", draft=draft, seats=seats, has_curtain=has_curtain)

    @property
    def question(self):
        return self.seen["scene"]["question"]

    def choose(self, label):
        (number,) = (each["number"] for each in self.question["options"] if each["label"] == label)
        return self.ask("move", option=number)

    def play(self, moves=100_000, seed=0):
        luck = random.Random(seed)
        for _ in range(moves):
            if not self.question:
                break
            self.ask("move", option=luck.choice(self.question["options"])["number"])
        return self.seen

    def thing(self, name, seat=None):
        (found,) = (each for each in self.seen["scene"]["things"] if (each["name"], each["seat"]) == (name, seat))
        return found
