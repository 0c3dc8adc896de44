"""Seeded, made-up games that ask in awkward places: in helpers, loops and expressions, among lists that grow."""

import random
import textwrap

_HEAD = """
from typing import NamedTuple
import numpy as np
import tabletop_balance as tb

class View(NamedTuple):
    mark: int
    is_odd: bool
    half: float
    row: np.ndarray

game = tb.Game(
    "Made up", players=3, characters=["A", "B", "C", "D"], measures={"marks": "", "asks": ""}, split={"asks": "seat"}
)
move = game.decision("move", View, options=4)
other = game.decision("other", View, options=3)

@move
def fussy(view, option):
    return 1 + (view.mark + option + view.row.sum()) % 3

def ask(table, mark, row):
    table.count("asks", seat=mark % 3)
    return table.choose(move, mark % 3, View(mark, mark % 2 == 1, mark / 2, row), [True, mark % 2 == 0, True, True])

def doubled(row):
    return np.concatenate((row, row))[1:6] % 50
"""
_START = "mark, row, pile = 1, np.arange(5), [1, 2]\nrows, seen = [np.ones(2, np.int64)], {table.players}\n"
# Each holds at most one `BLOCK`. `ASK` is any way of getting a small number.
_STATEMENTS = [
    "mark = (mark * 7 + ASK - ASK) % 101",
    "row[ASK % 5] += table.roll(6)",
    "row = doubled(row)\nrow += ASK",
    "pile.extend([ASK] * table.roll(9))",
    "pile = [each + ASK for each in pile[-2:]]",
    "table.shuffle(pile)\nmark += pile.pop() if len(pile) > 2 else ASK",
    "rows.append(row[: 1 + ASK % 3].copy())\nmark += rows[table.below(len(rows))].sum() % 9",
    "seen.add(mark + ASK)\nmark += len(seen)",
    "counts = {each % 3: ASK for each in pile[:3]}\nmark += max(counts, key=counts.get, default=0)",
    "mark += sum(ASK for _ in range(2)) + min(pile[:2], key=lambda each: each + ASK, default=0) % 3",
    "table.count('marks', ASK)\ntable.tag(mark % 3, 'odd' if mark % 2 else 'even')",
]
_BLOCKS = [
    "for _ in range(1 + ASK % 2):\nBLOCK",
    "for place, each in enumerate(row[:2]):\nBLOCK\n    mark += (place + each) % 5",
    "for each in pile[:2]:\nBLOCK\n    mark += each % 5",
    "while ASK % 4 == 0 and table.chance(0.5):\nBLOCK",
    "if ASK % 2:\nBLOCK\nelse:\n    mark += 3",
]
_ASKS = ["ask(table, mark, row)", "table.choose(other, 1, View(mark, True, 0.5, row[::-2]))", "table.below(4)"]


def made_up_game(seed):
    """Its source. The rules call two helpers, of which the second calls the first."""
    chance = random.Random(seed)
    statements, blocks = (iter(chance.sample(each * 2, 2 * len(each))) for each in (_STATEMENTS, _BLOCKS))

    def body(count, *calls):
        lines = [*(next(statements) for _ in range(count)), *calls]
        chance.shuffle(lines)
        lines[0] = next(blocks).replace("BLOCK", textwrap.indent(lines[0], "    "))
        text = "\n".join(lines)
        while "ASK" in text:
            text = text.replace("ASK", chance.choice(_ASKS), 1)
        return text

    names, results = "mark, row, pile, rows, seen", "mark, row, pile"
    parts = {
        f"def inner(table, {names}):": f"{body(2)}\nreturn {results}",
        f"def outer(table, {names}):": f"{body(1, f'{results} = inner(table, {names})')}\nreturn {results}",
        "@game.rules\ndef play(table, rules):": (
            f"{_START}{body(3, f'{results} = outer(table, {names})')}\nmark += ask(table, mark, row)\n"
            "return table.highest([mark % 7, row.sum() % 7, sum(pile) % 7])"
        ),
    }
    return _HEAD + "".join(f"\n{head}\n{textwrap.indent(text, '    ')}\n" for head, text in parts.items())
