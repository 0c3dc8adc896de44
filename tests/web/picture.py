"""Redraws docs/page.png: python -m tests.web.picture"""

from playwright.sync_api import sync_playwright

from tests.helpers import ROOT
from tests.web.browser import FINISHED, find_browser, serving

with serving("escalpo") as address, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=find_browser(playwright))
    page = browser.new_page(viewport={"width": 1240, "height": 830}, reduced_motion="reduce")
    page.set_default_timeout(300_000)
    page.goto(address)
    page.get_by_label("Killer's style").select_option(label="Forgetful killers")
    page.locator("[data-setting=bonus] [type=range]").fill("3")
    page.wait_for_selector(FINISHED)
    page.evaluate("document.activeElement.blur()")
    page.screenshot(path=ROOT / "docs" / "page.png")
