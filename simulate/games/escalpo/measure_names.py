"""What the card game measures, and the row of each measure in the kernel's sums."""

from collections.abc import Sequence

from tabletop_balance.simulate.games.escalpo.view import BOX_CUBES, MOST_CHARACTERS, TURNS
from tabletop_balance.simulate.spec import Measure

_GENERAL = [
    Measure("killer_cubes", "Cubes that the killer takes in a round."),
    Measure("survivor_cubes", "Cubes that one survivor banks in a round."),
    Measure("shared_win", "Games still tied after the tie-break.", is_rate=True),
    Measure("tie_before_tiebreak", "Games in which two or more players end with the most cubes.", is_rate=True),
    Measure("top_killer_win_rate", "Wins of the one player who took the most cubes as the killer.", is_rate=True),
    Measure("wipeout_rounds", "Rounds in which some survivor loses all three cubes.", is_rate=True),
    Measure("lead_changes", "Times in a game that a round ends with a new sole leader."),
    Measure("comeback", "Games won by someone who was last at the halfway point.", is_rate=True),
    Measure("runaway", "Games in which one player leads alone from the halfway point to the end.", is_rate=True),
    Measure("winning_margin", "Cubes between the first and the second player."),
    Measure("cubes_used", "Cubes held by all players at the end."),
    Measure("over_supply", f"Games that need more than the {BOX_CUBES} cubes in the box.", is_rate=True),
]
(
    KILLER_CUBES,
    SURVIVOR_CUBES,
    SHARED_WIN,
    TIE_BEFORE_TIEBREAK,
    TOP_KILLER_WIN_RATE,
    WIPEOUT_ROUNDS,
    LEAD_CHANGES,
    COMEBACK,
    RUNAWAY,
    WINNING_MARGIN,
    CUBES_USED,
    OVER_SUPPLY,
) = range(len(_GENERAL))
_TURNS = range(1, TURNS + 1)
_OF_PREFERENCES = [
    Measure("preferred_cubes", "Bonus cubes that one survivor takes in a round."),
    *(
        Measure(f"preferred_played.turn{n}", f"Survivors who play their preferred card on turn {n}.", True)
        for n in _TURNS
    ),
    *(Measure(f"preferred_hit_rate.turn{n}", f"Preferred cards hit on turn {n}.", True) for n in _TURNS),
    *(Measure(f"other_hit_rate.turn{n}", f"Other cards hit on turn {n}.", True) for n in _TURNS),
]
HIT_RATE = len(_GENERAL)
PREFERRED_CUBES = HIT_RATE + MOST_CHARACTERS
MEASURE_COUNT = PREFERRED_CUBES + len(_OF_PREFERENCES)
PREFERRED_PLAYED, PREFERRED_HIT_RATE, OTHER_HIT_RATE = range(PREFERRED_CUBES + 1, MEASURE_COUNT, TURNS)


def measures_of(characters: Sequence[str]) -> list[Measure]:
    hit_rates = [Measure(f"hit_rate.{name}", f"Turns in which {name} is hit.", is_rate=True) for name in characters]
    return [*_GENERAL, *hit_rates, *_OF_PREFERENCES]


def measure_rows(characters: Sequence[str], dealt: Sequence[int], *, preferences: bool) -> dict[str, int]:
    """Of the measures that a setting has, by name."""
    rows = {each.name: row for row, each in enumerate(_GENERAL)}
    rows |= {f"hit_rate.{characters[each]}": HIT_RATE + each for each in dealt}
    if preferences:
        rows |= {each.name: row for row, each in enumerate(_OF_PREFERENCES, PREFERRED_CUBES)}
    return rows
