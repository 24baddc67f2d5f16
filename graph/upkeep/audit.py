"""Who changed or removed what. An entry holds ids and never text, so nothing in it needs forgetting."""

import re
from collections.abc import Sequence

from ...schema.events import Event
from ...schema.times import OPEN
from ..queries.paging import Page, counting, page, resume
from ..queries.view import View
from ..store.database import Row

_ID = re.compile(r"[a-z]+_[0-9a-f]{20}")

_ENTRIES = """
CALL () {
  MATCH (a:Applied {project: $project}) WHERE a.action IS NOT NULL
  RETURN a {.id, .action, .targets, .recorded_by, .machine, .automatic, .recorded_at} AS entry
  UNION ALL
  MATCH (new:Fact)-[link:SUPERSEDES]->(old:Fact) WHERE new.project = $project AND new.ordinal IS NOT NULL
  WITH new.id AS id, link.recorded_at AS at, collect(DISTINCT old.id) AS replaced, head(collect(new)) AS new
  RETURN new {id: id, action: 'replace_fact', targets: replaced, .recorded_by, .machine, recorded_at: at} AS entry
}
WITH entry WHERE $since <= entry.recorded_at <= $k AND [entry.recorded_at, entry.id] < $last
  AND ($actions IS NULL OR entry.action IN $actions) AND ($record IS NULL OR $record IN entry.targets)
"""
_PAGE = """
WITH entry {.*, automatic: coalesce(entry.automatic, false)} AS entry
RETURN entry ORDER BY entry.recorded_at DESC, entry.id DESC LIMIT $most
"""


def audit_entry(event: Event) -> Row:
    """What stays of an event that has no node of its own."""
    listed = event.body.get("ids")
    named = [event.body.get("id"), *(listed if isinstance(listed, list) else ())]
    return {
        "id": event.id,
        "action": event.kind,
        "targets": [each for each in named if isinstance(each, str) and _ID.fullmatch(each)],
        "recorded_by": event.author or None,
        "machine": event.machine or None,
        "automatic": True if event.body.get("automatic") else None,
    }


def audit_log(
    view: View, since: int | None, actions: Sequence[str] | None, record: str | None, first: int, after: str | None
) -> Page[Row]:
    """Newest first."""
    view, last = resume(view, first, after, [OPEN, ""])
    wanted = {"since": since or 0, "actions": actions or None, "record": record}
    rows = view.read(_ENTRIES + _PAGE, last=last, most=first + 1, **wanted)
    total = counting(view, _ENTRIES, last=[OPEN, ""], **wanted)
    return page(view, [row["entry"] for row in rows], first, lambda entry: [entry["recorded_at"], entry["id"]], total)
