"""The records whose keys share a prefix, which is how an importer finds what it stored before."""

from ..store.database import Row
from .paging import Page, counting, page, resume
from .view import View


def _listing(label: str, replaced_at: str) -> str:
    return f"""
    MATCH (n:{label}) USING INDEX n:{label}(project, key)
    WHERE n.project = $project AND n.key >= $first AND n.key < $beyond AND n.recorded_at <= $k
      AND (n.key > $key OR n.id > $id)
    WITH n ORDER BY n.project, n.key LIMIT $most
    RETURN n.id AS id, n.key AS key, n.source AS source, coalesce(n.{replaced_at}, $OPEN) <= $k AS replaced
    """


_LISTING = f"{_listing('Observation', 'recorded_to')} UNION ALL {_listing('Assertion', 'replaced_at')}"


def keyed_records(view: View, prefix: str, first: int, after: str | None) -> Page[Row]:
    view, (key, record_id) = resume(view, first, after, ["", ""])
    beyond = prefix + "\U0010ffff"
    rows = view.read(_LISTING, first=max(prefix, key), beyond=beyond, key=key, id=record_id, most=first + 1)
    total = counting(view, f"CALL () {{ {_LISTING} }}", first=prefix, beyond=beyond, key="", id="", most=2**31 - 1)
    rows.sort(key=lambda row: (row["key"], row["id"]))
    return page(view, rows, first, lambda row: [row["key"], row["id"]], total)
