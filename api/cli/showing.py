"""How facts, observations and receipts look in a terminal."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import click

from ...graph.home import Home, replace_private_file
from ...schema.errors import EverwhenError
from ..client import Client
from .terminal import dim, indented, note, plain, print_json, print_table, short_time

Record = dict[str, Any]

RECEIPT_FIELDS = "state ids recordedAt"
PAGE_INFO = "pageInfo { hasNextPage endCursor }"
_LARGEST_PAGE = 1_000
_REDUCED = "Extraction is reduced"
_SAID_MARKER = "said-reduced"


def interval(fact: Record) -> str:
    start = short_time(fact["validFrom"])
    return f"{start} to {short_time(fact['validTo'])}" if fact["validTo"] else f"since {start}"


def fact_sentence(fact: Record) -> str:
    text, reason = fact["text"], fact.get("reason")
    return plain(f"{text} (because {reason})" if reason and reason not in text else text)


def stale_mark(fact: Record | None) -> str:
    moved_on = fact and fact.get("movedOn")
    return click.style(plain(f"stale: {moved_on['note']} "), fg="yellow") if moved_on else ""


def print_fact(fact: Record, indent: str = "") -> None:
    details = [fact["kind"].lower(), interval(fact), *(f"#{tag}" for tag in fact.get("tags", ())), fact["id"]]
    if fact.get("unlanded"):
        details.insert(1, fact["unlanded"]["note"])
    if fact.get("project") == "@user":
        details.insert(1, "everywhere")
    click.echo(indented(fact_sentence(fact), indent))
    click.echo(indent + "  " + stale_mark(fact) + dim(plain(" · ".join(details))))


def print_facts(heading: str, facts: Sequence[Record]) -> None:
    if facts:
        click.echo(heading)
    for fact in facts:
        print_fact(fact, "  ")


def origin(observation: Record) -> str:
    """When, who and where from."""
    session = observation.get("session")
    parts = [
        short_time(observation["at"]),
        observation.get("author") or observation["role"].lower(),
        observation.get("host"),
        (observation.get("unlanded") or {}).get("note"),
        observation.get("title") or (f"session {session[:13]}" if session else observation.get("source")),
    ]
    return plain(" · ".join(part for part in parts if part))


def print_observation(observation: Record, indent: str = "", most_chars: int | None = None) -> None:
    text = observation["text"]
    click.echo(indent + dim(f"{origin(observation)} · {observation['id']}"))
    shown = text if most_chars is None or len(text) <= most_chars else text[:most_chars] + "…"
    click.echo(indented(plain(shown), indent + "  "))


def print_observations(heading: str, observations: Sequence[Record], most_chars: int) -> None:
    if observations:
        click.echo(heading)
    for observation in observations:
        print_observation(observation, "  ", most_chars)


def highlighted(text: str, query: str) -> str:
    from ...extractors.terms import terms

    wanted = set(terms(query))

    def mark(word: re.Match[str]) -> str:
        return click.style(word[0], bold=True, fg="yellow") if wanted.intersection(terms(word[0])) else word[0]

    return re.sub(r"[^\W_]+", mark, text)


def print_receipt(receipt: Record, as_json: bool, done: str) -> None:
    if as_json:
        print_json(receipt)
    elif receipt["state"] == "APPLIED":
        click.echo(done)
    else:
        click.echo(f"Queued as {', '.join(receipt['ids'])}. It is safe, and will be applied when Neo4j can be reached.")


def what_is_left(home: Home) -> str:
    """Of text that was just forgotten."""
    from ...graph.server.erasure import LATEST_SECONDS
    from ...graph.settings import load
    from ...schema.settings import Neo4j

    if load(home, Neo4j).uri:
        return "Your Neo4j server keeps the bytes in its own files until it is rewritten."
    return f"Within {LATEST_SECONDS // 60} minutes the daemon begins to take it out of Neo4j's files too."


def read_after_write(client: Client, query: str, /, **variables: Any) -> Record | None:
    """None if it cannot be had, as on a busy machine. The write is stored, so the command must not fail."""
    try:
        return client.execute(query, **variables)
    except EverwhenError:
        return None


def print_current_notices(client: Client) -> None:
    if found := read_after_write(client, "{ status { notices } }"):
        print_notices(found["status"]["notices"])


def print_each(as_json: bool, found: Sequence[Record], print_one: Callable[[Record], None], if_none: str) -> None:
    if as_json:
        print_json(found)
    elif found:
        for each in found:
            print_one(each)
    else:
        note(plain(if_none))


def print_rows(
    as_json: bool, found: Sequence[Record], columns: Sequence[str], rows: Iterable[Sequence[object]], if_none: str
) -> None:
    if as_json:
        print_json(found)
    elif found:
        print_table(columns, rows)
    else:
        note(plain(if_none))


def take(client: Client, query: str, field: str, limit: int | None, **variables: Any) -> list[Record]:
    """Up to `limit` nodes of a paged query that takes `$first` and `$after`. Says so if there are more."""
    first = _LARGEST_PAGE if limit is None else min(limit + 1, _LARGEST_PAGE)
    nodes = list(islice(client.pages(query, field, first=first, **variables), None if limit is None else limit + 1))
    if limit is not None and len(nodes) > limit:
        note_more(limit)
    return nodes[:limit]


def note_more(limit: int) -> None:
    """After the listing, which would otherwise push it off the screen."""
    more = f"There are more than {limit:,}. Raise --limit to see them."
    click.get_current_context().call_on_close(lambda: note(more))


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"


def unless_said_before(notices: Iterable[str]) -> list[str]:
    """A lasting shortcoming is said once by ordinary commands. `status` and `doctor` always say it."""
    home, notices = Home(), list(notices)
    others = [notice for notice in notices if not notice.startswith(_REDUCED)]
    if others == notices or os.path.exists(home.file(_SAID_MARKER)):
        return others
    with contextlib.suppress(OSError):
        replace_private_file(home.file(_SAID_MARKER), "")
    return notices


def print_notices(notices: Iterable[str]) -> None:
    for notice in unless_said_before(notices):
        note(f"Note: {notice}")
