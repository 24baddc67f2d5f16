"""Reading the links of entities and records.

Neo4j takes seconds to plan a statement with many patterns, so these are plain, and Python tells the kinds apart.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ...extractors.entities.code_names import looks_like_code
from ...schema.files import path_and_name
from ...schema.names import entity_key
from ..queries.exchanges import in_view
from ..queries.view import View, believed, holds
from .changes import CHANGES, MENTIONED
from .code import Code
from .kinds import ENTITY, EXCHANGE, FACT, OBSERVATION, Direction, Link, Node
from .ties import NAMED

# A commit of more files than this joins things that share nothing. A conversation leads on to no more.
_WIDEST = 20
_MOST_FACTS, _MOST_MENTIONS, _LATELY = 50, 100, 500

_ENTITIES = "UNWIND $given.keys AS key UNWIND $projects AS project MATCH (e:Entity {project: project, key: key})"
_TRIPLES = {Direction.OUT: "-[:SUBJECT_OF]->", Direction.IN: "<-[:OBJECT]-", Direction.BOTH: "-[:SUBJECT_OF|OBJECT]-"}
# With its number of triples, and whether it has other links.
_END = "[type(link), e.key, COUNT { (e)-[:SUBJECT_OF|OBJECT]-() }, COUNT { (e)-[:ABOUT|MENTIONS|MERGED_INTO]-() } > 0]"
_ENDS_OF_FACT = f"[(r)-[link:SUBJECT_OF|OBJECT|ABOUT]-(e) | {_END}]"
_ABOUT = f"""
{_ENTITIES} CALL (e) {{
  MATCH (e)<-[link:ABOUT|OBJECT]-(r:Fact) WHERE {believed("r")} AND NOT r.negated AND r.valid_from <= $v
    AND CASE WHEN {holds("r")} THEN type(link) = 'ABOUT' AND {{visible}} ELSE EXISTS {{
      MATCH (r)<-[by:SUPERSEDES]-(next) WHERE by.recorded_at <= $k AND {holds("next")}
    }} END
  RETURN r ORDER BY r.ordinal DESC LIMIT {_MOST_FACTS}
}}
RETURN collect([key, r.version_id, r.valid_from, {holds("r")}])
"""
_EVERY_MENTION = f"MATCH (e)<-[m:MENTIONS]-(o) WHERE {MENTIONED} RETURN o ORDER BY o.at DESC, o.id"
_LATE_MENTIONS = f"""
MATCH (o:Observation) USING INDEX o:Observation(project, at) WHERE o.project = $project AND o.at < $before
WITH e, o ORDER BY o.project DESC, o.at DESC, o.id LIMIT {_LATELY}
MATCH (o)-[m:MENTIONS]->(e) WHERE {MENTIONED} RETURN o ORDER BY o.at DESC, o.id"""
_MENTIONS = f"""
{_ENTITIES} CALL (e) {{ {{found}} LIMIT {_MOST_MENTIONS} }}
WITH key, o, {CHANGES} AND (e.name IN o.files OR any(each IN o.symbols WHERE each ENDS WITH '#' + e.name)) AS changed
WITH key, o, changed, o.role <> 'TOOL' AND NOT 'summary' IN coalesce(o.tags, []) AS spoken,
  [(o)<-[:FIXES|CHANGED]-(fix) WHERE fix.recorded_at <= $k AND fix.at < $before | fix.failure] AS failures
RETURN collect([key, o.id, o.at, coalesce(changed, false), size(o.files), spoken, failures,
  head([(x)-[held:HOLDS]->(o) WHERE held.recorded_at <= $k | [x.id, x.at, x.commit IS NOT NULL]])])
