from __future__ import annotations

import json
import time
from typing import TYPE_CHECKING, Any

import click

from ....schema.errors import GraphUnavailable
from ..common import dim, json_option, note, plain, print_json, print_table, short_time

if TYPE_CHECKING:
    from ...client import Client

_STATUS = """{ status { graphUp pending problem notices }
  sync { queued importing parked retained oldestQueuedAt megabytes limitMegabytes missingVectors
         gaps { after through } machines { name lastWrite this } } }"""
_PARKED = "{ sync { parked parkedEvents(first: 1000) { id kind project acceptedAt code reason body } } }"
_CONNECT_SECONDS = 5
_SHOWN_CHARS = 80


def _client(wait_for_start: bool = True) -> Client:
    from ...client import Client

    return Client(wait_for_start=wait_for_start)


@click.group()
def command() -> None:
    """See and steer the writes that wait in the outbox."""


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Show what is queued, parked and retained, and which machines write to this graph."""
    _show(_client(wait_for_start=False), as_json)


@command.command()
@json_option
def replay(as_json: bool) -> None:
    """Try the graph now, and wait until everything queued is applied. The daemon does this by itself too."""
    client = _client()
    client.execute("mutation { replay { queued } }")
    _drain(client)
    _show(client, as_json)


@command.command()
@json_option
def parked(as_json: bool) -> None:
    """List the writes that the graph refused, with its reasons."""
    found = _client(wait_for_start=False).execute(_PARKED)["sync"]
    events = found["parkedEvents"]
    if as_json:
        print_json(events)
    elif events:
        rows = [
            (each["id"], each["kind"], each["project"], short_time(each["acceptedAt"]), _gist(each), each["reason"])
            for each in events
        ]
        print_table(("Id", "Kind", "Project", "Accepted", "What", "Reason"), rows)
    else:
        note("Nothing is parked.")
    if found["parked"] > len(events):
        note(f"These are the first {len(events):,} of {found['parked']:,}.")


@command.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every parked write.")
@json_option
def retry(ids: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Queue parked writes again, and wait for the outcome. Exits 1 if any is refused again."""
    client, chosen = _client(), _chosen(ids, everything)
    count = client.execute("mutation($ids: [ID!]) { retryParked(ids: $ids) }", ids=chosen)["retryParked"]
    _drain(client)
    again = [each for each in client.execute(_PARKED)["sync"]["parkedEvents"] if everything or each["id"] in ids]
    if as_json:
        print_json({"retried": count, "parked": again})
    else:
        click.echo(f"Retried {count:,}; {len(again):,} refused again.")
        for each in again:
            note(plain(f"{each['id']}: {each['reason']}"))
    if again:
        raise SystemExit(1)


@command.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every parked write.")
@json_option
def drop(ids: tuple[str, ...], everything: bool, as_json: bool) -> None:
    """Delete parked writes for good."""
    mutation = "mutation($ids: [ID!]) { dropParked(ids: $ids) }"
    count = _client(wait_for_start=False).execute(mutation, ids=_chosen(ids, everything))["dropParked"]
    if as_json:
        print_json({"dropped": count})
    else:
        click.echo(f"Dropped {count:,}.")


@command.command()
@json_option
def dismiss(as_json: bool) -> None:
    """Stop reporting the writes that a restore has lost."""
    client = _client(wait_for_start=False)
    gaps = client.execute("{ sync { gaps { after } } }")["sync"]["gaps"]
    client.execute("mutation { dismissGaps { queued } }")
    if as_json:
        _show(client, as_json)
    else:
        click.echo("The lost writes are no longer reported." if gaps else "No lost writes were being reported.")


def _chosen(ids: tuple[str, ...], everything: bool) -> list[str] | None:
    if bool(ids) == everything:
        raise click.UsageError("Give the ids, or --all. `everwhen sync parked` lists them.")
    return None if everything else list(ids)


def _gist(event: dict[str, Any]) -> str:
    text = " ".join(str(event["body"].get("text") or json.dumps(event["body"], ensure_ascii=False)).split())
    return text if len(text) <= _SHOWN_CHARS else text[: _SHOWN_CHARS - 1] + "…"


def _drain(client: Client) -> None:
    from ..draining import drain

    deadline = time.monotonic() + _CONNECT_SECONDS
    while not (now := client.execute("{ status { graphUp pending notices } }")["status"])["graphUp"]:
        if time.monotonic() > deadline:
            raise GraphUnavailable(" ".join([*now["notices"], f"{now['pending']:,} writes are safe in the outbox."]))
        time.sleep(0.2)
    drain(client, "Applying")


def _show(client: Client, as_json: bool) -> None:
    found = client.execute(_STATUS)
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
