"""A link that signs a browser in, and opening it."""

import os
import sys
import webbrowser

import click
import httpx

from ...graph.home import Home
from ...schema.errors import DaemonUnavailable, error_for
from ..control.lifecycle import ensure_running
from ..reviewer import review_token
from .terminal import note


def sign_in_link(home: Home, playground: bool = False, review: bool = False) -> str:
    token = review_token(home) if review else home.token()
    url = ensure_running(home)
    try:
        answer = httpx.post(
            f"{url}/sign-in-codes",
            json={"page": "playground" if playground else "explorer"},
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            trust_env=False,  # A proxy must not see the token.
        ).json()
    except (httpx.HTTPError, ValueError) as error:
        raise DaemonUnavailable(f"The daemon at {url} did not answer ({error}). Try `everwhen restart`.") from error
    for refusal in answer.get("errors", ()):
        raise error_for(refusal["extensions"]["code"], refusal["message"])
    return f"{url}{answer['path']}"


def show_link(link: str, open_browser: bool) -> None:
    from ..http.access.sessions import CODE_SECONDS

    click.echo(link)
    if not (open_browser and _has_desktop() and webbrowser.open(link)):
        note(f"Open this link in a browser. It works once, within {CODE_SECONDS // 60} minutes.")


def _has_desktop() -> bool:
    """Without one, Python would start a text browser, which spends the link and cannot run the page."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
