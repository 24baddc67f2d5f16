"""Waiting for the daemon to work off what is pending, with a bar where a person can see it."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from ..client import Client


def drain(client: Client, title: str) -> None:
    console = Console(stderr=True)
    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task, most = progress.add_task(title, total=None), 0

        def show(pending: int) -> None:
            nonlocal most
            most = max(most, pending)
            progress.update(task, total=most, completed=most - pending)

        client.wait_until_applied(show)
