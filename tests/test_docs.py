"""Runs the manual's examples, each page in an empty folder.

A block marked `title="FILE"` is saved as that file, one marked `from="FILE"` quotes it, and one marked `slow` is run
only with the long tests.
"""

import re
import shutil
import sys
from pathlib import Path

import pytest

from tabletop_balance.simulate.games.escalpo import rules as escalpo
from tabletop_balance.simulate.games.escalpo.game import ESCALPO
from tabletop_balance.simulate.games.voodoo.game import VOODOO
from tests import architecture
from tests.helpers import EXAMPLES, ROOT, write
from tests.simulate.games.voodoo.watching import VIEW_FIELDS

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r'^```(\w+)(?: (title|from|slow)(?:="(.+?)")?)?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def text_of(name):
    return PAGES[name].read_text("utf-8")


def pages_with(opening, *marks):
    return [pytest.param(name, marks=marks) for name in PAGES if re.search(f"^```{opening}", text_of(name), re.M)]


def assert_excerpts(shown, whole):
    """An ellipsis at the end of a line stands for whatever is left out."""
    for excerpt in shown.split("...\n"):
        assert " ".join(excerpt.split()) in " ".join(whole.split())


def run_commands(block, balance):
    for example in block.split("$ balance ")[1:]:
        command, _, shown = example.partition("\n")
        assert_excerpts(shown, balance(command, code=int(bool(re.match(r"\d+ mistakes?:", shown)))).out)


@pytest.mark.parametrize("name", pages_with("(console|python)"))
def test_examples_print_what_the_page_shows(name, balance, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "my", raising=False)
    if name == "README.md":  # Its reader is in the checkout.
        shutil.copytree(EXAMPLES, "examples")
    for language, mark, file, body in BLOCK.findall(text_of(name)):
        if mark == "title":
            write(file, body)
        elif mark == "from":
            assert_excerpts(body, (ROOT / file).read_text("utf-8"))
        elif language == "python":
            exec(body, {})
        elif language == "console" and mark != "slow":
            run_commands(body, balance)


@pytest.mark.parametrize("name", pages_with("console slow", pytest.mark.long))
def test_slow_examples_do_too(name, balance):
    for _, mark, _, body in BLOCK.findall(text_of(name)):
        if mark == "slow":
            run_commands(body, balance)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / (file or name)
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def code_words(text):
    """The first word of each piece of inline code."""
    return set(re.findall(r"`(\w+)[^`\n]*`", BLOCK.sub("", text)))


@pytest.mark.parametrize(("game", "fields"), [(ESCALPO, escalpo.View._fields), (VOODOO, VIEW_FIELDS)])
def test_every_setting_measure_and_field_is_documented(game, fields):
    names = {each.name.partition(".")[0] for each in (*game.options, *game.measures)} - {"curses"}
    assert names - code_words(text_of(f"{game.name}.md")) == set()
    assert set(fields) - code_words(text_of("strategies.md")) == set()


def test_a_longer_name_documents_no_shorter_one():
    assert code_words("`hands[seat]` and `start.N`, in hand") == {"hands", "start"}


def test_the_map_of_the_code_is_true():
    text = text_of("development.md")
    named = set(re.findall(r"`([\w/]+(?:/|\.py))`", text))
    files = [f"/{path}" for path in architecture.project()]
    assert [
        name for name in named - {"strategies.py", "examples/", "learned/"} if not any(f"/{name}" in f for f in files)
    ] == []
    folders = {Path(path).parent.name for path in architecture.modules(architecture.project())}
    assert [name for name in folders if f"{name}/" not in text] == []
