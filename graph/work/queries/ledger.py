"""Reading proposals, their reviews, and the approved facts that hold."""

from collections.abc import Sequence

from ....schema.work.ledger import ProposalStatus, topic_order
from ...queries.paging import counting
from ...queries.view import View, holds, shown_project
from ...records.write import MissingTarget
from ...store.database import Row
from .tasks import Run

_CHOICES = 8
_REJECTIONS = 5
_REJECTION_TOLD_FOR = 14 * 86_400_000_000
_ENTRIES = f"""
UNWIND $projects AS project
MATCH (r:Review) WHERE r.project = project AND r.recorded_at <= $k AND r.approved AND r.at <= $v
RETURN properties(r) AS review, COLLECT {{
  MATCH (a:Assertion {{id: r.fact}})<-[:STATED_BY]-(f:Fact) WHERE {holds("f")}
  RETURN {{fact: properties(f), text: a.text, reason: a.reason}} LIMIT 1
}} AS held
"""
_PROPOSALS = "MATCH (p:Proposal) WHERE p.project = $project AND p.recorded_at <= $k AND p.at < $before"
_WITH_REVIEW = """
WITH p, COLLECT {
  MATCH (r:Review {proposal: p.id}) WHERE r.recorded_at <= $k AND r.at < $before RETURN properties(r)
}[0] AS review
WITH p, review,
  CASE WHEN review IS NULL THEN 'PENDING' WHEN review.approved THEN 'APPROVED' ELSE 'REJECTED' END AS status
"""


def entries_from(run: Run, **bound: object) -> list[Row]:
    """Each has the wording that was approved, which the fact may not: an earlier statement of it can come first."""
    rows = run(_ENTRIES, **bound)
    retired = {row["review"].get("retires") for row in rows}
    entries = [
        held | {name: review.get(name) for name in ("topic", "by", "at", "recorded_at")} | {"id": review["fact"]}
        for row in rows
        for review in [row["review"]]
        for held in row["held"]
        if review["fact"] not in retired
    ]
    return sorted(entries, key=lambda entry: (topic_order(entry["topic"]), entry["at"], entry["id"]))


def ledger_entries(view: View) -> list[Row]:
    return entries_from(view.read)


def list_proposals(view: View, statuses: Sequence[ProposalStatus], last: Sequence[object], most: int) -> list[Row]:
    """Oldest first, from after `last`, which is a time and an id."""
    return view.column(
        f"{_PROPOSALS} AND [p.at, p.id] > $last {_WITH_REVIEW} WHERE status IN $statuses "
        "RETURN p {.*, review, status} AS proposal ORDER BY p.at, p.id LIMIT $most",
        statuses=list(statuses),
        last=list(last),
        most=most,
    )


def count_proposals(view: View, statuses: Sequence[ProposalStatus]) -> int:
    return counting(view, f"{_PROPOSALS} {_WITH_REVIEW} WHERE status IN $statuses", statuses=list(statuses))()


def count_pending(view: View) -> int:
    return count_proposals(view, [ProposalStatus.PENDING])


def rejection_notes(view: View) -> list[Row]:
    """The latest rejections that gave a reason, each with the time `until` which agents are told of it."""
    return view.read(
        "MATCH (r:Review) WHERE r.project = $project AND r.recorded_at <= $k AND NOT r.approved AND r.note <> '' "
        "AND r.at < $before AND r.at + $told_for > $v MATCH (r)-[:OF]->(p:Proposal) "
        "WITH r, p ORDER BY r.at DESC, r.id LIMIT $most "
        "RETURN p.id AS id, p.text AS text, p.replaces AS replaces, r.note AS note, r.at + $told_for AS until",
        told_for=_REJECTION_TOLD_FOR,
        most=_REJECTIONS,
    )


def proposal_named(run: Run, project: str, proposal_id: str) -> Row:
    """With its `review`, if it has one."""
    for row in run(
        "MATCH (p:Proposal {id: $id}) WHERE p.project = $project OPTIONAL MATCH (r:Review {proposal: p.id}) "
        "RETURN p {.*, review: properties(r)} AS proposal",
        id=proposal_id,
    ):
        return dict(row["proposal"])
    pending = run(
        "MATCH (p:Proposal) WHERE p.project = $project AND p.recorded_at > 0 "
        "AND NOT EXISTS { (:Review {proposal: p.id}) } RETURN p.id AS id ORDER BY p.at LIMIT $most",
        most=_CHOICES,
    )
    choices = f"Awaiting review: {', '.join(row['id'] for row in pending)}." if pending else "None awaits review."
    raise MissingTarget(
        f"The proposal {proposal_id!r} was not found in project {shown_project(project)!r}. {choices}", proposal_id
    )
