"""Best play by plain expectimax over every line of a game, with a stand-in for the table. It sees everything."""

from types import SimpleNamespace


class _ForkError(Exception):
    """Its arguments are the seat that chooses, or None for luck, and each branch's weight."""


class _Table:
    def __init__(self, players, line):
        self.players, self._line = players, iter(line)

    def _branch(self, seat, weights):
        if (branch := next(self._line, None)) is None:
            raise _ForkError(seat, weights)
        return branch

    def below(self, limit):
        return self._branch(None, [1 / limit] * limit)

    def roll(self, sides):
        return self.below(sides) + 1

    def chance(self, probability):
        return self._branch(None, [probability, 1 - probability]) == 0

    def choose(self, _decision, seat, _view, *, among):
        return among[self._branch(seat, [1] * len(among))]

    def count(self, *_):
        pass

    def highest(self, scores):
        return [scores[0] if self.players == 1 else (1 + int(scores[0] > scores[1]) - int(scores[0] < scores[1])) / 2]

    def unfinished(self):
        return [0.5]


def value(play, players, line=(), **rules):
    """The first seat's share of the wins, or alone its score."""
    try:
        result = play(_Table(players, line), SimpleNamespace(**rules))
    except _ForkError as fork:
        seat, weights = fork.args
        values = [value(play, players, (*line, branch), **rules) for branch in range(len(weights))]
        if seat is None:
            return sum(weight * each for weight, each in zip(weights, values, strict=True))
        return min(values) if seat else max(values)
    return result[0] if isinstance(result, list) else 1 - result
