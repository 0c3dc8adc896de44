"""The commands that read stored runs: report, compare and replay."""

from typing import Any

import click

from tabletop_balance._cli.flags import given, new_folder, pairs, show, with_flags
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, same_file


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format",
    "formats",
    type=click.Choice(["pdf", "png", "svg"], case_sensitive=False),
    multiple=True,
    help="Default: pdf and png. Repeatable.",
)
@click.option("--out", metavar="DIR", help="Default: the run's own folder.")
def report(folder: str, formats: tuple[str, ...], out: str | None) -> None:
    """Render a stored run again, without simulating."""
    from tabletop_balance._api.results import load
    from tabletop_balance.simulate.results.folder import claim

    results, target = load(folder), as_path(out or folder, "--out")
    formats = tuple(dict.fromkeys(formats)) or ("pdf", "png")
    with claim(target, overwrite=True) as claimed:
        if not same_file(target, as_path(folder, "DIR")) and (claimed.is_unfinished or claimed.holds_results):
            raise BalanceError(f"{target} already holds a run or a report. Choose another --out.")
        written = claimed.add(results._report_files(formats))
    click.echo("\n".join(map(str, written)) or "This run has no figures.")


@click.command()
@click.argument("old")
@click.argument("new")
@with_flags("out overwrite report")
def compare(old: str, new: str, **flags: Any) -> None:
    """Say what changed between two stored runs, and what it did."""
    from tabletop_balance._api.compare import compare
    from tabletop_balance._runs.request import output_folder

    comparison, how = compare(old, new), given(flags)
    if "out" in how and any(same_file(as_path(how["out"], "--out"), as_path(run, "a run")) for run in (old, new)):
        raise BalanceError(f"--out {how['out']} is one of the runs being compared. Choose another folder.")
    with output_folder(how | {"out": how.get("out") or new_folder("compare")}, ["changes.csv"]) as folder:
        assert folder is not None
        comparison._write(folder, how.get("report", True))
    click.echo(f"{comparison._document.subtitle}.")
    show(comparison, how)


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("number", metavar="[N]", default="1")
@click.option(
    "--where",
    metavar="COLUMN=VALUE",
    multiple=True,
    help="Choose the setting by a column of win_rates.csv, such as game=voodoo. Repeatable.",
)
def replay(folder: str, number: str, where: tuple[str, ...]) -> None:
    """Tell game number N of a stored run, turn by turn."""
    from tabletop_balance._api.replay import replay
    from tabletop_balance._api.results import load

    click.echo(replay(load(folder)._run, (), number, pairs("where", where)))


COMMANDS = [report, compare, replay]
