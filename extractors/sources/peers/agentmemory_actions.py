"""agentmemory's actions, as the `ImportedTask` inputs of the API."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from ....schema.times import format_instant
from .store import Record, Store, Work, id_of, name_of, names_of, number_of, passage_of, records_of, text_of

_STATUSES = {"pending": "OPEN", "active": "IN_PROGRESS", "blocked": "BLOCKED", "done": "CLOSED", "cancelled": "CLOSED"}
# The kind of link, and whether it is the edge's target that has it.
_EDGES = {
    "requires": ("BLOCKER", False),
    "unlocks": ("BLOCKER", True),
    "spawned_by": ("DISCOVERED_FROM", False),
    "conflicts_with": ("RELATED", False),
}

# For each action, the kinds of link that it has to each other action.
Links = dict[str, dict[str, set[str]]]


def read_actions(export: Record, store: Store) -> None:
    actions = {id_of(each, "actions"): each for each in records_of(export.get("actions"), "actions")}
    links = _links(actions, records_of(export.get("actionEdges"), "action edges"), store)
    for action_id in _targets_first(links, store):
        action = actions[action_id]
        store.tasks.append(Work(name_of(action.get("project")), _task(action, links[action_id], store)))


def _links(actions: dict[str, Record], edges: list[Record], store: Store) -> Links:
    stated = [(key, "PARENT", name_of(each["parentId"])) for key, each in actions.items() if each.get("parentId")]
    for edge in edges:
        kind, reverse = _EDGES.get(text_of(edge.get("type")), ("", False))
        source, target = (text_of(edge.get(end)) for end in ("sourceActionId", "targetActionId"))
        stated.append((target, kind, source) if reverse else (source, kind, target))
    links: Links = {key: {} for key in actions}
    for source, kind, other in stated:
        if kind and source in actions and other in actions:
            links[source].setdefault(other, set()).add(kind)
        else:
            store.left["link from an action to a gate or a missing action"] += 1
    return links


def _targets_first(links: Links, store: Store) -> list[str]:
    while True:
        try:
            return list(TopologicalSorter(links).static_order())
        except CycleError as error:
            cycle = error.args[1]
            # A blocker says more than any other link, so it is the last to go.
            target, source = min(pairwise(cycle), key=lambda ends: "BLOCKER" in links[ends[1]][ends[0]])
            del links[source][target]
            store.left["link between actions that closes a cycle"] += 1


def _task(action: Record, links: dict[str, set[str]], store: Store) -> dict[str, Any]:
    stated = text_of(action.get("status"))
    status = _STATUSES.get(stated, "OPEN")
    # agentmemory marks an action as blocked by its edges; here that follows from the links, and ends with them.
    if status == "BLOCKED" and any("BLOCKER" in kinds for kinds in links.values()):
        status = "OPEN"
    created = store.time(action, "createdAt") or store.saved_at
    updated = format_instant(store.time(action, "updatedAt") or created)
    urgency = min(max(number_of(action.get("priority")) or 5, 1), 10)
    result = passage_of(action.get("result"))
    return {
        "key": name_of(action["id"]),
        "title": name_of(action.get("title")) or name_of(action["id"]),
        "description": passage_of(action.get("description")),
        "priority": int(10 - urgency) // 2,
        "status": status,
        "closeReason": stated if status == "CLOSED" else None,
        "claimedBy": name_of(action.get("assignedTo")) if status == "IN_PROGRESS" else None,
        "createdBy": name_of(action.get("createdBy")),
        "createdAt": format_instant(created),
        "updatedAt": updated,
        "closedAt": updated if status == "CLOSED" else None,
        "labels": list(names_of(action.get("tags"))),
        "notes": [{"text": result}] if result else [],
        "links": [{"kind": kind, "to": target} for target, kinds in links.items() for kind in sorted(kinds)],
    }
