"""The commands that read stored runs: report, compare and replay."""

from pathlib import Path
from typing import Any

import click

from tabletop_balance._cli.flags import given, new_folder, pairs, show, with_flags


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
    from tabletop_balance._results import load
    from tabletop_balance.simulate.storage import claim

    results, target = load(folder), Path(out or folder).expanduser()
    with claim(target, overwrite=target.resolve() == Path(folder).expanduser().resolve()) as claimed:
        written = results._write_report(claimed, tuple(dict.fromkeys(formats)) or ("pdf", "png"))
    click.echo("\n".join(map(str, written)) or "This run has no figures.")


@click.command()
@click.argument("old")
@click.argument("new")
@with_flags("out overwrite report")
def compare(old: str, new: str, **flags: Any) -> None:
    """Say what changed between two stored runs, and what it did."""
    from tabletop_balance._comparing import compare
    from tabletop_balance._sweeping import output_folder
    from tabletop_balance.simulate.errors import BalanceError

    comparison, how = compare(old, new), given(flags)
    if "out" in how and Path(how["out"]).resolve() in (Path(old).resolve(), Path(new).resolve()):
        raise BalanceError(f"--out {how['out']} is one of the runs being compared. Choose another folder.")
    with output_folder(how | {"out": how.get("out") or new_folder("compare")}) as folder:
        assert folder is not None
        comparison._write(folder, how.get("report", True))
    click.echo(f"{comparison._document.subtitle}.")
    show(comparison)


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
    from tabletop_balance._replaying import replay
    from tabletop_balance._results import load

    click.echo(replay(load(folder)._run, (), number, pairs("where", where)))


COMMANDS = [report, compare, replay]
