"""A designer's arrays and lists live as long as they are used, and no longer."""

from tests.helpers import python, write

RULES = """
    import numpy as np
    import tabletop_balance as tb
    game = tb.Game("Hoard", players=2, measures={"total": ""})
    def longer(one, other):
        return one if len(one) > len(other) else other
    @game.rules
    def play(table, rules):
        kept, hands = np.full(1, 7), [np.full(2, 7)]
        for _ in range(6):
            hands.append(np.full(table.roll(6), 7))
            kept = longer(kept, hands.pop(0)[1:])
            hands.append(np.zeros(table.roll(6), np.int64))  # It would take the place of what was freed too soon.
            hands.pop()
        table.count("total", kept.sum() / len(kept))
        return table.below(2)
"""


def test_all_that_rules_allocate_is_freed_and_none_too_soon():
    write("hoard.py", RULES)
    code = """
        import tabletop_balance as tb
        from numba.core.runtime import rtsys
        results = tb.sweep("hoard.py", games=20_000, threads=2)
        counted = rtsys.get_allocation_stats()
        print(results.measures.set_index("measure").value["total"], counted.mi_alloc, counted.mi_free)
    """
    for _ in range(2):  # The second process loads the cached code.
        total, allocated, freed = map(float, python(code, NUMBA_NRT_STATS="1").split())
        assert total == 7
        assert allocated == freed >= 14 * 20_000
