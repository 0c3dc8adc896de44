"""Redraws docs/table.png: python -m tests.web.picture_of_table"""

import io

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.helpers import ROOT
from tests.web.browser import find_browser, serving

with serving("examples/hedgerows.py", folder=ROOT, command="play") as address, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=find_browser(playwright))
    page = browser.new_page(viewport={"width": 1240, "height": 700}, reduced_motion="reduce")
    page.set_default_timeout(300_000)
    page.goto(address)
    page.locator(".segments label", has_text="3").click()
    page.get_by_role("button", name="Start the game").click()
    page.wait_for_selector(".felt")
    moves = 0
    while moves < 14 or not page.locator(".face.option").count():
        options = page.locator(".felt .option")
        options.nth(7 * moves % options.count()).click()
        page.wait_for_selector(".play[aria-busy=false]")
        moves += 1
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3).save(ROOT / "docs" / "table.png", optimize=True)
