"""Runs the manual's examples, each page in an empty folder."""

import re
import sys
from pathlib import Path

import pytest

from tabletop_balance.simulate.games.escalpo import rules as escalpo
from tabletop_balance.simulate.games.escalpo.game import ESCALPO
from tabletop_balance.simulate.games.voodoo.game import VOODOO
from tests import architecture
from tests.helpers import ROOT, write
from tests.simulate.games.voodoo.watching import VIEW_FIELDS

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def text_of(name):
    return PAGES[name].read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in PAGES if re.search("^```(console|python)", text_of(name), re.M)])
def test_examples_print_what_the_page_shows(name, balance, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "my", raising=False)
    for language, file, body in BLOCK.findall(text_of(name)):
        if file:
            write(file, body)
        elif language == "python":
            exec(body, {})
        elif language == "console":
            for example in body.split("$ balance ")[1:]:
                command, _, shown = example.partition("\n")
                said = balance(command, code=int(bool(re.match(r"\d+ mistakes?:", shown)))).said
                for excerpt in shown.split("...\n"):
                    assert " ".join(excerpt.split()) in said, command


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
