from typing import Any

import click

from ....graph.home import Home
from ....schema.errors import EverwhenError
from ..common import dim, json_option, plain, print_json, project_option

_SHOWN_OTHERWISE = ("running", "asleep", "starting", "url", "pid", "neo4j_pid", "graph_up", "problem", "notices")


@click.command()
@project_option
@json_option
def command(project: str, as_json: bool) -> None:
    """Show whether everwhen runs, what is waiting, and what the project holds. Starts nothing."""
    from ..report import status_report

    home = Home()
    report = status_report(home)
    if report["graph_up"]:
        report["project"] = {"name": project, **_about_project(home, report["url"], project)}
    if as_json:
        print_json(report)
    else:
        _print(report)


def _about_project(home: Home, url: str, project: str) -> dict[str, object]:
    """Each module in `status_lines` exports `lines(client, project)`, a dict from snake case names to plain values."""
    from ....schema.discovery import modules_of
    from .. import status_lines
    from ..report import impatient_client

    client, found = impatient_client(home, url), {}
    for module in modules_of(status_lines):
        try:
            found.update(module.lines(client, project))
        except EverwhenError as error:
            found[module.__name__.rpartition(".")[2]] = f"unknown: {error}"
    return found


def _print(report: dict[str, Any]) -> None:
    rows: list[tuple[str, object]] = [("daemon", _daemon(report)), ("neo4j", _neo4j(report))]
    rows += [(name, value) for name, value in report.items() if name not in (*_SHOWN_OTHERWISE, "project")]
    rows += [("project" if name == "name" else f"  {name}", value) for name, value in report.get("project", {}).items()]
    rows = [(name.replace("_", " "), value) for name, value in rows if value not in (None, "", [])]
    width = max(len(name) for name, _ in rows)
    for name, value in rows:
        click.echo(f"{dim(name.ljust(width))}  {plain(_as_text(value))}")
    if report["problem"]:
        click.secho(f"Problem: {plain(report['problem'])}", fg="red")
    for notice in report["notices"]:
        if notice != report["problem"]:
            click.secho(f"Note: {plain(notice)}", fg="yellow")


def _daemon(report: dict[str, Any]) -> str:
    if not report["running"]:
        return "stopped; `everwhen up` starts it"
    if not report["url"]:
        return f"starting or stopping (pid {report['pid']})"
    return f"{'asleep' if report['asleep'] else 'running'} at {report['url']} (pid {report['pid']})"


def _neo4j(report: dict[str, Any]) -> str:
    pid = f" (pid {report['neo4j_pid']})" if report["neo4j_pid"] else ""
    if report["graph_up"]:
        return f"up{pid}"
    if report["asleep"]:
        return "released while idle; the next request wakes it"
    if report["running"]:
        return f"{'starting' if report.get('starting') else 'not answering'}{pid}; writes are queued"
    return f"left running by a daemon that was killed{pid}" if pid else "stopped"


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    return f"{value:,}" if isinstance(value, int) else str(value)
