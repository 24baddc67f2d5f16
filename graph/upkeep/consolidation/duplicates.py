"""Finding true duplicates by a digest of each record, in one pass; merging them, and parting them again."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ....extractors.summaries.sameness import statement_key
from ....extractors.summaries.wording import shortened
from ....schema.forgotten import MARK
from ....schema.ids import digest
from ....schema.kinds import Role, Trust
from ...queries.view import View
from ...records.facts.slots import refresh_slots
from ...records.write import Write

_READ_AT_ONCE = 2_000
_EXAMPLE_CHARS = 120

_OBSERVATION_IDS = """
MATCH (o:Observation) WHERE o.project = $project AND o.recorded_at <= $k AND o.recorded_to = $OPEN
  AND o.expires_at IS NULL
WITH o ORDER BY o.recorded_at, o.position, o.id RETURN collect(o.id) AS ids
"""
_OBSERVATIONS = """
UNWIND $ids AS id MATCH (o:Observation {id: id})
RETURN collect([id, o.text, o.role, [o.title, o.author, o.tool, o.tier, o.failed, o.tags],
                [(o)-[link:DUPLICATE_OF]->() | link.recorded_to = $OPEN]]) AS rows
"""
# Facts with a triple need none of this: the same triple is one fact already. Nor is any merged that has a history.
_PLAIN = (
    "f.recorded_to = $OPEN AND f.valid_to = $OPEN AND f.subject_key IS NULL "
    f"AND f.trust < {Trust.APPROVED.value} AND NOT EXISTS {{ "
    "  MATCH (a:Assertion {project: f.project, slot: f.slot}) "
    "  WHERE a.retracted_at IS NOT NULL OR a.gaps IS NOT NULL OR a.valid_to < $OPEN OR a.negated <> f.negated "
    "  OR a.unlanded OR EXISTS { (:Ending {project: f.project, claim: a.claim}) } }"
)
_FACT_VERSIONS = """
MATCH (f:Fact) WHERE f.project = $project AND f.ordinal IS NOT NULL AND f.recorded_to = $OPEN AND f.subject_key IS NULL
RETURN collect(f.version_id) AS ids
"""
_FACTS = f"""
UNWIND $ids AS id MATCH (f:Fact {{version_id: id}}) WHERE {_PLAIN} AND f.valid_from <= $v
MATCH (f)-[:STATED_BY]->(a)
WITH f, min([a.recorded_at, a.position]) AS first, count(a.kept_apart) > 0 AS parted
RETURN collect([first, f.id, f.text, [f.kind, f.negated, f.tier, f.reason, f.about], parted]) AS rows
"""


@dataclass(frozen=True)
class Duplicates:
    # The one that was recorded first.
    original: str
    copies: list[str]
    text: str


def _in_parts(view: View, listing: str, query: str) -> Iterator[list[Any]]:
    ids = view.read(listing)[0]["ids"]
    for start in range(0, len(ids), _READ_AT_ONCE):
        yield from view.read(query, ids=ids[start : start + _READ_AT_ONCE])[0]["rows"]


def duplicate_observations(view: View, redo: bool) -> list[Duplicates]:
    """Those not merged yet. Without `redo`, none that an undo has parted."""
    originals: dict[str, str] = {}
    groups: dict[str, Duplicates] = {}
    for record_id, text, role, details, links in _in_parts(view, _OBSERVATION_IDS, _OBSERVATIONS):
        if any(links) or (links and not redo) or MARK in text:
            continue
        said = statement_key(text) if role in (Role.USER, Role.ASSISTANT) else text.strip()
        original = originals.setdefault(digest(said, role, json.dumps(details)), record_id)
        if original != record_id:
            if original not in groups:
                groups[original] = Duplicates(original, [], shortened(text, _EXAMPLE_CHARS))
            groups[original].copies.append(record_id)
    return list(groups.values())


def duplicate_facts(view: View, redo: bool) -> list[Duplicates]:
    same = defaultdict(list)
    for first, fact_id, text, details, parted in _in_parts(view, _FACT_VERSIONS, _FACTS):
        if redo or not parted:
            same[digest(statement_key(text), json.dumps(details))].append((first, fact_id, text))
    groups = [sorted(group) for group in same.values() if len(group) > 1]
    return [
        Duplicates(original, [fact_id for _, fact_id, _ in rest], shortened(text, _EXAMPLE_CHARS))
        for (_, original, text), *rest in groups
    ]


def merge_observations(write: Write, run: str, pairs: Sequence[Sequence[str]]) -> int:
    """Each pair is a copy and its original. Whatever has changed since the plan was made is passed over."""
    linked = write.each(
        pairs,
        "MATCH (copy:Observation {id: row[0]}), (original:Observation {id: row[1]}) "
        "WHERE copy.project = $project AND original.project = $project "
        "AND NOT EXISTS { (copy)-[:DUPLICATE_OF {recorded_to: $OPEN}]->() } "
        "CREATE (copy)-[:DUPLICATE_OF {run: $run, recorded_from: $now, recorded_to: $OPEN}]->(original) "
        "RETURN count(*) AS count",
        run=run,
    )
    return linked[0]["count"] if linked else 0


def merge_facts(write: Write, run: str, pairs: Sequence[Sequence[str]]) -> int:
    """A copy's statements move to the original's slot, where they are further evidence. Its versions are closed."""
    moved = write.each(
        pairs,
        f"WITH row, [id IN row | head(COLLECT {{ MATCH (f:Fact {{id: id}}) WHERE f.project = $project AND {_PLAIN} "
        "  RETURN f.slot })] AS slots WHERE slots[0] <> slots[1] "
        "CALL (slots) { MATCH (a:Assertion {project: $project, slot: slots[0]}) "
        "  SET a.slot = slots[1], a.own_slot = coalesce(a.own_slot, slots[0]), a.merged_by = $run } RETURN slots",
        run=run,
    )
    refresh_slots(write, {slot for row in moved for slot in row["slots"]})
    return len(moved)


def part_again(write: Write, run: str) -> None:
    write.run(
        "MATCH (o:Observation)-[link:DUPLICATE_OF {run: $run, recorded_to: $OPEN}]->() "
        "WHERE o.project = $project AND o.at IS NOT NULL SET link.recorded_to = $now",
        run=run,
    )
    moved = write.run(
        "MATCH (a:Assertion {project: $project, merged_by: $run}) WHERE a.slot IS NOT NULL "
        "WITH a, [a.slot, a.own_slot] AS slots SET a.slot = a.own_slot, a.kept_apart = true "
        "REMOVE a.own_slot, a.merged_by RETURN slots",
        run=run,
    )
    refresh_slots(write, {slot for row in moved for slot in row["slots"]})
