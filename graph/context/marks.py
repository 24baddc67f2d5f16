"""The marks that keep items from agents: read from the graph, and copied to disk for hooks and outages."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...schema.errors import GraphUnavailable
from ...schema.events import Event
from ...schema.kinds import Trust
from ...schema.weight import SignalKind
from ..fallback.queued import unmirrored_events
from ..home import Home, replace_private_file
from ..queries.view import View, believed
from ..store.backend import Backend
from ..store.database import Row
from .ask import Ask
from .kept_out import FOLDER, marks_on_disk, marks_path

if TYPE_CHECKING:
    from .kept_out import Mark

MARKING = "mark_told"

# A turn stands for its exchange. A wrong fact was retracted, so one that has stood again was vouched for since.
_MARKS = f"""
MATCH (s:Signal) WHERE s.project = $project AND s.recorded_at <= $k
  AND s.kind IN ['{SignalKind.WRONG}', '{SignalKind.UNHELPFUL}', '{SignalKind.UNMARK}']
OPTIONAL MATCH (x:Exchange)-[held:HOLDS]->(:Observation {{id: s.record}})
  WHERE x.project IN $projects AND held.recorded_at <= $k
WITH s, x ORDER BY s.recorded_at, s.position
WITH coalesce(x.id, s.record) AS id, x, last(collect(s)) AS s
WHERE s.kind <> '{SignalKind.UNMARK}' AND NOT EXISTS {{
  MATCH (f:Fact {{id: id}}) WHERE {believed("f")} AND (s.kind = '{SignalKind.WRONG}' OR f.trust = {Trust.APPROVED:d})
    OR s.kind = '{SignalKind.WRONG}' AND s.recorded_at < f.recorded_from <= $k
}}
RETURN {{verdict: s.kind, at: s.at, ids: [id] + COLLECT {{
  MATCH (x)-[held:HOLDS]->(o) WHERE held.recorded_at <= $k AND o.role <> 'TOOL' RETURN o.id
}}, echoes: COLLECT {{
  MATCH (x)-[:HOLDS]->()<-[:EVIDENCE]-(f:Fact) WHERE f.recorded_from <= $k AND f.rule IS NOT NULL
    AND f.trust < {Trust.APPROVED:d} AND NOT EXISTS {{
      MATCH (f)-[link:EVIDENCE]->(other) WHERE link.recorded_at <= $k AND NOT EXISTS {{ (x)-[:HOLDS]->(other) }}
    }}
  RETURN DISTINCT f.id
}} + COLLECT {{
  MATCH (f:Fact {{id: id}})-[link:STATED_BY]->(a)-[:SAID_IN]->(o)
  WHERE f.project IN $projects AND link.recorded_at <= $k AND a.span IS NOT NULL
  RETURN DISTINCT o.id + ':' + toString(a.span[0]) + ':' + toString(a.span[1])
}}}} AS mark ORDER BY s.recorded_at, s.position
"""
_LINKED = "SELECT row FROM links JOIN docs ON doc = number WHERE id = ? AND NOT is_tool"


def marks_in(view: View) -> list[Mark]:
    """Oldest first."""
    return view.column(_MARKS)


def marks_for(ask: Ask) -> list[Mark]:
    """From the graph or, if that is down and the question is about now, from disk."""
    try:
        return marks_in(ask.view())
    except GraphUnavailable:
        if ask.is_of_the_past:
            raise
    return marks_on_disk(ask.backend.home, ask.project)


def with_queued(backend: Backend, project: str, marks: Sequence[Mark]) -> list[Mark]:
    """The graph may go down before it gets to these."""
    events = unmirrored_events(backend, project, [MARKING])
    outcomes = backend.outbox.outcomes([event.id for event in events])
    waiting = [event for event in events if event.id in outcomes and outcomes[event.id].recorded_at is None]
    return after_marking(backend, marks, waiting)


def after_marking(backend: Backend, marks: Sequence[Mark], events: Sequence[Event]) -> list[Mark]:
    left = list(marks)
    for event in events:
        ids, echoes = _reach(backend, event.body["id"])
        left = [mark for mark in left if set(ids).isdisjoint(mark["ids"])]
        if verdict := event.body.get("verdict"):
            left.append({"verdict": verdict, "at": event.accepted_at, "ids": ids, "echoes": echoes})
    return left


def put_on_disk(home: Home, project: str, marks: Sequence[Mark]) -> None:
    if not marks:
        Path(marks_path(home, project)).unlink(missing_ok=True)
    elif marks != marks_on_disk(home, project):
        os.makedirs(home.file(FOLDER), mode=0o700, exist_ok=True)
        replace_private_file(marks_path(home, project), json.dumps(marks))


def _reach(backend: Backend, item_id: str) -> tuple[list[str], list[str]]:
    """A mark's `ids` and `echoes`, as far as the fallback knows them."""

    def linked(link: str) -> list[Row]:
        with suppress(sqlite3.DatabaseError):  # The item itself is kept out all the same.
            return [json.loads(row) for (row,) in backend.fallback.select(_LINKED, link)]
        return []

    own = next((row for row in linked(item_id) if row["id"] == item_id), {})
    if "version_id" in own:
        turns = [turn for each in own["evidence"] for turn in linked(each) if turn["id"] == each]
        stated = [(turn["id"], span, said) for turn in turns for said, span, _ in turn.get("stated", ()) if span]
        return [item_id], [f"{turn}:{span[0]}:{span[1]}" for turn, span, said in stated if said == own.get("lead")]
    exchange = own.get("exchange") or item_id
    held = [row["id"] for row in linked(exchange) if row.get("exchange") == exchange]
    drawn = [row for turn in held for row in linked(turn) if row.get("rule") and "version_id" in row]
    echoes = {fact["id"] for fact in drawn if fact["trust"] < Trust.APPROVED and set(fact["evidence"]) <= set(held)}
    return list(dict.fromkeys([item_id, exchange, *held])), sorted(echoes)
