"""Options, input and output that the commands share."""

import contextlib
import functools
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import click

from ...schema.errors import BadInput

Command = TypeVar("Command", bound=Callable[..., Any])

_POSITIVE = click.IntRange(1)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _named_or_default_project(ctx: click.Context, parameter: click.Parameter, name: str | None) -> str:
    if name is not None:
        return name
    from ..project import default_project

    return default_project(os.getcwd())


project_option = click.option(
    "--project",
    "-p",
    metavar="NAME",
    callback=_named_or_default_project,
    help="The project. Default: that of the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
by_option = click.option("--by", metavar="NAME", help="The person who decided. Default: you.")


def limit_option(
    what: str, default: int | None, allowed: Any = _POSITIVE, name: str = "limit"
) -> Callable[[Command], Command]:
    meaning = f"The most {what} to show. Default: {default or 'all'}."
    return click.option("--limit", "-n", name, type=allowed, default=default, help=meaning)


class Time(click.ParamType[str]):
    """Gives ISO 8601 text; the daemon reads one without a zone in the home's zone."""

    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from .moments import read_moment

        return read_moment(str(value))


TIME = Time()


def as_of_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--valid-at` and `--known-at`, and passes them as `as_of`, a GraphQL `AsOf`."""

    @click.option("--valid-at", type=TIME, help='When it was true: an ISO time, "3 days ago" or a git revision.')
    @click.option("--known-at", type=TIME, help="What was known by then, in the same forms.")
    @functools.wraps(command)
    def with_as_of(*args: Any, valid_at: str | None, known_at: str | None, **kwargs: Any) -> Any:
        return command(*args, as_of={"validAt": valid_at, "knownAt": known_at}, **kwargs)

    return with_as_of


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False))


def plain(text: str) -> str:
    """Stored text must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def short_time(iso: str | None, otherwise: str = "") -> str:
    """The day, with the time of day unless it is midnight."""
    return iso[:16].replace("T", " ").removesuffix(" 00:00") if iso else otherwise


def note(message: str) -> None:
    """Tell the person something without touching what a pipe receives."""
    click.echo(message, err=True)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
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


def argument_or_stdin(text: str | None, what: str) -> str:
    """Standard input stands in for a missing argument or `-`. It is UTF-8 whatever the locale."""
    if text not in (None, "-"):
        return text or ""
    if text is None and sys.stdin.isatty():
        raise BadInput(f"Give the {what} as an argument, or pipe it in.")
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace")


def json_object(context: click.Context, parameter: click.Parameter, text: str) -> dict[str, Any]:
    """A callback for an option that takes a JSON object."""
    try:
        value = json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"it is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise click.BadParameter('it must be a JSON object, such as {"name": "Redis"}')
    return value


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
