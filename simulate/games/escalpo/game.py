"""The card game as the engine sees it: its settings, and what they make equal."""

from tabletop_balance.simulate.characters import cast_options, plan_deal, seats_are_dealt
from tabletop_balance.simulate.game import GameSpec, Match
from tabletop_balance.simulate.games.common import head_starts, start_options
from tabletop_balance.simulate.games.escalpo.measure_names import MEASURES
from tabletop_balance.simulate.games.escalpo.state import KILLING_RULES, MOST_BONUS, MOST_START, SEATS
from tabletop_balance.simulate.games.escalpo.view import CARDS, CHARACTERS, DECISIONS, TURNS
from tabletop_balance.simulate.options import ASSUMED, PRINTED, WHAT_IF, Option, Rules, choice, whole, wholes
from tabletop_balance.simulate.plugins.policy import Player
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting

MODES = ("basic", "intermediate", "essential")

# Traits of built-in strategies, from which equalities follow.
SCORE_BLIND = "never looks at the score"
BLIND_WITHOUT_FOCUS = "looks at the score only when its `focus` is not 1"
EVEN_HANDED = "treats all survivors' preferences alike, and ignores the killer's own"

_ESSENTIAL = ("mode", "essential")
_PREFERRED = {
    "Serena": ("meditate", PRINTED),
    "Bocão": ("food", PRINTED),
    "Zeca": ("steal", PRINTED),
    "Jaime": ("campfire", ASSUMED),
    "Frederico": ("canoe", ASSUMED),
    "Tati": ("tent", ASSUMED),
}
_bonus, _action = whole(0, MOST_BONUS), choice([*CARDS, "steal", "none"], "action")

_OPTIONS = [
    Option("mode", "essential", choice(MODES, "mode"), PRINTED, "basic, intermediate or essential."),
    Option("bonus", 1, _bonus, PRINTED, "Extra cubes for escaping with a preferred action.", needs=_ESSENTIAL),
    Option(
        "killing",
        "off",
        choice(KILLING_RULES),
        PRINTED,
        '"It\'s Time for a Killing": off, a cube per `round` with a wipe-out, or per `survivor` wiped out.',
        needs=_ESSENTIAL,
        insists=True,
    ),
    Option(
        "killer_cards",
        [1, 2, 3],
        wholes(0, len(CARDS), range(TURNS, TURNS + 1)),
        PRINTED,
        "Cards that the killer plays on each turn.",
    ),
    *(
        Option(f"preferred.{name}", action, _action, origin, "A card, `steal` or `none`.", needs=_ESSENTIAL)
        for name, (action, origin) in _PREFERRED.items()
    ),
    *cast_options(CHARACTERS),
    *(
        Option(f"bonus.{name}", 1, _bonus, WHAT_IF, "This character's own bonus.", follows="bonus", needs=_ESSENTIAL)
        for name in CHARACTERS
    ),
    *start_options(SEATS, MOST_START, "Cubes"),
]


class Escalpo(GameSpec):
    name = "escalpo"
    title = "Por favor, não corte minha cabeça!"
    table_sizes = range(3, SEATS + 1)
    characters = CHARACTERS
    decisions = DECISIONS
    options = _OPTIONS
    measures = MEASURES
    assumptions = (
        "A tie that survives the tie-break is a shared win, split equally.",
        'The cube from "It\'s Time for a Killing" counts in the tie-break.',
        "The supply never runs out: games that would need more than 120 cubes are counted.",
    )
    first_chunk = 131_072

    def prepare(self, setting: Setting, key: Key) -> Match:
        from tabletop_balance.simulate.games.escalpo.match import CardMatch

        return CardMatch(setting, key)

    def check(self, players: int, rules: Rules) -> None:
        plan_deal(CHARACTERS, players, rules)

    def symmetries(self, setting: Setting) -> list[str]:
        rules, players = setting.rules, list(setting.strategies.values())
        seats_alike = (
            all(_ignores_scores(player) for player in players)
            and all(slot.seat is None for slot in setting.singled_out)
            and len(set(head_starts(rules, setting.players))) == 1
        )
        characters_alike = not any(slot.character for slot in setting.singled_out) and _preferences_alike(setting)
        dealt = seats_are_dealt(rules)
        equal = {
            "character": characters_alike and (dealt or seats_alike),
            "seat": seats_alike and (dealt or characters_alike),
        }
        return [by for by, holds in equal.items() if holds]


def _ignores_scores(player: Player) -> bool:
    unfocused = BLIND_WITHOUT_FOCUS in player.traits and player.parameters["focus"] == 1
    return unfocused or SCORE_BLIND in player.traits


def _preferences_alike(setting: Setting) -> bool:
    rules, players = setting.rules, setting.strategies.values()
    if rules["mode"] != "essential":
        return all(player.plugin_hash is None for player in players)
    cast = setting.cast
    actions = [rules[f"preferred.{name}"] for name in cast]
    return (
        all(EVEN_HANDED in player.traits for player in players)
        and "none" not in actions
        and len(set(actions)) == len(actions)
        and len({rules[f"bonus.{name}"] for name in cast}) == 1
    )


ESCALPO = Escalpo()
