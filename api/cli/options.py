"""Options and input that the commands share."""

import functools
import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from ...schema.errors import BadInput

Command = TypeVar("Command", bound=Callable[..., Any])

_POSITIVE = click.IntRange(1)


def _named_or_default_project(ctx: click.Context, parameter: click.Parameter, name: str | None) -> str:
    if name is not None:
        return name
    from ...graph.home import Home
    from ..nested import project_worked_in

    return project_worked_in(os.getcwd(), Home())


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


def clock_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--valid-at` and `--known-at`, and passes them as `as_of`, a GraphQL `AsOf`."""

    @click.option("--valid-at", type=TIME, help='When it was true: an ISO time, "3 days ago" or a git revision.')
    @click.option("--known-at", type=TIME, help="What was known by then, in the same forms.")
    @functools.wraps(command)
    def with_clocks(*args: Any, valid_at: str | None, known_at: str | None, **kwargs: Any) -> Any:
        return command(*args, as_of={"validAt": valid_at, "knownAt": known_at}, **kwargs)

    return with_clocks


def as_of_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The `clock_options` and `--branch`, for a command that reads facts."""

    @click.option("--branch", metavar="NAME", help="As seen from this git branch. Default: the current one.")
    @functools.wraps(command)
    def with_branch(*args: Any, as_of: dict[str, Any], branch: str | None, **kwargs: Any) -> Any:
        from ..branch import unlanded_branch

        if branch is None and _is_of_this_folder(kwargs.get("project")):
            branch = unlanded_branch(os.getcwd())
        return command(*args, as_of=as_of | {"branch": branch}, **kwargs)

    return clock_options(with_branch)


def is_of_the_past(as_of: dict[str, Any]) -> bool:
    return bool(as_of["validAt"] or as_of["knownAt"])


def said_here(project: str) -> dict[str, str | bool]:
    """The branch of a write to this project."""
    from ...graph.home import Home
    from ..branch import said_in

    return said_in(Home(), project, os.getcwd()) if _is_of_this_folder(project) else {}


def _is_of_this_folder(project: str | None) -> bool:
    from ..project import default_project

    return project == default_project(os.getcwd())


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


def upper(choices: Sequence[str]) -> list[str] | None:
    return [choice.upper() for choice in choices] or None


def choice_of(names: str) -> click.Choice[str]:
    return click.Choice(names.split(), case_sensitive=False)


KINDS = choice_of("fact decision preference rule lesson")
ROLES = choice_of("user assistant tool document")
TIERS = choice_of("working episodic semantic procedural")
