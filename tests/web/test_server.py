"""What the server refuses, and how it treats its workers."""

import http.client
import json
import os
import signal
import socket
import subprocess
import textwrap
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname, urlopen

import pytest
from playwright.sync_api import expect

from tabletop_balance._web.server import MOST_REQUEST_BYTES
from tests.helpers import BALANCE, COIN, python, write


@pytest.fixture
def ask(address):
    parts = urlsplit(address)

    def send(path, body=None, query=parts.query, **headers):
        connection = http.client.HTTPConnection(parts.netloc, timeout=240)
        connection.request("GET" if body is None else "POST", f"{path}?{query}", body and json.dumps(body), headers)
        return connection.getresponse()

    return send


@pytest.fixture
def job(ask):
    def start(title, kind, **asked):
        (source,) = (each["id"] for each in json.load(ask("/sources"))["sources"] if each["title"] == title)
        return map(json.loads, ask(f"/sources/{source}/{kind}", {"part": 0, **asked}))

    return start


def test_only_its_own_page_is_answered(ask, address):
    assert urlsplit(address).hostname == "127.0.0.1"
    for path in ("/", "/sources"):
        assert ask(path).status == ask(path, Origin=f"http://{urlsplit(address).netloc}").status == 200
        assert {ask(path, query=query).status for query in ("", "token=", "token=wrong", "token=%C3%A9")} == {403}
        assert {ask(path, Origin=origin).status for origin in ("http://other.invalid", "null")} == {403}
        assert ask(path, Host=f"other.invalid:{urlsplit(address).port}").status == 403


def test_a_request_of_the_wrong_size_or_shape_is_refused(ask, job):
    source = json.load(ask("/sources"))["sources"][0]["id"]
    assert ask(f"/sources/{source}/upload", "", **{"Content-Length": MOST_REQUEST_BYTES + 1}).status == 413
    assert ask(f"/sources/{source}/play", ["draft"]).status == 400
    assert ask(f"/sources/{source}/run", {"part": 0}).status == 404
    assert ask("/sources/coin.py/describe", {"part": 0}).status == 404
    assert "cannot be read" in next(job("coin.py", "play", draft=[]))["error"]["message"]


def test_a_newer_job_cancels_its_own_tabs_older_even_if_that_never_ends(job, designs):
    stuck = "import time, warnings, tabletop_balance as tb\nwarnings.warn('in', tb.BalanceWarning)\ntime.sleep(999)"
    write(designs / "stuck.py", f"{stuck}\ngame = tb.Game()\n@game.rules\ndef play(): pass")
    older = job("stuck.py", "describe")
    assert next(older)["warning"] == "in"
    assert next(job("coin.py", "describe"))["description"]["title"] == "Coin"
    assert [event["type"] for event in older] == ["cancelled"]


def test_two_tabs_neither_stop_nor_wait_for_each_other(job, designs, tmp_path):
    gate = tmp_path / "gate"
    waiting = "import os, time, warnings\nwarnings.warn('in', tb.BalanceWarning)\n"
    waiting += f"while not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    write(designs / "gated.py", textwrap.dedent(COIN) + waiting)
    first = job("gated.py", "describe", tab="first")
    assert next(first)["warning"] == "in"
    assert next(job("coin.py", "describe", tab="second"))["description"]["title"] == "Coin"
    gate.touch()
    assert [event["type"] for event in first][-2:] == ["description", "done"]


def test_the_command_refuses_what_it_cannot_open(refused):
    assert 'Did you mean "voodoo"?' in refused("open vodoo")
    assert "there is no file lost.py" in refused("open lost.py")
    assert "is not a game, a study or a finished run" in refused("open .")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in refused(f"open --no-browser --port {taken.getsockname()[1]}")


@pytest.fixture
def start(tmp_path):
    """Starts servers that have a temporary folder to themselves, and a browser that prints its command line."""
    (tmp_path / "tmp").mkdir()
    environment, servers = os.environ | {"TMPDIR": str(tmp_path / "tmp"), "BROWSER": "echo"}, []

    def started():
        server = subprocess.Popen([*BALANCE, "open", "--port", "0"], env=environment, stdout=subprocess.PIPE, text=True)
        servers.append(server)
        address, given = (server.stdout.readline().strip() for _ in range(2))
        urlopen(address).close()
        return server, address, given

    yield started
    for server in servers:
        server.terminate()
        server.communicate()


on_posix = pytest.mark.skipif(os.name != "posix", reason="it uses POSIX's signals and permissions")


@on_posix
def test_the_browser_gets_no_token_and_a_closed_terminal_leaves_nothing(start, page):
    server, address, given = start()
    assert address.partition("token=")[2] not in given
    assert Path(url2pathname(urlsplit(given).path)).parent.stat().st_mode & 0o077 == 0
    page.goto(given)
    expect(page.get_by_role("link", name="Vudù A dice game")).to_be_visible()
    server.send_signal(signal.SIGHUP)
    server.wait(60)
    assert list(Path("tmp").iterdir()) == []


@on_posix
def test_the_next_server_removes_the_folder_of_a_killed_one_and_no_other(start):
    start()
    in_use = set(Path("tmp").glob("balance-*"))
    killed, *_ = start()
    (abandoned,) = set(Path("tmp").glob("balance-*")) - in_use
    killed.kill()
    killed.wait()
    start()
    assert [folder.exists() for folder in (*in_use, abandoned)] == [True, False]


def test_help_loads_no_server():
    code = "import sys, tabletop_balance._cli; print({'starlette', 'uvicorn', 'numpy'} & set(sys.modules))"
    assert python(code).strip() == "set()"
