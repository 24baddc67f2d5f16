"""What `everwhen status` knows. Finding it out starts and wakes nothing."""

import re
import sqlite3
from contextlib import suppress
from typing import Any

from ...graph.home import Home
from ...graph.outbox.counts import count_waiting
from ...graph.outbox.damage import is_damage
from ...graph.outbox.trouble import damage_notice, troubles
from ...graph.server.erasure import pending_notice, pending_since
from ...graph.server.installation import find_servers
from ...schema.errors import EverwhenError
from ...schema.limits import ROWS_PER_PAGE
from ...schema.times import format_instant
from ...schema.version import VERSION
from ..client import Client
from ..control.state import read_failure, read_state
from .terminal import short_time

_ANSWER_SECONDS = 10
_STATUS_FIELDS = """{ __type(name: "Status") { fields { name args { name }
    type { kind ofType { kind ofType { kind ofType { kind } } } } } } }"""
_CONFLICTS = "query($project: String!, $first: Int!) { conflicts(project: $project, first: $first) { id } }"
_COUNTS = """query($project: String!) {
  ledger(project: $project) { warning entries { id } }
  proposals(project: $project, first: 1000) { nodes { id } }
  taskCounts(project: $project) { open ready inProgress blocked }
  goals(project: $project, statuses: [ACTIVE, WAITING, BLOCKED], first: 100) { nodes { id } } }"""


def status_report(home: Home) -> dict[str, Any]:
    """Our own keys, then every plain field of the GraphQL `Status` in snake case."""
    state = read_state(home)
    report: dict[str, Any] = {
        "running": state is not None,
        "asleep": bool(state and state.asleep),
        "url": f"{state.url}/graphql" if state and state.url else None,
        "pid": state.pid if state else None,
        "neo4j_pid": next((server.pid for server in find_servers(home)), None),
        "home": home.path,
        "version": state.version if state else VERSION,
        "graph_up": False,
        "problem": None,
        "notices": [],
    }
    if state is None and (failure := read_failure(home)):
        report["problem"] = f"The last start failed: {failure}"
    try:
        if state and state.url and not state.asleep:
            report |= _ask_daemon(impatient_client(home, state.url))
    except EverwhenError as error:
        report["problem"] = str(error)
    if "pending" not in report:
        report["notices"] += [*troubles(home).values(), *erasure_notices(home)]
        try:
            report["pending"], report["parked"] = count_waiting(home)
        except sqlite3.Error as error:
            problem = f"{home.outbox_path} cannot be read ({error}). Run `everwhen doctor`."
            problem = damage_notice(home) if is_damage(error) else problem
            report |= {"pending": None, "parked": None, "problem": report["problem"] or problem}
    return report


def erasure_notices(home: Home) -> list[str]:
    """For when no daemon is there to say more."""
    from ...graph.settings import load
    from ...schema.settings import Neo4j

    with suppress(EverwhenError):
        if (since := pending_since(home)) is not None and not load(home, Neo4j).uri:
            return [pending_notice(since, "The daemon rewrites them once it runs; `everwhen rebuild` does it now.")]
    return []


def impatient_client(home: Home, url: str) -> Client:
    return Client(home, url=url, timeout_seconds=_ANSWER_SECONDS, wait_for_start=False)


def _ask_daemon(client: Client) -> dict[str, Any]:
    """The daemon says which fields it has, since it may be of another release."""
    fields = client.execute(_STATUS_FIELDS)["__type"]["fields"]
    names = [field["name"] for field in fields if not field["args"] and _is_plain(field["type"])]
    status = client.execute(f"{{ status {{ {' '.join(names)} }} }}")["status"]
    return {re.sub(r"(?=[A-Z])", "_", name).lower(): value for name, value in status.items()}


def _is_plain(kind: dict[str, Any]) -> bool:
    return _is_plain(kind["ofType"]) if kind.get("ofType") else kind["kind"] in ("SCALAR", "ENUM")


def about_project(home: Home, url: str, project: str) -> dict[str, object]:
    """A part that cannot be had does not cost the others."""
    client, found = impatient_client(home, url), {}
    for name, lines in (("capture", _capture), ("conflicts", _conflicts), ("work", _work)):
        try:
            found.update(lines(client, project))
        except EverwhenError as error:
            found[name] = f"unknown: {error}"
    return found


def _capture(client: Client, project: str) -> dict[str, object]:
    from ...graph.settings import zone_of
    from ..hooks.notes import last_fired
    from ..switch import Switch

    refusal, zone = Switch(client.home).refusal(project), zone_of(client.home)
    fired = sorted(last_fired(client.home).items())
    return {
        "capture": f"off: {refusal}" if refusal else "on",
        "hooks_last_ran": ", ".join(f"{host} {short_time(format_instant(at, zone))}" for host, at in fired),
    }


def _conflicts(client: Client, project: str) -> dict[str, object]:
    return {"conflicts": len(client.execute(_CONFLICTS, project=project, first=ROWS_PER_PAGE)["conflicts"])}


def _work(client: Client, project: str) -> dict[str, object]:
    found = client.execute(_COUNTS, project=project)
    tasks = found["taskCounts"]
    return {
        "approved_facts": len(found["ledger"]["entries"]),
        "ledger_warning": found["ledger"]["warning"],
        "proposals": len(found["proposals"]["nodes"]),
        "open_tasks": tasks["open"],
        "ready_tasks": tasks["ready"],
        "claimed_tasks": tasks["inProgress"],
        "blocked_tasks": tasks["blocked"],
        "unfinished_goals": len(found["goals"]["nodes"]),
    }
