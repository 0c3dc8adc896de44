"""How soon the page shows figures after a move."""

import statistics
import tempfile
from pathlib import Path

from bench.timing import figure, ratio, skipped

_PROMISED_SECONDS = 1 / 3
# A setting, and values that no earlier move has played.
_MOVES = {
    "escalpo": ("bonus", (2, 3, 4, 5, 0)),
    "voodoo": ("goal", (9, 10, 12, 13, 14)),
}
_TIME_A_MOVE = """([name, value]) => new Promise((done) => {
  const slider = document.querySelector(`[data-setting="${name}"] [type=range]`);
  const panel = document.querySelector(".figures");
  const start = performance.now();
  new MutationObserver(() => panel.dataset.state !== "waiting" && done((performance.now() - start) / 1000))
    .observe(panel, { attributeFilter: ["data-state"] });
  slider.value = value;
  slider.dispatchEvent(new Event("input"));
})"""


def first_figures() -> None:
    """From moving a slider in Chromium to the first win rates, once compiled"""
    try:
        from playwright.sync_api import sync_playwright

        from tests.web.browser import FINISHED, find_browser, serving
    except ImportError:
        skipped("the page", "it needs Playwright")
        return
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        if not (path := find_browser(playwright)):
            skipped("the page", "it needs Chromium")
            return
        page = playwright.chromium.launch(executable_path=path).new_page()
        page.set_default_timeout(300_000)
        for game, (setting, values) in _MOVES.items():
            with serving(game, folder=Path(folder)) as address:
                page.goto(address)
                page.wait_for_selector(FINISHED)
                # Each move comes while the one before it is still narrowing.
                times = [page.evaluate(_TIME_A_MOVE, [setting, value]) for value in values]
            figure(f"{game}: the median and the slowest move", f"{statistics.median(times):.2f} s, {max(times):.2f} s")
            ratio("  the median against a third of a second", statistics.median(times) / _PROMISED_SECONDS, most=1)
