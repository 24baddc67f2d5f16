"""Deciding how an export enters a project, and turning its lines into the bodies of `restore` events.

An empty project takes the lines as they are, recorded times included. Otherwise they go to a staging project,
which is then merged in like any other, so that everything is recorded when it arrives.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from ...extractors.redact_record import redacted
from ...schema.claims import ordinal
from ...schema.errors import BadInput, GraphUnavailable
from ...schema.export_format import Line, stored
from ...schema.ids import derived_id, digest, prefix_of
from ..accept import Accepted, Acceptor
from ..queries.view import STAGING_PREFIX
from ..store.database import Graph
from .labels import exported_labels

_ID = re.compile(r"[a-z]+_(?:[0-9a-f]{20}|[0-9a-f]{12})")
_LINK_TYPE = re.compile(r"[A-Z][A-Z_]*")
# They hold users' words, which may quote an id or look like one.
_TEXT_PROPERTIES = frozenset(
    ("text", "key", "name", "value", "subject", "object", "title", "canonical", "subject_key", "object_key")
) | {"session", "sessions", "branch", "author", "tags", "labels", "files", "description", "note", "reason"}
_TEXT_PROPERTIES |= {"symbols", "removed", "rewritten", "into", "unlanded_on", "retired_on"}
_JSON_PROPERTIES = ("patch",)
_RECORDS = ("Observation", "Assertion", "Task")


def staging_project(project: str, checksum: str) -> str:
    return STAGING_PREFIX + digest(project, checksum)


def plan_restore(graph: Graph, project: str, checksum: str, sample_ids: Sequence[str]) -> tuple[bool, bool]:
    """Whether the project can take the export as it is, and whether its ids are in use in another project."""
    held = " OR ".join(f"EXISTS {{ (:{label} {{project: $project}}) }}" for label in exported_labels())
    taken = " OR ".join(
        f"EXISTS {{ MATCH (n:{label}) WHERE n.{key} IN $ids AND NOT n.project IN [$project, $staging] }}"
        for label, key in exported_labels().items()
    )
    row = graph.read(
        "RETURN EXISTS { (:Project {name: $project, restoring: $checksum}) } "
        f"OR NOT ({held}) AS empty, {taken} AS taken",
        project=project,
        staging=staging_project(project, checksum),
        checksum=checksum,
        ids=list(sample_ids),
    )[0]
    return row["empty"], row["taken"]


def known_records(graph: Graph, nodes: Sequence[Any]) -> list[str]:
    """The ids of the observations, statements and tasks among a body's nodes that are stored, or were forgotten."""
    ids = [properties.get("id") for label, properties in nodes if label in _RECORDS]
    held = " OR ".join(f"EXISTS {{ (:{label} {{id: id}}) }}" for label in (*_RECORDS, "Tombstone"))
    try:
        return [row["id"] for row in graph.read(f"UNWIND $ids AS id WITH id WHERE {held} RETURN id", ids=ids)]
    except GraphUnavailable:  # It is only for the summary, and the batch can be queued all the same.
        return []


def restore_body(lines: Sequence[Line], project: str, checksum: str, as_is: bool, new_ids: bool) -> dict[str, Any]:
    def renamed(value: Any, name: str = "") -> Any:
        if name in _TEXT_PROPERTIES:
            return value
        if name in _JSON_PROPERTIES:
            return json.dumps(renamed(json.loads(value)), ensure_ascii=False)
        if isinstance(value, dict):
            return {name: renamed(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [renamed(each) for each in value]
        if not isinstance(value, str) or not _ID.fullmatch(value):
            return value
        if not as_is and prefix_of(value) == "ent":  # Merging matches entities by name, and both exist until then.
            return derived_id("ent", checksum, project, value)
        return derived_id(prefix_of(value), project, value)[: len(value)] if new_ids else value

    def properties(line: Line) -> dict[str, Any]:
        found: dict[str, Any] = renamed(stored(line))
        return found | ({"ordinal": ordinal(found["valid_from"], found["id"])} if line.get("node") == "Fact" else {})

    nodes, links = [], []
    try:
        for line in lines:
            if "node" in line:
                nodes.append([_known(line["node"]), properties(line)])
            elif _LINK_TYPE.fullmatch(line["link"]):
                (source, source_id), (target, target_id) = line["from"], line["to"]
                shape = [_known(source), line["link"], _known(target)]
                links.append([shape, renamed(source_id), renamed(target_id), properties(line)])
            else:
                raise ValueError(line["link"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise BadInput(f"A line of the export is neither a node nor a link of this format ({error!r}).") from None
    return {"checksum": checksum, "nodes": nodes, "links": links} | ({} if as_is else {"for": project})


def _known(label: str) -> str:
    if label not in exported_labels():
        raise ValueError(label)
    return label


def accept_lines(
    graph: Graph, acceptor: Acceptor, lines: Any, project: str, checksum: str, as_is: bool, new_ids: bool, last: bool
) -> Accepted:
    """The events for some lines of an export and, after the `last`, those that finish it."""
    bodies = {"restore": restore_body(redacted(lines), project, checksum, as_is, new_ids)}
    if last:
        bodies["finish_restore"] = {"staged": not as_is}
    if last and not as_is:
        bodies["move_project"] = {"into": project, "merge": True}
    into = project if as_is else staging_project(project, checksum)
    events = [acceptor.event(kind, into, {}, bulk=True) for kind in bodies]
    for event in events:
        event.body = bodies[event.kind]
    known = [] if as_is else known_records(graph, bodies["restore"]["nodes"])
    return Accepted([event.id for event in events], events, dict.fromkeys(known))
