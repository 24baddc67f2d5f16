"""Taking back what a turn decided, when it was stored before it was rewound."""

from collections.abc import Collection
from contextlib import suppress

from ...schema.errors import Conflict, Forbidden, GraphUnavailable, NotFound
from .sink import Sink
from .summary import REPLACED

_FACTS = """query($project: String!, $id: ID!) { record(project: $project, id: $id) {
  ... on Observation { facts(first: 1000) { id trust statements(first: 1000) { observationId } } } } }"""
_RETRACT = """mutation($project: String!, $id: ID!) {
  retractFact(project: $project, id: $id, wait: false) { state } }"""


def retract_facts_of(observation_ids: Collection[str], project: str, sink: Sink) -> None:
    """A fact that was also stated elsewhere, or approved, stays."""
    try:
        sink.client.wait_until_applied()
        records = [sink.client.execute(_FACTS, project=project, id=each)["record"] for each in observation_ids]
    except GraphUnavailable:
        sink.warn("If its rewound turns were stored before, their facts hold until you import it with Neo4j up.")
        return
    facts = [fact for record in records if record for fact in record["facts"]]
    standing = {
        fact["id"]
        for fact in facts
        if fact["trust"] == "APPROVED"
        or any(each["observationId"] not in observation_ids for each in fact["statements"])
    }
    for fact_id in sorted({fact["id"] for fact in facts} - standing):
        with suppress(Conflict, Forbidden, NotFound):
            sink.client.execute(_RETRACT, project=project, id=fact_id)
            sink.count(REPLACED, project, 1)
