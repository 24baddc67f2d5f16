"""Listing the facts that hold. Each listing walks an index in order and stops when its page is full."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...schema.claims import ordinal, triple_slot, value_key
from ...schema.names import predicate_key
from ...schema.rows import FactRow
from ..store.database import Row
from .entities import resolve
from .paging import Page, page, resume
from .view import View

_HAS_OBJECT = "f.object_key = CASE WHEN f.value IS NULL THEN row.object ELSE $value END"


@dataclass(frozen=True)
class FactFilter:
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    negated: bool | None = None
    kinds: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    tiers: Sequence[str] | None = None


def list_facts(view: View, wanted: FactFilter, first: int, after: str | None = None) -> Page[FactRow]:
    view, (last,) = resume(view, first, after, [""])
    subjects, objects = _keys_by_project(view, wanted.subject, wanted.object)
    predicate = None if wanted.predicate is None else predicate_key(wanted.predicate)
    value = None if wanted.object is None else value_key(wanted.object)
    index: str | None
    if wanted.subject is not None and predicate is not None:
        index, starts = "slot", [(project, triple_slot(key, predicate)) for project, key in subjects.items()]
    elif wanted.subject is not None:
        index, starts = "subject_key", list(subjects.items())
    elif value is not None:
        index, starts = "object_key", sorted({*objects.items(), *((project, value) for project in view.projects)})
    else:
        index = None if predicate is None else "predicate_key"
        starts = [(each, predicate or "") for each in view.projects]
    negated = False if wanted.negated is None and (predicate, value) != (None, None) else wanted.negated
    tests = {
        "predicate": ("f.predicate_key = $predicate", predicate),
        "value": (_HAS_OBJECT, value),
        "negated": ("f.negated = $negated", negated),
        "kinds": ("f.kind IN $kinds", wanted.kinds),
        "tiers": ("f.tier IN $tiers", wanted.tiers),
        "tags": ("all(tag IN $tags WHERE tag IN f.tags)", wanted.tags),
    }
    parameters = {name: given for name, (_, given) in tests.items() if given is not None}
    anchors = [
        {"project": project, "key": key, "object": objects.get(project), "last": last} for project, key in starts
    ]
    found = _walk(view, index, anchors, [tests[name][0] for name in parameters], first, parameters)
    return _page(view, [row for rows in found for row in rows], first)


def facts_of_entities(
    view: View, keys_and_lasts: Sequence[tuple[str, str]], first: int
) -> dict[tuple[str, str], Page[FactRow]]:
    """For each entity key and ordinal to go on from, the facts that have the entity at either end."""
    anchors = [
        {"project": project, "key": key, "last": last} for key, last in keys_and_lasts for project in view.projects
    ]
    found: dict[tuple[str, str], list[FactRow]] = defaultdict(list)
    for index, tests in (("subject_key", []), ("object_key", ["f.value IS NULL"])):
        for anchor, rows in zip(anchors, _walk(view, index, anchors, tests, first, {}), strict=True):
            found[anchor["key"], anchor["last"]] += rows
    return {each: _page(view, found[each], first) for each in keys_and_lasts}


def _keys_by_project(view: View, *names: str | None) -> list[dict[str, str]]:
    given = [name for name in names if name is not None]
    resolved = dict(zip(given, resolve(view, given), strict=True)) if given else {}
    return [{each["project"]: each["key"] for each in resolved[name]} if name is not None else {} for name in names]


def _walk(
    view: View, index: str | None, anchors: Sequence[Row], tests: Sequence[str], first: int, parameters: dict[str, Any]
) -> list[list[FactRow]]:
    columns = ["project", *([index] if index else []), "ordinal"]
    conditions = [*([f"f.{index} = row.key"] if index else []), view.visible("f"), *tests]
    return view.column(
        f"UNWIND $anchors AS row RETURN COLLECT {{ MATCH (f:Fact) USING INDEX f:Fact({', '.join(columns)}) "
        f"WHERE f.project = row.project AND f.ordinal > row.last AND f.ordinal < $end AND {' AND '.join(conditions)} "
        f"WITH f ORDER BY {', '.join(f'f.{column}' for column in columns)} LIMIT $most "
        "RETURN properties(f) } AS facts",
        anchors=anchors,
        end=ordinal(view.valid_at + 1),
        most=first + 1,
        **parameters,
    )


def _page(view: View, rows: Sequence[FactRow], first: int) -> Page[FactRow]:
    distinct = {row["ordinal"]: row for row in rows}
    return page(view, [distinct[key] for key in sorted(distinct)], first, lambda row: [row["ordinal"]])
