"""Draws a report's many charts on several cores. Matplotlib holds the GIL, so the helpers are processes."""

import contextlib
import pickle
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection

from tabletop_balance.reports.document import Chart
from tabletop_balance.reports.render import figures
from tabletop_balance.reports.render.figures import fonts_for
from tabletop_balance.simulate.cores import available_cores, start_worker

Order = tuple[Chart, tuple[str, ...]]  # With the formats wanted.
Files = dict[str, bytes]
# A helper takes as long to start as a few charts take to draw.
_LEAST_EACH, _HEAD_START = 7, 4


def draw_all(orders: Sequence[Order], text: str) -> list[Files]:
    """`text` is all that the fonts must be able to show."""
    hands = max(1, min(available_cores(), len(orders) // _LEAST_EACH))
    shares = [range(_HEAD_START + hand, len(orders), hands) for hand in range(1, hands)]
    drawn: dict[int, Files] = {}
    with ThreadPoolExecutor(hands) as waiting:
        helped = [waiting.submit(_by_a_helper, [orders[place] for place in share], text) for share in shares]
        own = [place for place in range(len(orders)) if not any(place in share for share in shares)]
        drawn |= zip(own, _draw([orders[place] for place in own], text), strict=True)
        for share, help_ in zip(shares, helped, strict=True):
            drawn |= zip(share, help_.result() or _draw([orders[place] for place in share], text), strict=True)
    return [drawn[place] for place in range(len(orders))]


def _draw(orders: Sequence[Order], text: str) -> list[Files]:
    with warnings.catch_warnings(action="ignore"):  # The report has said which letters are missing.
        fonts = fonts_for(text)
    return [figures.render(chart, fonts, formats) for chart, formats in orders]


def _by_a_helper(orders: Sequence[Order], text: str) -> list[Files] | None:
    """None if it fails in any way. Then they are drawn here, where a fault can be told."""
    with contextlib.suppress(OSError, EOFError, pickle.PickleError, AttributeError):
        _, pipe = start_worker(f"{__name__}:serve")
        with pipe:
            pipe.send((orders, text))
            files: list[Files] = pipe.recv()
        return files
    return None


def serve(pipe: Connection) -> None:
    with contextlib.suppress(Exception):  # It shows again when the charts are drawn without this helper.
        pipe.send(_draw(*pipe.recv()))
