"""What `pause` and `resume` share."""

import os
from collections.abc import Callable
from typing import Any

import click

from ...graph.home import Home
from ...graph.settings import zone_of
from ...schema.times import format_instant
from ..project import default_project
from ..switch import EVERYWHERE, Switch
from .common import json_option, plain, print_json, short_time


def scope_options(command: Callable[..., Any]) -> Callable[..., Any]:
    project = click.option("--project", "-p", metavar="NAME", help="The project. Default: that of the current folder.")
    everywhere = click.option("--all", "--everywhere", "everywhere", is_flag=True, help="Every project.")
    return project(everywhere(json_option(command)))


def chosen_scope(project: str | None, everywhere: bool) -> str:
    if project is not None and (everywhere or not project.strip()):
        raise click.UsageError("Give either --project with a name, or --all.")
    return EVERYWHERE if everywhere else project or default_project(os.getcwd())


def report(home: Home, scope: str, as_json: bool) -> None:
    switch, zone = Switch(home), zone_of(home)
    ends = {name: end and format_instant(end, zone) for name, end in switch.paused_scopes().items()}
    if as_json:
        paused = [{"project": name or None, "until": end} for name, end in ends.items()]
        print_json({"paused": paused, "opt_in": switch.settings["opt_in"], "opted_in": switch.opted_in})
        return
    if scope not in ends and EVERYWHERE not in ends:
        everywhere = "in the projects that opted in" if switch.settings["opt_in"] else "everywhere else" if ends else ""
        where = f"in {scope}" if scope else everywhere or "everywhere"
        click.echo(plain(f"Capture, import and injection are on {where}."))
    for name, end in ends.items():
        where, option = (f"in {name}", f"--project {name}") if name else ("everywhere", "--all")
        until = f"until {short_time(str(end))} or" if end else "until"
        click.echo(plain(f"Paused {where}, {until} `everwhen resume {option}`."))
