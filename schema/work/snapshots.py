"""Another tracker exports how a task stands. This tells it as dated changes."""

from collections.abc import Mapping, Sequence
from typing import Any

from .tasks import TASK_LINKS, Patch, Task, TaskChange, TaskStatus, fold

_DESCRIBING = ("key", "title", "description", "type", "priority")
_STANDING = ("status", "defer_until", "close_reason", "claimed_by")

DatedPatch = tuple[int, str, Patch]


def changes_towards(snapshot: Mapping[str, Any], earlier: Sequence[TaskChange]) -> list[DatedPatch]:
    """What `earlier` lacks of the snapshot, as (when, by whom, patch). Changes made since the snapshot still win."""
    author = snapshot.get("created_by", "")
    born = min((each.at for each in earlier), default=snapshot["created_at"])
    updated = max(snapshot.get("updated_at", born), born)
    then = fold(each for each in earlier if each.at <= updated or "imported" in each.patch)
    patches: list[DatedPatch] = []
    if described := _description(snapshot, then):
        patches.append((updated if then else born, author, described))
    moved = snapshot.get("closed_at" if snapshot["status"] == TaskStatus.CLOSED else "started_at", updated)
    if then is not None and moved < then.updated_at:
        moved = updated
    if any(snapshot.get(name) != getattr(then or Task(""), name) for name in _STANDING):
        patches.append((moved, "", {"set": {name: snapshot[name] for name in _STANDING if name in snapshot}}))
    if "links" in snapshot:
        patches += _links(snapshot["links"], then or Task(""), earlier, updated)
    noted = {each.patch.get("note") for each in earlier}
    patches += [
        (note.get("at", updated), note.get("by", ""), {"note": note["text"]})
        for note in snapshot.get("notes", ())
        if note["text"] not in noted
    ]
    return [(max(at, born), by, patch | {"imported": True}) for at, by, patch in patches]


def _description(snapshot: Mapping[str, Any], then: Task | None) -> Patch:
    labels, had = snapshot.get("labels", []), then.labels if then else []
    patch = {
        "set": {name: snapshot[name] for name in _DESCRIBING if not then or snapshot[name] != getattr(then, name)},
        "add": {"labels": added} if (added := [each for each in labels if each not in had]) else {},
        "remove": {"labels": gone} if (gone := [each for each in had if each not in labels]) else {},
    }
    return {part: content for part, content in patch.items() if content}


def _links(
    links: Sequence[Mapping[str, Any]], then: Task, earlier: Sequence[TaskChange], updated: int
) -> list[DatedPatch]:
    patches: list[DatedPatch] = []
    for name in TASK_LINKS:
        wanted = {link["to"]: link.get("at", -1) for link in links if link["list"] == name}
        dropped_at = max((each.at for each in earlier if name in each.patch.get("remove", {})), default=-1)
        patches += [
            (at if at > dropped_at or dropped_at < 0 else updated, "", {"add": {name: [to]}})
            for to, at in wanted.items()
            if to not in getattr(then, name)
        ]
        if gone := [to for to in getattr(then, name) if to not in wanted]:
            patches.append((max(updated, then.updated_at), "", {"remove": {name: gone}}))
    return patches
