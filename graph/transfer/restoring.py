"""Deciding how an export enters a project, and turning its lines into the bodies of `restore` events.

An empty project takes the lines as they are, recorded times included. Otherwise they go to a staging project,
which is then merged in like any other, so that everything is recorded when it arrives.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from ...schema.claims import ordinal
from ...schema.errors import BadInput
from ...schema.export_format import Line, stored
from ...schema.ids import derived_id, digest, prefix_of
from ..database import Graph
from ..queries.view import STAGING_PREFIX
from .labels import exported_labels

# Those of tasks and goals are shorter.
_ID = re.compile(r"[a-z]+_[0-9a-f]{20}|(?:task|goal)_[0-9a-f]{12}")
_LINK_TYPE = re.compile(r"[A-Z][A-Z_]*")
# They hold users' words, which may quote an id.
_TEXT_PROPERTIES = (
    "text",
    "key",
    "name",
    "value",
    "subject",
    "object",
    "title",
    "canonical",
    "subject_key",
    "object_key",
)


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


def restore_body(lines: Sequence[Line], project: str, checksum: str, as_is: bool, new_ids: bool) -> dict[str, Any]:
    def renamed(value: Any) -> Any:
        if isinstance(value, list):
            return [renamed(each) for each in value]
        if not isinstance(value, str) or not _ID.fullmatch(value):
            return value
        if not as_is and prefix_of(value) == "ent":  # Merging matches entities by name, and both exist until then.
            return derived_id("ent", checksum, project, value)
        return derived_id(prefix_of(value), project, value)[: len(value)] if new_ids else value

    def properties(line: Line) -> dict[str, Any]:
        found = {name: each if name in _TEXT_PROPERTIES else renamed(each) for name, each in stored(line).items()}
        if line.get("node") == "TaskChange":
            patch = json.loads(found["patch"])
            for lists in (patch.get("add", {}), patch.get("remove", {})):
                lists |= {name: renamed(ids) for name, ids in lists.items()}
            found["patch"] = json.dumps(patch, ensure_ascii=False)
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
