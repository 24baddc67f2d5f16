"""Bringing an export back into a project."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....schema import bodies
from ....schema.bodies import Events
from ...outbox.pruning import drop_delivered_batches
from ...records.exchanges.placing import place_later
from ...records.facts.endings import reinstate_assertions, retract_assertions
from ...records.facts.slots import refresh_slots
from ...records.passages import index_facts, index_observations, passages_of
from ...records.sessions import note_authors
from ...records.write import Write
from ...store.backend import Backend
from ...store.database import Row
from ...transfer.labels import exported_labels
from ..forgetting.doomed import find_doomed
from ..forgetting.erase import delete_unused_entities, erase
from ..forgetting.purge import purge_outbox

# A merge makes these again.
_DERIVED = ("Fact", "Session", "Exchange")


def restore(write: Write, events: Events[bodies.Restore]) -> None:
    """Writes a batch of an export's nodes and links. With `for`, this project only stages a merge into that one."""
    for event in events:
        write.run("MATCH (p:Project {name: $project}) SET p.restoring = $checksum", checksum=event.body["checksum"])
        target = replace(write, project=event.body["for"]) if "for" in event.body else None
        nodes, links = defaultdict(list), defaultdict(list)
        for label, properties in event.body["nodes"]:
            nodes[label].append(properties | {"project": write.project})
        for shape, *link in event.body["links"]:
            links[tuple(shape)].append(link)
        for label, rows in nodes.items():
            if target:
                _carry_corrections(target, label, rows)
            if not (target and label in _DERIVED):
                _create_nodes(write, label, rows)
        for (source, kind, other), pairs in links.items():
            if not (target and kind.startswith("NEXT")):
                _create_links(write, source, kind, other, pairs, (target or write).project)


def _create_nodes(write: Write, label: str, rows: Sequence[Row]) -> None:
    """What is there already, or was forgotten, is left out."""
    key = exported_labels()[label]
    buried = "row.id" if label not in ("Ending", "Fact") else "row.by" if label == "Ending" else "row.lead"
    made = write.each(
        rows,
        f"WITH row WHERE NOT EXISTS {{ (:{label} {{{key}: row.{key}}}) }} "
        f"AND NOT EXISTS {{ (:Tombstone {{id: {buried}}}) }} "
        f"CREATE (n:{label}) SET n = row RETURN row.{key} AS id",
    )
    ids = {row["id"] for row in made}
    created: list[Any] = [row for row in rows if row[key] in ids]
    if label == "Observation":
        index_observations(write, created, {row["id"]: passages_of(row) for row in created})
        note_authors(write, created)
    elif label == "Fact":
        index_facts(write, created)
    latest = max(
        (row.get(name, 0) for row in created for name in ("recorded_at", "recorded_from", "changed_at")), default=0
    )
    # The clock of the machine that exported may have been ahead of this one.
    write.run("MATCH (clock:Clock {id: 'clock'}) WHERE clock.at < $latest SET clock.at = $latest", latest=latest)


def _create_links(write: Write, source: str, kind: str, target: str, rows: Sequence[object], joins: str) -> None:
    keys = exported_labels()
    write.each(
        rows,
        f"MATCH (a:{source} {{{keys[source]}: row[0]}}), (b:{target} {{{keys[target]}: row[1]}}) "
        f"WHERE a.project = $project AND b.project IN [$project, $joins] "
        f"AND NOT EXISTS {{ MATCH (a)-[same:{kind}]->(b) WHERE properties(same) = row[2] }} "
        f"CREATE (a)-[link:{kind}]->(b) SET link = row[2]",
        joins=joins,
    )


def _carry_corrections(target: Write, label: str, rows: Sequence[Row]) -> None:
    """The export may know that something the project holds was since forgotten, retracted, reinstated or cut short."""
    if label == "Tombstone":
        present = target.each(
            [row["id"] for row in rows], "WITH row WHERE NOT EXISTS { (:Tombstone {id: row}) } RETURN row AS id"
        )
        erase(target, find_doomed(target.run, [row["id"] for row in present]))
    elif label == "Ending":
        lifted = target.each(
            [row for row in rows if "retracted_at" in row and "slot" in row],
            "MATCH (e:Ending {id: row.id}) WHERE e.project = $project AND e.retracted_at IS NULL "
            "AND row.retracted_at > coalesce(last(e.once_retracted), 0) "
            "SET e.retracted_at = $now RETURN e.slot AS slot",
        )
        refresh_slots(target, {row["slot"] for row in lifted})
    elif label == "Assertion":
        changed = target.each(
            [row for row in rows if row.keys() & {"retracted_at", "once_retracted", "gaps"}],
            "MATCH (a:Assertion {id: row.id}) WHERE a.project = $project "
            "SET a.gaps = CASE WHEN row.gaps IS NULL OR row.gaps = a.gaps THEN a.gaps "
            "ELSE coalesce(a.gaps, []) + row.gaps END "
            # Of a retraction on one side and its undoing on the other, the later counts.
            "RETURN properties(a) AS assertion, row.retracted_at > coalesce(last(a.once_retracted), 0) AS retracted, "
            "row.retracted_at IS NULL AND last(row.once_retracted) > a.retracted_at AS reinstated",
        )
        slots = retract_assertions(target, [row["assertion"] for row in changed if row["retracted"]])
        slots |= reinstate_assertions(target, [row["assertion"] for row in changed if row["reinstated"]])
        refresh_slots(target, slots | {row["assertion"]["slot"] for row in changed})


def finish(write: Write, events: Events[bodies.FinishRestore]) -> None:
    """Follows the last batch of an export."""
    write.run("MATCH (p:Project {name: $project}) REMOVE p.restoring")
    place_later(write)
    if events[0].body.get("staged"):
        # Those of skipped records. One may have been forgotten here, and even its name must not come back.
        keys = write.run("MATCH (e:Entity) WHERE e.project = $project AND e.key = e.canonical RETURN e.key AS key")
        delete_unused_entities(write, [row["key"] for row in keys])


def drop_batches(backend: Backend, events: Events[bodies.FinishRestore]) -> None:
    drop_delivered_batches(backend.outbox, events[0].project)
    purge_outbox(backend)
