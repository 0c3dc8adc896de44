"""Four in a row, written on the board components as a designer would."""

import tabletop_balance as tb

game = tb.Game("Four in a row", players=2)
game.grid("board", 7, 6)
game.counter("discs", on="board")
drop = game.decision("drop", options=7)


@game.rules
def play(table, rules):
    board, heights = rules.board, [0] * 7
    for turn in range(len(board)):
        seat = turn % 2
        column = table.choose(drop, seat, allowed=lambda column: heights[column] < board.height)
        space = board.at(column, heights[column])
        table.discs[space] = seat + 1
        heights[column] += 1
        if board.line(space, table.discs) >= 4:
            return seat
    return table.highest([0, 0])
