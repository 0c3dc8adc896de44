"""The command that opens the page."""

import click


@click.command("open")
@click.argument("source", required=False, metavar="[GAME | STUDY | RESULTS]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="0 takes any free one. Default: 8642 if free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def open_page(source: str | None, port: int | None, no_browser: bool) -> None:
    """Open a page in the browser: move a slider, and see the balance."""
    import threading
    import webbrowser

    from tabletop_balance._web.server import serve

    def announce(address: str, launcher: str) -> None:
        click.echo(address)
        click.echo("If no page opens, paste that into a browser. It works while this runs; Ctrl-C stops it.", err=True)
        if not no_browser:
            # Some browsers keep the caller waiting until they close.
            threading.Thread(target=webbrowser.open, args=(launcher,), daemon=True).start()

    serve(source, port, announce)


COMMANDS = [open_page]
