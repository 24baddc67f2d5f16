"""Printing text, JSON, tables and progress."""

import contextlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))


def print_result(as_json: bool, value: object, text: str) -> None:
    print_json(value) if as_json else click.echo(text)


def plain(text: str) -> str:
    """Stored text must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def short_time(iso: str | None) -> str:
    """The day, with the time of day unless it is midnight."""
    return iso[:16].replace("T", " ").removesuffix(" 00:00") if iso else ""


def note(message: str) -> None:
    """Tell the person something without touching what a pipe receives."""
    click.echo(message, err=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(Text(plain(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain("" if cell is None else str(cell))) for cell in row))
    console = Console()
    if console.is_terminal:
        console.print(table)
    else:
        with (unwrapped := Console(width=10_000)).capture() as captured:
            unwrapped.print(table)
        click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def indented(text: str, indent: str) -> str:
    return "\n".join(indent + line for line in text.strip("\n").split("\n"))


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `show(stage, done, total)`, which draws a bar where a person can see it."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
