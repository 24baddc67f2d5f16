"""Records what a model found in a passage. It has an agent's trust, so it can retire nothing that the user said."""

from collections.abc import Sequence
from dataclasses import replace

from ....schema import bodies
from ....schema.bodies import Events, EventWith, draft_of
from ....schema.drafts import FactDraft, Findings, FoundFact, Mention
from ....schema.ids import derived_id
from ....schema.kinds import Trust
from ....schema.rows import ObservationRow
from ...queries.excerpts import READABLE, excerpts_of
from ...records.echoes import without_echoes
from ...records.facts.statements import record_statements
from ...records.findings import link_mentions, statement_from, with_canonical_names
from ...records.withheld import without_withheld
from ...records.write import Write
from ...store.database import Row

_OBSERVATION = f"""
MATCH (o:Observation {{id: $id}}) WHERE o.project = $project AND {READABLE}
RETURN properties(o) AS observation,
  [(a:Assertion)-[:SAID_IN]->(o) WHERE a.span IS NOT NULL | a {{.span, .subject}}] AS read
"""
_MARK = """
MATCH (o:Observation {id: $id}) SET o.extracted = $hashes, o.extracted_all = $all
WITH o WHERE o.summarised_at IS NULL AND ($title IS NOT NULL OR $gist IS NOT NULL)
SET o.summary_title = $title, o.summary_gist = $gist, o.summarised_at = $now
"""


def apply(write: Write, events: Events[bodies.ModelFindings]) -> None:
    for event in events:
        found = write.run(_OBSERVATION, id=event.body["observation"])
        hashes = {excerpt.hash for row in found for excerpt in excerpts_of(row["observation"])}
        if event.body["hash"] in hashes:
            _record(write, event, found[0], hashes)
        else:  # The passage was forgotten while the model read it.
            write.backend.outbox.erase([event.id])


def _record(write: Write, event: EventWith[bodies.ModelFindings], found: Row, hashes: set[str]) -> None:
    observation: ObservationRow = found["observation"]
    body, extractor = event.body, write.backend.models.extractor()
    mentions = [extractor.canonical(name) or Mention(name, kind) for name, kind in body["entities"]]
    facts = [FoundFact(draft_of(FactDraft, fact), (start, end)) for fact, (start, end) in body["facts"]]
    facts = [with_canonical_names(extractor, fact) for fact in facts if _adds_something(fact, found["read"])]
    ((_, findings),) = without_withheld(write, [(observation, Findings(mentions, facts))])
    link_mentions(write, [(observation, findings.mentions)], first_time=False)
    statements = [
        replace(statement_from(observation, derived_id("fact", event.id, str(index)), fact), trust=Trust.AGENT)
        for index, fact in enumerate(findings.facts)
    ]
    record_statements(write, without_echoes(write, statements))
    done = {*observation.get("extracted", ()), body["hash"]}
    whole = len(findings.mentions) + len(findings.facts) == len(mentions) + len(facts)
    summary = {name: body.get(name) if whole else None for name in ("title", "gist")}
    write.run(_MARK, id=observation["id"], hashes=sorted(done), all=hashes <= done or None, **summary)


def _adds_something(fact: FoundFact, read: Sequence[Row]) -> bool:
    """Words that already gave a fact give another only if it brings the triple that the first lacks."""
    overlapping = [each for each in read if each["span"][0] < fact.span[1] and fact.span[0] < each["span"][1]]
    return not overlapping or (fact.draft.subject is not None and not any(each["subject"] for each in overlapping))
