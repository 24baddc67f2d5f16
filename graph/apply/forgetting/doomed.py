"""Working out everything that goes when some records are forgotten. It only reads, so a preview can share it."""

from collections.abc import Callable, Sequence

from ...records.doomed import Doomed
from ...records.facts.targets import ASSERTIONS_IN_SLOT_OF_ID, same_fact
from ...records.merges import ASSERTIONS_NAMING
from ...store.database import Row
from .derived import OTHER_LABELS

Run = Callable[..., list[Row]]

_SAID_IN = """
UNWIND $ids AS id MATCH (a:Assertion)-[:SAID_IN]->(:Observation {id: id})
WHERE a.span IS NOT NULL OR a.rule IS NOT NULL RETURN id AS observation, properties(a) AS assertion
"""
_DRAWN_FROM = """
UNWIND $gone + $cut AS id MATCH (a:Assertion)-[link:DRAWS_ON]->(:Observation {id: id}) WHERE link.quoted OR id IN $gone
RETURN properties(a) AS assertion
"""
_SOURCES = """
UNWIND $ids AS id MATCH (a:Assertion {id: id})-[:SAID_IN]->(o:Observation)
RETURN o.id AS id, o.text AS text, collect([a.span, a.text]) AS statements
"""


def find_doomed(run: Run, ids: Sequence[str]) -> Doomed:
    """`run` binds `$project`."""
    doomed = Doomed()
    labels = ["Observation", "Entity", "Session", "Exchange", *OTHER_LABELS]
    lookup = " UNION ALL ".join(
        f"MATCH (n:{label}) WHERE n.id IN $ids AND n.project = $project "
        f"RETURN n.id AS id, '{label}' AS label, coalesce(n.canonical, n.key) AS key"
        for label in labels
    )
    found = {row["id"]: row for row in run(lookup, ids=list(ids))}
    for record_id in dict.fromkeys(ids):
        if record_id in found:
            _add_record(run, doomed, found[record_id])
        elif assertions := same_fact(run(ASSERTIONS_IN_SLOT_OF_ID, id=record_id)):
            doomed.add_assertions(assertions)
        else:
            doomed.unknown.append(record_id)
    _add_source_sentences(run, doomed)
    doomed.add_assertions([row["assertion"] for row in run(_SAID_IN, ids=list(doomed.observations))])
    drawn = run(_DRAWN_FROM, gone=list(doomed.observations), cut=list(doomed.cuts))
    doomed.add_assertions([row["assertion"] for row in drawn])
    return doomed


def _add_record(run: Run, doomed: Doomed, record: Row) -> None:
    key = record["key"]
    if record["label"] == "Observation":
        doomed.observations.add(record["id"])
    elif record["label"] == "Entity":
        doomed.entity_keys.add(key)
        doomed.add_assertions([row["assertion"] for row in run(ASSERTIONS_NAMING, key=key)])
    elif record["label"] == "Exchange":
        held = run("MATCH (:Exchange {id: $id})-[:HOLDS]->(o) RETURN o.id AS id", id=record["id"])
        doomed.observations.update(row["id"] for row in held)
    elif record["label"] == "Session":
        doomed.session_keys.add(key)
        members = run("MATCH (:Session {id: $id})-[:HAS]->(o:Observation) RETURN o.id AS id", id=record["id"])
        doomed.observations.update(row["id"] for row in members)
        stated = run(
            "MATCH (a:Assertion {project: $project, session: $key}) WHERE a.slot IS NOT NULL RETURN properties(a) AS a",
            key=key,
        )
        doomed.add_assertions([row["a"] for row in stated])
    else:
        doomed.others[record["label"]].append(record["id"])


def _add_source_sentences(run: Run, doomed: Doomed) -> None:
    for source in run(_SOURCES, ids=list(doomed.assertions)):
        spans = []
        for span, text in source["statements"]:
            if span:
                spans.append((span[0], span[1]))
            elif (start := source["text"].find(text)) >= 0:
                spans.append((start, start + len(text)))
        if spans and source["id"] not in doomed.observations:
            doomed.cuts[source["id"]], doomed.texts[source["id"]] = spans, source["text"]
    add_statements_in_cuts(run, doomed)


def add_statements_in_cuts(run: Run, doomed: Doomed) -> None:
    """Whatever else was drawn from an erased sentence would repeat it."""
    for row in run(_SAID_IN, ids=list(doomed.cuts)):
        span = row["assertion"].get("span")
        if span and any(start < span[1] and span[0] < end for start, end in doomed.cuts[row["observation"]]):
            doomed.add_assertions([row["assertion"]])
