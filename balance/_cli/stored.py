"""The commands that read stored runs: report, compare and replay."""

import click

from tabletop_balance._cli.flags import given, pairs, show, with_flags
from tabletop_balance._study.parameters import GAME_NAMES


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format",
    "formats",
    type=click.Choice(["pdf", "html", "png", "svg"], case_sensitive=False),
    multiple=True,
    help="Default: pdf, html and png. Repeatable.",
)
@click.option("--out", metavar="DIR", help="Default: the run's own folder.")
def report(folder: str, formats: tuple[str, ...], out: str | None) -> None:
    """Render a stored run again, without simulating."""
    from tabletop_balance._api.load import write_report

    written = write_report(folder, formats, out)
    click.echo("\n".join(map(str, written)) or "This run has no figures.")


@click.command()
@click.argument("old")
@click.argument("new")
@with_flags("compare")
def compare(old: str, new: str, **flags: object) -> None:
    """Say what changed between two stored runs, and what it did."""
    from tabletop_balance._api.compare import compare_and_store, what_changed

    comparison = compare_and_store(old, new, **given(flags))
    click.echo(what_changed(comparison))
    show(comparison, report=flags["report"] is not False)


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("number", metavar="[N]", default="1")
@click.option(
    "--where",
    metavar="COLUMN=VALUE",
    multiple=True,
    help=f"Choose the setting by a column of win_rates.csv, such as game={GAME_NAMES[-1]}. Repeatable.",
)
@click.option("--seat", metavar="N", help="Tell only what this seat saw. Seats are counted from 1.")
def replay(folder: str, number: str, seat: str | None, where: tuple[str, ...]) -> None:
    """Tell game number N of a stored run, turn by turn."""
    from tabletop_balance._api.replay import replay_stored

    click.echo(replay_stored(folder, number, seat, pairs("where", where)))


COMMANDS = [report, compare, replay]
