"""Records what a model found in a passage. It has an agent's trust, so it can retire nothing that the user said."""

from collections.abc import Sequence
from dataclasses import replace

from ....extractors.facts.borrowing import lenders
from ....schema import bodies
from ....schema.bodies import Events, EventWith, draft_of
from ....schema.drafts import FactDraft, Findings, FoundFact, Mention
from ....schema.ids import derived_id
from ....schema.kinds import Trust
from ....schema.rows import ObservationRow
from ...queries.excerpts import READABLE, excerpts_of
from ...records.echoes import without_echoes
from ...records.facts.statements import Statement, record_statements
from ...records.findings import link_mentions, statement_from, with_canonical_names
from ...records.withheld import without_withheld
from ...records.write import Write
from ...store.database import Row

_OBSERVATIONS = f"""
MATCH (o:Observation {{id: row}}) WHERE o.project = $project AND {READABLE}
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
        body = event.body
        shown = [(body["observation"], body["hash"]), *body.get("read_with", ())]
        found = {row["observation"]["id"]: row for row in write.each(list(dict(shown)), _OBSERVATIONS)}
        hashes = {key: {each.hash for each in excerpts_of(row["observation"])} for key, row in found.items()}
        unchanged = [excerpt_hash in hashes.get(key, ()) for key, excerpt_hash in shown]
        if all(unchanged):
            own = found.pop(body["observation"])
            others = {key: found[key]["observation"]["text"] for key, _ in reversed(shown[1:])}
            _record(write, event, own, hashes[body["observation"]], others)
            continue
        # Something was forgotten while the model read it, and the answer may repeat that.
        write.backend.outbox.erase([event.id])
        if unchanged[0]:
            _mark(write, found[body["observation"]]["observation"], body["hash"], hashes[body["observation"]])


def _record(
    write: Write, event: EventWith[bodies.ModelFindings], found: Row, hashes: set[str], others: dict[str, str]
) -> None:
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
    record_statements(write, [_with_sources(each, observation, others) for each in without_echoes(write, statements)])
    whole = len(findings.mentions) + len(findings.facts) == len(mentions) + len(facts)
    _mark(write, observation, body["hash"], hashes, *((body.get("title"), body.get("gist")) if whole else ()))


def _with_sources(statement: Statement, observation: ObservationRow, others: dict[str, str]) -> Statement:
    """Forgetting a turn must reach the facts that have its words."""
    draft = statement.draft
    parts = (draft.text, draft.reason, draft.subject, draft.object, draft.value, *draft.alternatives)
    sources = lenders(" ".join(filter(None, parts)), observation["text"], others)
    return replace(statement, draws_on=tuple((each, True) for each in sources))


def _mark(
    write: Write,
    observation: ObservationRow,
    read: str,
    hashes: set[str],
    title: str | None = None,
    gist: str | None = None,
) -> None:
    done = {*observation.get("extracted", ()), read}
    write.run(_MARK, id=observation["id"], hashes=sorted(done), all=hashes <= done or None, title=title, gist=gist)


def _adds_something(fact: FoundFact, read: Sequence[Row]) -> bool:
    """Words that already gave a fact give another only if it brings the triple that the first lacks."""
    overlapping = [each for each in read if each["span"][0] < fact.span[1] and fact.span[0] < each["span"][1]]
    return not overlapping or (fact.draft.subject is not None and not any(each["subject"] for each in overlapping))
