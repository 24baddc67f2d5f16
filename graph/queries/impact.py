"""What hangs on one decision, and what is known of one file."""

from collections.abc import Sequence

from ...schema.drafts import PROJECT_SUBJECT
from ...schema.kinds import FactKind
from ...schema.rows import EntityRow, FactRow, ObservationRow
from .briefing import newest_facts
from .entities import ENTITY, resolve
from .view import View, believed, holds

_MEMBERS = f"MATCH (member:Entity) (()-[merge:MERGED_INTO WHERE {believed('merge')}]->())* (e)"
_AFFECTED = f"""
MATCH (:Fact {{version_id: $version}})-[:SUBJECT_OF|OBJECT|ABOUT]-(e:Entity) WHERE e.key <> '{PROJECT_SUBJECT}'
WITH DISTINCT e ORDER BY e.key RETURN {ENTITY} AS entity
"""
_FACTS = f"""
UNWIND $ids AS id MATCH (e:Entity {{id: id}}) {_MEMBERS}
MATCH (member)-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) WHERE {holds("f")} AND NOT f.id IN $leave_out
WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $first RETURN properties(f) AS fact
"""
_DEPENDANTS = f"""
UNWIND $ids AS id MATCH (e:Entity {{id: id}})<-[:OBJECT]-(f:Fact)
WHERE {holds("f")} AND NOT f.negated AND f.predicate_key =~ '(depends on|requires|needs|imports|calls|uses)( [(].*)?'
WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $first RETURN properties(f) AS fact
"""
_OBSERVATIONS = f"""
UNWIND $ids AS id MATCH (e:Entity {{id: id}}) {_MEMBERS}
MATCH (o:Observation)-[m:MENTIONS]->(member) WHERE m.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before
WITH DISTINCT o ORDER BY o.at DESC, o.id LIMIT $first RETURN properties(o) AS observation
"""
_LONGER_NAMES = """
MATCH (e:Entity) WHERE e.project = $project AND e.key IS NOT NULL AND e.key ENDS WITH $ending AND e.recorded_at <= $k
RETURN e.name AS name ORDER BY e.key LIMIT 50
"""
_FARTHEST_STEP = 3


def affected_entities(view: View, fact: FactRow) -> list[EntityRow]:
    return view.column(_AFFECTED, version=fact["version_id"])


def dependent_facts(view: View, fact: FactRow, entities: Sequence[EntityRow], first: int) -> list[FactRow]:
    """The facts about what it affects, then those that say that something depends on that, nearest first."""
    found = {row["id"]: row for row in facts_about(view, entities, first, [fact["id"]])}
    ids = {entity["id"] for entity in entities}
    frontier = {row["subject_id"] for row in found.values() if row.get("object_id") in ids and not row["negated"]}
    for _ in range(_FARTHEST_STEP - 1):
        frontier -= ids
        if len(found) >= first or not frontier:
            break
        ids |= frontier
        further = view.column(_DEPENDANTS, ids=sorted(frontier), first=first)
        found |= {row["id"]: row for row in further if row["id"] != fact["id"]}
        frontier = {row["subject_id"] for row in further}
    return list(found.values())[:first]


def facts_about(view: View, entities: Sequence[EntityRow], first: int, leave_out: Sequence[str] = ()) -> list[FactRow]:
    """Newest first."""
    return view.column(_FACTS, ids=[entity["id"] for entity in entities], first=first, leave_out=list(leave_out))


def latest_facts(view: View, about: str | None, first: int) -> list[FactRow]:
    if about is not None:
        return facts_about(view, resolve(view, [about])[0], first)
    rows = newest_facts(view, [kind.value for kind in FactKind], first)
    return sorted(rows, key=lambda row: row["ordinal"], reverse=True)[:first]


def file_knowledge(
    view: View, path: str, first: int
) -> tuple[list[EntityRow], list[FactRow], list[FactRow], list[ObservationRow]]:
    """Its entities, the facts about it, the further facts about its folders, and the observations that name it."""
    own, folders = file_entities(view, path.split("/"))
    facts = facts_about(view, own, first)
    of_folders = facts_about(view, folders, first, [row["id"] for row in facts])
    return own, facts, of_folders, view.column(_OBSERVATIONS, ids=[entity["id"] for entity in own], first=first)


def file_entities(view: View, parts: Sequence[str]) -> tuple[list[EntityRow], list[EntityRow]]:
    """A file's entities, under its whole path and the shorter and longer ones that people use; and its folders'."""
    shorter = ["/".join(parts[start:]) for start in range(len(parts))]
    longer = view.column(_LONGER_NAMES, ending=f"/{shorter[0].casefold()}")
    folders = ["/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]
    # The last part of a folder's path, alone, is an ordinary word.
    names = [name for name in (*shorter, *longer) if name == shorter[0] or "." in name or "/" in name]
    return _resolved(view, names), _resolved(view, folders)


def _resolved(view: View, names: Sequence[str]) -> list[EntityRow]:
    return list({entity["id"]: entity for found in resolve(view, names) for entity in found}.values())
