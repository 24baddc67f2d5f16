"""Listing the facts that hold. Each listing walks an index in order and stops when its page is full."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...schema.claims import ordinal, triple_slot, value_key
from ...schema.names import predicate_key
from ...schema.rows import FactRow
from ..store.database import Row
from .entities import resolve
from .names import member_ids
from .paging import Page, counting, page, resume
from .view import View

_ABOUT = "MATCH (:Entity {project: row.project, key: row.key})<-[:ABOUT]-(f:Fact)"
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
    about: str | None = None
    branch: str | None = None
    source: str | None = None
    trust: Sequence[int] | None = None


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
        "trust": ("f.trust IN $trust", wanted.trust),
        "said_on": (f"({_stated('a.branch = $said_on')} OR $said_on IN f.unlanded_on)", wanted.branch),
        "source": (_stated("a.source STARTS WITH $source"), wanted.source),
    }
    parameters: Row = {name: given for name, (_, given) in tests.items() if given is not None}
    conditions = [tests[name][0] for name in parameters]
    if wanted.about is not None:
        parameters["about"] = member_ids(view, wanted.about)
    anchors = [
        {"project": project, "key": key, "object": objects.get(project), "last": last} for project, key in starts
    ]
    matching = _matching(view, index, conditions, wanted.about is not None, or_abandoned=wanted.branch is not None)
    found = _walk(view, matching, index, anchors, first, parameters)
    return _page(view, [row for rows in found for row in rows], first, _total(view, [matching], anchors, parameters))


def facts_of_entities(
    view: View, keys_and_lasts: Sequence[tuple[tuple[str, ...], str]], first: int
) -> dict[tuple[tuple[str, ...], str], Page[FactRow]]:
    """For each entity's keys and an ordinal to go on from, the facts that have it at an end or are about it."""
    anchors = {
        (keys, last): [{"project": project, "key": key, "last": last} for key in keys for project in view.projects]
        for keys, last in keys_and_lasts
    }
    owners = [each for each, own in anchors.items() for _ in own]
    ends = {"subject_key": [], "object_key": ["f.value IS NULL"]}
    matches: dict[str | None, str] = {index: _matching(view, index, tests) for index, tests in ends.items()}
    matches[None] = f"{_ABOUT} WHERE f.ordinal > row.last AND {view.visible('f')}"
    found: dict[tuple[tuple[str, ...], str], list[FactRow]] = defaultdict(list)
    for index, matching in matches.items():
        lists = _walk(view, matching, index, [anchor for own in anchors.values() for anchor in own], first, {})
        for owner, rows in zip(owners, lists, strict=True):
            found[owner] += rows
    return {
        each: _page(view, found[each], first, _total(view, list(matches.values()), own, {}))
        for each, own in anchors.items()
    }


def _stated(condition: str) -> str:
    """Cypher: it is true of any of the version's statements."""
    return f"EXISTS {{ (f)-[stated:STATED_BY]->(a) WHERE stated.recorded_at <= $k AND {condition} }}"


def _keys_by_project(view: View, *names: str | None) -> list[dict[str, str]]:
    given = [name for name in names if name is not None]
    resolved = dict(zip(given, resolve(view, given), strict=True)) if given else {}
    return [{each["project"]: each["key"] for each in resolved[name]} if name is not None else {} for name in names]


def _columns(index: str | None) -> list[str]:
    return ["project", *([index] if index else []), "ordinal"]


def _matching(
    view: View, index: str | None, tests: Sequence[str], from_entities: bool = False, or_abandoned: bool = False
) -> str:
    """Cypher: each version `f` after the anchor `row`."""
    start = f"MATCH (f:Fact) USING INDEX f:Fact({', '.join(_columns(index))})"
    if from_entities:
        start = "UNWIND $about AS id MATCH (:Entity {id: id})-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) WITH DISTINCT f, row"
    conditions = [*([f"f.{index} = row.key"] if index else []), view.visible("f", or_abandoned), *tests]
    within = "f.project = row.project AND f.ordinal > row.last AND f.ordinal < $end"
    return f"{start} WHERE {within} AND {' AND '.join(conditions)}"


def _walk(
    view: View, matching: str, index: str | None, anchors: Sequence[Row], first: int, parameters: dict[str, Any]
) -> list[list[FactRow]]:
    return view.column(
        f"UNWIND $anchors AS row RETURN COLLECT {{ {matching} "
        f"WITH f ORDER BY {', '.join(f'f.{column}' for column in _columns(index))} LIMIT $most "
        "RETURN properties(f) } AS facts",
        anchors=anchors,
        end=ordinal(view.valid_at + 1),
        most=first + 1,
        **parameters,
    )


def _total(view: View, matches: Sequence[str], anchors: Sequence[Row], parameters: Row) -> Callable[[], int]:
    found = " UNION ".join(f"{matching} RETURN f" for matching in matches)
    return counting(
        view,
        f"UNWIND $anchors AS row CALL (row) {{ {found} }} WITH DISTINCT f.ordinal AS ordinal",
        anchors=[anchor | {"last": ""} for anchor in anchors],
        end=ordinal(view.valid_at + 1),
        **parameters,
    )


def _page(view: View, rows: Sequence[FactRow], first: int, total: Callable[[], int]) -> Page[FactRow]:
    distinct = {row["ordinal"]: row for row in rows}
    return page(view, [distinct[key] for key in sorted(distinct)], first, lambda row: [row["ordinal"]], total)
