import collections
import os
import time
from pathlib import Path

import click

from ....graph.home import Home
from ..common import json_option, note, plain, print_json

# The last of each is the one that grows. The others get what a process says when it crashes.
_DAEMON_FILES = ("logs/console.log", "logs/daemon.log")
_NEO4J_FILES = ("neo4j/logs/console.log", "neo4j/logs/debug.log", "neo4j/logs/neo4j.log")


@click.command()
@click.option("--neo4j", is_flag=True, help="Show the managed Neo4j's logs instead of the daemon's.")
@click.option("--lines", "-n", type=click.IntRange(0, 1_000_000), default=50, help="How many lines of each file.")
@click.option("--follow", "-f", is_flag=True, help="Keep printing new lines, until Ctrl-C.")
@json_option
def command(neo4j: bool, lines: int, follow: bool, as_json: bool) -> None:
    """Show the end of the daemon's log."""
    if follow and as_json:
        raise click.UsageError("--follow cannot be combined with --json.")
    paths = [Path(Home().file(name)) for name in (_NEO4J_FILES if neo4j else _DAEMON_FILES)]
    tails = {str(path): tail for path in paths if (tail := _tail(path, lines))}
    if as_json:
        print_json(tails)
        return
    for name, tail in tails.items():
        note(f"==> {name} <==")
        click.echo(plain("\n".join(tail)))
    if follow:
        _follow(paths[-1])
    elif lines and not tails:
        note(f"There is nothing in {paths[-1]} yet.")


def _tail(path: Path, count: int) -> list[str]:
    last: collections.deque[str] = collections.deque(maxlen=count)
    for part in (Path(f"{path}.1"), path):
        if part.exists():
            last.extend(part.read_text(encoding="utf-8", errors="replace").splitlines())
    return list(last)


def _follow(path: Path) -> None:
    """Opens the file anew each time, because it is rotated, and Windows cannot rename a file that is open."""
    position = path.stat().st_size if path.exists() else 0
    while True:
        time.sleep(0.3)
        try:
            with open(path, "rb") as file:
                file.seek(position if position <= os.fstat(file.fileno()).st_size else 0)
                click.echo(plain(file.read().decode(errors="replace")), nl=False)
                position = file.tell()
        except FileNotFoundError:
            position = 0
