"""Reads stored observations again. What changes is recorded now, so earlier `knownAt` answers stay as they were."""

from collections.abc import Mapping, Sequence
from typing import Any

from ....schema import bodies
from ....schema.bodies import Events, body_of, draft_of
from ....schema.drafts import Findings, FoundFact, ObservationDraft
from ....schema.ids import derived_id
from ....schema.kinds import Trust
from ....schema.model_findings import MODEL_RULES
from ....schema.rows import AssertionRow, ObservationRow
from ...queries.forgotten import MARK
from ...records.findings import find_in_observations, link_mentions, record_extracted, statement_from
from ...records.withheld import without_withheld
from ...records.write import Write
from ...store.backend import Backend

# Two readings are the same if these are.
_MEANING = ("text", "kind", "subject", "predicate", "object", "value", "negated", "reason")
_OBSERVATIONS = "UNWIND $ids AS id MATCH (o:Observation {id: id}) WHERE o.project = $project RETURN properties(o) AS o"
_STORED = """
MATCH (o:Observation {id: row}) WHERE o.project = $project AND o.recorded_to = $OPEN
RETURN properties(o) AS observation, COLLECT {
  MATCH (a:Assertion)-[:SAID_IN]->(o) WHERE a.span IS NOT NULL AND a.reread IS NULL
  RETURN a {.*, ended: EXISTS { (:Ending {project: $project, claim: a.claim}) }}
} AS assertions
"""


class _Extracted(AssertionRow):
    ended: bool


def prepare(backend: Backend, events: Events[bodies.Reextract]) -> dict[tuple[str, str], Findings]:
    """By id and text: a sentence may be forgotten before the transaction begins."""
    project, ids = events[0].project, [each for event in events for each in event.body["observations"]]
    observations = [row["o"] for row in backend.graph.read(_OBSERVATIONS, ids=ids, project=project)]
    found = find_in_observations(backend, project, [_as_prose(each) for each in observations])
    return {(each["id"], each["text"]): findings for each, findings in zip(observations, found, strict=True)}


def _as_prose(observation: ObservationRow) -> ObservationDraft:
    """The mark of a forgotten sentence is no part of the next one. Line breaks of its length keep the spans right."""
    return draft_of(ObservationDraft, observation | {"text": observation["text"].replace(MARK, "\n" * len(MARK))})


def apply(write: Write, events: Events[bodies.Reextract]) -> None:
    stored = write.each([each for event in events for each in event.body["observations"]], _STORED)
    assertions = {row["observation"]["id"]: row["assertions"] for row in stored}
    observations = (row["observation"] for row in stored)
    read = [(o, write.prepared[o["id"], o["text"]]) for o in observations if (o["id"], o["text"]) in write.prepared]
    found = without_withheld(write, read)
    link_mentions(write, [(observation, findings.mentions) for observation, findings in found], first_time=False)

    statements, dropped = [], []
    extractor = write.backend.models.extractor()
    reduced = extractor.reduced or extractor.lexicon_problem is not None
    for observation, findings in found:
        new, gone = _difference(assertions[observation["id"]], findings, reduced)
        ids = (derived_id("fact", observation["id"], str(index), str(write.recorded_at)) for index in range(len(new)))
        statements += [statement_from(observation, each, fact) for each, fact in zip(ids, new, strict=True)]
        dropped += gone
    write.each([each["id"] for each in dropped], "MATCH (a:Assertion {id: row}) SET a.reread = true")
    record_extracted(write, statements, instead_of=dropped)


def _difference(
    assertions: Sequence[_Extracted], findings: Findings, reduced: bool
) -> tuple[list[FoundFact], list[_Extracted]]:
    """The facts to add, and the assertions to retract. A reduced extractor is no judge of what a whole one found."""
    settled = [each for each in assertions if reduced or _is_settled(each)]
    meanings = {_meaning(each) for each in assertions}
    new = [
        fact
        for fact in findings.facts
        if _meaning(body_of(fact.draft)) not in meanings
        and not any(_overlap(fact.span, each["span"]) for each in settled)
    ]
    still_found = {_meaning(body_of(fact.draft)) for fact in findings.facts}
    return new, [each for each in assertions if each not in settled and _meaning(each) not in still_found]


def _is_settled(assertion: _Extracted) -> bool:
    """Somebody has ruled on it, or a model found it. Its sentence is then left alone."""
    ruled_on = assertion["ended"] or "retracted_at" in assertion or "gaps" in assertion
    return bool(ruled_on or assertion["trust"] == Trust.APPROVED or assertion.get("rule") in MODEL_RULES)


def _meaning(fact: Mapping[str, Any]) -> tuple[object, ...]:
    return *(fact.get(name) for name in _MEANING), bool(fact.get("exclusive"))


def _overlap(span: Sequence[int], other: Sequence[int]) -> bool:
    return span[0] < other[1] and other[0] < span[1]
