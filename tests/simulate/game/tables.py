"""Tables to call by hand, and matches that compile nothing until they play in bulk."""

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.table.table import play_games, table_class
from tests.settings import setting


def match_for(game, strategy="random", **study):
    if game._play is None:
        game.rules(lambda table, rules: 0)
    return match_at(setting(game, strategy=strategy, **study))


def match_at(table):
    return CustomMatch(table.game.design, table, table.key(1), trial_games=0)


def silent_table(match, number=0):
    """It tells nothing, and its views have every field."""
    return table_class(match.design)(match.design, match.showing_all, match.inputs, None, number)


def view_of(table, seat):
    """All that the components show a seat, as plain values."""
    fields = table._design.box.view_fields()
    values = {each.name: getattr(table, each.reader)(each.component, seat) for each in fields}
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in values.items()}


def answering(*moves):
    """A list of the questions asked, and a mover who gives these answers and then leaves the rest to the players."""
    asked, left = [], list(moves)

    def mover(_log, question):
        asked.append(question)
        return left.pop(0) if left else None

    return asked, mover


def compiled_tallies(match, games, compared=40):
    """The game must compile, never stop, and play as it does in plain Python."""
    plain, compiled = match.new_counts(), match.new_counts()
    assert not match.compiled.program.obstacles
    play_games(match.design, match.policies, match.inputs, plain, 0, compared)
    match.compiled.play(compiled, 0, compared)
    assert tallies.to_json(match.read(compiled)) == tallies.to_json(match.read(plain))
    match.compiled.play(compiled, compared, games - compared)
    return match.read(compiled)


def assert_shares(counts, weights):
    """Each count is within four standard errors of its share."""
    assert len(counts) == len(weights)
    for count, weight in zip(counts, weights, strict=True):
        share = weight / sum(weights)
        assert abs(count - share * sum(counts)) <= 4 * (sum(counts) * share * (1 - share)) ** 0.5, (counts, weights)
