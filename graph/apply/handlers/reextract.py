"""Reads stored observations again. What changes is recorded now, so earlier `knownAt` answers stay as they were."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....schema import bodies
from ....schema.bodies import Events, body_of
from ....schema.drafts import Findings
from ....schema.ids import derived_id
from ....schema.kinds import Role, Trust
from ....schema.model_findings import MODEL_RULES
from ....schema.rows import AssertionRow
from ...records.answers import answers_among
from ...records.facts.statements import Statement
from ...records.findings import as_prose, find_in_observations, link_mentions, record_extracted, statement_from
from ...records.withheld import without_withheld
from ...records.write import Write
from ...store.backend import Backend

# By id and text: a sentence may be forgotten before the transaction begins.
FindingsByText = dict[tuple[str, str], Findings]

# Two readings are the same if these are.
_MEANING = ("text", "kind", "subject", "predicate", "object", "value", "reason", "trust", "rule", "confidence")
_OBSERVATIONS = "UNWIND $ids AS id MATCH (o:Observation {id: id}) WHERE o.project = $project RETURN properties(o) AS o"
_STORED = """
MATCH (o:Observation {id: row}) WHERE o.project = $project AND o.recorded_to = $OPEN AND o.awaits_reading IS NULL
RETURN properties(o) AS observation, COLLECT {
  MATCH (a:Assertion)-[:SAID_IN]->(o) WHERE a.span IS NOT NULL AND a.reread IS NULL
  RETURN a {.*, ruled_on: EXISTS { (e:Ending {project: $project, claim: a.claim}) WHERE e.inferred IS NULL } OR EXISTS {
    MATCH (a)<-[:STATED_BY]-(f:Fact) MATCH (s:Signal {record: f.id})
    WHERE s.kind IN ['PIN', 'KEEP', 'UNHELPFUL'] OR s.score > 0.5
  }}
} AS assertions
"""


class _Extracted(AssertionRow):
    ruled_on: bool


def prepare(backend: Backend, events: Events[bodies.Reextract]) -> FindingsByText:
    project, ids = events[0].project, [each for event in events for each in event.body["observations"]]
    observations = [row["o"] for row in backend.graph.read(_OBSERVATIONS, ids=ids, project=project)]
    found = find_in_observations(backend, project, [as_prose(each) for each in observations])
    return {(each["id"], each["text"]): findings for each, findings in zip(observations, found, strict=True)}


def apply(write: Write, events: Events[bodies.Reextract]) -> None:
    stored = write.each([each for event in events for each in event.body["observations"]], _STORED)
    assertions = {row["observation"]["id"]: row["assertions"] for row in stored}
    observations = (row["observation"] for row in stored)
    read = [(o, write.prepared[o["id"], o["text"]]) for o in observations if (o["id"], o["text"]) in write.prepared]
    found = without_withheld(write, read)
    link_mentions(write, [(observation, findings.mentions) for observation, findings in found], first_time=False)

    extractor = write.backend.models.extractor()
    reduced = extractor.lacks_judge or extractor.lexicon_problem is not None
    answers = answers_among(write, [observation for observation, _ in found if observation["role"] == Role.ASSISTANT])
    new: list[Statement] = []
    same: list[Statement] = []
    dropped: list[_Extracted] = []
    for observation, findings in found:
        said = [statement_from(observation, "", fact) for fact in findings.facts]
        before = assertions[observation["id"]]
        # A reduced extractor is no judge of what a whole one found.
        settled = [each for each in before if reduced or _is_settled(each)]
        unsettled = {_meaning(each): each for each in before if each not in settled}
        for index, statement in enumerate(answers.of(observation["id"]).applied_to(said)):
            if kept := unsettled.pop(_meaning(body_of(statement.draft) | {"trust": statement.trust}), None):
                same.append(replace(statement, id=kept["id"], must_replace=False))
            elif not any(_overlap(statement.span or (0, 0), each["span"]) for each in settled):
                own_id = derived_id("fact", observation["id"], str(index), str(write.recorded_at))
                new.append(replace(statement, id=own_id))
        dropped += unsettled.values()
    write.each([each["id"] for each in dropped], "MATCH (a:Assertion {id: row}) SET a.reread = true")
    record_extracted(write, new, instead_of=dropped, still_found=same)


def _is_settled(assertion: _Extracted) -> bool:
    """Somebody has ruled on it, or a language model found it. Its sentence is then left alone."""
    ruled_on = assertion["ruled_on"] or "retracted_at" in assertion or "gaps" in assertion
    return bool(ruled_on or assertion["trust"] == Trust.APPROVED or assertion.get("rule") in MODEL_RULES)


def _meaning(fact: Mapping[str, Any]) -> tuple[object, ...]:
    return *(fact.get(name) for name in _MEANING), bool(fact.get("exclusive")), bool(fact.get("negated"))


def _overlap(span: Sequence[int], other: Sequence[int]) -> bool:
    return span[0] < other[1] and other[0] < span[1]
