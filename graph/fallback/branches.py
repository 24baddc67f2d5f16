"""What queued events do to the fallback's copy where branches are involved. The graph will work it out exactly."""

import json
import sqlite3

from ...schema.branches import BranchState, label, retirements, stored_retirements
from ...schema.events import Event
from ...schema.times import OPEN
from ..store.database import Row
from ..store.fallback_file import encode, mark_stale

_AFFECTED = """
SELECT number, row FROM docs WHERE project = ?
  AND coalesce(json_extract(row, '$.unlanded_on'), json_extract(row, '$.retired_on')) IS NOT NULL
"""


def retired_for(branch: str, row: Row, at: int) -> Row:
    return row | stored_retirements([*retirements(row), (branch, at, OPEN, 0, OPEN)])


def take_outcome(sql: sqlite3.Connection, event: Event) -> None:
    for number, stored in sql.execute(_AFFECTED, (event.project,)).fetchall():
        row = _with_retirements_settled(_with_label_settled(json.loads(stored), event), event.body)
        sql.execute("UPDATE docs SET row = ? WHERE number = ?", (encode(row), number))
    mark_stale(sql, [event.project])


def _with_label_settled(row: Row, event: Event) -> Row:
    outcome, state = event.body, BranchState(event.body["state"])
    names, is_fact = row.get("unlanded_on") or [], "version_id" in row
    if outcome["branch"] not in names or row["said_at" if is_fact else "at"] > outcome["through"]:
        return row
    if row["branch_state"] != BranchState.OPEN:  # It is of an earlier life of that name.
        return row
    if state == BranchState.LANDED:
        return row | label(names, state) | ({"valid_from": max(row["valid_from"], outcome["at"])} if is_fact else {})
    if row.get("machine") != event.machine:
        return row
    if state == BranchState.OPEN:
        return row | label([outcome.get("into", name) if name == outcome["branch"] else name for name in names], state)
    others = [name for name in names if name != outcome["branch"]]
    return row | (label(others, BranchState.OPEN) if others else label(names, state))


def _with_retirements_settled(row: Row, outcome: Row) -> Row:
    kept = []
    for name, start, end, recorded_from, recorded_to in retirements(row):
        if name != outcome["branch"] or recorded_to != OPEN or end <= outcome["at"]:
            kept.append((name, start, end, recorded_from, recorded_to))
        elif outcome["state"] == BranchState.OPEN:
            kept.append((outcome.get("into", name), start, end, recorded_from, recorded_to))
        elif outcome["state"] == BranchState.LANDED and end == OPEN:
            row["ended_at"] = min(max(start, outcome["at"]), row.get("ended_at", OPEN))
    return row | stored_retirements(kept)
