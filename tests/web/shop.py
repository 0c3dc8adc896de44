"""A game whose figures tell which sheet was played: seat 1 wins 10 games in 100 for each coin that Castle costs."""

from pathlib import Path

from tests.helpers import write

RULES = """
    import tabletop_balance as tb

    game = tb.Game("Shop", players=2, settings={"extra": 0})
    game.sheet("cards", "shop.csv", columns=["cost", "points"])

    @game.rules
    def play(table, rules):
        cards = rules.cards
        return 0 if table.chance((cards.cost[cards["Castle"]] + rules.extra) / 10) else 1
"""
SHEET = "Name,Cost,Points,Text\nHut,2,1,+1 Card\nCastle,8,6,Unreleased\nFarm,5,3,\n"


def write_shop(folder="."):
    write(Path(folder, "shop.csv"), SHEET)
    return write(Path(folder, "shop.py"), RULES).resolve()
