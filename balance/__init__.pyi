# The whole public API.

from . import escalpo as escalpo
from . import voodoo as voodoo
from ._api.compare import Comparison as Comparison
from ._api.compare import compare as compare
from ._api.learn import learn as learn
from ._api.load import load as load
from ._api.odds import odds as odds
from ._api.playtests import Playtests as Playtests
from ._api.playtests import playtests as playtests
from ._api.position import position as position
from ._api.recheck import recheck as recheck
from ._api.results import Results as Results
from ._api.results import TrainedPlayer as TrainedPlayer
from ._api.solve import solve as solve
from ._api.sweep import sweep as sweep
from ._api.sweep import tournament as tournament
from ._api.tune import Tuning as Tuning
from ._api.tune import tune as tune
from .simulate.errors import BalanceError as BalanceError
from .simulate.errors import BalanceWarning as BalanceWarning
from .simulate.game.builder import Game as Game
from .simulate.game.settings import OneOf as OneOf
from .simulate.game.settings import Ranged as Ranged
