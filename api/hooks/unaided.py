"""Context straight from the fallback's file, for when the daemon is not up yet or gives no answer in time.

The first prompt of the day often comes then. This takes longer to import than all the rest of a hook.
"""

import contextlib
import json
import sqlite3
from typing import Any

from ...extractors.redact_record import redacted
from ...graph.context.explaining import reasons
from ...graph.context.files import for_file
from ...graph.context.kept_out import marks_on_disk
from ...graph.context.prompts import for_prompt
from ...graph.context.telling import marks_of, tell
from ...graph.context.unmarked import Unmarked, sparing
from ...graph.fallback.library import FILE_NAME, Copied
from ...graph.home import Home
from ...graph.nesting import projects_around
from ...graph.outbox.append import now
from ...graph.outbox.connection import DELIVERED, QUEUED, connect_as_it_is
from ...graph.outbox.damage import Visiting
from ...graph.queries.material import Reader
from ...schema.version import FALLBACK_FORMAT
from .call import HookCall

_LOCK_SECONDS = 0.2
# Only the daemon can take these into the copy, and until it has, the copy may hold what was erased or retired.
_UNSETTLED = f"""
SELECT 1 FROM events WHERE state = {QUEUED} AND {{kinds}}
UNION ALL SELECT 1 FROM events INDEXED BY events_by_delivery WHERE state = {DELIVERED} AND recorded_at > :through
  AND {{kinds}} LIMIT 1
""".format(
    kinds="project IN (SELECT value FROM json_each(:projects)) "
    "AND kind NOT IN ('observe', 'checkpoint', 'fix', 'open_record', 'mark_told') "
    "AND json_extract(body, '$.host') IS NOT 'git'"
)


def context(call: HookCall, asked: dict[str, Any]) -> dict[str, Any]:
    """Takes the variables of the `context` query, and gives its answer."""
    home, given = call.home, asked["reader"]
    reader = Reader(call.event.session, call.host, given["since"], given["told"], given["underWay"], call.project)
    projects = (call.project, *projects_around(home, call.project), f"@user:{home.user_id}")
    with contextlib.closing(sqlite3.connect(home.file(FILE_NAME), timeout=_LOCK_SECONDS)) as sql:
        sql.executescript("PRAGMA query_only = ON; BEGIN")
        if sql.execute("PRAGMA user_version").fetchone()[0] != FALLBACK_FORMAT or _is_behind(home, sql, projects):
            return {}
        marks = marks_on_disk(home, call.project)
        library = Unmarked(Copied(sql, projects, now(), call.unlanded), marks)
        if "file" in asked:
            selection = for_file(library, asked["file"], reader, asked["symbols"])
        else:
            selection = for_prompt(library, asked["query"], reader)
    told = tell(selection, sparing(reader, marks), None, asked["tokens"], asked["chars"])
    said = {"text": redacted(told.text), "reasons": redacted(list(reasons(selection, told)))}
    return said | {"marks": marks_of(told, is_whole="query" in asked)}


def _is_behind(home: Home, copy: sqlite3.Connection, projects: tuple[str, ...]) -> bool:
    through = copy.execute("SELECT coalesce(max(value), 0) FROM cursors WHERE name = 'through'").fetchone()[0]
    with Visiting(home.outbox_path), contextlib.closing(connect_as_it_is(home.outbox_path, _LOCK_SECONDS)) as outbox:
        return bool(outbox.execute(_UNSETTLED, {"projects": json.dumps(projects), "through": through}).fetchone())
