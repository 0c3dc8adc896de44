"""Card verdicts: whether planted faults are found, and how long they take."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import tabletop_balance as tb
from bench.processes import run_balance
from bench.timing import figure, ratio

_MARKET = Path(__file__).parent.parent / "examples" / "market.py"
_SHEET = _MARKET.with_suffix(".csv").read_text("utf-8").splitlines()
# By seed: a bargain and a dud.
_PLANTED = {
    1: ("Bargain,2,3,0,0,10", "Dud,6,0,1,1,10"),
    2: ("Bargain,4,0,6,0,10", "Dud,7,1,0,0,10"),
    3: ("Bargain,3,0,0,4,10", "Dud,5,0,1,0,10"),
}


def _swept(lines: Sequence[str], seed: int, strategy: str = "learned") -> tb.Results:
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "cards.csv")
        sheet.write_text("\n".join(lines), "utf-8")
        return tb.sweep(_MARKET, players=2, strategy=strategy, set={"cards": str(sheet)}, games=4000, seed=seed)


def _told(label: str, found: object, *, is_met: bool) -> None:
    figure(label, f"{found!s:<28}{'ok' if is_met else 'MISSED'}")


def planted_cards() -> None:
    """Market as it is, and with a bargain and a dud under each of three seeds"""
    verdicts = _swept(_SHEET, 1).table("worth").verdict
    _told("As it is, the cards that are fine", sum(verdicts == "fine"), is_met=set(verdicts) == {"fine"})
    for seed, planted in _PLANTED.items():
        rows = _swept([*_SHEET, *planted], seed).table("worth").set_index("name")
        found, sound = list(rows.verdict[["Bargain", "Dud"]]), rows.verdict.drop(["Bargain", "Dud"])
        blamed, price = list(sound.index[sound.isin(["dominant", "dead"])]), rows.suggested_price["Bargain"]
        _told(" and ".join(planted), found, is_met=found == ["dominant", "dead"])
        _told("  sound cards blamed", blamed, is_met=not blamed)
        _told(f"  fine, of {len(sound)}", sum(sound == "fine"), is_met=(sound == "fine").mean() >= 0.9)
        if price is None or price != price:
            _told("  the bargain's new price", "none", is_met=False)
            continue
        mended = ",".join(["Bargain", str(int(price)), *planted[0].split(",")[2:]])
        verdict = _swept([*_SHEET, mended], seed + 100).table("worth").set_index("name").verdict["Bargain"]
        _told(f"  the bargain at {int(price)}, on another seed", verdict, is_met=verdict == "fine")


def many_cards() -> None:
    """A sweep of Market with its verdicts at a fifth of the effort, with ten times the cards"""
    copies = [f"{name}{copy},{rest}" for name, rest in (each.split(",", 1) for each in _SHEET[1:]) for copy in range(9)]
    seed, seconds = time.time_ns() % 2**32, []  # A fresh seed, so that no training is in the cache.
    _swept(_SHEET, seed, "learned:effort=0.001")
    for lines in (_SHEET, [*_SHEET, *copies]):
        start = time.process_time()
        _swept(lines, seed, "learned:effort=0.2")
        seconds.append(time.process_time() - start)
    ratio("120 cards against 12", seconds[1] / seconds[0], most=10)


def card_verdicts() -> None:
    """The first default sweep of Millrace, and then the verdict on a card with one cell changed"""
    with tempfile.TemporaryDirectory() as folder:
        for file in _MARKET.parent.glob("millrace*"):
            shutil.copy(file, folder)
        cache = {"BALANCE_CACHE_DIR": str(Path(folder, "cache"))}
        games = run_balance("sweep millrace.py --no-experiments --no-report --out games", folder, **cache)
        # It finds the players and their games in the cache.
        rest = run_balance("sweep millrace.py --out first", folder, **cache)
        edit = run_balance("recheck first --set cards.Kiln.points=3", folder, **cache)
        verdicts = tb.load(Path(folder, "first")).table("worth").verdict
    first, peak = games.seconds + rest.seconds, max(games.megabytes, rest.megabytes)
    _told("The first sweep", f"{first:.0f} s", is_met=first <= 600)
    _told("  of which cards, story, advice and report", f"{rest.seconds:.0f} s", is_met=rest.seconds <= 240)
    _told("  its memory", f"{peak:.0f} MB", is_met=peak < 2000)
    decided = sum(verdicts != "undecided")
    _told("  verdicts decided", f"{decided} of {len(verdicts)}", is_met=2 * decided > len(verdicts))
    ratio("A changed card's verdict against the first sweep", edit.seconds / first, most=0.1)