"""
_RECORDS = """
UNWIND $given.ids AS id OPTIONAL MATCH (fact:Fact {version_id: id}) OPTIONAL MATCH (exchange:Exchange {id: id})
OPTIONAL MATCH (turn:Observation {id: id}) WITH id, coalesce(fact, exchange, turn) AS r
"""
_SEEN = f"""CASE WHEN n:Fact THEN {believed("n")} AND NOT n.negated AND n.valid_from <= $v
  WHEN n:Observation THEN n.recorded_to > $k AND n.at < $before AND coalesce(n.expires_at, $OPEN) > $v
  ELSE n.at < $before END"""
_FAR = f"labels(n)[0], coalesce(n.version_id, n.id), coalesce(n.valid_from, n.at), coalesce({holds('n')}, true)"
_OPENED = f"""{_RECORDS}
RETURN collect([id, coalesce({holds("r")}, true), r.role,
  [(r)-[link:SUBJECT_OF|OBJECT|ABOUT|MENTIONS]-(e) WHERE coalesce(link.recorded_at <= $k, true)
    AND coalesce(r.role <> 'TOOL' OR e.kind IN ['file', 'error'], true) | {_END}],
  [(r)-[link:SUPERSEDES|EVIDENCE|LED_TO|REVERTS|REVISITS]-(n) WHERE link.recorded_at <= $k AND {_SEEN}
    AND CASE WHEN n:Exchange THEN {in_view("n")} ELSE NOT 'commit' IN coalesce(n.tags, []) END
    | [type(link), startNode(link) = r, {_FAR}]],
  [(r)<-[link:HOLDS]-(n) WHERE link.recorded_at <= $k | ['HOLDS', false, {_FAR}]],
  [(r)-[one:HOLDS|EVIDENCE]->(o)<-[link:HOLDS|EVIDENCE|FIXES]-(n) WHERE type(one) <> type(link)
    AND one.recorded_at <= $k AND coalesce(link.recorded_at, n.recorded_at) <= $k AND o.recorded_to > $k AND {_SEEN}
    | [type(link), o.id, {_FAR}]],
  [(r)-[link:HOLDS|FIXES]-(near)-[:CHANGED*0..1]->(o) WHERE coalesce(link.recorded_at, near.recorded_at) <= $k
    AND near.at < $before AND o.recorded_to > $k AND {CHANGES} | [o.files, coalesce(o.symbols, [])]]
])
"""
_OF_FACTS = {"SUBJECT_OF": "has the subject", "OBJECT": "has the object", "ABOUT": "is about"}
_OF_EXCHANGES = {"LED_TO": "led to", "REVERTS": "reverts", "REVISITS": "comes back to"}


class Found(NamedTuple):
    """A link, with what is known of its new end. Its entities have the keys under which they were stored."""

    link: Link
    # Of a record: what equally good ones are sorted by.
    order: tuple[int, str] = (0, "")
    # Of an entity.
    triples: int = 0
    has_other_links: bool = True


def triples_of(
    view: View, keys: Sequence[str], direction: Direction, most: int, **narrowed: Sequence[str] | None
) -> list[tuple[Node, list[Found]]]:
    """The earliest first. `narrowed` are the versions `seen`, the `predicates` wanted, and the keys to lead `to`."""
    (rows,) = view.column(
        f"""{_ENTITIES} MATCH (e){_TRIPLES[direction]}(r) WHERE NOT r.negated AND {view.visible("r")}
        AND CASE WHEN r.version_id IN $given.seen OR NOT r.predicate_key IN $given.predicates THEN false
          WHEN $given.to IS NULL OR r.about IS NOT NULL THEN true
          ELSE r.subject_key IN $given.to OR r.object_key IN $given.to END
        WITH DISTINCT r ORDER BY r.ordinal LIMIT $most RETURN collect([r.version_id, r.ordinal, {_ENDS_OF_FACT}])""",
        given={"keys": list(keys), **narrowed},
        most=most,
    )
    return [
        (fact, [_end(fact, _OF_FACTS[kind], *end)._replace(order=(0, ordinal)) for kind, *end in sorted(ends)[::-1]])
        for version, ordinal, ends in rows
        for fact in [Node(FACT, version)]
    ]


def facts_about(view: View, keys: Sequence[str]) -> Iterator[Found]:
    """Those that hold, and those that were replaced by one that does."""
    query = _ABOUT.replace("{visible}", view.visible("r"))
    for key, version, at, is_current in view.column(query, given={"keys": list(keys)})[0]:
        yield _record(Node(FACT, version), "is about" if is_current else "was about", Node(ENTITY, key), at)


def mentions_of(view: View, keys: Sequence[str], starts: Sequence[str], hubs: Sequence[str]) -> Iterator[Found]:
    """A wide commit is found only from where the walk `starts`.

    Where the project's latest observations have enough of a hub's mentions, its thousands of others are not read.
    """

    def read(found: str, wanted: Sequence[str]) -> list[list[Any]]:
        return view.column(_MENTIONS.replace("{found}", found), given={"keys": list(wanted)})[0] if wanted else []

    late = read(_LATE_MENTIONS, hubs)
    served = {key for key, count in Counter(row[0] for row in late).items() if count == _MOST_MENTIONS}
    rows = [*(row for row in late if row[0] in served), *read(_EVERY_MENTION, [k for k in keys if k not in served])]
    for key, said, at, changed, files, spoken, failures, holder in rows:
        entity = Node(ENTITY, key)
        if changed and holder and (files <= _WIDEST or key in starts):
            yield _record(Node(EXCHANGE, holder[0]), "changed", entity, holder[1])
        elif spoken and not changed:
            yield _record(
                Node(EXCHANGE, holder[0]) if holder and holder[2] else Node(OBSERVATION, said), "names", entity, at
            )
        for failure in failures:
            if changed or failure == said:
                yield _record(Node(OBSERVATION, failure), "was fixed in" if changed else "reported", entity, at)


def links_of(view: View, records: Sequence[Node]) -> Iterator[Found]:
    """To entities, and to further records."""
    by_id = {record.id: record for record in records}
    for id, is_current, role, ends, direct, holders, beyond, changes in view.column(
        _OPENED, given={"ids": list(by_id)}
    )[0]:
        record = by_id[id]
        for kind, *end in sorted(ends)[::-1]:
            if kind == "MENTIONS":
                yield _end(record, "reported" if role == "TOOL" else "names", *end)
            elif is_current or kind != "SUBJECT_OF":
                yield _end(record, _OF_FACTS[kind] if is_current else "was about", *end)
        yield from _changed(record, changes)
        for kind, is_source, label, far_id, at, far_is_current in (*direct, *holders):
            far = Node(label, far_id)
            if kind == "HOLDS":
                yield Found(Link(record, "was fixed during" if role == "TOOL" else "is part of", far), (-at, far_id))
            # What no longer holds is reached only as what something that holds replaced.
            elif (is_current, far_is_current) == ((is_source, not is_source) if kind == "SUPERSEDES" else (True, True)):
                verb = {"SUPERSEDES": "replaced", "EVIDENCE": "was stated in", **_OF_EXCHANGES}[kind]
                yield Found(Link(record, verb, far) if is_source else Link(far, verb, record), (-at, far_id))
        for kind, turn, label, far_id, at, far_is_current in beyond if is_current else ():
            if kind == "FIXES":
                yield _record(Node(OBSERVATION, turn), "was fixed during", record, at)
            elif kind == "HOLDS":
                yield Found(Link(record, "came up in", Node(label, far_id)), (-at, far_id))
            elif far_is_current:
                yield _record(Node(label, far_id), "came up in", record, at)


def ties_of(view: View, codes: Iterable[Code]) -> Iterator[Found]:
    """From the facts that hold to the files that they are tied to without naming them."""
    for code in (each for each in codes if view.holds(each.fact)):
        fact = Node(FACT, code.fact["version_id"])
        for tie in (each for each in code.ties if each.why != NAMED):
            yield _record(fact, "is tied to", Node(ENTITY, entity_key(tie.path)), code.fact["valid_from"])


def _changed(record: Node, changes: Sequence[list[Any]]) -> Iterator[Found]:
    narrow = [change for change in changes if len(change[0]) <= _WIDEST]
    files = sorted({file for listed, _ in narrow for file in listed})
    symbols = sorted({path_and_name(each)[1] for _, listed in narrow for each in listed if record.label == EXCHANGE})
    for name in [*files, *filter(looks_like_code, symbols)][:_WIDEST]:
        yield Found(
            Link(record, "changed" if record.label == EXCHANGE else "was fixed in", Node(ENTITY, entity_key(name)))
        )


def _end(record: Node, verb: str, key: str, triples: int, has_other_links: bool) -> Found:
    return Found(Link(record, verb, Node(ENTITY, key)), triples=triples, has_other_links=has_other_links)


def _record(record: Node, verb: str, near: Node, at: int) -> Found:
    return Found(Link(record, verb, near), (-at, record.id))
