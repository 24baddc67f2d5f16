"""Check that it works."""

from __future__ import annotations

import collections
import json
import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ....graph.home import Home
from ...client import Client
from ...graphql.doctor.check import FAILED, OK, WARNING, Check
from ..options import json_option, project_option
from ..showing import print_rows
from ..terminal import dim, note, plain, print_json, print_result, short_time

_SHOWN_OTHERWISE = ("running", "asleep", "starting", "url", "pid", "neo4j_pid", "graph_up", "problem", "notices")


@click.command(short_help="Show what runs, what waits and what the project holds.")
@project_option
@json_option
def status_command(project: str, as_json: bool) -> None:
    """Show whether everwhen runs, what is waiting, and what the project holds. Starts nothing."""
    from ..report import about_project, status_report
    from ..sharing import sharing_notices

    home = Home()
    report = status_report(home)
    report["notices"] += sharing_notices(home, project)
    if report["graph_up"]:
        report["project"] = {"name": project, **about_project(home, report["url"], project)}
    if as_json:
        print_json(report)
    else:
        _print_status(report)


def _print_status(report: dict[str, Any]) -> None:
    rows: list[tuple[str, object]] = [("daemon", _daemon_line(report)), ("neo4j", _neo4j_line(report))]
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


def _daemon_line(report: dict[str, Any]) -> str:
    if not report["running"]:
        return "stopped; `everwhen up` starts it"
    if not report["url"]:
        return f"starting or stopping (pid {report['pid']})"
    return f"{'asleep' if report['asleep'] else 'running'} at {report['url']} (pid {report['pid']})"


def _neo4j_line(report: dict[str, Any]) -> str:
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


_MARKS = {OK: ("ok", "green"), WARNING: ("note", "yellow"), FAILED: ("FAIL", "red")}


@click.command()
@click.option("--fix", is_flag=True, help="Mend what is safe to: downloads, indexes, the outbox, a hung daemon.")
@click.option("--trace", "text", metavar="TEXT", help="Show where a memory that holds these exact words stopped.")
@project_option
@json_option
def doctor_command(fix: bool, text: str | None, project: str, as_json: bool) -> None:
    """Check everything, with a real write and read. Exits 0 only when healthy.

    Each failure comes with the command that mends it.
    """
    from ..doctor import examine, trace_capture

    home, mended = Home(), []
    if text is not None:
        if fix or not text.strip():
            raise click.UsageError("--trace needs some words, and does not go with --fix.")
        checks = trace_capture.follow(home, project, text)
    else:
        checks = examine.examine(home)
        if fix and (mended := examine.mend(home, checks)):
            checks = examine.examine(home)
    healthy = all(check.status != FAILED for check in checks)
    if as_json:
        print_json({"healthy": healthy, "checks": [asdict(check) for check in checks], "mended": mended})
    else:
        for each in mended:
            note(f"Ran: {each}")
        _print_checks(checks)
    if not healthy:
        raise SystemExit(1)


def _print_checks(checks: list[Check]) -> None:
    width = max(len(check.name) for check in checks)
    for check in checks:
        mark, colour = _MARKS[check.status]
        click.echo(f"{click.style(mark.ljust(4), fg=colour)}  {check.name.ljust(width)}  {plain(check.detail)}")
        if check.fix:
            click.echo(f"{' ' * (width + 8)}{dim('run:')} {plain(check.fix)}")


# The last of each is the one that grows. The others get what a process says when it crashes.
_DAEMON_FILES = ("logs/console.log", "logs/daemon.log")
_NEO4J_FILES = ("neo4j/logs/console.log", "neo4j/logs/debug.log", "neo4j/logs/neo4j.log")


@click.command()
@click.option("--neo4j", is_flag=True, help="Show the managed Neo4j's logs instead of the daemon's.")
@click.option(
    "--limit", "--lines", "-n", "lines", type=click.IntRange(0, 1_000_000), default=50, help="Lines of each file."
)
@click.option("--follow", "-f", is_flag=True, help="Keep printing new lines, until Ctrl-C.")
@json_option
def logs_command(neo4j: bool, lines: int, follow: bool, as_json: bool) -> None:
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


_SYNC = """{ status { graphUp pending problem notices }
  sync { queued importing parked retained oldestQueuedAt megabytes limitMegabytes missingVectors
         gaps { after through } machines { name lastWrite this } } }"""
_PARKED = "{ sync { parked parkedEvents(first: 1000) { id kind project acceptedAt code reason body } } }"
_GIST_CHARS = 80


@click.group()
def sync_command() -> None:
    """See and steer the writes that wait in the outbox."""


@sync_command.command(short_help="Show what is queued, parked and retained, and who writes here.")
@json_option
def status(as_json: bool) -> None:
    """Show what is queued, parked and retained, and which machines write to this graph."""
    _print_sync(Client(wait_for_start=False), as_json)


