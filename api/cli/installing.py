"""What `install` and `uninstall` share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...schema.errors import BadInput, NotFound
from ..hosts.table import ADAPTERS
from .options import Command
from .terminal import note, plain

if TYPE_CHECKING:
    from ..hosts.install.installer import Outcome


def host_options(command: Command) -> Command:
    options = [
        click.option(
            "--tool",
            "-t",
            "tools",
            multiple=True,
            metavar="NAME",
            help=f"{', '.join(ADAPTERS)} or all. Repeatable. Default: those on this machine.",
        ),
        click.option(
            "--scope",
            type=click.Choice(["user", "project"]),
            default="user",
            show_default=True,
            help="Your own configuration, or that of the current repository or folder.",
        ),
        click.option("--dry-run", is_flag=True, help="Print a diff and change nothing."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def project_folder(scope: str) -> str | None:
    """The top of the repository, which is where hosts look."""
    if scope == "user":
        return None
    here = Path.cwd()
    folder = str(next((each for each in (here, *here.parents) if os.path.exists(each / ".git")), here))
    if os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~")):
        raise BadInput("This is your home folder, not a project. Go to the project, or leave out --scope project.")
    return folder


def show(outcomes: Sequence["Outcome"], *, dry_run: bool, removing: bool) -> None:
    from ..hosts.install.report import describe

    for outcome in outcomes:
        for line in describe(outcome, dry_run=dry_run, removing=removing):
            click.echo(click.style(plain(line), fg={"+": "green", "-": "red"}.get(line[:1])))


def fail_if_untouched(outcomes: Sequence["Outcome"]) -> None:
    untouched = [f"{file.path} ({file.problem})" for outcome in outcomes for file in outcome.files if file.problem]
    if untouched:
        raise BadInput(f"Left untouched: {'; '.join(untouched)}. Mend that and run this again.")


def hosts_to_install(tools: tuple[str, ...], project: str | None) -> list[str]:
    from ..hosts.install.catalogue import detected_hosts, known_hosts, named_hosts

    known = known_hosts()
    names = named_hosts(tools) if tools else detected_hosts()
    if not names:
        raise NotFound(f"No coding agent was found on this machine. Name one with --tool: {', '.join(known)}.")
    able = [name for name in names if project is None or known[name].HAS_PROJECT_SCOPE]
    if unable := ", ".join(known[name].TITLE for name in names if name not in able):
        message = f"There is no project configuration for {unable}. Install there without --scope project."
        if not able:
            raise BadInput(message)
        note(message)
    return able
