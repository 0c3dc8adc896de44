"""Draws a report's many charts on several cores. Matplotlib holds the GIL, so the helpers are processes."""

import collections
import contextlib
import pickle
import threading
import warnings
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection

from tabletop_balance.reports.document import Chart
from tabletop_balance.simulate.cores import available_cores, start_worker

Order = tuple[Chart, tuple[str, ...]]  # With the formats wanted.
Files = dict[str, bytes]
_LEAST_EACH = 7  # A helper takes as long to start as a few charts take to draw.


class Drawing:
    """The helpers start at once. This process is free for other work, until it joins them in `finish`."""

    def __init__(self, orders: Sequence[Order], text: str) -> None:
        """`text` is all that the fonts must be able to show."""
        self._orders, self._text = orders, text
        self._waiting = collections.deque(range(len(orders)))
        self._drawn: dict[int, Files] = {}
        hands = min(available_cores(), len(orders) // _LEAST_EACH)
        self._helpers = [threading.Thread(target=self._feed_a_helper, daemon=True) for _ in range(1, hands)]
        for each in self._helpers:
            each.start()

    def finish(self) -> list[Files]:
        for place in self._taken():
            self._drawn[place] = _draw(self._orders[place], self._text)
        for each in self._helpers:
            each.join()
        # What a helper failed at is drawn here, where a fault can be told.
        return [self._drawn.get(place) or _draw(order, self._text) for place, order in enumerate(self._orders)]

    def cancel(self) -> None:
        self._waiting.clear()

    def _taken(self) -> Iterator[int]:
        with contextlib.suppress(IndexError):
            while True:
                yield self._waiting.popleft()

    def _feed_a_helper(self) -> None:
        with contextlib.suppress(OSError, EOFError, pickle.PickleError, AttributeError):
            _, pipe = start_worker(f"{__name__}:serve")
            with pipe:
                for place in self._taken():
                    pipe.send((self._orders[place], self._text))
                    self._drawn[place] = pipe.recv()


def _draw(order: Order, text: str) -> Files:
    from tabletop_balance.reports.render import figures

    with warnings.catch_warnings(action="ignore"):  # The report has said which letters are missing.
        fonts = figures.fonts_for(text)
    chart, formats = order
    return figures.render(chart, fonts, formats)


def serve(pipe: Connection) -> None:
    """Until the pipe closes. A fault shows again when the chart is drawn without this helper."""
    with contextlib.suppress(Exception):
        while True:
            pipe.send(_draw(*pipe.recv()))