@sync_command.command()
@json_option
def replay(as_json: bool) -> None:
    """Try the graph now, and wait until everything queued is applied. The daemon does this by itself too."""
    from ..waiting import apply_queued

    client = Client()
    client.execute("mutation { replay { queued } }")
    apply_queued(client)
    _print_sync(client, as_json)


@sync_command.command()
@json_option
def parked(as_json: bool) -> None:
    """List the writes that were refused or are held, and why."""
    found = Client(wait_for_start=False).execute(_PARKED)["sync"]
    events = found["parkedEvents"]
    rows = ((e["id"], e["kind"], e["project"], short_time(e["acceptedAt"]), _gist(e), e["reason"]) for e in events)
    print_rows(as_json, events, ("Id", "Kind", "Project", "Accepted", "What", "Reason"), rows, "Nothing is parked.")
    if found["parked"] > len(events):
        note(f"These are the first {len(events):,} of {found['parked']:,}.")


@sync_command.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every parked write.")
@json_option
def retry(ids: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Queue parked writes again, and wait for the outcome. Exits 1 if any is refused again."""
    from ..waiting import apply_queued

    client, chosen = Client(), _chosen(ids, everything)
    count = client.execute("mutation($ids: [ID!]) { retryParked(ids: $ids) }", ids=chosen)["retryParked"]
    apply_queued(client)
    listed = client.execute(_PARKED)["sync"]["parkedEvents"]
    again = [each for each in listed if each["code"] != "HELD" and (everything or each["id"] in ids)]
    if as_json:
        print_json({"retried": count, "parked": again})
    else:
        click.echo(f"Retried {count:,}; {len(again):,} refused again.")
        for each in again:
            note(plain(f"{each['id']}: {each['reason']}"))
    if again:
        raise SystemExit(1)


@sync_command.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every parked write.")
@json_option
def drop(ids: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Delete parked writes, or named held ones, for good."""
    mutation = "mutation($ids: [ID!]) { dropParked(ids: $ids) }"
    count = Client(wait_for_start=False).execute(mutation, ids=_chosen(ids, everything))["dropParked"]
    print_result(as_json, {"dropped": count}, f"Dropped {count:,}.")


@sync_command.command(short_help="Stop reporting writes that were lost.")
@json_option
def dismiss(as_json: bool) -> None:
    """Stop reporting the writes that a restore, a full disk or a damaged outbox has lost."""
    from ....graph.outbox.trouble import losses

    client = Client(wait_for_start=False)
    gaps = client.execute("{ sync { gaps { after } } }")["sync"]["gaps"] or losses(client.home)
    client.execute("mutation { dismissGaps { queued } }")
    if as_json:
        _print_sync(client, as_json)
    else:
        click.echo("The lost writes are no longer reported." if gaps else "No lost writes were being reported.")


def _chosen(ids: tuple[str, ...], everything: bool) -> list[str] | None:
    if bool(ids) == everything:
        raise click.UsageError("Give the ids, or --all. `everwhen sync parked` lists them.")
    return None if everything else list(ids)


def _gist(event: dict[str, Any]) -> str:
    text = " ".join(str(event["body"].get("text") or json.dumps(event["body"], ensure_ascii=False)).split())
    return text if len(text) <= _GIST_CHARS else text[: _GIST_CHARS - 1] + "…"


def _print_sync(client: Client, as_json: bool) -> None:
    found = client.execute(_SYNC)
    state, sync = found["status"], found["sync"]
    if as_json:
        print_json(state | sync)
        return
    queued = f"{sync['queued']:,}"
    if sync["queued"]:
        queued += f" ({sync['importing']:,} from imports), the oldest from {short_time(sync['oldestQueuedAt'])}"
    machines = [
        f"{each['name']}{' (this one)' * each['this']}, last write {short_time(each['lastWrite'])}"
        for each in sync["machines"]
    ]
    rows = [
        ("graph", "up" if state["graphUp"] else "not reachable; replay starts by itself when it is back"),
        ("queued", queued),
        ("parked", f"{sync['parked']:,}" + "; see `everwhen sync parked`" * bool(sync["parked"])),
        ("retained", f"{sync['retained']:,} delivered, kept to refill a restored graph"),
        ("size", f"{sync['megabytes']:,.1f} of {sync['limitMegabytes']:,} MB"),
        *([("vectors", f"{sync['missingVectors']:,} to be made")] if sync["missingVectors"] else []),
        *(("" if number else "machines", line) for number, line in enumerate(machines)),
    ]
    for name, value in rows:
        click.echo(f"{dim(name.ljust(8))}  {plain(value)}")
    for notice in state["notices"]:
        click.secho(f"Note: {plain(notice)}", fg="yellow")
