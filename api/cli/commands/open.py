import os
import sys

import click

from ....graph.home import Home
from ..common import json_option, note, print_json


@click.command()
@click.option("--playground", is_flag=True, help="Open GraphiQL instead of the explorer.")
@click.option("--review", is_flag=True, help="Let this browser session approve and reject facts.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@json_option
def command(playground: bool, review: bool, no_browser: bool, as_json: bool) -> None:
    """Open the explorer in a browser, already signed in."""
    from ..browser import sign_in_link

    link = sign_in_link(Home(), playground, review)
    if as_json:
        print_json({"url": link})
    else:
        show_link(link, open_browser=not no_browser)


def show_link(link: str, open_browser: bool) -> None:
    import webbrowser

    from ...http.access.sessions import CODE_SECONDS

    click.echo(link)
    if not (open_browser and _has_desktop() and webbrowser.open(link)):
        note(f"Open this link in a browser. It works once, within {CODE_SECONDS // 60} minutes.")


def _has_desktop() -> bool:
    """Without one, Python would start a text browser, which spends the link and cannot run the page."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
