"""Changing the ledger: a proposal, then its review."""

from dataclasses import replace

from ....schema import bodies
from ....schema.bodies import Events, EventWith
from ....schema.drafts import FactDraft
from ....schema.errors import Conflict, Forbidden
from ....schema.kinds import FactKind, Trust
from ....schema.times import OPEN
from ....schema.work.ledger import DEFAULT_TOPIC, approved_fact_id, kind_of_topic
from ...records.facts.endings import add_gaps, end_fact
from ...records.facts.slots import refresh_slots
from ...records.facts.statements import Statement, record_statements
from ...records.facts.targets import assertions_of
from ...records.findings import interpret
from ...records.write import Write
from ...store.database import Row
from ..queries.ledger import entries_from, proposal_named
from .goals import node_of

_PROPOSAL_FIELDS = ("text", "topic", "reason", "replaces", "session", "host", "source")
_CREATE_REVIEW = """
MATCH (p:Proposal {id: $review.proposal})
CREATE (r:Review {project: $project, recorded_at: $now})-[:OF]->(p) SET r += $review
"""


def record_proposals(write: Write, events: Events[bodies.Propose]) -> None:
    """Someone proposes a fact for the ledger, a new wording for one, or its retirement."""
    for event in events:
        if "replaces" in event.body:
            assertions_of(write, event.body["replaces"])
    write.each(
        [node_of(event, _PROPOSAL_FIELDS) for event in events],
        "CREATE (p:Proposal {project: $project, recorded_at: $now}) SET p += row, "
        "p.topic = coalesce(row.topic, COLLECT { MATCH (r:Review {fact: row.replaces}) RETURN r.topic }[0], $topic)",
        topic=DEFAULT_TOPIC,
    )


def record_reviews(write: Write, events: Events[bodies.Review]) -> None:
    """A person approves or rejects a proposal. Nothing else makes an approved fact."""
    for event in events:
        body = event.body
        if not body.get("reviewer"):
            raise Forbidden("A review needs the review token. Use `everwhen review`.")
        proposal = proposal_named(write.run, write.project, body["proposal"])
        if earlier := proposal["review"]:
            verdict = "approved" if earlier["approved"] else "rejected"
            raise Conflict(f"The proposal was already {verdict} by {earlier['by']}. To change that, propose again.")
        review = {
            "id": event.id,
            "proposal": proposal["id"],
            "approved": body["approved"],
            "note": body.get("note"),
            "topic": body.get("topic", proposal["topic"]),
            "by": body.get("by", event.author),
            "at": body.get("at", event.accepted_at),
        }
        write.run(_CREATE_REVIEW, review=review | (_enact(write, event, proposal, review) if body["approved"] else {}))


def _enact(write: Write, event: EventWith[bodies.Review], proposal: Row, review: Row) -> Row:
    text, target = event.body.get("text", proposal.get("text")), proposal.get("replaces")
    retires, whole_fact = _retire_wording(write, target, review["at"]) if target else (None, None)
    if text is None:
        if whole_fact:
            assertions = assertions_of(write, whole_fact)
            refresh_slots(write, {end_fact(write, event.id, assertions, review["at"], int(Trust.APPROVED))})
        return {"retires": retires}
    kind = kind_of_topic(review["topic"]) or FactKind.FACT
    found = interpret(write.backend, FactDraft(text, kind=kind), review["at"])
    # What was approved holds from then until a review ends it, whatever dates its text mentions.
    draft = replace(
        found.draft,
        text=text,
        kind=kind,
        valid_from=review["at"],
        valid_to=None,
        confidence=None,
        supersedes=whole_fact,
        reason=proposal.get("reason"),
        tags=(review["topic"],),
        source=proposal.get("source"),
    )
    fact_id = approved_fact_id(proposal["id"])
    origin: Row = {"machine": event.machine, "recorded_by": review["by"] or None}
    record_statements(write, [Statement(fact_id, draft, review["at"], event.position, Trust.APPROVED, **origin)])
    return {"fact": fact_id, "retires": retires}


def _retire_wording(write: Write, target: str, at: int) -> tuple[str | None, str | None]:
    """The entry that goes, and the fact to end with it. Two entries can state one fact, which then lives on."""
    stated = {each["id"] for each in assertions_of(write, target)}
    entries = entries_from(write.run, projects=[write.project], v=OPEN - 1, k=write.recorded_at, on_branch="")
    ids = [entry["id"] for entry in entries if entry["id"] in stated]
    if target not in ids and write.run("MATCH (r:Review {fact: $id}) RETURN r.id", id=target) and not ids:
        raise Conflict(f"{target} has left the ledger since this was proposed. Reject it, and propose again.")
    entry = target if target in ids else next(iter(ids), None)
    if entry is None or len(ids) == 1:
        return entry, target
    add_gaps(write, {entry: [(at, OPEN)]})
    refresh_slots(write, {each["slot"] for each in assertions_of(write, entry)})
    return entry, None
