"""A beads export: one issue or memory a line. Issues become the `ImportedTask` inputs of the API."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from ....schema import limits
from ....schema.errors import BadInput
from ....schema.ids import digest
from ....schema.names import entity_key
from ....schema.times import format_instant, parse_instant
from ....schema.work.tasks import DESCRIPTION_CHARS, PRIORITIES
from ...cut import redacted_within
from ..source import OnBadLine, Source
from ..values import decoded, objects_at, text_at

Record = dict[str, Any]

_STATUSES = {
    "open": "OPEN",
    "in_progress": "IN_PROGRESS",
    "hooked": "IN_PROGRESS",
    "blocked": "BLOCKED",
    "deferred": "DEFERRED",
    "closed": "CLOSED",
}
_LINKS = {
    "blocks": "BLOCKER",
    "conditional-blocks": "BLOCKER",
    "parent-child": "PARENT",
    "discovered-from": "DISCOVERED_FROM",
}
_NOT_WORK = ("pinned", "is_template", "ephemeral", "wisp")
_SECTIONS = {
    "design": "Design",
    "acceptance_criteria": "Acceptance criteria",
    "spec_id": "Specification",
    "external_ref": "Reference",
    "due_at": "Due",
}
_TIMES = {"created_at": "createdAt", "updated_at": "updatedAt", "started_at": "startedAt"}
_MARKS = ("issue_type", "dependency_count", "close_reason", "acceptance_criteria")


@dataclass
class Export:
    # By line number.
    tasks: dict[int, Record] = field(default_factory=dict)
    memories: dict[int, tuple[str, str]] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    left_out: Counter[str] = field(default_factory=Counter)


def detect(source: Source) -> bool:
    return any(
        ("title" in record and (record.get("_type") == "issue" or any(mark in record for mark in _MARKS)))
        or (record.get("_type") == "memory" and {"key", "value"} <= record.keys())
        or (source.path.parent.name == ".beads" and {"id", "title"} <= record.keys())
        for record in source.head_records
    )


def read(source: Source, zone: tzinfo | None, skip: OnBadLine) -> Export:
    export = Export()
    issues: dict[str, Record] = {}
    lines: dict[str, int] = {}
    for line, record in source.json_lines(skip):
        key = str(record.get("id") or f"bd-{digest(text_at(record, 'title'), text_at(record, 'created_at'))[:8]}")
        if record.get("_type") == "memory" and text_at(record, "value"):
            export.memories[line] = (text_at(record, "key"), record["value"])
        elif _word(record, "status") == "tombstone":
            export.deleted.add(key)
            skip("deleted in beads", line)
        elif not text_at(record, "title").strip():
            skip("no title", line)
        else:
            # A merge in git can leave two lines for one issue.
            if key in issues:
                skip("an earlier line for the same issue", lines[key])
            issues[key], lines[key] = record, line
    links = _Links(issues, export, zone)
    for key, issue in issues.items():
        try:
            export.tasks[lines[key]] = _task(key, issue, zone) | {"links": list(links.of(issue))}
        except BadInput as error:
            skip(f"refused: {error}", lines[key])
    return export


def _word(record: Record, name: str) -> str:
    return entity_key(text_at(record, name))


def _priority(given: object) -> int:
    """Scripts that rewrite an export leave 1.0, "1" and "P1"."""
    text = "2" if given is None else str(given).strip().upper().removeprefix("P").removesuffix(".0")
    if text not in map(str, PRIORITIES):
        raise BadInput("The priority is not a number from 0 to 4.")
    return int(text)


def _time(record: Record, name: str, zone: tzinfo | None) -> str | None:
    text = text_at(record, name)
    # Go writes the year 1 for a time that was never set.
    return format_instant(parse_instant(text, zone)) if text and not text.startswith("0001-") else None


def _task(key: str, issue: Record, zone: tzinfo | None) -> Record:
    given = _word(issue, "status") or "open"
    asides = [name for name in _NOT_WORK if issue.get(name)] + [given] * (given not in _STATUSES)
    # What is not ordinary work must not come up as ready. Its label says what it was.
    status = "DEFERRED" if asides and given != "closed" else _STATUSES[given]
    labels = issue.get("labels")
    sections = [f"## {title}\n{text}" for name, title in _SECTIONS.items() if (text := text_at(issue, name))]
    task = {
        "key": key,
        "title": redacted_within(issue["title"], limits.NAME_CHARS - 50),
        "description": _cut("\n\n".join(filter(None, (text_at(issue, "description"), *sections)))),
        "type": text_at(issue, "issue_type") or "task",
        "priority": _priority(issue.get("priority")),
        "status": status,
        "createdBy": text_at(issue, "created_by", "owner") or None,
        "labels": [each for each in (labels if isinstance(labels, list) else []) + asides if isinstance(each, str)],
        "notes": list(_notes(issue, zone)),
        **{field: _time(issue, name, zone) for name, field in _TIMES.items()},
    }
    if status == "CLOSED":
        return task | {"closedAt": _time(issue, "closed_at", zone), "closeReason": text_at(issue, "close_reason")}
    if status == "IN_PROGRESS":
        return task | {"claimedBy": text_at(issue, "assignee")}
    return task | {"deferUntil": None if asides or status == "BLOCKED" else _time(issue, "defer_until", zone)}


def _cut(text: str) -> str:
    return text if len(text) <= DESCRIPTION_CHARS else redacted_within(text, DESCRIPTION_CHARS - 100)


def _notes(issue: Record, zone: tzinfo | None) -> Iterator[Record]:
    if text_at(issue, "notes").strip():
        yield {"text": _cut(issue["notes"])}
    for comment in objects_at(issue, "comments"):
        if text_at(comment, "text").strip():
            at = _time(comment, "created_at", zone)
            yield {"text": _cut(comment["text"]), "by": text_at(comment, "author"), "at": at}


class _Links:
    def __init__(self, issues: Mapping[str, Record], export: Export, zone: tzinfo | None) -> None:
        self._issues, self._export, self._zone = issues, export, zone
        self._children: dict[str, list[str]] = defaultdict(list)
        for key, issue in issues.items():
            for link in objects_at(issue, "dependencies"):
                if _word(link, "type") == "parent-child":
                    self._children[text_at(link, "depends_on_id")].append(key)

    def of(self, issue: Record) -> Iterator[Record]:
        for link in objects_at(issue, "dependencies"):
            target, kind = text_at(link, "depends_on_id"), _LINKS.get(_word(link, "type") or "blocks", "RELATED")
            if not target or target in self._export.deleted:
                self._export.left_out["link to a deleted issue"] += 1
            elif target not in self._issues:
                # An earlier import may have brought it. Without its date the link is new to an export that has both.
                yield {"kind": kind, "to": target}
            else:
                at = _time(link, "created_at", self._zone)
                is_pinned = _word(self._issues[target], "status") == "pinned"
                yield {"kind": "RELATED" if is_pinned and kind == "BLOCKER" else kind, "to": target, "at": at}
                yield from ({"kind": "BLOCKER", "to": child, "at": at} for child in self._awaited(link, target))

    def _awaited(self, link: Record, target: str) -> list[str]:
        """`waits-for` waits for the target's children: all of them, or any one."""
        children = self._children[target] if _word(link, "type") == "waits-for" else []
        any_will_do = text_at(decoded(link.get("metadata")), "gate") == "any-children"
        closed = [child for child in children if _word(self._issues[child], "status") == "closed"]
        return closed if any_will_do and closed else children
