"""Forgetting tasks, proposals, goals, steps, checkpoints and fixes, and their copies of other records' text."""

from ...schema.errors import Forbidden
from ..records.doomed import Doomed
from ..records.write import Write
from .task_nodes import requeue

LABELS = ("Task", "Proposal", "Goal", "Step", "Checkpoint", "Fix")

# For a label, the nodes that go with one of its records.
_DEPENDENT = {
    "Goal": "CALL (row) { MATCH (n:Step {goal: row}) RETURN n UNION MATCH (n:Checkpoint {goal: row}) RETURN n }",
    "Step": "MATCH (s:Step {id: row}), (n:Checkpoint {goal: s.goal}) WHERE n.iteration = s.iteration",
    "Task": "MATCH (n:TaskChange {task: row})",
}
_OF_FACT = """
CALL (row) {
  MATCH (n:Proposal)<-[:OF]-(:Review {fact: row}) RETURN n
  UNION MATCH (n:Proposal {replaces: row}) WHERE n.text IS NULL RETURN n
}"""
_OF_SESSION = """
CALL (row) {
  MATCH (n:Checkpoint) WHERE n.project = $project AND n.at IS NOT NULL AND n.session = row RETURN n
  UNION MATCH (n:Step {project: $project, session: row}) RETURN n
  UNION MATCH (n:Proposal) WHERE n.project = $project AND n.recorded_at > 0 AND n.session = row
    AND NOT EXISTS { (:Review {proposal: n.id, approved: true}) } RETURN n
}
RETURN n.id AS id, labels(n)[0] AS label
"""
_OF_OBSERVATION = "MATCH (:Observation {id: row})<-[:FIXES]-(n:Fix)"


def erase(write: Write, doomed: Doomed) -> None:
    for row in write.each(sorted(doomed.session_keys), _OF_SESSION):
        doomed.others[row["label"]].append(row["id"])
    _erase_found(write, doomed, list(doomed.assertions), _OF_FACT)
    # `everwhen auto` names a goal after its task.
    _erase_found(write, doomed, doomed.others.get("Task", []), "MATCH (:Task {id: row})<-[:SERVES]-(n:Goal)")
    named = {label: list(ids) for label, ids in doomed.others.items()}
    _erase_reviews(write, named.get("Proposal", []), doomed)
    _erase_found(write, doomed, list(doomed.observations), _OF_OBSERVATION)
    for label, match in _DEPENDENT.items():
        _erase_found(write, doomed, named.get(label, []), match)
    _erase_tasks(write, named.get("Task", []))


def _erase_found(write: Write, doomed: Doomed, ids: list[str], match: str) -> None:
    """They are deleted with the rest, and get tombstones, which purge each outbox of their events."""
    for row in write.each(ids, f"{match} RETURN DISTINCT n.id AS id, labels(n)[0] AS label, n.event AS event"):
        listed = doomed.others[row["label"]]
        listed += [each for each in (row["id"], row["event"]) if each and each not in listed]


def _erase_reviews(write: Write, proposals: list[str], doomed: Doomed) -> None:
    reviews = write.each(proposals, "MATCH (r:Review {proposal: row}) RETURN properties(r) AS review")
    for review in (row["review"] for row in reviews):
        fact = review.get("fact") or review.get("retires")
        if fact and fact not in doomed.assertions:
            raise Forbidden(f"The proposal was approved. Forget its fact with `everwhen review forget {fact}`.")
        doomed.others["Review"].append(review["id"])


def _erase_tasks(write: Write, ids: list[str]) -> None:
    """What waited for a forgotten task waits no longer."""
    waiting = write.each(
        ids,
        "MATCH (t:Task {id: row}) WITH t, COLLECT { MATCH (t)-[:BLOCKS|CHILD_OF]-(other) RETURN other.id } AS others "
        "DETACH DELETE t RETURN others",
    )
    requeue(write, [other for row in waiting for other in row["others"]])
