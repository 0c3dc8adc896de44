"""Redraws docs/page.png and docs/table.png: python -m tests.web.picture"""

import io

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.helpers import ROOT
from tests.web.browser import FINISHED, find_browser, serving


def figures(page):
    page.get_by_label("Killer's style").select_option(label="Forgetful killers")
    page.locator("[data-setting=bonus] [type=range]").fill("3")
    page.wait_for_selector(FINISHED)


def table(page):
    page.locator(".segments label", has_text="3").click()
    page.get_by_role("button", name="Start the game").click()
    page.wait_for_selector(".felt")
    moves = 0
    while moves < 14 or not page.locator(".face.option").count():
        options = page.locator(".felt .option")
        options.nth(7 * moves % options.count()).click()
        page.wait_for_selector(".play[aria-busy=false]")
        moves += 1


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=find_browser(playwright))
    for name, command, game, height, act in (
        ("page", "open", "escalpo", 830, figures),
        ("table", "play", "examples/hedgerows.py", 720, table),
    ):
        with serving(game, folder=ROOT, command=command) as address:
            page = browser.new_page(viewport={"width": 1240, "height": height}, reduced_motion="reduce")
            page.set_default_timeout(600_000)
            page.goto(address)
            act(page)
            page.mouse.move(0, 0)
            page.evaluate("document.activeElement.blur()")
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            page.close()
        picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3).save(ROOT / "docs" / f"{name}.png", optimize=True)
