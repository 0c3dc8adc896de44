import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import COIN, FIXTURES, write
from tests.web.browser import find_browser, serving

PATIENCE = 240_000  # Milliseconds. A first run compiles.


# Playwright keeps an event loop running, so it must be gone before other tests start theirs.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        if not (path := find_browser(playwright)):
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("no Chromium, so the page was not tested. Install it, or set BALANCE_BROWSER to its path.")
        expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """It fails its test if a script does, or if it tries to load what its policy forbids."""
    with browser.new_context(viewport={"width": 1240, "height": 900}, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        yield page
        assert faults == []


@pytest.fixture(scope="package")
def designs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("designs")
    write(folder / "coin.py", COIN)
    write(folder / "fragile.py", COIN)
    write(folder / "notes.py", "raise SystemExit('listing a folder must run nothing')")
    shutil.copytree(FIXTURES / "format-1" / "own", folder / "results" / "old")
    return folder


@pytest.fixture(scope="package")
def address(designs):
    with serving(folder=designs) as printed:
        yield printed
